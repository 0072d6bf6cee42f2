#include "ui/export/dot_export.h"

#include "engine/graph/op.h"
#include "ui/export/escaping.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QTextStream>

namespace tapewalk::ui {

namespace {

void writeDotNode(QTextStream& out, const ExportSource& source, const ComputeNode& node) {
    const JointGraph& joint = source.walk->joint();
    const NodeState state = source.walk->timeline().state(node.id, source.cursor);
    using enum NodeState::Status;
    QStringList lines{
        qs(node.isLeaf() ? joint.names.label(node.id) : definitionOf(joint, node.id))};
    lines << (state.status == NotRun || state.status == Unused ? qs(typeLabel(node))
                                                               : source.valueText(node.id));
    if (state.adjoint)
        lines << derivativeText(joint, node.id) + " = " + source.valueText(state.adjoint);
    if (!node.isLeaf())
        lines << qs(describe(state.status));
    const Theme::Swatch swatch = Theme::light().swatch(state.status);
    out << 'n' << node.id.index() << " [label=" << dotString(lines.join('\n')) << ", fillcolor=\""
        << swatch.fill.name() << "\", color=\"" << swatch.border.name() << "\"];\n";
}

} // namespace

QByteArray dotDocument(const ExportSource& source) {
    const Graph& graph = source.walk->graph();
    const auto drawn = [&](NodeId id) {
        return source.walk->joint().primal[id.index()] && !graph[id].isLiteral();
    };
    std::vector<std::vector<NodeId>> members(graph.scopes.size());
    for (const ComputeNode& node : graph.nodes)
        if (drawn(node.id))
            members[node.origin.scope.index()].push_back(node.id);
    // Only scopes that hold something, last first.
    std::vector<std::vector<ScopeId>> children(graph.scopes.size());
    for (std::size_t scope = graph.scopes.size(); scope-- > 1;)
        if (!members[scope].empty() || !children[scope].empty())
            children[graph.scopes[scope].parent.index()].emplace_back(scope);

    QByteArray bytes;
    QTextStream out(&bytes);
    // What is still to be opened; none stands for a closing brace.
    std::vector<ScopeId> pending{ScopeId(0)};
    out << "digraph {\nrankdir=LR;\nfontname=Helvetica;\nnode [shape=box, "
           "style=\"rounded,filled\", fontname=Helvetica];\n";
    while (!pending.empty()) {
        const ScopeId scope = pending.back();
        pending.pop_back();
        if (!scope) {
            out << "}\n";
            continue;
        }
        if (scope != ScopeId(0)) {
            out << "subgraph cluster" << scope.index()
                << " {\nlabel=" << dotString(qs(source.walk->names().label(scope))) << ";\n";
            pending.emplace_back();
        }
        throwIfStopped(source.stop);
        for (const NodeId member : members[scope.index()])
            writeDotNode(out, source, graph[member]);
        pending.insert(pending.end(), children[scope.index()].begin(),
                       children[scope.index()].end());
    }
    for (const ComputeNode& node : graph.nodes)
        for (const NodeId input : node.inputs)
            if (drawn(node.id) && drawn(input))
                out << 'n' << input.index() << " -> n" << node.id.index() << ";\n";
    out << "}\n" << Qt::flush;
    return bytes;
}

} // namespace tapewalk::ui
