#include "tests/engine/synthetic_workloads.h"

#include <algorithm>
#include <queue>
#include <random>

namespace tapewalk::testing {
namespace {

TaskId append(Workload& workload, Task task) {
    std::erase(task.operands, TaskId());
    workload.tasks.push_back(std::move(task));
    return TaskId(workload.tasks.size() - 1);
}

class RandomWorkloadMaker {
public:
    RandomWorkloadMaker(unsigned seed, const RandomWorkloadShape& shape)
        : m_random(seed), m_shape(shape) {}

    Workload make() && {
        m_workload.pinnedBytes = 16;
        while (m_values.size() < m_shape.forwardOps)
            addForward();
        m_values.push_back(
            append(m_workload, {.operands = {m_values.back()}, .bytes = 1, .result = true}));
        m_workload.forwardCount = m_workload.tasks.size();
        m_adjoints.resize(m_workload.forwardCount);
        for (std::size_t i = m_values.size(); i-- > 0; ++m_step)
            addBackward(m_values[i]);
        return std::move(m_workload);
    }

private:
    Index upTo(std::size_t most) { return 1 + static_cast<Index>(m_random() % most); }
    bool oneIn(std::size_t count) { return upTo(count) == 1; }
    bool odd(std::size_t count) { return m_shape.oddities && oneIn(count); }

    void addForward() {
        if (odd(4)) {
            m_workload.regionParents.push_back(m_region);
            m_region = static_cast<std::int32_t>(m_workload.regionParents.size()) - 1;
        } else if (m_region >= 0 && odd(3)) {
            m_region = m_workload.regionParents[m_region];
        }
        Task task{.bytes = upTo(8), .flops = upTo(10), .memoryBound = oneIn(2), .region = m_region};
        if (!m_values.empty())
            task.operands.push_back(m_values.back());
        const std::size_t skip = upTo(m_shape.longestSkip) + 1;
        if (oneIn(3) && skip <= m_values.size())
            task.operands.push_back(m_values[m_values.size() - skip]);
        task.bytes = odd(20) ? 0 : task.bytes;
        task.workspace = odd(5) ? upTo(6) : 0;
        task.result = odd(15);
        m_values.push_back(append(m_workload, std::move(task)));
        if (odd(5))
            append(m_workload, {.operands = {m_values.back()}, .view = true, .region = m_region});
    }

    void addBackward(TaskId id) {
        const Task source = m_workload[id];
        Task task{.operands = {m_adjoints[id.index()]}, .region = source.region, .step = m_step};
        const Index saved = id == m_values.back() ? 0 : upTo(5);
        if (saved >= 3)
            task.operands.insert(task.operands.end(), source.operands.begin(),
                                 source.operands.end());
        else if (saved == 2)
            task.operands.push_back(id);

        if (source.operands.empty() || (m_shape.weights && oneIn(3))) {
            Task gradient = task;
            gradient.bytes = upTo(2);
            gradient.result = true;
            append(m_workload, gradient);
        }
        for (const TaskId operand : source.operands) {
            Task contribution = task;
            contribution.bytes = m_workload[operand].bytes;
            contribution.operands.push_back(m_adjoints[operand.index()]);
            m_adjoints[operand.index()] = append(m_workload, contribution);
        }
    }

    std::mt19937 m_random;
    RandomWorkloadShape m_shape;
    Workload m_workload;
    std::vector<TaskId> m_values;
    std::vector<TaskId> m_adjoints;
    std::int32_t m_region = -1;
    std::int32_t m_step = 0;
};

/// For each position, the pinned bytes and those of the backward values that are still wanted.
std::vector<Index> bytesBesideForward(const Workload& workload) {
    std::vector<Index> bytes(workload.tasks.size(), workload.pinnedBytes);
    for (std::size_t i = workload.forwardCount; i < workload.tasks.size(); ++i) {
        bool wanted = workload.tasks[i].result;
        for (std::size_t later = workload.tasks.size() - 1; later > i; --later) {
            const Task& task = workload.tasks[later];
            wanted = wanted || (!task.view && std::ranges::count(task.operands, TaskId(i)) > 0);
            bytes[later] += wanted ? workload.tasks[i].bytes : 0;
        }
    }
    return bytes;
}

} // namespace

Workload sineChain(std::size_t length) {
    Workload workload{.forwardCount = length + 1, .pinnedBytes = 16};
    TaskId last;
    for (std::size_t i = 0; i <= length; ++i)
        last = append(workload, {.operands = {last}, .bytes = 8, .memoryBound = i < length});
    workload.tasks.back().result = true;
    TaskId adjoint;
    for (std::size_t i = length; i-- > 0;) {
        const auto step = static_cast<std::int32_t>(length - i);
        const TaskId input = i == 0 ? TaskId() : TaskId(i - 1);
        const TaskId cosine = append(workload, {.operands = {input}, .bytes = 8, .step = step});
        adjoint = append(workload, {.operands = {adjoint, cosine}, .bytes = 8, .step = step});
    }
    workload.tasks.back().result = true;
    return workload;
}

Workload randomWorkload(unsigned seed, const RandomWorkloadShape& shape) {
    return RandomWorkloadMaker(seed, shape).make();
}

std::optional<Index> exhaustiveOptimum(const Workload& workload, Index budget) {
    const std::size_t width = workload.forwardCount;
    const std::size_t sets = std::size_t{1} << width;
    const std::vector<Index> beside = bytesBesideForward(workload);
    std::vector<std::size_t> operands(workload.tasks.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
        for (const TaskId operand : workload.tasks[i].operands) {
            if (workload.isForward(operand) && !workload.tasks[i].view)
                operands[i] |= std::size_t{1} << operand.index();
        }
    }

    std::vector<Index> least(sets * (workload.tasks.size() + 1), INT64_MAX);
    std::priority_queue<std::pair<Index, std::size_t>> open;
    const auto reach = [&](std::size_t position, std::size_t set, Index flops) {
        if (Index& known = least[position * sets + set]; flops < known) {
            known = flops;
            open.emplace(-flops, position * sets + set);
        }
    };
    for (reach(0, 0, 0); !open.empty();) {
        const Index flops = -open.top().first;
        const std::size_t position = open.top().second / sets;
        const std::size_t set = open.top().second % sets;
        open.pop();
        if (position == workload.tasks.size())
            return flops;
        if (flops > least[position * sets + set])
            continue;
        Index room = budget - beside[position];
        for (std::size_t i = 0; i < width; ++i)
            room -= (set >> i & 1) != 0 ? workload.tasks[i].bytes : 0;
        const auto canRun = [&](std::size_t i) {
            const Task& task = workload.tasks[i];
            return (operands[i] & ~set) == 0 && task.bytes + task.workspace <= room;
        };
        if (canRun(position))
            reach(position + 1, position < width ? set | std::size_t{1} << position : set, flops);
        for (std::size_t i = 0; i < std::min(width, position); ++i) {
            const std::size_t bit = std::size_t{1} << i;
            if ((set & bit) != 0 && !workload.tasks[i].result)
                reach(position, set & ~bit, flops);
            else if ((set & bit) == 0 && canRun(i))
                reach(position, set | bit, flops + workload.tasks[i].flops);
        }
    }
    return std::nullopt;
}

} // namespace tapewalk::testing
