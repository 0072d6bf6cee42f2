#include "app/saved_results.h"

#include "engine/formats/files.h"
#include "engine/formats/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

namespace tapewalk::app {
namespace {

class FileNames {
public:
    std::string next(std::string stem, std::string_view ending) {
        // File systems take 255 bytes. The end of a long name says the most.
        constexpr std::size_t longest = 200;
        while (stem.size() > longest || (!stem.empty() && (stem[0] & 0xC0) == 0x80))
            stem.erase(0, std::max(stem.size(), longest + 1) - longest);
        std::ranges::replace_if(
            stem, [](unsigned char c) { return c < ' ' || std::strchr("/\\:*?\"<>|", c); }, '_');
        // Windows and macOS would take W.npy and w.npy for one file.
        std::string folded = stem + std::string(ending);
        std::ranges::transform(folded, folded.begin(),
                               [](unsigned char c) { return std::tolower(c); });
        const int count = ++m_counts[folded];
        return count == 1 ? stem.append(ending) : next(fmt::format("{}_{}", stem, count), ending);
    }

private:
    std::map<std::string, int> m_counts;
};

} // namespace

void saveResults(const Results& results, const std::filesystem::path& folder,
                 std::span<const std::filesystem::path> sources) {
    // Resolved once, since making "new/.." would change where the rest of the path leads.
    const std::filesystem::path place =
        std::filesystem::weakly_canonical(std::filesystem::absolute(folder));
    FileNames names;
    std::map<std::filesystem::path, Tensor> files;
    for (const auto& [list, ending] :
         {std::pair(&results.outputs, ".npy"), {&results.gradients, ".grad.npy"}})
        for (const auto& [name, value] : *list)
            files[place / pathFromUtf8(names.next(name, ending))] = value;
    for (const auto& [path, value] : files)
        refuseToReplace(sources, path);
    makeFolder(place);
    std::deque<FileDraft> drafts;
    for (const auto& [path, value] : files)
        drafts.emplace_back(path, encodeNpy(value));
    for (FileDraft& draft : drafts)
        draft.commit();
}

} // namespace tapewalk::app
