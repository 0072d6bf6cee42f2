#pragma once

#include "ui/canvas/graph_painter.h"

namespace tapewalk::ui {

/// The key to a picture's marks: those that this walk can show, in as many lines as it takes.
class Legend {
    Q_DECLARE_TR_FUNCTIONS(Legend)

public:
    Legend(const GraphPainter& graph, double width);

    double height() const { return m_height; }
    /// From the painter's origin.
    void paint(QPainter& painter) const;
    /// One sentence on the entry at a point. May be empty.
    QString tipAt(QPointF point) const;

private:
    struct Entry {
        QString text;
        QString tip;
        std::function<void(const Ink&, const QRectF&)> mark;
        QRectF rect;
    };

    void addState(NodeState::Status status, const QString& text, const QString& tip);
    void addStates();
    void addDerivatives();

    const GraphPainter& m_graph;
    std::vector<Entry> m_entries;
    double m_height = 0;
};

} // namespace tapewalk::ui
