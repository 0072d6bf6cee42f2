// Convolution as matrix products (Chellapilla et al., 2006). The patches matrix, with a row for
// each channel and tap and a column for each output, is never made whole: a piece that fits in the
// cache is unfolded, multiplied and forgotten.

#include "engine/ops/convolution_kernels.h"

#include "engine/tensor/parallel.h"
#include "engine/tensor/product.h"

namespace tapewalk::ops {
namespace {

/// [0, total) in even pieces of at most about `most`.
struct Pieces {
    Pieces(Index total, Index most)
        : total(total), count(std::max<Index>(1, (total + most - 1) / std::max<Index>(most, 1))) {
        count = std::min(count, std::max<Index>(total, 1));
    }
    Index begin(Index piece) const { return total * piece / count; }
    Index end(Index piece) const { return begin(piece + 1); }

    Index total;
    Index count;
};

/// A piece of one image's patches matrix, in the thread's scratch memory.
template <typename T>
class Patches {
public:
    static Pieces channelPieces(const Convolution<T>& c) {
        return {c.inChannels, std::max<Index>(1, 256 / c.sliding.taps())};
    }
    static Pieces rowPieces(const Sliding& s) {
        return {s.rows(), std::max<Index>(1, 256 / s.rowLength())};
    }

    Patches(const Convolution<T>& c, Index channelPiece, Index rowPiece) : m_sliding(c.sliding) {
        const Pieces channels = channelPieces(c), rows = rowPieces(c.sliding);
        m_firstChannel = channels.begin(channelPiece);
        m_endChannel = channels.end(channelPiece);
        m_firstRow = rows.begin(rowPiece);
        m_endRow = rows.end(rowPiece);
        // An odd number of cache lines in a row spreads a column over all sets of the cache.
        stride = ((width() + 15) / 16 | 1) * 16;
        data = threadScratch<T>(Scratch::Patches, height() * stride);
    }

    Index top() const { return m_firstChannel * m_sliding.taps(); }
    Index height() const { return (m_endChannel - m_firstChannel) * m_sliding.taps(); }
    Index left() const { return m_firstRow * m_sliding.rowLength(); }
    Index width() const { return (m_endRow - m_firstRow) * m_sliding.rowLength(); }

    void unfold(const T* image) const {
        if (m_sliding.shifts())
            return pairShifted(image, [](T* patch, const T* pixels, const Shift& shift) {
                std::copy_n(pixels, shift.end - shift.begin, patch + shift.begin);
                shift.clearWrapped(patch);
                std::fill(patch, patch + shift.begin, T(0));
                std::fill(patch + shift.end, patch + shift.width, T(0));
            });
        if (m_sliding.padded())
            std::fill_n(data, height() * stride, T(0));
        pair(image, [](T& patch, const T& pixel) { patch = pixel; });
    }
    void foldInto(T* image) const {
        if (m_sliding.shifts())
            return pairShifted(image, [](T* patch, T* pixels, const Shift& shift) {
                shift.clearWrapped(patch);
                const T* from = patch + shift.begin;
                const Index count = shift.end - shift.begin;
#pragma omp simd
                for (Index i = 0; i < count; ++i)
                    pixels[i] += from[i];
            });
        pair(image, [](const T& patch, T& pixel) { pixel += patch; });
    }

    T* data = nullptr;
    Index stride = 0;

private:
    /// One tap's row of the piece, as a single run of pixels. Where the run wraps from one row of
    /// the image to the next, the tap is on padding.
    struct Shift {
        Index begin = 0, end = 0, width = 0, pixel = 0, stretch = 0, rowLength = 0;

        void clearWrapped(T* patch) const {
            for (Index column = stretch; column < rowLength; ++column)
                for (Index at = begin + column; at < end; at += rowLength)
                    patch[at] = 0;
        }
    };

    template <typename Pixel, typename Move>
    void pairShifted(Pixel* image, const Move& move) const {
        const Index taps = m_sliding.taps(), plane = m_sliding.inputs();
        for (Index tap = 0; tap < taps; ++tap) {
            Shift shift{.width = width()};
            m_sliding.forEachStretch(
                tap, m_firstRow, m_endRow, [&](Index out, Index in, Index count) {
                    if (shift.end == 0)
                        shift = {out - left(), 0, width(), in, count, m_sliding.rowLength()};
                    shift.end = out - left() + count;
                });
            for (Index c = m_firstChannel; c < m_endChannel; ++c)
                move(data + ((c - m_firstChannel) * taps + tap) * stride,
                     image + c * plane + shift.pixel, shift);
        }
    }

    template <typename Pixel, typename Move>
    void pair(Pixel* image, const Move& move) const {
        const Index taps = m_sliding.taps(), plane = m_sliding.inputs();
        const Index channels = m_endChannel - m_firstChannel, gap = taps * stride;
        withStep(m_sliding.step(), [&](auto step) {
            for (Index tap = 0; tap < taps; ++tap)
                m_sliding.forEachStretch(
                    tap, m_firstRow, m_endRow, [&](Index out, Index in, Index count) {
                        T* patch = data + tap * stride + out - left();
                        Pixel* pixel = image + m_firstChannel * plane + in;
                        for (Index c = 0; c < channels; ++c, patch += gap, pixel += plane) {
#pragma omp simd simdlen(8)
                            for (Index i = 0; i < count; ++i)
                                move(patch[i], pixel[i * step]);
                        }
                    });
        });
    }

    const Sliding& m_sliding;
    Index m_firstChannel = 0, m_endChannel = 0, m_firstRow = 0, m_endRow = 0;
};

/// Where one group of one image starts in x, w and y. Groups are counted across images and stacks.
struct GroupStart {
    template <typename T>
    GroupStart(const Convolution<T>& c, Index group)
        : depth(c.inChannels * c.sliding.taps()), x(group * c.inChannels * c.sliding.inputs()),
          y(group * c.outChannels * c.sliding.outputs()) {
        const Index groups = c.sliding.groups();
        filter = (group / groups / c.images * groups + group % groups) * c.outChannels;
        w = filter * depth;
    }

    Index depth, x, y, filter = 0, w = 0;
};

template <typename T>
Index workOfGroup(const Convolution<T>& c) {
    return c.inChannels * c.sliding.taps() * c.sliding.outputs() * (c.outChannels / 8 + 1);
}

} // namespace

template <typename T>
void Convolution<T>::forward(const T* x, const T* w, const T* bias, T* y) const {
    const Index rowPieces = Patches<T>::rowPieces(sliding).count, outputs = sliding.outputs();
    const Index tasks = stacked * images * sliding.groups() * rowPieces;
    parallelFor(tasks, workOfGroup(*this) / rowPieces, [&](Index begin, Index end) {
        for (Index task = begin; task < end; ++task) {
            const GroupStart at(*this, task / rowPieces);
            for (Index piece = 0; piece < Patches<T>::channelPieces(*this).count; ++piece) {
                const Patches<T> patches(*this, piece, task % rowPieces);
                T* out = y + at.y + patches.left();
                for (Index o = 0; bias && piece == 0 && o < outChannels; ++o)
                    std::fill_n(out + o * outputs, patches.width(), bias[at.filter + o]);
                patches.unfold(x + at.x);
                multiply(Product<T>{outChannels,
                                    patches.width(),
                                    patches.height(),
                                    {w + at.w + patches.top(), at.depth, 1},
                                    {patches.data, patches.stride, 1},
                                    out,
                                    outputs,
                                    bias || piece > 0});
            }
        }
    });
}

template <typename T>
void Convolution<T>::toInput(const T* y, const T* w, T* x) const {
    const Pieces channels = Patches<T>::channelPieces(*this);
    const Index tasks = stacked * images * sliding.groups() * channels.count;
    parallelFor(tasks, workOfGroup(*this) / channels.count, [&](Index begin, Index end) {
        for (Index task = begin; task < end; ++task) {
            const GroupStart at(*this, task / channels.count);
            const Index piece = task % channels.count;
            std::fill(x + at.x + channels.begin(piece) * sliding.inputs(),
                      x + at.x + channels.end(piece) * sliding.inputs(), T(0));
            for (Index rows = 0; rows < Patches<T>::rowPieces(sliding).count; ++rows) {
                const Patches<T> patches(*this, piece, rows);
                multiply(Product<T>{patches.height(),
                                    patches.width(),
                                    outChannels,
                                    {w + at.w + patches.top(), 1, at.depth},
                                    {y + at.y + patches.left(), sliding.outputs(), 1},
                                    patches.data,
                                    patches.stride});
                patches.foldInto(x + at.x);
            }
        }
    });
}

template <typename T>
void Convolution<T>::toWeights(const T* x, const T* y, T* w) const {
    const Index pieces = Patches<T>::channelPieces(*this).count, groups = sliding.groups();
    if (images == 0)
        std::fill_n(w, stacked * groups * outChannels * inChannels * sliding.taps(), T(0));
    parallelFor(
        stacked * groups * pieces, images * workOfGroup(*this) / pieces,
        [&](Index begin, Index end) {
            for (Index task = begin; task < end; ++task) {
                const Index group = task / pieces % groups, stack = task / pieces / groups;
                for (Index image = 0; image < images; ++image) {
                    const GroupStart at(*this, (stack * images + image) * groups + group);
                    for (Index rows = 0; rows < Patches<T>::rowPieces(sliding).count; ++rows) {
                        const Patches<T> patches(*this, task % pieces, rows);
                        patches.unfold(x + at.x);
                        multiply(Product<T>{outChannels,
                                            patches.height(),
                                            patches.width(),
                                            {y + at.y + patches.left(), sliding.outputs(), 1},
                                            {patches.data, 1, patches.stride},
                                            w + at.w + patches.top(),
                                            at.depth,
                                            image > 0 || rows > 0});
                    }
                }
            }
        });
}

template struct Convolution<float>;
template struct Convolution<double>;

} // namespace tapewalk::ops
