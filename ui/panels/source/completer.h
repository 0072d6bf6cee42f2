#pragma once

#include <QCompleter>
#include <QTextCursor>

class QPlainTextEdit;
class QStandardItemModel;

namespace tapewalk::ui {

/// Offers the library's functions with their signatures, the keywords, and the names near the
/// caret.
class SourceCompleter : public QCompleter {
    Q_OBJECT

public:
    explicit SourceCompleter(QPlainTextEdit* editor);

    /// Shows what the name before the caret may become. Unless `asked`, it keeps out of the way of
    /// short names, finished names and comments.
    void offer(bool asked);

private:
    void collect(const QString& prefix);
    void accept(const QString& name);

    QPlainTextEdit* m_editor;
    QStandardItemModel* m_names;
};

/// The signature and help of the innermost library call around a cursor. Empty outside any.
QString callHintAt(const QTextCursor& cursor);

} // namespace tapewalk::ui
