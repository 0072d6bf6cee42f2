#pragma once

#include <QPlainTextEdit>

#include <set>

namespace tapewalk::ui {

class SourceCompleter;
class SourceHighlighter;

/// Edits a `.tape` text, beside a gutter of line numbers and marks. It knows nothing of graphs.
class SourceEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    /// Lines count from 1, and 0 is none.
    struct Marks {
        int currentLine = 0;
        int errorLine = 0;
        std::set<int> breakpointLines;
    };

    explicit SourceEditor(QTextDocument* text);

    const Marks& marks() const { return m_marks; }
    void setMarks(Marks marks);
    /// Scrolls a line into view, and leaves the caret where it is.
    void reveal(int line);
    void recolour();
    /// Relative to the application's font.
    void setScale(double scale);
    /// The width at which a line of this many characters neither wraps nor scrolls.
    int widthFor(int columns) const;

Q_SIGNALS:
    void gutterClicked(int line);
    /// The caret has been put somewhere with the mouse.
    void clicked();
    void hovered(const QTextCursor& cursor, const QPoint& globalPosition);

protected:
    bool event(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool canInsertFromMimeData(const QMimeData* data) const override;

private:
    int linesInView() const;
    void layOutGutter();
    void paintGutter();
    void breakLine();
    void shiftLines(bool deeper);

    QWidget* m_gutter;
    SourceHighlighter* m_highlighter;
    SourceCompleter* m_completer;
    Marks m_marks;
};

} // namespace tapewalk::ui
