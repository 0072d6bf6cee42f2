#pragma once

#include "engine/tensor/shape.h"

#include <map>
#include <set>

namespace tapewalk {

/// Hands out ranges of an arena that does not exist yet, by best fit, and learns how large it must
/// be.
class ArenaLayout {
public:
    /// An offset on a cache line, unless the range is for one number.
    Index take(Index bytes);
    void release(Index offset, Index bytes);

    Index size() const { return m_size; }
    /// Without padding.
    Index bytesInUse() const { return m_inUse; }

private:
    Index takeLines(Index bytes);
    void removeGap(std::map<Index, Index>::iterator gap);

    Index m_size = 0;
    Index m_inUse = 0;
    /// Free words. Scalars are many, so they share cache lines, and reuse the last one freed.
    std::vector<Index> m_words;
    /// Free ranges, as offset to length and as (length, offset).
    std::map<Index, Index> m_gaps;
    std::set<std::pair<Index, Index>> m_gapsByLength;
};

} // namespace tapewalk
