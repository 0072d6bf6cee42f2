#pragma once

#include "ui/canvas/gestures.h"

class QLabel;
class QMenu;

namespace tapewalk::ui {

class Frame;
class Picker;

/// The graph, to look around in and to edit, with the mouse or the keyboard.
class Canvas : public GraphView {
    Q_OBJECT

public:
    explicit Canvas(Workbench& workbench,
                    std::shared_ptr<Graphviz> graphviz = std::make_shared<Graphviz>());
    ~Canvas() override;

    GraphEditor& editor() { return m_editor; }
    /// Why the last edit was refused, or would be, while that is shown.
    QString notice() const;
    /// The commands for a box, an open group, or with neither the canvas itself.
    void fillMenu(QMenu& menu, BoxId box, GroupId group, QPoint position);
    /// Adds these to the menu of each node.
    void setPinActions(const QList<QAction*>& actions) { m_pinActions = actions; }

    void findNode();
    /// Offers the ops, and adds the chosen one with `operand` as its first, if that is given.
    void openPalette(QPoint position, NodeId operand = {});

protected:
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void refresh(Changes changes) override;
    void paintOverGraph(const Ink& ink) override;

private:
    /// What lies under a point.
    struct Hit {
        enum class Part : std::uint8_t {
            Nothing,
            Box,
            Name,
            InputValue,
            Exit,   ///< Where a new wire is drawn from.
            Socket, ///< Where a wire is picked up.
            FoldSign,
            Tag,
            FrameTitle,
        };

        Part part = Part::Nothing;
        BoxId box;
        /// That of a fold sign or a title, or else the innermost open one.
        GroupId group;
        const ui::Tag* tag = nullptr;
        ui::Socket socket;
    };

    void addButtons();
    Hit hitAt(QPointF point);
    Hit hitInBox(BoxId box, QPointF inScene) const;
    void hover(const Hit& hit);
    std::unique_ptr<Gesture> gestureFor(const Hit& hit, QPointF start);
    void click(const Hit& hit);
    QString tipAt(QPointF point);
    void showNotice(const QString& text);
    void forgetDrawing();

    bool handleKey(const QKeyEvent& event);
    /// The selection, or else the current step's box.
    BoxId subject() const;
    void selectTowards(QPointF heading);
    void toggleFold(BoxId box);
    QPoint pointBelow(BoxId box);

    // In canvas_commands.cpp.
    void fillNodeMenu(QMenu& menu, BoxId box);
    void fillEditMenu(QMenu& menu, BoxId box);
    void rename(BoxId box);
    void typeValue(BoxId box);
    void remove(BoxId box);
    void pickOperand(BoxId box, std::size_t position);

    GraphEditor m_editor;
    QList<QAction*> m_pinActions;
    Picker* m_picker;
    QLabel* m_notice;
    QTimer m_noticeTimer;
    QPointF m_pointer;
    /// Set from a press until its release, or until it has become a gesture.
    std::optional<QPointF> m_pressedAt;
    std::unique_ptr<Gesture> m_gesture;
};

/// Adds the canvas's commands to the window's menus.
void installCanvas(Frame& frame);

} // namespace tapewalk::ui
