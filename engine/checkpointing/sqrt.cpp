// Chen, Xu, Zhang and Guestrin, "Training deep nets with sublinear memory cost" (2016). The forward
// pass is cut into segments. What crosses a cut is kept, and the rest of a segment is replayed when
// the backward pass reaches it.
//
// As in their Algorithm 3, a limit on the bytes of one segment decides how many there are, and the
// limit is searched for. If the backward pass reads T bytes and w cross each cut, a limit B needs
// about B + w·T/B, which is least at B = √(T·w). Limits around that one are tried, and the plan
// with the least peak wins. For a chain of n equal values, it has about √n segments.

#include "engine/checkpointing/replay.h"
#include "engine/checkpointing/strategy.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <set>

namespace tapewalk {
namespace {

/// The forward pass as a row of gaps. Gap i lies just before task i, and the last is at the end.
class Segmenter {
public:
    /// The gaps at which segments start, the first segment's apart.
    using Cuts = std::vector<std::size_t>;

    explicit Segmenter(const Workload& workload)
        : m_workload(workload), m_lastReaders(lastForwardReaders(workload)),
          m_before(workload.forwardCount + 1), m_widths(workload.forwardCount + 1) {
        const std::vector<bool> needed = readByBackward(workload);
        std::vector<Index> ending(workload.forwardCount);
        for (std::size_t i = 0; i < workload.forwardCount; ++i) {
            const Index bytes = workload.tasks[i].bytes;
            ending[m_lastReaders[i].index()] += bytes;
            m_before[i + 1] = m_before[i] + static_cast<double>(needed[i] ? bytes : 0);
            m_widths[i + 1] = m_widths[i] + static_cast<double>(bytes - ending[i]);
        }
    }

    /// √(T·w), with w as it is for √n segments.
    double likelyLimit() const {
        const double total = m_before.back();
        const Cuts cuts = cutsFor(total / std::sqrt(static_cast<double>(m_before.size())));
        double crossing = 0;
        for (const std::size_t gap : cuts)
            crossing += m_widths[gap];
        return crossing == 0 ? total / static_cast<double>(cuts.size() + 1)
                             : std::sqrt(total * crossing / static_cast<double>(cuts.size()));
    }

    /// The cuts that the fewest bytes cross, such as those between residual blocks, among all that
    /// leave at most `limit` needed bytes, or else one task, in each segment. It is a shortest
    /// path, with the minimum over a sliding window kept in a queue.
    Cuts cutsFor(double limit) const {
        std::vector<double> crossing(m_widths.size());
        std::vector<std::size_t> previous(m_widths.size());
        std::deque<std::size_t> window{0};
        for (std::size_t gap = 1; gap < m_widths.size(); ++gap) {
            while (window.size() > 1 && m_before[gap] - m_before[window.front()] > limit)
                window.pop_front();
            previous[gap] = window.front();
            crossing[gap] = crossing[window.front()] + m_widths[gap];
            // A tie goes to the later cut. The last segment is then the short one, and it is
            // replayed while all the checkpoints are held.
            while (!window.empty() && crossing[window.back()] >= crossing[gap])
                window.pop_back();
            window.push_back(gap);
        }
        Cuts cuts;
        for (std::size_t gap = previous.back(); gap > 0; gap = previous[gap])
            cuts.push_back(gap);
        return cuts;
    }

    Proposal proposalFor(const Cuts& cuts) const {
        std::vector<std::int32_t> segments(m_workload.forwardCount);
        for (const std::size_t gap : cuts)
            segments[gap] = 1;
        std::partial_sum(segments.begin(), segments.end(), segments.begin());
        ReplayRule rule;
        rule.sources.assign(segments.size(), ReplayRule::stored);
        rule.groups.resize(cuts.size() + 1);
        for (std::size_t i = 0; i < segments.size(); ++i) {
            if (isReplayable(m_workload, TaskId(i)) &&
                segments[m_lastReaders[i].index()] == segments[i]) {
                rule.sources[i] = segments[i];
                rule.groups[segments[i]].emplace_back(i);
            }
        }
        return {replayOnDemand(m_workload, rule), std::move(segments)};
    }

private:
    const Workload& m_workload;
    std::vector<TaskId> m_lastReaders;
    /// For each gap, the bytes before it that the backward pass reads, and the bytes that cross it.
    std::vector<double> m_before;
    std::vector<double> m_widths;
};

} // namespace

Proposal proposeSqrt(const Workload& workload, const PlanRequest&) {
    const Segmenter segmenter(workload);
    const double likely = segmenter.likelyLimit();
    // A huge graph gets only the nearest limits: with thousands of segments, the rule is close.
    const Index reach = std::clamp<Index>(200'000 / (std::ssize(workload.tasks) + 1), 1, 24);
    std::set<Segmenter::Cuts> tried;
    Proposal best;
    std::pair<Index, Index> least{INT64_MAX, INT64_MAX};
    for (Index trial = 0; trial <= 2 * reach; ++trial) {
        // Six limits to each doubling, outwards from the likely one.
        const Index step = trial % 2 == 0 ? trial / 2 : -(trial + 1) / 2;
        const auto [cuts, fresh] =
            tried.insert(segmenter.cutsFor(likely * std::exp2(static_cast<double>(step) / 6)));
        if (!fresh)
            continue;
        Proposal proposal = segmenter.proposalFor(*cuts);
        const std::pair cost{peakOf(workload, proposal.runs), replayFlops(workload, proposal.runs)};
        if (cost < least) {
            least = cost;
            best = std::move(proposal);
        }
    }
    return best;
}

} // namespace tapewalk
