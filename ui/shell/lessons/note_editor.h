#pragma once

#include <QDialog>

class QComboBox;
class QPlainTextEdit;
class QPushButton;

namespace tapewalk::ui {

/// A dialog for the Markdown of a note or a question, which shows the result as it is typed.
class NoteEditor : public QDialog {
    Q_OBJECT

public:
    /// What may be written about, and what has been written about it so far.
    struct Subject {
        QString name;
        QString text;
    };

    /// It begins with the first of `subjects`, and offers a choice if they have names.
    NoteEditor(const QString& title, const QString& purpose, QList<Subject> subjects,
               QWidget* parent);

    int subject() const;
    /// Empty if the text is to be deleted.
    QString text() const;

private:
    void showSubject();

    QList<Subject> m_subjects;
    QComboBox* m_subject;
    QPlainTextEdit* m_text;
    QPushButton* m_delete = nullptr;
};

} // namespace tapewalk::ui
