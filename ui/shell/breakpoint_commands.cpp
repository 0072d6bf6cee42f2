#include "ui/shell/commands.h"

#include "ui/document/wording.h"
#include "ui/panels/prompts.h"
#include "ui/panels/source/source_panel.h"
#include "ui/theme/text.h"

#include <QApplication>
#include <QMainWindow>
#include <QMenu>

#include <cmath>
#include <ranges>

namespace tapewalk::ui {
namespace {

using BreakKind = Breakpoint::Kind;

struct BreakText {
    Q_DECLARE_TR_FUNCTIONS(BreakText)

public:
    static QString menuText(BreakKind kind) {
        const QString texts[] = {tr("The Node's Forward Step"),
                                 tr("The Node's Recomputation"),
                                 tr("The Node's Backward Step"),
                                 tr("Freeing the Node"),
                                 tr("A Change to the Node's Derivative"),
                                 tr("Any NaN"),
                                 tr("Any Infinity"),
                                 tr("A Magnitude Above…"),
                                 tr("A Magnitude Below…")};
        return texts[static_cast<int>(kind)];
    }

    static QString reason(const Walk& walk, const BreakpointHit& hit) {
        const QString texts[] = {tr("%1 has run"),
                                 tr("%1 has been recomputed"),
                                 tr("%1 has passed its gradient back"),
                                 tr("%1 has been freed"),
                                 tr("%1 has changed"),
                                 tr("%1 holds a NaN"),
                                 tr("%1 holds an infinity"),
                                 tr("%1 is above the bound"),
                                 tr("%1 is below the bound")};
        QString name = Wording::label(walk, hit.node);
        if (hit.derivative)
            name = tr("the %1 of %2").arg(Wording::derivative(walk.joint().mode).toLower(), name);
        return tr("Stopped at a breakpoint: %1.").arg(texts[static_cast<int>(hit.kind)].arg(name));
    }
};

/// The caret's node for someone in the source, and otherwise the inspected one.
NodeId nodeInHand(Frame& frame) {
    const auto* source = static_cast<SourcePanel*>(frame.panel("source"));
    return source->isAncestorOf(frame.mainWindow().focusWidget())
               ? source->nodeAtCaret()
               : frame.workbench().debugger.subject();
}

void withNodeInHand(Frame& frame, const std::function<void(NodeId)>& act) {
    if (const NodeId node = nodeInHand(frame))
        act(node);
    else
        emit frame.workbench().message(BreakText::tr("Select a node first."));
}

/// The text's breakpoint of one kind: on `node`, or for a condition on none. Null if there is none.
const Annotations::Breakpoint* findBreakpoint(const Workbench& workbench, BreakKind kind,
                                              NodeId node) {
    for (const Annotations::Breakpoint& each : workbench.document.annotations().breakpoints)
        if (each.kind == kind &&
            (kind > BreakKind::Write ||
             (node && workbench.debugger.walk()->names().find(each.path) == node)))
            return &each;
    return nullptr;
}

void toggleKind(Frame& frame, BreakKind kind) {
    Workbench& workbench = frame.workbench();
    Document& document = workbench.document;
    const NodeId node = nodeInHand(frame);
    if (const Annotations::Breakpoint* present = findBreakpoint(workbench, kind, node))
        return document.setText(removeAnnotation(document.text(), present->line));
    Annotations::Breakpoint wanted{kind};
    if (kind <= BreakKind::Write && !node)
        return;
    if (kind <= BreakKind::Write)
        wanted.path = workbench.debugger.walk()->names().path(node);
    const auto add = [&document](const Annotations::Breakpoint& breakpoint) {
        document.setText(addAnnotation(document.text(), toString(breakpoint)));
    };
    if (kind < BreakKind::Above)
        return add(wanted);
    promptForLine(
        &frame.mainWindow(), BreakText::tr("Break on a Magnitude"),
        kind == BreakKind::Above
            ? BreakText::tr("Stop where a value or a derivative has an element larger than:")
            : BreakText::tr("Stop where every element of a value or a derivative is smaller than:"),
        kind == BreakKind::Above ? "1e6" : "1e-6", [add, wanted](const QString& typed) mutable {
            wanted.bound = plainNumber(typed).toDouble();
            if (!std::isfinite(wanted.bound) || wanted.bound <= 0)
                throw Error(BreakText::tr("Give a number above zero, such as 1e-6.").toStdString());
            return [add, wanted] { add(wanted); };
        });
}

void addKindMenu(Frame& frame) {
    QMenu* menu = frame.menu(Frame::Menu::Debug).addMenu(BreakText::tr("Break O&n"));
    for (int index = 0; index <= static_cast<int>(BreakKind::Below); ++index) {
        const auto kind = static_cast<BreakKind>(index);
        if (kind == BreakKind::Nan)
            menu->addSeparator();
        QAction* action = menu->addAction(BreakText::menuText(kind), menu,
                                          [&frame, kind] { toggleKind(frame, kind); });
        action->setCheckable(true);
        QObject::connect(menu, &QMenu::aboutToShow, action, [&frame, action, kind] {
            const NodeId node = nodeInHand(frame);
            action->setEnabled(node || kind > BreakKind::Write);
            action->setChecked(findBreakpoint(frame.workbench(), kind, node) != nullptr);
        });
    }
}

} // namespace

void installBreakpoints(Frame& frame) {
    using enum Direction;
    using enum Frame::Menu;
    Workbench& workbench = frame.workbench();
    Debugger& debugger = workbench.debugger;
    QObject::connect(&debugger, &Debugger::stoppedAt, &workbench,
                     [&workbench](const BreakpointHit& hit) {
                         emit workbench.message(BreakText::reason(*workbench.debugger.walk(), hit));
                     });
    const auto resume = [&debugger](Direction direction) {
        debugger.setPlaying(false);
        debugger.resume(direction);
    };
    QAction* on = frame.addCommand(Debug, BreakText::tr("&Continue"), {Qt::Key_F5},
                                   [resume] { resume(Forwards); });
    QAction* back = frame.addCommand(Debug, BreakText::tr("Continue Backwards"),
                                     {BreakText::tr("Ctrl+F5")}, [resume] { resume(Backwards); });
    addDebuggingButton(frame, back, "continue-back");
    addDebuggingButton(frame, on, "continue");
    const auto runTo = [&frame, &workbench](Direction direction) {
        withNodeInHand(frame, [&](NodeId node) {
            if (!workbench.debugger.runTo(node, direction))
                emit workbench.message(BreakText::tr("%1 has no step in that direction.")
                                           .arg(Wording::label(*workbench.debugger.walk(), node)));
        });
    };
    frame.addCommand(Debug, BreakText::tr("&Run to Node"), {Qt::Key_F4},
                     [runTo] { runTo(Forwards); });
    frame.addCommand(Debug, BreakText::tr("Run Back to Node"), {BreakText::tr("Ctrl+F4")},
                     [runTo] { runTo(Backwards); });
    frame.addCommand(Debug, BreakText::tr("&Toggle Breakpoint"), {Qt::Key_F9}, [&frame, &debugger] {
        withNodeInHand(frame, [&](NodeId node) { debugger.toggleBreakpoint(node); });
    });
    addKindMenu(frame);
    frame.addCommand(Debug, BreakText::tr("Remove All Breakpoints"), {},
                     [&document = workbench.document] {
                         std::string text = document.text();
                         const auto& all = document.annotations().breakpoints;
                         for (const Annotations::Breakpoint& each : std::views::reverse(all))
                             text = removeAnnotation(text, each.line);
                         document.setText(text);
                     });
    frame.menu(Debug).addSeparator();
}

} // namespace tapewalk::ui
