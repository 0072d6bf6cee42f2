#include "engine/checkpointing/replay.h"

#include <algorithm>

namespace tapewalk {
namespace {

class Replayer {
public:
    Replayer(const Workload& workload, const ReplayRule& rule)
        : m_workload(workload), m_rule(rule), m_doneAlone(workload.forwardCount),
          m_doneGroup(rule.groups.size()) {}

    /// Appends the replays that a backward task is the first to need.
    void serve(const Task& task, Runs& runs) {
        const auto first = static_cast<std::ptrdiff_t>(runs.size());
        want(reads(task), {});
        while (!m_wanted.empty()) {
            const TaskId id = m_wanted.back();
            m_wanted.pop_back();
            const std::span<const TaskId> members = claim(id);
            for (const TaskId member : members) {
                runs.push_back(member);
                want(reads(m_workload[member]), members);
            }
        }
        std::sort(runs.begin() + first, runs.end());
        runs.erase(std::unique(runs.begin() + first, runs.end()), runs.end());
    }

private:
    void want(std::span<const TaskId> operands, std::span<const TaskId> except) {
        for (const TaskId id : operands) {
            if (isReplayable(m_workload, id) && !std::ranges::binary_search(except, id))
                m_wanted.push_back(id);
        }
    }

    /// The tasks that must run for a value, unless they have already.
    std::span<const TaskId> claim(TaskId id) {
        const std::int32_t source = m_rule.sources[id.index()];
        if (source == ReplayRule::alone && !m_doneAlone[id.index()]) {
            m_doneAlone[id.index()] = true;
            m_lone = id;
            return {&m_lone, 1};
        }
        if (source >= 0 && !m_doneGroup[source]) {
            m_doneGroup[source] = true;
            return m_rule.groups[source];
        }
        return {};
    }

    const Workload& m_workload;
    const ReplayRule& m_rule;
    std::vector<bool> m_doneAlone;
    std::vector<bool> m_doneGroup;
    std::vector<TaskId> m_wanted;
    TaskId m_lone;
};

} // namespace

Runs replayOnDemand(const Workload& workload, const ReplayRule& rule) {
    Runs runs;
    Replayer replayer(workload, rule);
    for (std::size_t i = 0; i < workload.tasks.size(); ++i) {
        if (i >= workload.forwardCount)
            replayer.serve(workload.tasks[i], runs);
        runs.emplace_back(i);
    }
    return withoutIdleReplays(workload, runs);
}

} // namespace tapewalk
