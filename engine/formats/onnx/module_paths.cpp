#include "engine/formats/onnx/module_paths.h"

#include "engine/formats/onnx/exporter_text.h"

#include <algorithm>
#include <unordered_set>

namespace tapewalk::onnx {

namespace {

using ModulePath = std::vector<std::string>;

constexpr std::size_t deepestModule = 32;
constexpr std::string_view nameScopesKey = "pkg.torch.onnx.name_scopes";

/// `child` without the name of `parent` before it. A bare number keeps the word that it counts.
std::string relativeName(const std::string& parent, const std::string& child) {
    if (!child.starts_with(parent + ".") || child.size() == parent.size() + 1)
        return child;
    const char first = child[parent.size() + 1];
    return child.substr(first >= '0' && first <= '9' ? parent.rfind('.') + 1 : parent.size() + 1);
}

ModulePath pathFromNameScopes(std::string_view nameScopes) {
    // Every second piece is quoted, and the last of those is the operation.
    const std::vector<std::string> pieces = piecesOf(nameScopes, '\'');
    ModulePath path;
    for (std::size_t i = 1; i + 2 < pieces.size(); i += 2)
        if (!pieces[i].empty())
            path.push_back(i == 1 ? pieces[i] : relativeName(pieces[i - 2], pieces[i]));
    return path;
}

/// For the parameter "layer1.0.conv1.weight": layer1, layer1.0, conv1. A level that no node is
/// known to lie in, such as a list of modules, joins the next.
ModulePath pathFromParameter(const std::string& parameter,
                             const std::unordered_set<std::string>& modules) {
    ModulePath path;
    std::string parent;
    const std::size_t last = parameter.rfind('.');
    for (std::size_t dot = parameter.find('.');
         dot != std::string::npos && path.size() < deepestModule;
         dot = parameter.find('.', dot + 1)) {
        std::string module = parameter.substr(0, dot);
        if (dot == last || modules.contains(module)) {
            path.push_back(relativeName(parent, module));
            parent = std::move(module);
        }
    }
    return path;
}

std::optional<ModulePath> statedPath(const Node& node) {
    if (!node.metadata[nameScopesKey].empty())
        return pathFromNameScopes(node.metadata[nameScopesKey]);
    if (node.name.find('/') == std::string::npos)
        return std::nullopt;
    ModulePath path = piecesOf(node.name, '/');
    path.pop_back();
    std::erase(path, "");
    return path;
}

/// An optimiser that fuses two nodes drops their metadata, but the weight keeps its name.
void placeFusedNodes(const ModelFile& file, std::vector<std::optional<ModulePath>>& paths) {
    std::unordered_set<std::string> modules;
    for (const Node& node : file.nodes)
        for (std::string& piece : piecesOf(node.metadata[nameScopesKey], '\''))
            modules.insert(std::move(piece));
    if (modules.empty())
        return;
    for (std::size_t i = 0; i < paths.size(); ++i)
        for (const std::string& input : file.nodes[i].inputs)
            if (!paths[i] && input.ends_with(".weight"))
                paths[i] = pathFromParameter(input, modules);
}

} // namespace

void findModules(ModelFile& file) {
    std::vector<std::optional<ModulePath>> paths;
    std::ranges::transform(file.nodes, std::back_inserter(paths), statedPath);
    placeFusedNodes(file, paths);

    // A node that says nothing lies in what its neighbours share, so that it splits no module.
    ModulePath previous;
    std::size_t unplaced = 0;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        if (!paths[i])
            continue;
        ModulePath& path = *paths[i];
        path.resize(std::min(path.size(), deepestModule));
        previous.erase(std::ranges::mismatch(previous, path).in1, previous.end());
        for (; unplaced < i; ++unplaced)
            file.nodes[unplaced].modules = previous;
        previous = file.nodes[unplaced++].modules = std::move(path);
    }
}

std::string shortName(const std::string& valueName) {
    std::string name = valueName.substr(valueName.rfind('/') + 1);
    constexpr std::string_view firstOutput = "_output_0";
    if (name.ends_with(firstOutput))
        name.resize(name.size() - firstOutput.size());
    return name.empty() ? valueName : name;
}

} // namespace tapewalk::onnx
