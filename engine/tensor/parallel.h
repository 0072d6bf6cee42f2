#pragma once

#include "engine/tensor/shape.h"

namespace tapewalk {

/// How many threads large kernels use; 0 means every core. Results do not depend on it.
void setThreadCount(int count);

/// About as many simple operations as it takes to repay the waking of threads.
constexpr Index parallelThreshold = 60'000;

/// Splits [0, count) evenly between the threads. While another such call runs, it stays on its
/// thread.
void runOnThreads(Index count, const void* body, void (*call)(const void*, Index, Index));

/// Calls `body(begin, end)` over [0, count), where an item costs about `work` simple operations.
/// The body must not throw, nor give results that depend on where the range is cut.
template <typename Body>
void parallelFor(Index count, Index work, const Body& body) {
    if (count < 2 || count * work < parallelThreshold)
        return body(Index{0}, count);
    runOnThreads(count, &body, [](const void* self, Index begin, Index end) {
        (*static_cast<const Body*>(self))(begin, end);
    });
}

/// The uses of a thread's scratch memory that can be under way at once.
enum class Scratch : std::uint8_t { LeftPanel, RightPanel, Patches, Partial, Staged };

/// Cache-sized staging memory of the calling thread, which grows once and is then reused.
std::byte* threadScratch(Scratch use, Index bytes);

template <typename T>
T* threadScratch(Scratch use, Index count) {
    return reinterpret_cast<T*>(threadScratch(use, count * Index{sizeof(T)}));
}

} // namespace tapewalk
