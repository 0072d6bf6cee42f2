#include "engine/checkpointing/usage.h"

#include <algorithm>
#include <numeric>

namespace tapewalk {

Usage::Usage(const Workload& workload)
    : m_workload(workload), m_horizons(workload.tasks.size()), m_fixed(workload.tasks.size() + 1),
      m_plainMemory(memoryDuring(workload, plainRuns(workload))), m_floor(workload.pinnedBytes),
      m_plainPeak(workload.pinnedBytes) {
    listReaders();
    const std::size_t count = workload.tasks.size();
    m_fixed[0] = workload.pinnedBytes;
    for (std::size_t i = count; i-- > 0;) {
        const TaskId id(i);
        m_horizons[i] = id.index();
        for (const TaskId reader : readers(id)) {
            const bool replayable = isReplayable(workload, reader);
            m_horizons[i] =
                std::max(m_horizons[i], replayable ? m_horizons[reader.index()] : reader.index());
        }
        if (isReplayable(workload, id))
            continue;
        m_fixed[i + 1] += workload[id].bytes;
        if (!workload[id].result)
            m_fixed[(readers(id).empty() ? id : readers(id).back()).index() + 1] -=
                workload[id].bytes;
    }
    std::partial_sum(m_fixed.begin(), m_fixed.end(), m_fixed.begin());
    for (std::size_t i = 0; i < count; ++i) {
        m_floor = std::max(m_floor, fixedDuring(i));
        m_plainPeak = std::max(m_plainPeak, m_plainMemory[i]);
    }
}

Index Usage::fixedDuring(std::size_t position) const {
    const Task& task = m_workload.tasks[position];
    Index bytes = m_fixed[position] + task.bytes + task.workspace;
    for (const TaskId operand : reads(task))
        bytes += isReplayable(m_workload, operand) ? m_workload[operand].bytes : 0;
    return bytes;
}

void Usage::listReaders() {
    m_begins.assign(m_workload.tasks.size() + 1, 0);
    for (const Task& task : m_workload.tasks) {
        for (const TaskId operand : reads(task))
            ++m_begins[operand.index()];
    }
    std::partial_sum(m_begins.begin(), m_begins.end(), m_begins.begin());
    m_readers.resize(m_begins.back());
    for (std::size_t i = m_workload.tasks.size(); i-- > 0;) {
        for (const TaskId operand : reads(m_workload.tasks[i]))
            m_readers[--m_begins[operand.index()]] = TaskId(i);
    }
}

} // namespace tapewalk
