#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace tapewalk::ui {

/// Finds text as it is typed. Enter goes to the next match, Shift+Enter to the one before, and
/// Escape back to the editor.
class SourceFindBar : public QWidget {
    Q_OBJECT

public:
    explicit SourceFindBar(QPlainTextEdit* editor);

    void open();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void findNext(bool backwards);

    QPlainTextEdit* m_editor;
    QLineEdit* m_wanted;
    QLabel* m_verdict;
};

} // namespace tapewalk::ui
