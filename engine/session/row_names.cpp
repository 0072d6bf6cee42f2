#include "engine/session/row_names.h"

#include <algorithm>
#include <unordered_map>

namespace tapewalk {
namespace {

using NameCounts = std::unordered_map<std::string, std::size_t>;

NameCounts countsOfNames(const std::vector<std::string>& names) {
    NameCounts counts;
    for (const std::string& name : names)
        ++counts[name];
    return counts;
}

/// A name, cut after each dot and slash. A part that has been left out is empty.
class PartedName {
public:
    explicit PartedName(std::string_view name) {
        for (std::size_t end = 0; (end = name.find_first_of("./")) != std::string_view::npos;
             name.remove_prefix(end + 1))
            m_parts.push_back(name.substr(0, end + 1));
        m_parts.push_back(name);
    }

    std::size_t size() const { return m_parts.size(); }
    /// The last two parts, and numbers, always stay.
    bool mayLeaveOut(std::size_t part) const {
        return part + 2 < size() && m_parts[part].find_first_of("0123456789") == std::string::npos;
    }
    PartedName without(std::size_t part) const {
        PartedName shorter = *this;
        shorter.m_parts[part] = {};
        return shorter;
    }
    std::string text() const {
        std::string text;
        for (const std::string_view part : m_parts) {
            if (!part.empty()) {
                text += part;
            } else if (!text.ends_with("…")) {
                if (!text.empty())
                    text.pop_back();
                text += "…";
            }
        }
        return text;
    }

private:
    std::vector<std::string_view> m_parts;
};

/// Leaves out the first part of all long names, then the second, and so on, so that names of one
/// family are shortened alike.
void shortenNames(std::vector<std::string>& names, const std::vector<std::size_t>& chosen,
                  std::size_t room) {
    const std::vector<std::string> whole = names;
    std::vector<PartedName> parted;
    parted.reserve(chosen.size());
    std::size_t mostParts = 0;
    for (const std::size_t row : chosen)
        mostParts = std::max(mostParts, parted.emplace_back(whole[row]).size());
    for (std::size_t part = 0; part + 2 < mostParts; ++part) {
        std::vector<std::string> tried = names;
        for (std::size_t i = 0; i < chosen.size(); ++i)
            if (names[chosen[i]].size() > room && parted[i].mayLeaveOut(part))
                tried[chosen[i]] = parted[i].without(part).text();
        NameCounts counts = countsOfNames(tried);
        for (const std::string& name : names)
            ++counts[name];
        for (std::size_t i = 0; i < chosen.size(); ++i) {
            if (std::string& name = tried[chosen[i]]; counts[name] == 1) {
                names[chosen[i]] = std::move(name);
                parted[i] = parted[i].without(part);
            }
        }
    }
}

} // namespace

std::vector<std::string> rowNames(const NodeNames& names, std::span<const NodeId> nodes,
                                  std::size_t room) {
    std::vector<std::string> rows;
    rows.reserve(nodes.size());
    for (const NodeId node : nodes)
        rows.push_back(names.label(node));
    NameCounts counts = countsOfNames(rows);
    NameCounts seen;
    std::vector<std::size_t> tooLong;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const bool named = names.isNamed(nodes[row]);
        if (counts[rows[row]] > 1 && named)
            rows[row] = names.path(nodes[row]);
        else if (counts[rows[row]] > 1)
            rows[row] += " (" + std::to_string(++seen[rows[row]]) + ')';
        if (named && rows[row].size() > room)
            tooLong.push_back(row);
    }
    if (!tooLong.empty())
        shortenNames(rows, tooLong, room);
    return rows;
}

} // namespace tapewalk
