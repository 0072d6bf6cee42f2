#pragma once

#include <QSyntaxHighlighter>
#include <QTextBlock>

namespace tapewalk::ui {

/// Colours a `.tape` text. Of a very long text it colours only the lines that have come into view.
class SourceHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

    void linesInView(QTextBlock first, int count);

protected:
    void highlightBlock(const QString& line) override;

private:
    bool isLong() const;

    int m_first = 0;
    int m_end = 100;
};

} // namespace tapewalk::ui
