#include "engine/language/input_lines.h"

#include "engine/language/editing/fingerprints.h"

namespace tapewalk {

UntiedInputs::UntiedInputs(std::string_view text, const Graph& graph, const NodeNames& names) {
    for (const Annotations::Input& stated : readAnnotations(text).inputs)
        if (stated.fingerprint.empty() && names.find(stated.path))
            m_tied[stated.path] = stated;
    if (m_tied.empty())
        return;
    m_code = withoutAnnotations(text);
    const language::Outline outline(text);
    const language::Fingerprints fingerprints(outline, graph);
    for (auto& [path, stated] : m_tied)
        stated.fingerprint = fingerprints.of(names.find(path));
}

std::string UntiedInputs::tiedIn(std::string_view edited) const {
    if (m_tied.empty() || withoutAnnotations(edited) == m_code)
        return std::string(edited);
    std::map<std::string, Annotations::Input> lastLines;
    for (const Annotations::Input& stated : readAnnotations(edited).inputs)
        lastLines[stated.path] = stated;
    std::vector<Annotations::Input> lines;
    for (const auto& [path, stated] : lastLines)
        if (const auto tied = m_tied.find(path); tied != m_tied.end() &&
                                                 stated.fingerprint.empty() &&
                                                 stated.value == tied->second.value)
            lines.push_back(tied->second);
    return withInputs(edited, lines);
}

} // namespace tapewalk
