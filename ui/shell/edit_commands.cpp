#include "ui/shell/commands.h"

#include "ui/panels/source/source_panel.h"
#include "ui/theme/icons.h"

#include <QApplication>
#include <QMainWindow>
#include <QMenu>
#include <QPlainTextEdit>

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

    frame.menu(Edit).addSeparator();
    frame
        .addCommand(Edit, EditText::tr("&Find…"), {QKeySequence::Find},
                    [&frame] {
                        auto* source = static_cast<SourcePanel*>(frame.panel("source"));
                        QAction* findNode = frame.mainWindow().findChild<QAction*>("findNode");
                        if (findNode && !source->isAncestorOf(QApplication::focusWidget()))
                            return findNode->trigger();
                        emit frame.workbench().panelRequested("source");
                        source->openFind();
                    })
        ->setIcon(icon("find"));
    auto* editor = frame.panel("source")->findChild<QPlainTextEdit*>();
    QAction* wrap = frame.addCommand(Edit, EditText::tr("&Wrap Long Lines"), {}, [editor] {
        const bool wrapped = editor->lineWrapMode() != QPlainTextEdit::NoWrap;
        editor->setLineWrapMode(wrapped ? QPlainTextEdit::NoWrap : QPlainTextEdit::WidgetWidth);
    });
    wrap->setCheckable(true);
    wrap->setChecked(true);
    frame.menu(Edit).addSeparator();
}

} // namespace tapewalk::ui
