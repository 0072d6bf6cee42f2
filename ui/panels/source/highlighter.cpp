#include "ui/panels/source/highlighter.h"

#include "engine/language/highlighting.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace tapewalk::ui {
namespace {

QColor colourOfToken(Highlight::Kind kind) {
    switch (kind) {
    case Highlight::Kind::Keyword:
        return theme().keyword;
    case Highlight::Kind::Function:
    case Highlight::Kind::Definition:
        return theme().function;
    case Highlight::Kind::Number:
        return theme().number;
    case Highlight::Kind::String:
        return theme().string;
    case Highlight::Kind::Comment:
        return theme().comment;
    case Highlight::Kind::Annotation:
        return theme().annotation;
    case Highlight::Kind::Invalid:
        return theme().error;
    default:
        return {};
    }
}

} // namespace

void SourceHighlighter::linesInView(QTextBlock first, int count) {
    if (!isLong() || (first.blockNumber() == m_first && m_first + count == m_end))
        return;
    m_first = first.blockNumber();
    m_end = m_first + count;
    for (; first.isValid() && count > 0; first = first.next(), --count)
        rehighlightBlock(first);
}

void SourceHighlighter::highlightBlock(const QString& line) {
    constexpr qsizetype longestLine = 4000;
    if (isLong() &&
        (currentBlock().blockNumber() < m_first || currentBlock().blockNumber() >= m_end))
        return;
    const std::string bytes = line.left(longestLine).toStdString();
    int state = std::max(previousBlockState(), 0);
    std::uint32_t offset = 0;
    int position = 0;
    const auto advanceTo = [&](std::uint32_t end) {
        position +=
            static_cast<int>(qs(std::string_view(bytes).substr(offset, end - offset)).size());
        offset = end;
        return position;
    };
    for (const Highlight& token : highlightLine(bytes, state)) {
        const int begin = advanceTo(token.begin);
        if (const QColor colour = colourOfToken(token.kind); colour.isValid())
            setFormat(begin, advanceTo(token.end) - begin, colour);
    }
    setCurrentBlockState(state);
}

bool SourceHighlighter::isLong() const {
    return document()->blockCount() > 2000;
}

} // namespace tapewalk::ui
