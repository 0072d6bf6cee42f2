#include "ui/panels/source/places.h"

#include <QTextBlock>

#include <algorithm>

namespace tapewalk::ui {
namespace {

using TextPoint = std::pair<std::uint32_t, std::uint32_t>;

/// Columns count code points, and positions count UTF-16 units.
int positionAt(const QTextDocument* text, TextPoint point) {
    const QTextBlock block = text->findBlockByNumber(static_cast<int>(point.first) - 1);
    if (!block.isValid())
        return text->characterCount() - 1;
    const QString line = block.text();
    qsizetype offset = 0;
    for (std::uint32_t column = 1; column < point.second && offset < line.size(); ++column)
        offset += line[offset].isHighSurrogate() ? 2 : 1;
    return block.position() + static_cast<int>(std::min(offset, line.size()));
}

TextPoint pointOf(const QTextCursor& cursor) {
    return {cursor.blockNumber() + 1,
            cursor.block().text().left(cursor.positionInBlock()).toUcs4().size() + 1};
}

/// Among the written nodes that `accepts`, the one of least `rank`, and of those the latest to have
/// run by `step`.
template <typename Accepts, typename Rank>
NodeId bestNode(const Walk& walk, SourceFile file, std::size_t step, Accepts accepts, Rank rank) {
    const ComputeNode* best = nullptr;
    for (const ComputeNode& node : walk.graph().nodes) {
        if (!walk.joint().primal[node.id.index()] || node.isLiteral() || !placeIn(file, node) ||
            !accepts(node))
            continue;
        const auto key = [&](const ComputeNode& each) {
            return std::pair(bool(each.origin.pass), rank(placeIn(file, each)));
        };
        const auto hasRun = [&] {
            return walk.timeline().firstStep(node.id).value_or(SIZE_MAX) <= step;
        };
        if (!best || key(node) < key(*best) || (key(node) == key(*best) && hasRun()))
            best = &node;
    }
    return best ? best->id : NodeId();
}

/// In the backward pass, the nodes in play are those up to the current one.
std::size_t forwardTwinOf(const Walk& walk, std::size_t step) {
    const NodeId node = walk.timeline().events()[step].node;
    return node ? walk.timeline().firstStep(node).value_or(step) : step;
}

std::pair<std::int64_t, std::int64_t> extentOf(SourceSpan place) {
    return {std::int64_t{place.endLine} - place.line, std::int64_t{place.endColumn} - place.column};
}

} // namespace

QTextCursor cursorOver(QTextDocument* text, SourceSpan place) {
    QTextCursor cursor(text);
    cursor.setPosition(positionAt(text, {place.line, place.column}));
    if (place.endLine != 0)
        cursor.setPosition(positionAt(text, {place.endLine, place.endColumn}),
                           QTextCursor::KeepAnchor);
    return cursor;
}

QTextCursor nameAround(QTextCursor cursor) {
    const QString line = cursor.block().text();
    const auto inName = [&](qsizetype at) {
        return at >= 0 && at < line.size() && (line[at].isLetterOrNumber() || line[at] == '_');
    };
    int begin = cursor.positionInBlock();
    int end = begin;
    while (inName(begin - 1))
        --begin;
    while (inName(end))
        ++end;
    cursor.setPosition(cursor.block().position() + begin);
    cursor.setPosition(cursor.block().position() + end, QTextCursor::KeepAnchor);
    return cursor;
}

SourceSpan placeIn(SourceFile file, const ComputeNode& node) {
    if (!file)
        return node.origin.placeInDocument();
    return node.origin.place.file == file ? node.origin.place : SourceSpan();
}

NodeId nodeUnder(const Walk& walk, const QTextCursor& cursor, std::size_t step, SourceFile file) {
    step = forwardTwinOf(walk, step);
    const TextPoint point = pointOf(cursor);
    const std::string name = nameAround(cursor).selectedText().toStdString();
    const auto hasName = [&](const ComputeNode& node) {
        const std::string_view label = walk.names().label(node.id);
        return !name.empty() && walk.names().isNamed(node.id) &&
               label.substr(0, label.find('#')) == name;
    };
    // A name means its nearest binding above. Inside `h = f(h)`, that is not this line's.
    const auto distance = [&](SourceSpan place) {
        const TextPoint begin{place.line, place.column};
        const bool within = begin <= point && point <= TextPoint{place.endLine, place.endColumn};
        return std::pair(within || place.line > point.first,
                         std::abs(std::int64_t{place.line} - point.first));
    };
    if (const NodeId named = bestNode(walk, file, step, hasName, distance))
        return named;
    return bestNode(
        walk, file, step,
        [&](const ComputeNode& node) {
            const SourceSpan place = placeIn(file, node);
            return TextPoint{place.line, place.column} <= point &&
                   point <= TextPoint{place.endLine, place.endColumn};
        },
        extentOf);
}

NodeId nodeOfLine(const Walk& walk, std::uint32_t line, std::size_t step, SourceFile file) {
    return bestNode(
        walk, file, forwardTwinOf(walk, step),
        [&](const ComputeNode& node) { return placeIn(file, node).line == line; },
        [](SourceSpan place) {
            return std::pair(-extentOf(place).first, -extentOf(place).second);
        });
}

} // namespace tapewalk::ui
