#pragma once

#include "engine/checkpointing/comparison.h"
#include "engine/session/recompute_map.h"
#include "ui/document/workbench.h"

#include <QPen>

namespace tapewalk::ui {

/// The plans that are not being walked: every strategy's, and Auto's frontier. The checkpointing
/// panels share one. It works off the GUI thread, and only when a visible panel asks.
class Lab : public QObject {
    Q_OBJECT

public:
    struct Entry {
        CheckpointingStrategy strategy = CheckpointingStrategy::None;
        /// If there is no plan, why not.
        QString error;
        Index heldBytes = 0;
        Index peakBytes = 0;
        Index recomputeCount = 0;
        Index recomputeFlops = 0;
        std::optional<Index> budgetBytes;
        /// The most that is resident in each of a few hundred equal stretches of the first runs.
        std::vector<Index> curve;
    };
    struct Results {
        /// In the order of allStrategies(), so None is first.
        std::vector<Entry> entries;
        /// Its rows are in that order too.
        std::shared_ptr<const RecomputeMap> map;
        Index forwardFlops = 0;
        /// What Auto recomputes within the peak of Manual.
        Index bestAtManualPeak = 0;
        /// What they were made from.
        PlanRequest request;

        const Entry& of(CheckpointingStrategy strategy) const;
    };
    struct Ranges {
        Index leastPeakBytes = 0;
        PlanRanges plan;
    };

    static Lab& of(Workbench& workbench);

    /// Each starts the work for the present walk, if need be; changed() follows. Until then the
    /// answer is nothing, or for results() the last one for the same graph.
    const std::optional<Results>& results();
    const std::optional<Ranges>& ranges();
    const std::optional<std::vector<FrontierPoint>>& frontier();
    /// Whether results() are for the present budget, slots and pins.
    bool isCurrent() const { return m_results && m_results->request == wantedRequest(); }

Q_SIGNALS:
    void changed();

private:
    explicit Lab(Workbench& workbench);

    /// Forgets everything if the graph has changed. False if there is none.
    bool followProblem();
    PlanRequest wantedRequest() const;
    template <typename Result, typename Work>
    const std::optional<Result>& obtain(std::optional<Result>& result, Worker& worker, bool stale,
                                        const Work& work);

    Workbench& m_workbench;
    std::weak_ptr<const Problem> m_problem;
    std::optional<Results> m_results;
    std::optional<Ranges> m_ranges;
    std::optional<std::vector<FrontierPoint>> m_frontier;
    Worker m_resultsWorker;
    Worker m_rangesWorker;
    Worker m_frontierWorker;
};

/// The same in every chart. Its dashes tell strategies apart without colour.
QPen strategyPen(CheckpointingStrategy strategy, double width = 1.5);
QString shareText(Index part, Index whole);
/// Why a checkpointing panel has nothing to show. Empty if it has.
QString labPlaceholder(const Debugger& debugger);

} // namespace tapewalk::ui
