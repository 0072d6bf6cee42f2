#include "ui/panels/checkpointing/lab.h"

#include "engine/checkpointing/plan_analysis.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <algorithm>

namespace tapewalk::ui {
namespace {

Lab::Entry labEntry(const Workload& workload, const Outcome& outcome) {
    constexpr std::size_t mostPoints = 600;
    if (!outcome.plan)
        return {outcome.strategy, qs(outcome.error)};
    const Plan& plan = *outcome.plan;
    const std::vector<Index> memory = memoryByTask(workload, plan);
    std::vector<Index> curve(std::min(memory.size(), mostPoints));
    for (std::size_t i = 0; i < memory.size(); ++i) {
        Index& most = curve[i * curve.size() / memory.size()];
        most = std::max(most, memory[i]);
    }
    return {outcome.strategy,    {},
            plan.heldBytes,      plan.peakBytes,
            plan.recomputeCount, plan.recomputeFlops,
            plan.budgetBytes,    std::move(curve)};
}

Lab::Results labResults(const Problem& problem, const PlanRequest& request,
                        const std::stop_token& stop) {
    const Workload& workload = problem.workload;
    const std::vector<Outcome> outcomes = compareStrategies(workload, request, stop);
    Lab::Results results{.map = std::make_shared<const RecomputeMap>(problem, outcomes),
                         .request = request};
    for (const Outcome& outcome : outcomes) {
        results.entries.push_back(labEntry(workload, outcome));
        if (outcome.plan)
            results.forwardFlops = outcome.plan->forwardFlops;
    }
    PlanRequest best = request;
    best.strategy = CheckpointingStrategy::Auto;
    best.budget = Budget{static_cast<double>(results.of(CheckpointingStrategy::Manual).peakBytes)};
    results.bestAtManualPeak = makePlan(workload, best, stop).recomputeFlops;
    return results;
}

} // namespace

const Lab::Entry& Lab::Results::of(CheckpointingStrategy strategy) const {
    return *std::ranges::find(entries, strategy, &Entry::strategy);
}

Lab::Lab(Workbench& workbench) : QObject(&workbench), m_workbench(workbench) {
    // Hidden panels ask for nothing, so work on the last graph would otherwise run to its end.
    connect(&workbench.debugger, &Debugger::changed, this, [this](Changes changes) {
        if (changes & Change::Graph)
            followProblem();
    });
}

Lab& Lab::of(Workbench& workbench) {
    auto* lab = workbench.findChild<Lab*>({}, Qt::FindDirectChildrenOnly);
    return lab ? *lab : *new Lab(workbench);
}

bool Lab::followProblem() {
    const auto& walk = m_workbench.debugger.walk();
    const auto problem = walk ? walk->problem() : nullptr;
    if (!problem || problem != m_problem.lock()) {
        m_problem = problem;
        m_results.reset();
        m_ranges.reset();
        m_frontier.reset();
        for (Worker* worker : {&m_resultsWorker, &m_rangesWorker, &m_frontierWorker})
            worker->cancel();
    }
    return problem != nullptr;
}

PlanRequest Lab::wantedRequest() const {
    PlanRequest request = m_workbench.pipeline.planRequest();
    request.strategy = CheckpointingStrategy::None;
    return request;
}

/// A job for the same graph is left to finish, or a moving slider would never see a result.
template <typename Result, typename Work>
const std::optional<Result>& Lab::obtain(std::optional<Result>& result, Worker& worker, bool stale,
                                         const Work& work) {
    if (followProblem() && (stale || !result) && !worker.busy()) {
        worker.start([problem = m_problem.lock(),
                      work](const std::stop_token& stop) { return work(*problem, stop); },
                     [this, &result](Result made) {
                         result = std::move(made);
                         Q_EMIT changed();
                     },
                     [this](const Error& error) { Q_EMIT m_workbench.message(qs(error.what())); });
    }
    return result;
}

const std::optional<Lab::Results>& Lab::results() {
    return obtain(m_results, m_resultsWorker, !isCurrent(),
                  [request = wantedRequest()](const Problem& problem, const std::stop_token& stop) {
                      return labResults(problem, request, stop);
                  });
}

const std::optional<Lab::Ranges>& Lab::ranges() {
    return obtain(
        m_ranges, m_rangesWorker, false, [](const Problem& problem, const std::stop_token& stop) {
            return Ranges{leastPeakFound(problem.workload, stop), planRanges(problem.workload)};
        });
}

const std::optional<std::vector<FrontierPoint>>& Lab::frontier() {
    return obtain(m_frontier, m_frontierWorker, false,
                  [](const Problem& problem, const std::stop_token& stop) {
                      return traceFrontier(problem.workload, stop);
                  });
}

QPen strategyPen(CheckpointingStrategy strategy, double width) {
    const Theme& colours = theme();
    // By the enum's values. Further strategies take the colours again, with another line.
    const std::pair<QColor, Qt::PenStyle> looks[] = {
        {colours.highlight, Qt::DashLine},    {colours.mutedText, Qt::SolidLine},
        {colours.warning, Qt::DotLine},       {colours.backward, Qt::SolidLine},
        {colours.recompute, Qt::DashDotLine}, {colours.nan, Qt::DotLine},
        {colours.forward, Qt::SolidLine}};
    const auto number = static_cast<std::size_t>(strategy);
    const auto& [colour, usual] = looks[number % std::size(looks)];
    const Qt::PenStyle style = number < std::size(looks) ? usual : Qt::DashDotDotLine;
    return {colour, width, style, Qt::FlatCap, Qt::RoundJoin};
}

QString shareText(Index part, Index whole) {
    return qs(formatShare(part, whole));
}

QString labPlaceholder(const Debugger& debugger) {
    if (!debugger.walk())
        return Lab::tr("There is no graph yet.");
    return debugger.snapshot().plan() ? QString()
                                      : Lab::tr("Hidden until the question is answered.");
}

} // namespace tapewalk::ui
