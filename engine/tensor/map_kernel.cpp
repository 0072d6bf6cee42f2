#include "engine/tensor/map_kernel.h"

#include "engine/tensor/parallel.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace tapewalk {
namespace {

constexpr Index shortBlock = 512, longestBlock = 65536;
constexpr std::size_t maxMapArity = 3;

/// A block holds a band of a transposed operand. Otherwise it is short, and if possible a whole
/// number of the rows that are broadcast, which are then staged only once.
Index blockLengthFor(const std::vector<Strided>& operands) {
    for (const Strided& operand : operands)
        if (operand.band() > shortBlock && operand.band() <= longestBlock)
            return operand.band();
    for (Index length = shortBlock; length > shortBlock / 2; length -= laneCount)
        for (const Strided& operand : operands)
            if (operand.repeatsEvery(length) && !operand.repeatsEvery(1))
                return length;
    return shortBlock;
}

struct MapDriver {
    BlockFunction block;
    Index resultBytes;
    Index blockLength;
    std::vector<Strided> operands;
    Index work;

    void operator()(const Buffers& io) const {
        const Index size = operands[0].size();
        parallelFor((size + blockLength - 1) / blockLength, blockLength * work,
                    [&](Index first, Index last) {
                        mapRange(io, first * blockLength, std::min(size, last * blockLength));
                    });
    }

    void mapRange(const Buffers& io, Index begin, Index end) const {
        alignas(64) double near[maxMapArity * shortBlock];
        double* const staged =
            blockLength <= shortBlock
                ? near
                : threadScratch<double>(Scratch::Staged, maxMapArity * blockLength);
        const void* in[maxMapArity] = {};
        const Index whole = begin + (end - begin) / laneCount * laneCount;
        for (Index at = begin; at < whole; at += blockLength) {
            const Index count = std::min(blockLength, whole - at);
            for (std::size_t i = 0; i < operands.size(); ++i) {
                const Strided& operand = operands[i];
                in[i] = staged + i * blockLength;
                if (operand.dense())
                    in[i] = io.in<std::byte>(i) + at * operand.elementBytes();
                else if (at == begin || !operand.repeatsEvery(blockLength))
                    operand.gather(io.operands[i], at, count, staged + i * blockLength);
            }
            block(io.out<std::byte>() + at * resultBytes, in, count);
        }
        if (whole < end)
            mapTail(io, whole, end - whole);
    }

    void mapTail(const Buffers& io, Index at, Index count) const {
        alignas(64) std::byte staged[maxMapArity + 1][laneCount * sizeof(double)];
        // Padding that is a modest positive number in either precision keeps every vector function
        // on its fast path.
        std::memset(staged, 0x3F, sizeof staged);
        const void* in[maxMapArity] = {staged[0], staged[1], staged[2]};
        for (std::size_t i = 0; i < operands.size(); ++i)
            operands[i].gather(io.operands[i], at, count, staged[i]);
        block(staged[maxMapArity], in, laneCount);
        std::memcpy(io.out<std::byte>() + at * resultBytes, staged[maxMapArity],
                    count * resultBytes);
    }
};

} // namespace

Kernel mapKernel(BlockFunction block, DType result, std::vector<Strided> operands, Index work) {
    assert(!operands.empty() && operands.size() <= maxMapArity);
    if (const Index size = operands[0].size(); size % laneCount == 0 &&
                                               size * work < parallelThreshold &&
                                               std::ranges::all_of(operands, &Strided::dense))
        return makeKernel(
            [block, size](const Buffers& io) { block(io.result, io.operands, size); });
    const Index length = operands[0].size() > shortBlock ? blockLengthFor(operands) : shortBlock;
    return makeKernel(MapDriver{block, sizeOf(result), length, std::move(operands), work});
}

} // namespace tapewalk
