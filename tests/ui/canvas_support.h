#pragma once

#include "ui/canvas/canvas.h"

namespace tapewalk::testing {

/// The shapes of graph that are hard to lay out, each in its own way.
enum class Topology : std::uint8_t { Residual, SharedWeight, LongSkips, Wide, Irregular };
constexpr std::pair<Topology, const char*> topologies[] = {
    {Topology::Residual, "residual"},    {Topology::SharedWeight, "shared weight"},
    {Topology::LongSkips, "long skips"}, {Topology::Wide, "wide"},
    {Topology::Irregular, "irregular"},
};

/// A `.tape` text of about that many scalar nodes, without scopes.
std::string programShaped(Topology topology, int nodes);
/// One with nested calls, loops, shared values, skips and repeated operands.
std::string programWithScopes(unsigned seed);
/// Under the strategy None.
std::shared_ptr<const Walk> walkOfText(const std::string& text);
/// Each text of a picture. None if it is not well-formed.
QStringList textsOfSvg(const QByteArray& svg);

/// Handles events until the picture is of the present text, and still. False after a minute.
bool settle(ui::Workbench& workbench, ui::Canvas& canvas);

/// A hand on a canvas. Whatever it does, it then waits for the picture to settle.
class CanvasHand {
public:
    CanvasHand(ui::Workbench& workbench, ui::Canvas& canvas)
        : m_workbench(workbench), m_canvas(canvas) {}

    bool settle() { return testing::settle(m_workbench, m_canvas); }
    NodeId node(const std::string& path) const;
    QRectF rectOf(const std::string& path) const { return m_canvas.rectOf(node(path)); }
    /// In the widget: where wires leave a node, and where one of its operands arrives.
    QPointF exitOf(NodeId node) const;
    QPointF socketOf(NodeId node, std::size_t operand) const;

    void goTo(std::size_t step);
    void click(QPointF point);
    void doubleClick(QPointF point);
    void press(QPointF point);
    void moveTo(QPointF point);
    void release(QPointF point);
    void drag(QPointF from, QPointF to);
    /// Into the open picker, and then Enter.
    void type(const QString& text);
    /// Clicks the first row of the open picker that starts with `text`.
    void choose(const QString& text);
    /// The item of a box's menu that starts with `text`.
    void trigger(ui::BoxId box, const QString& text);

private:
    ui::Workbench& m_workbench;
    ui::Canvas& m_canvas;
};

/// A canvas of 900×600 on show, with its own workbench.
struct CanvasStage {
    explicit CanvasStage(const QString& dot = "dot");

    ui::Workbench workbench;
    ui::Document& document = workbench.document;
    ui::Debugger& debugger = workbench.debugger;
    ui::Canvas canvas;
};

struct CanvasRig : CanvasStage, CanvasHand {
    explicit CanvasRig(const QString& dot = "dot")
        : CanvasStage(dot), CanvasHand(workbench, canvas) {}

    /// False unless the text's graph is then on screen.
    bool open(const std::string& text);
};

} // namespace tapewalk::testing
