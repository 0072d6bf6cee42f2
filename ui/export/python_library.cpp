#include "ui/export/python_library.h"

#include "ui/export/resource_text.h"

#include <QStringList>

#include <algorithm>
#include <ranges>

namespace tapewalk::ui {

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

} // namespace

PythonLibrary::PythonLibrary(Framework framework) : m_framework(framework) {
    read("tensors.py");
    read(framework == Framework::Torch ? "torch_ops.py" : "jax_ops.py");
}

void PythonLibrary::read(const char* resource) {
    // Two blank lines part the header and the functions.
    QStringList blocks = exportResource(resource).trimmed().split("\n\n\n");
    for (const QString& line : blocks.takeFirst().split('\n'))
        if (line.startsWith("import ") || line.startsWith("from "))
            m_imports.push_back({line.section(' ', -1).toStdString(), line.toStdString()});
    for (const QString& block : blocks)
        m_functions.push_back(
            {block.section('(', 0, 0).section(' ', 1).toStdString(), block.toStdString()});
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

} // namespace tapewalk::ui
