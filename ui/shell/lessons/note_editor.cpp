#include "ui/shell/lessons/note_editor.h"

#include "ui/theme/markdown.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollArea>
#include <QShortcut>
#include <QVBoxLayout>

namespace tapewalk::ui {

NoteEditor::NoteEditor(const QString& title, const QString& purpose, QList<Subject> subjects,
                       QWidget* parent)
    : QDialog(parent), m_subjects(std::move(subjects)), m_subject(new QComboBox),
      m_text(new QPlainTextEdit) {
    setWindowTitle(title);
    for (const Subject& each : std::as_const(m_subjects))
        m_subject->addItem(each.name);
    m_subject->setAccessibleName(tr("What to ask for"));
    m_subject->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_text->setAccessibleName(title);
    m_text->setFont(codeFont());
    m_text->setTabChangesFocus(true);

    auto* preview = new MarkdownLabel;
    preview->setObjectName("preview");
    preview->setFont(textFont(1.12));
    auto* page = new QScrollArea;
    page->setWidget(preview);
    page->setWidgetResizable(true);
    page->setFocusPolicy(Qt::NoFocus);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    m_delete = buttons->addButton(tr("&Delete"), QDialogButtonBox::ResetRole);
    buttons->button(QDialogButtonBox::Ok)->setToolTip(tr("Ctrl+Enter"));
    QLabel* heading = plainLabel(purpose);
    QLabel* syntax = plainLabel(tr("You can write **bold**, *italics*, `code`, lists, and formulas "
                                   "such as $\\partial f/\\partial x = 2x_1^2$. An empty line "
                                   "starts a new paragraph."),
                                "muted");
    heading->setWordWrap(true);
    syntax->setWordWrap(true);

    auto* column = new QVBoxLayout(this);
    column->addWidget(heading);
    column->addWidget(m_subject);
    column->addWidget(m_text, 1);
    column->addWidget(syntax);
    column->addWidget(plainLabel(tr("Preview"), "heading"));
    column->addWidget(page, 1);
    column->addWidget(buttons);
    m_subject->setVisible(!m_subjects.front().name.isEmpty());
    resize(fontMetrics().averageCharWidth() * 80, fontMetrics().lineSpacing() * 26);

    connect(m_subject, &QComboBox::currentIndexChanged, this, &NoteEditor::showSubject);
    connect(m_text, &QPlainTextEdit::textChanged, preview,
            [this, preview] { preview->setMarkdown(text()); });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_delete, &QPushButton::clicked, this, [this] {
        m_text->clear();
        accept();
    });
    for (const Qt::Key enter : {Qt::Key_Return, Qt::Key_Enter})
        connect(new QShortcut(QKeySequence(Qt::CTRL | enter), this), &QShortcut::activated, this,
                &QDialog::accept);
    showSubject();
    m_text->setFocus();
}

int NoteEditor::subject() const {
    return m_subject->currentIndex();
}

QString NoteEditor::text() const {
    // The file keeps no spaces at the end of a line, so the preview must not count on them.
    static const QRegularExpression trailing(R"([^\S\n]+\n)");
    return m_text->toPlainText().trimmed().replace(trailing, "\n");
}

void NoteEditor::showSubject() {
    const QString& written = m_subjects[subject()].text;
    m_delete->setVisible(!written.isEmpty());
    // What has just been typed is never thrown away.
    if (m_text->document()->isModified())
        return;
    m_text->setPlainText(written);
    m_text->moveCursor(QTextCursor::End);
}

} // namespace tapewalk::ui
