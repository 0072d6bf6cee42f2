#include "engine/tensor/parallel.h"

#include "engine/tensor/tensor.h"

#include <algorithm>
#include <array>
#include <atomic>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace tapewalk {
namespace {

std::atomic<int> requestedThreads = 0;

} // namespace

void setThreadCount(int count) {
    requestedThreads = count;
}

void runOnThreads(Index count, const void* body, void (*call)(const void*, Index, Index)) {
#ifdef _OPENMP
    const int threads = requestedThreads > 0 ? requestedThreads.load() : omp_get_max_threads();
    if (threads > 1 && !omp_in_parallel()) {
#pragma omp parallel num_threads(threads)
        {
            const Index thread = omp_get_thread_num(), team = omp_get_num_threads();
            call(body, count * thread / team, count * (thread + 1) / team);
        }
        return;
    }
#endif
    call(body, 0, count);
}

std::byte* threadScratch(Scratch use, Index bytes) {
    struct Area {
        std::shared_ptr<std::byte> memory;
        Index bytes = 0;
    };
    thread_local std::array<Area, 4> areas;
    Area& area = areas[static_cast<int>(use)];
    if (area.bytes < bytes)
        area = {allocateAligned(std::max<Index>(bytes, 64)), bytes};
    return area.memory.get();
}

} // namespace tapewalk
