#include "ui/shell/commands.h"

#include "ui/panels/source/source_panel.h"
#include "ui/theme/icons.h"

#include <QApplication>
#include <QMainWindow>
#include <QMenu>
#include <QTextDocument>

namespace tapewalk::ui {
namespace {

struct EditText {
    Q_DECLARE_TR_FUNCTIONS(EditText)
};

} // namespace

void installEditing(Frame& frame) {
    using enum Frame::Menu;
    QTextDocument* text = frame.workbench().document.textDocument();
    QAction* undo = frame.addCommand(Edit, EditText::tr("&Undo"), {QKeySequence::Undo},
                                     [text] { text->undo(); });
    QAction* redo =
        frame.addCommand(Edit, EditText::tr("&Redo"), QKeySequence::keyBindings(QKeySequence::Redo),
                         [text] { text->redo(); });
    undo->setIcon(icon("undo"));
    redo->setIcon(icon("redo"));
    const auto enable = [=] {
        undo->setEnabled(text->isUndoAvailable());
        redo->setEnabled(text->isRedoAvailable());
    };
    QObject::connect(text, &QTextDocument::undoAvailable, undo, enable);
    QObject::connect(text, &QTextDocument::redoAvailable, undo, enable);
    QObject::connect(&frame.workbench().document, &Document::textChanged, undo, enable);
    enable();

    auto* source = static_cast<SourcePanel*>(frame.panel("source"));
    frame.menu(Edit).addSeparator();
    frame
        .addCommand(Edit, EditText::tr("&Find…"), {QKeySequence::Find},
                    [&frame, source] {
                        if (!source->isAncestorOf(QApplication::focusWidget()))
                            return frame.action(ActionId::FindNode)->trigger();
                        emit frame.workbench().panelRequested("source");
                        source->openFind();
                    })
        ->setIcon(icon("find"));
    QAction* wrap = frame.addCommand(Edit, EditText::tr("&Wrap Long Lines"), {},
                                     [source] { source->toggleWrapping(); });
    wrap->setCheckable(true);
    frame.menu(Edit).addSeparator();
}

} // namespace tapewalk::ui
