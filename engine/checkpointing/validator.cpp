#include "engine/checkpointing/validator.h"

#include "engine/checkpointing/runs.h"

#include <fmt/format.h>

namespace tapewalk {
namespace {

/// Plays a schedule on residency flags and a byte count.
class Validator {
public:
    Validator(const Workload& workload, Plan& plan)
        : m_workload(workload), m_plan(plan), m_resident(workload.tasks.size()),
          m_replayed(workload.forwardCount), m_bytes(workload.pinnedBytes) {}

    void play() {
        m_plan.pinnedBytes = m_plan.peakBytes = m_bytes;
        m_plan.resident.reserve(m_plan.schedule.size());
        for (const auto [kind, id] : m_plan.schedule) {
            require(id.index() < m_workload.tasks.size(), id, "does not exist");
            if (kind == Action::Kind::Run)
                run(id);
            else
                release(id);
            m_plan.resident.push_back(m_bytes);
        }
        noteForwardEnd();
        for (std::size_t i = 0; i < m_workload.tasks.size(); ++i) {
            require(i < m_next, TaskId(i), "never runs");
            require(!m_resident[i] || m_workload.tasks[i].result, TaskId(i), "is never freed");
            if (i < m_replayed.size() && m_replayed[i])
                m_plan.recomputed.emplace_back(i);
        }
    }

private:
    void require(bool holds, TaskId id, std::string_view fault) const {
        if (!holds) {
            throw Error(fmt::format("invalid schedule: at action {}, task {} {}",
                                    m_plan.resident.size(), id.index(), fault));
        }
    }

    void run(TaskId id) {
        const Task& task = m_workload[id];
        noteForwardEnd();
        require(id.index() <= m_next, id, "runs before its turn");
        require(!m_resident[id.index()], id, "runs while it is resident");
        for (const TaskId operand : reads(task))
            require(m_resident[operand.index()], operand, "is read while it is not resident");
        if (id.index() == m_next) {
            ++m_next;
            m_plan.forwardFlops += m_workload.isForward(id) ? task.flops : 0;
        } else {
            require(isReplayable(m_workload, id), id, "may not run again");
            m_replayed[id.index()] = true;
            ++m_plan.recomputeCount;
            m_plan.recomputeFlops += task.flops;
        }
        m_resident[id.index()] = !task.view;
        m_bytes += task.bytes;
        if (m_bytes + task.workspace > m_plan.peakBytes) {
            m_plan.peakBytes = m_bytes + task.workspace;
            m_plan.peakAction = m_plan.resident.size();
        }
    }

    void release(TaskId id) {
        require(m_resident[id.index()], id, "is freed while it is not resident");
        require(!m_workload[id].result, id, "is a result, and is freed");
        m_resident[id.index()] = false;
        m_bytes -= m_workload[id].bytes;
    }

    void noteForwardEnd() {
        if (m_forwardEnded || m_next < m_workload.forwardCount)
            return;
        m_forwardEnded = true;
        m_plan.forwardEnd = m_plan.resident.size();
        m_plan.heldBytes = m_bytes;
        for (std::size_t i = 0; i < m_workload.forwardCount; ++i) {
            if (m_resident[i] && !m_workload.tasks[i].result)
                m_plan.stored.emplace_back(i);
        }
    }

    const Workload& m_workload;
    Plan& m_plan;
    std::vector<bool> m_resident;
    std::vector<bool> m_replayed;
    Index m_bytes;
    std::size_t m_next = 0;
    bool m_forwardEnded = false;
};

} // namespace

Plan validate(const Workload& workload, Schedule schedule, std::optional<Index> budget) {
    Plan plan{.schedule = std::move(schedule), .budgetBytes = budget};
    Validator(workload, plan).play();
    if (budget && plan.peakBytes > *budget) {
        throw Error(fmt::format("invalid schedule: at action {}, {} bytes exceed the budget of {}",
                                plan.peakAction, plan.peakBytes, *budget));
    }
    return plan;
}

} // namespace tapewalk
