#pragma once

// The patches matrix of an image has a row for each channel and tap, and a column for each output.
// It is never made whole: a piece that fits in the cache is unfolded, used and forgotten. Within a
// piece, taps that lie above one another can share their memory, so a 3×3 window copies each pixel
// three times and not nine.

#include "engine/ops/sliding.h"
#include "engine/tensor/matrix_view.h"

namespace tapewalk::ops {

/// [0, total) in even pieces of at most about `most`.
struct Pieces {
    Pieces(Index total, Index most)
        : total(total), count(std::max<Index>(total - 1, 0) / std::max<Index>(most, 1) + 1) {}
    Index begin(Index piece) const { return total * piece / count; }
    Index end(Index piece) const { return begin(piece + 1); }
    Index longest() const { return (total + count - 1) / count; }

    Index total;
    Index count;
};

/// How the patches matrix is cut, and how a piece lies in memory.
struct Unfolding {
    enum class Sharing : bool { No, Yes };
    Unfolding(const Sliding& sliding, Index channels, Sharing sharing);

    /// The sliding whose taps each have a line of memory, for each channel.
    Sliding lines;
    Index taps;
    Index mostChannels = 0;
    /// Of the outputs.
    Pieces rows;
    Index stride = 0;
    /// Where each row of a piece starts.
    std::vector<Index> starts;
};

/// A piece of one image's patches matrix, in the thread's scratch memory.
template <typename T>
class Patches {
public:
    Patches(const Unfolding& unfolding, Index firstChannel, Index endChannel, Index rowPiece);

    Index top() const { return m_firstChannel * m_unfolding.taps; }
    Index height() const { return (m_endChannel - m_firstChannel) * m_unfolding.taps; }
    Index left() const { return m_firstRow * m_unfolding.lines.rowLength(); }
    Index width() const { return m_width; }
    T* data() const { return m_data; }

    MatrixView<T> unfold(const T* image) const;
    /// Adds what was written to data(), which needs an unfolding without sharing.
    void foldInto(T* image) const;

private:
    template <typename Pixel, typename Move>
    void pairShifted(Pixel* image, const Move& move) const;
    template <typename Pixel, typename Move>
    void pair(Pixel* image, const Move& move) const;

    const Unfolding& m_unfolding;
    Index m_firstChannel, m_endChannel, m_firstRow, m_endRow, m_width;
    T* m_data;
};

extern template class Patches<float>;
extern template class Patches<double>;

} // namespace tapewalk::ops
