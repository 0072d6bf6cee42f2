#include "ui/shell/commands.h"

#include "ui/panels/source/source_panel.h"

#include <QApplication>

namespace tapewalk::ui {
namespace {

struct BreakText {
    Q_DECLARE_TR_FUNCTIONS(BreakText)
};

/// The caret's node for someone in the source, and otherwise the inspected one.
NodeId nodeInHand(Frame& frame) {
    const auto* source = static_cast<SourcePanel*>(frame.panel("source"));
    const NodeId node = source->isAncestorOf(QApplication::focusWidget())
                            ? source->nodeAtCaret()
                            : frame.workbench().debugger.subject();
    if (!node)
        emit frame.workbench().message(BreakText::tr("Select a node first."));
    return node;
}

} // namespace

void installBreakpoints(Frame& frame, QToolBar&) {
    frame.addCommand(Frame::Menu::Debug, BreakText::tr("&Toggle Breakpoint"), {Qt::Key_F9},
                     [&frame] {
                         if (const NodeId node = nodeInHand(frame))
                             frame.workbench().debugger.toggleBreakpoint(node);
                     });
}

} // namespace tapewalk::ui
