#pragma once

#include "ui/canvas/graph_painter.h"

namespace tapewalk::ui {

/// The ops of the rule that the cursor is inside, as a graph of their own: left to right in the
/// order in which they run, each under the outside values that it reads. A long rule scrolls.
class RuleView {
    Q_DECLARE_TR_FUNCTIONS(RuleView)

public:
    static constexpr double height = 150;

    /// Whether the cursor is inside a rule.
    static bool isShown(const GraphPainter& graph) {
        return graph.moment().snapshot.cursor().op >= 0;
    }

    explicit RuleView(GraphPainter& graph);

    const std::vector<NodeId>& ops() const { return m_ops; }
    /// Fills `width` by `height` from the painter's origin.
    void paint(QPainter& painter, double width) const;

private:
    QString nameOf(NodeId node) const;
    std::optional<std::size_t> placeOf(NodeId node) const;
    void paintOperands(const Ink& ink, std::size_t op, const QRectF& rect, std::size_t first) const;
    void paintOp(const Ink& ink, std::size_t op, const QRectF& rect) const;

    GraphPainter& m_graph;
    const JointGraph& m_joint;
    const Event& m_event;
    std::vector<NodeId> m_ops;
    std::span<const Flow> m_flows;
};

} // namespace tapewalk::ui
