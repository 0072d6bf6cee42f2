#pragma once

#include "ui/canvas/editor.h"

namespace tapewalk::ui {

/// What the mouse does between a press and its release. Points are in the view's coordinates.
class Gesture {
public:
    virtual ~Gesture() = default;

    virtual void move(QPointF point) = 0;
    virtual void finish(QPointF) {}
    /// In the scene's coordinates.
    virtual void paint(const Ink&) const {}
    /// Whether it still makes sense once another drawing has taken the place of its own.
    virtual bool outlivesDrawing() const { return true; }
};

class PanGesture : public Gesture {
public:
    PanGesture(Camera& camera, QPointF start) : m_camera(camera), m_last(start) {}

    void move(QPointF point) override;

private:
    Camera& m_camera;
    QPointF m_last;
};

/// Drags an input's value: right or up for more, in round steps that suit its size.
class ValueGesture : public Gesture {
public:
    ValueGesture(GraphEditor& editor, NodeId input, Index element, bool whole, QPointF start);

    void move(QPointF point) override;
    void finish(QPointF) override { m_editor.endValue(); }

private:
    GraphEditor& m_editor;
    QPointF m_start;
    std::optional<double> m_first;
    /// Of the step, in tens.
    int m_exponent = 0;
};

/// One operand of one node: where a wire can be dropped.
struct Socket {
    NodeId reader;
    std::size_t position = 0;
    QPointF point;

    bool operator==(const Socket&) const = default;
};

/// Those of a box, where its wires arrive. Literals have one too. None for a folded box.
std::vector<Socket> socketsOf(const Drawing& drawing, BoxId box);

/// Drags a wire from a node to an operand, or from an operand to a node, and says before the drop
/// whether it would be taken.
class WireGesture : public QObject, public Gesture {
    Q_OBJECT

public:
    /// One of `source` and `socket` is given, and the drag finds the other.
    WireGesture(GraphView& view, GraphEditor& editor, NodeId source, Socket socket);

    void move(QPointF point) override;
    void finish(QPointF point) override;
    void paint(const Ink& ink) const override;
    bool outlivesDrawing() const override { return false; }

Q_SIGNALS:
    /// Why it cannot be dropped here. Empty if there is nothing to say.
    void judged(const QString& refusal);
    /// A wire from a node was dropped on nothing.
    void droppedOnCanvas(tapewalk::NodeId source, QPointF point);

private:
    GraphEditor::Attempt attempt() const;
    /// For a loose end that has found no socket, or no source.
    QString whyNotHere() const;

    GraphView& m_view;
    GraphEditor& m_editor;
    const std::shared_ptr<const Drawing> m_drawing;
    const bool m_seeksSocket;
    NodeId m_source;
    Socket m_socket;
    BoxId m_over;
    QPointF m_loose;
    bool m_refused = false;
};

} // namespace tapewalk::ui
