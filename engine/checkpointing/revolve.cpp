// Griewank and Walther, "Algorithm 799: Revolve" (2000). To reverse n stages with s snapshots,
// advance k stages, take a snapshot, reverse the rest with s − 1, then the first k with s. Binomial
// coefficients give the k that runs the fewest stages.
//
// A graph becomes a chain at its narrowest cuts, and a snapshot is whatever crosses one. To reverse
// a stage is to have its snapshot, and to run again the values inside it.

#include "engine/checkpointing/plan.h"
#include "engine/checkpointing/strategies.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <deque>

namespace tapewalk {
namespace {

/// C(slots + repeats, slots), which is the longest chain that can be reversed when no stage may be
/// advanced more than `repeats` times. It stops growing once it is longer than any chain.
Index reach(Index slots, Index repeats) {
    if (repeats < 0)
        return 0;
    const Index larger = std::max(slots, repeats);
    Index length = 1;
    for (Index i = 1; i <= std::min(slots, repeats) && length <= INT32_MAX; ++i)
        length = length * (larger + i) / i;
    return length;
}

Index stagesToAdvance(Index length, Index slots) {
    if (slots == 1)
        return length - 1;
    Index repeats = 0;
    while (reach(slots, repeats) < length)
        ++repeats;
    return std::max({Index{1}, reach(slots, repeats - 2), length - reach(slots - 1, repeats)});
}

/// The snapshots, as stage numbers. The first is the initial state.
class Snapshots {
public:
    explicit Snapshots(Index slots) : m_slots(slots) {}

    /// Prepares to reverse a stage, and returns the stage from which that takes an advance.
    Index advanceTo(Index stage) {
        while (m_stages.back() > stage)
            m_stages.pop_back();
        const Index start = m_stages.back();
        for (Index at = start; at < stage;) {
            at += stagesToAdvance(stage - at + 1, m_slots - std::ssize(m_stages) + 1);
            if (at < stage)
                m_stages.push_back(at);
        }
        return start;
    }

private:
    Index m_slots;
    std::vector<Index> m_stages{0};
};

/// Marks each width that no other undercuts among the `span` that come before it.
template <typename Widths, typename Marks>
void markLeastBehind(const Widths& widths, Index count, Index span, const Marks& marks) {
    std::deque<Index> rising;
    for (Index i = 0; i < count; ++i) {
        if (!rising.empty() && rising.front() < i - span)
            rising.pop_front();
        while (!rising.empty() && widths[rising.back()] >= widths[i])
            rising.pop_back();
        if (rising.empty())
            marks[i] = true;
        rising.push_back(i);
    }
}

/// The tasks that follow a narrow cut. A cut's width is the number of values that cross it. It is
/// compared with a quarter of the graph, on either side, and not with all of it: a mask or a skip
/// that spans most of a model widens every cut alike, and should not hide them.
std::vector<std::uint32_t> narrowCuts(const Workload& workload,
                                      const std::vector<TaskId>& lastReaders) {
    std::vector<int> ending(workload.forwardCount);
    std::vector<std::uint32_t> cuts;
    std::vector<int> widths;
    int width = 0;
    for (std::uint32_t i = 0; i < workload.forwardCount; ++i) {
        if (workload.tasks[i].view)
            continue;
        cuts.push_back(i);
        widths.push_back(width);
        ++ending[lastReaders[i].index()];
        width += 1 - ending[i];
    }
    if (cuts.empty())
        return cuts;
    // Nothing crosses the start, which is no cut.
    cuts.erase(cuts.begin());
    widths.erase(widths.begin());

    const Index count = std::ssize(cuts);
    const Index span = std::max<Index>(3, count / 4);
    std::vector<char> narrow(cuts.size());
    markLeastBehind(widths.begin(), count, span, narrow.begin());
    markLeastBehind(widths.rbegin(), count, span, narrow.rbegin());
    std::vector<std::uint32_t> narrowest;
    for (Index i = 0; i < count; ++i) {
        if (narrow[i])
            narrowest.push_back(cuts[i]);
    }
    return narrowest;
}

} // namespace

StageChain::StageChain(const Workload& workload)
    : m_workload(workload), m_lastReaders(lastForwardReaders(workload)), m_begins{0},
      m_stages(workload.forwardCount) {
    // A stage of which the backward pass reads nothing, such as a final sum, needs no snapshot, and
    // joins the stage before it.
    const std::vector<bool> needed = readByBackward(workload);
    const std::vector<std::uint32_t> cuts = narrowCuts(workload, m_lastReaders);
    std::vector<bool> useful(cuts.size() + 1);
    for (std::size_t i = 0; i < workload.forwardCount; ++i) {
        if (needed[i] && isReplayable(workload, TaskId(i)))
            useful[std::ranges::upper_bound(cuts, m_lastReaders[i].index()) - cuts.begin()] = true;
    }
    for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
        if (useful[cut + 1])
            m_begins.push_back(cuts[cut]);
    }
    m_begins.push_back(static_cast<std::uint32_t>(workload.forwardCount));
    for (std::int32_t stage = 0; stage < size(); ++stage)
        std::fill(m_stages.begin() + m_begins[stage], m_stages.begin() + m_begins[stage + 1],
                  stage);
}

Index StageChain::defaultSlots() const {
    return std::max<Index>(1, std::bit_width(static_cast<std::uint64_t>(size() - 1)));
}

std::optional<Runs> StageChain::revolve(Index slots) const {
    Snapshots snapshots(std::min(slots, size()));
    std::vector<Index> starts(size());
    Index replays = 0;
    for (Index stage = size(); stage-- > 0;) {
        starts[stage] = snapshots.advanceTo(stage);
        replays += m_begins[stage] - m_begins[starts[stage]];
        if (replays > mostReplays)
            return std::nullopt;
    }

    // The forward pass is the first advance, and leaves the last stage ready.
    Runs runs;
    Index phase = size() - 1;
    for (std::size_t i = 0; i < m_workload.tasks.size(); ++i) {
        const Index wanted = i < m_workload.forwardCount ? phase : phaseOf(m_workload.tasks[i]);
        while (phase > wanted) {
            --phase;
            appendStages(runs, starts[phase], phase);
            appendInterior(runs, phase);
        }
        runs.emplace_back(i);
    }
    return withoutIdleReplays(m_workload, runs);
}

/// The last stage whose reversal has all that a backward task reads: a value is at hand from the
/// stage of its last forward reader down.
Index StageChain::phaseOf(const Task& task) const {
    Index phase = size() - 1;
    for (const TaskId operand : reads(task)) {
        if (isReplayable(m_workload, operand))
            phase = std::min<Index>(phase, m_stages[m_lastReaders[operand.index()].index()]);
    }
    return phase;
}

void StageChain::appendStages(Runs& runs, Index first, Index end) const {
    for (std::size_t i = m_begins[first]; i < m_begins[end]; ++i) {
        if (isReplayable(m_workload, TaskId(i)))
            runs.emplace_back(i);
    }
}

/// What leaves a stage is still there from the reversal of the next one.
void StageChain::appendInterior(Runs& runs, Index stage) const {
    for (std::size_t i = m_begins[stage]; i < m_begins[stage + 1]; ++i) {
        if (isReplayable(m_workload, TaskId(i)) && m_stages[m_lastReaders[i].index()] == stage)
            runs.emplace_back(i);
    }
}

Proposal proposeRevolve(const Workload& workload, const PlanRequest& request) {
    const StageChain chain(workload);
    const Index slots = request.slots.value_or(chain.defaultSlots());
    if (slots < 1)
        throw Error(fmt::format("revolve needs at least 1 slot, for the inputs; found {}", slots));
    std::optional<Runs> runs = chain.revolve(slots);
    if (!runs) {
        throw Error(fmt::format("with slots = {}, revolve would recompute more than {} times over "
                                "these {} stages; give it more slots",
                                slots, StageChain::mostReplays, chain.size()));
    }
    return {std::move(*runs), chain.stages(), slots};
}

std::string_view revolveReason(const PlannedValue& value) {
    if (value.recomputed)
        return {};
    const std::vector<std::int32_t>& stages = value.plan.segments;
    const TaskId reader = lastForwardReaders(value.workload)[value.id.index()];
    return stages[reader.index()] == stages.back()
               ? "The last stage uses it, and that stage is reversed at once."
               : "";
}

} // namespace tapewalk
