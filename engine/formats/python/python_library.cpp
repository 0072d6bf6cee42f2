#include "engine/formats/python/python_library.h"

#include "python_sources.h"

#include <algorithm>
#include <ranges>

namespace tapewalk {

namespace {

/// Adds the names in `code` that are neither attributes nor within strings.
void addNamesIn(std::string_view code, std::set<std::string, std::less<>>& names) {
    constexpr std::string_view letters =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    for (std::size_t at = 0; at < code.size(); ++at) {
        if (code[at] == '"') {
            for (++at; at < code.size() && code[at] != '"'; ++at)
                at += code[at] == '\\';
        } else if (const std::size_t end = code.find_first_not_of(letters, at); end > at) {
            if (at == 0 || code[at - 1] != '.')
                names.emplace(code.substr(at, end - at));
            at = std::min(end, code.size()) - 1;
        }
    }
}

/// Takes off the text what comes before the separator, and the separator.
std::string_view takeUpTo(std::string_view separator, std::string_view& text) {
    const std::string_view piece = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), piece.size() + separator.size()));
    return piece;
}

} // namespace

PythonLibrary::PythonLibrary(Framework framework) : m_framework(framework) {
    read(python_sources::tensors);
    read(framework == Framework::Torch ? python_sources::torchOps : python_sources::jaxOps);
}

void PythonLibrary::read(std::string_view source) {
    // Two blank lines part the header and the functions.
    constexpr std::string_view gap = "\n\n\n", keyword = "def ";
    source = source.substr(0, source.find_last_not_of('\n') + 1);
    for (std::string_view header = takeUpTo(gap, source); !header.empty();) {
        const std::string line(takeUpTo("\n", header));
        if (line.starts_with("import ") || line.starts_with("from "))
            m_imports.push_back({line.substr(line.rfind(' ') + 1), line});
    }
    while (!source.empty()) {
        const std::string block(takeUpTo(gap, source));
        m_functions.push_back(
            {block.substr(keyword.size(), block.find('(') - keyword.size()), block});
    }
}

std::set<std::string> PythonLibrary::names() const {
    std::set<std::string> names{"inputs"};
    for (const auto* definitions : {&m_imports, &m_functions})
        for (const Definition& definition : *definitions)
            names.insert(definition.name);
    return names;
}

std::string PythonLibrary::preambleFor(std::string_view code) const {
    std::set<std::string, std::less<>> used;
    addNamesIn(code, used);
    std::string functions;
    for (const auto& [name, text] : m_functions | std::views::reverse) {
        if (!used.contains(name))
            continue;
        addNamesIn(text, used);
        functions.insert(0, text + "\n\n\n");
    }
    std::set<std::string> imports;
    for (const auto& [name, text] : m_imports)
        if (used.contains(name))
            imports.insert(text);
    std::string preamble;
    for (const bool plain : {true, false})
        for (const std::string& line : imports)
            if (line.starts_with("import") == plain)
                preamble += line + '\n';
    if (m_framework == Framework::Jax)
        preamble += "\njax.config.update(\"jax_enable_x64\", True)\n";
    return preamble + "\n\n" + functions;
}

} // namespace tapewalk
