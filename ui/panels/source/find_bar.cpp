#include "ui/panels/source/find_bar.h"

#include "ui/panels/controls.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"

#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QToolButton>
#include <QVBoxLayout>

namespace tapewalk::ui {

SourceFindBar::SourceFindBar(QPlainTextEdit* editor)
    : m_editor(editor), m_wanted(new QLineEdit), m_verdict(plainLabel({}, "error")) {
    m_wanted->setPlaceholderText(tr("Find"));
    m_wanted->setAccessibleName(tr("Find"));
    connect(m_wanted, &QLineEdit::textEdited, this, [this] {
        QTextCursor cursor = m_editor->textCursor();
        cursor.setPosition(cursor.selectionStart());
        m_editor->setTextCursor(cursor);
        findNext(false);
    });
    const auto button = [this](const char* picture, const QString& name, auto slot) {
        auto* made = new QToolButton;
        made->setIcon(icon(picture));
        made->setText(name);
        made->setToolTip(name);
        connect(made, &QToolButton::clicked, this, slot);
        return made;
    };
    panelColumn(this)->addWidget(controlRow(
        {m_wanted, m_verdict, button("up", tr("Previous match"), [this] { findNext(true); }),
         button("down", tr("Next match"), [this] { findNext(false); }),
         button("close", tr("Close"), [this] { hide(); })},
        m_wanted));
    hide();
}

void SourceFindBar::open() {
    if (const QString chosen = m_editor->textCursor().selectedText(); !chosen.isEmpty())
        m_wanted->setText(chosen.section(QChar::ParagraphSeparator, 0, 0));
    show();
    m_wanted->selectAll();
    m_wanted->setFocus();
}

void SourceFindBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        findNext(event->modifiers() & Qt::ShiftModifier);
    } else if (event->key() == Qt::Key_Escape) {
        m_editor->setFocus();
        hide();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void SourceFindBar::findNext(bool backwards) {
    const auto flags = backwards ? QTextDocument::FindBackward : QTextDocument::FindFlags();
    const QTextDocument* text = m_editor->document();
    QTextCursor found = text->find(m_wanted->text(), m_editor->textCursor(), flags);
    if (found.isNull())
        found = text->find(m_wanted->text(), backwards ? text->characterCount() - 1 : 0, flags);
    if (!found.isNull())
        m_editor->setTextCursor(found);
    m_verdict->setText(found.isNull() && !m_wanted->text().isEmpty() ? tr("No match") : QString());
}

} // namespace tapewalk::ui
