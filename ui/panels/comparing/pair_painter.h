#pragma once

#include "ui/canvas/graph_painter.h"
#include "ui/panels/comparing/cost_card.h"

namespace tapewalk::ui {

/// Two walks of one program, laid out alike. Immutable.
struct DrawnPair {
    std::shared_ptr<const WalkPair> walks;
    std::array<std::shared_ptr<const Drawing>, 2> drawings;
    /// Whether they stand one above the other, and not side by side.
    bool stacked = false;
};

/// Lays both walks out to share `size`, whichever way shows more. They are arranged like `model`, a
/// drawing of the first. It blocks, and throws what makeDrawing() throws.
DrawnPair drawPair(const std::shared_ptr<const WalkPair>& walks, const Drawing& model, QSizeF size,
                   const QFont& font, Graphviz& graphviz, const std::stop_token& stop = {});

/// Paints two walks at one moment, each above its CostCard, for the screen and for export alike.
/// Both show the same part of the graph.
class PairPainter {
public:
    struct Panes {
        std::array<QRectF, 2> graphs;
        std::array<QRectF, 2> cards;
    };
    /// What is in the middle of each pane, and how large.
    struct View {
        QPointF centre;
        double zoom = 1;
    };

    /// `snapshots` are of the two walks, and must not hide their plans.
    PairPainter(const DrawnPair& pair, const std::array<Snapshot, 2>& snapshots, const QFont& font,
                const Theme& colours);

    /// `selection` is a node of the first walk, or none.
    void setMoment(const std::array<Snapshot, 2>& snapshots, NodeId selection, bool valuesChanged);
    const GraphPainter& graph(std::size_t side) const { return *m_graphs[side]; }
    CostCard card(std::size_t side, double width) const;

    Panes panesIn(QSizeF size) const;
    /// The whole graph if its text can then be read, and otherwise its beginning.
    View home(const Panes& panes) const;
    /// `view`, moved if the first walk's current box is not in it.
    View following(View view, const Panes& panes) const;
    /// The node of the first walk under a point of either pane. May be none.
    NodeId nodeAt(QPointF point, const Panes& panes, const View& view) const;
    void paint(QPainter& painter, const Panes& panes, const View& view) const;

private:
    View within(View view, const Panes& panes) const;

    std::shared_ptr<const WalkPair> m_walks;
    std::array<std::unique_ptr<GraphPainter>, 2> m_graphs;
    bool m_stacked;
    QFont m_font;
    const Theme& m_colours;
    /// Around both scenes.
    QRectF m_bounds;
};

} // namespace tapewalk::ui
