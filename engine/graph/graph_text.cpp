#include "engine/graph/graph_text.h"

#include "engine/graph/op.h"
#include "engine/tensor/number_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tapewalk {
namespace {

std::string argumentsText(const Graph& graph, const ComputeNode& node) {
    const NamedAttributes attributes = attributesOf(node);
    std::vector<std::string> arguments;
    arguments.reserve(node.inputs.size() + attributes.size());
    for (const NodeId id : node.inputs)
        arguments.push_back(graph[id].isLiteral()
                                ? formatExact(graph[id].attributes.real, graph[id].type.dtype)
                                : fmt::format("%{}", id.index()));
    for (const NamedAttribute& named : attributes)
        arguments.push_back(
            std::visit([&](const auto& value) { return fmt::format("{}={}", named.name, value); },
                       named.value));
    return fmt::format("{}", fmt::join(arguments, ", "));
}

} // namespace

std::string graphText(const Graph& graph) {
    std::vector<std::vector<std::string>> remarks(graph.size());
    for (const Variable& variable : graph.variables) {
        // A model may have any name, and this keeps it on one line.
        const std::string quoted = fmt::format("{:?}", variable.name);
        remarks[variable.node.index()].push_back(quoted.substr(1, quoted.size() - 2));
    }
    std::string text;
    for (const ComputeNode& node : graph.nodes) {
        if (node.isLiteral())
            continue;
        std::vector<std::string>& remark = remarks[node.id.index()];
        if (node.origin.source)
            remark.push_back(fmt::format("from %{}", node.origin.source.index()));
        text +=
            fmt::format("%{}: {}[{}] = {}({}){}{}\n", node.id.index(), toString(node.type.dtype),
                        fmt::join(node.type.shape, ", "), node.op->name, argumentsText(graph, node),
                        remark.empty() ? "" : "  # ", fmt::join(remark, ", "));
    }
    return text;
}

} // namespace tapewalk
