#include "engine/execution/arena_layout.h"

#include "engine/tensor/kernel.h"

namespace tapewalk {
namespace {

constexpr Index wordBytes = 8;

} // namespace

Index ArenaLayout::take(Index bytes) {
    m_inUse += bytes;
    if (bytes == 0 || bytes > wordBytes)
        return bytes == 0 ? 0 : takeLines(alignedSize(bytes));
    if (m_words.empty()) {
        const Index line = takeLines(alignedSize(1));
        for (Index word = alignedSize(1) - wordBytes; word >= 0; word -= wordBytes)
            m_words.push_back(line + word);
    }
    const Index word = m_words.back();
    m_words.pop_back();
    return word;
}

Index ArenaLayout::takeLines(Index bytes) {
    if (const auto fit = m_gapsByLength.lower_bound({bytes, 0}); fit != m_gapsByLength.end()) {
        const auto [length, offset] = *fit;
        removeGap(m_gaps.find(offset));
        if (length > bytes) {
            m_gaps.emplace(offset + bytes, length - bytes);
            m_gapsByLength.emplace(length - bytes, offset + bytes);
        }
        return offset;
    }
    // A gap at the very end needs only to be lengthened.
    Index offset = m_size;
    if (!m_gaps.empty() && m_gaps.rbegin()->first + m_gaps.rbegin()->second == m_size) {
        offset = m_gaps.rbegin()->first;
        removeGap(std::prev(m_gaps.end()));
    }
    m_size = offset + bytes;
    return offset;
}

void ArenaLayout::release(Index offset, Index bytes) {
    m_inUse -= bytes;
    if (bytes <= wordBytes) {
        if (bytes > 0)
            m_words.push_back(offset);
        return;
    }
    Index end = offset + alignedSize(bytes);
    if (const auto after = m_gaps.find(end); after != m_gaps.end()) {
        end += after->second;
        removeGap(after);
    }
    if (auto before = m_gaps.lower_bound(offset); before != m_gaps.begin()) {
        if (--before; before->first + before->second == offset) {
            offset = before->first;
            removeGap(before);
        }
    }
    m_gaps.emplace(offset, end - offset);
    m_gapsByLength.emplace(end - offset, offset);
}

void ArenaLayout::removeGap(std::map<Index, Index>::iterator gap) {
    m_gapsByLength.erase({gap->second, gap->first});
    m_gaps.erase(gap);
}

} // namespace tapewalk
