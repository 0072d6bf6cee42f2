#include "engine/ops/patches.h"

#include "engine/tensor/parallel.h"
#include "engine/tensor/runs.h"

namespace tapewalk::ops {
namespace {

constexpr Index pieceHeight = 288, pieceWidth = 256, pieceSize = 1 << 17;

/// One tap's line, as a single run of pixels. Where the run wraps from one row of the image to the
/// next, the tap is on padding.
struct Shift {
    Index begin = 0, end = 0, width = 0, pixel = 0, stretch = 0, rowLength = 0;

    template <typename T>
    void clearWrapped(T* line) const {
        for (Index column = stretch; column < rowLength; ++column)
            for (Index at = begin + column; at < end; at += rowLength)
                line[at] = 0;
    }
};

} // namespace

Unfolding::Unfolding(const Sliding& sliding, Index channels, Sharing sharing)
    : lines(sliding.withoutRepeatedTaps()), taps(sliding.taps()),
      rows(sliding.rows(), 2 * pieceWidth / sliding.rowLength()) {
    const Index extraRows = lines.rows() - sliding.rows();
    const bool shared = sharing == Sharing::Yes &&
                        lines.taps() * (rows.longest() + extraRows) < taps * rows.longest();
    if (!shared) {
        lines = sliding;
        rows = {sliding.rows(), pieceWidth / sliding.rowLength()};
    }
    // An odd number of cache lines in a line spreads a column over all sets of the cache.
    stride =
        (((rows.longest() + (shared ? extraRows : 0)) * sliding.rowLength() + 15) / 16 | 1) * 16;
    mostChannels =
        Pieces(channels, std::min(pieceHeight / taps, pieceSize / stride / lines.taps())).longest();
    for (Index row = 0; row < mostChannels * taps; ++row) {
        const auto [tap, rowsDown] =
            shared ? sliding.repeatOf(row % taps) : Sliding::Repeat{row % taps, 0};
        starts.push_back((row / taps * lines.taps() + tap) * stride +
                         rowsDown * sliding.rowLength());
    }
}

template <typename T>
Patches<T>::Patches(const Unfolding& unfolding, Index firstChannel, Index endChannel,
                    Index rowPiece)
    : m_unfolding(unfolding), m_firstChannel(firstChannel), m_endChannel(endChannel),
      m_firstRow(unfolding.rows.begin(rowPiece)),
      m_endRow(unfolding.rows.end(rowPiece) + unfolding.lines.rows() - unfolding.rows.total),
      m_width((unfolding.rows.end(rowPiece) - m_firstRow) * unfolding.lines.rowLength()),
      m_data(threadScratch<T>(Scratch::Patches, unfolding.mostChannels * unfolding.lines.taps() *
                                                    unfolding.stride)) {}

template <typename T>
template <typename Pixel, typename Move>
void Patches<T>::pairShifted(Pixel* image, const Move& move) const {
    const Sliding& lines = m_unfolding.lines;
    const Index taps = lines.taps(), plane = lines.inputs();
    const Index width = (m_endRow - m_firstRow) * lines.rowLength();
    for (Index tap = 0; tap < taps; ++tap) {
        Shift shift{.width = width};
        lines.forEachStretch(tap, m_firstRow, m_endRow, [&](Index out, Index in, Index count) {
            if (shift.end == 0)
                shift = {out - left(), 0, width, in, count, lines.rowLength()};
            shift.end = out - left() + count;
        });
        for (Index c = m_firstChannel; c < m_endChannel; ++c)
            move(m_data + ((c - m_firstChannel) * taps + tap) * m_unfolding.stride,
                 image + c * plane + shift.pixel, shift);
    }
}

template <typename T>
template <typename Pixel, typename Move>
void Patches<T>::pair(Pixel* image, const Move& move) const {
    const Sliding& lines = m_unfolding.lines;
    const Index taps = lines.taps(), plane = lines.inputs(), stride = m_unfolding.stride;
    const Index channels = m_endChannel - m_firstChannel;
    withStep(lines.step(), [&](auto step) {
        for (Index tap = 0; tap < taps; ++tap)
            lines.forEachStretch(tap, m_firstRow, m_endRow, [&](Index out, Index in, Index count) {
                T* line = m_data + tap * stride + out - left();
                Pixel* pixels = image + m_firstChannel * plane + in;
                for (Index c = 0; c < channels; ++c)
                    move(line + c * taps * stride, pixels + c * plane, count, step);
            });
    });
}

template <typename T>
MatrixView<T> Patches<T>::unfold(const T* image) const {
    const Sliding& lines = m_unfolding.lines;
    if (lines.shifts()) {
        pairShifted(image, [](T* line, const T* pixels, const Shift& shift) {
            copyRun(pixels, shift.end - shift.begin, line + shift.begin);
            shift.clearWrapped(line);
            fillRun(T(0), shift.begin, line);
            fillRun(T(0), shift.width - shift.end, line + shift.end);
        });
    } else {
        if (lines.padded())
            std::fill_n(m_data, (m_endChannel - m_firstChannel) * lines.taps() * m_unfolding.stride,
                        T(0));
        pair(image, [](T* line, const T* pixels, Index count, auto step) {
            if (step == 1)
                return copyRun(pixels, count, line);
#pragma omp simd simdlen(8)
            for (Index i = 0; i < count; ++i)
                line[i] = pixels[i * step];
        });
    }
    return {m_data, {.listed = m_unfolding.starts.data()}, {1}};
}

template <typename T>
void Patches<T>::foldInto(T* image) const {
    const auto add = [](const T* line, T* pixels, Index count, auto step) {
#pragma omp simd simdlen(8)
        for (Index i = 0; i < count; ++i)
            pixels[i * step] += line[i];
    };
    if (!m_unfolding.lines.shifts())
        return pair(image, add);
    pairShifted(image, [&](T* line, T* pixels, const Shift& shift) {
        shift.clearWrapped(line);
        add(line + shift.begin, pixels, shift.end - shift.begin,
            std::integral_constant<Index, 1>());
    });
}

template class Patches<float>;
template class Patches<double>;

} // namespace tapewalk::ops
