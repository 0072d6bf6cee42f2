// The strategies, on workloads that are plain data. checkpointing_test.cpp runs real programs.

#include "engine/checkpointing/comparison.h"
#include "engine/checkpointing/plan_analysis.h"
#include "engine/checkpointing/planner.h"
#include "engine/checkpointing/pruning.h"
#include "engine/checkpointing/validator.h"
#include "tests/engine/error_message.h"
#include "tests/engine/synthetic_workloads.h"

#include <QRegularExpression>
#include <QTest>

#undef slots // Qt's word, and a member of PlanRequest

using namespace tapewalk;
using namespace tapewalk::testing;
using enum CheckpointingStrategy;

namespace {

PlanRequest within(CheckpointingStrategy strategy, Index bytes) {
    return {.strategy = strategy, .budget = Budget{static_cast<double>(bytes)}};
}

Index binomial(Index n, Index k) {
    Index result = 1;
    for (Index i = 1; i <= k; ++i)
        result = result * (n - k + i) / i;
    return result;
}

Workload oddWorkload(unsigned seed, std::size_t mostOps) {
    return randomWorkload(seed, {.forwardOps = 1 + seed % mostOps,
                                 .longestSkip = 1 + seed % 11,
                                 .weights = seed % 2 == 0,
                                 .oddities = true});
}

} // namespace

class PlannerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsBudgets_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<qint64>("bytes");
        const std::pair<const char*, qint64> rows[] = {
            {"4096", 4096}, {"64MiB", 64 << 20}, {" 1.5 kib ", 1536}, {"2 GB", 2'000'000'000},
            {"3k", 3072},   {"1e3", 1000},       {"40%", 400},        {"12.5 %", 125},
            {"", -1},       {"-1", -1},          {"nan", -1},         {"1,5MiB", -1},
            {"MiB", -1},    {"64 MiBs", -1},     {"4 096", -1}};
        for (const auto& [text, bytes] : rows)
            QTest::addRow("'%s'", text) << text << bytes;
    }
    void readsBudgets() {
        QFETCH(QString, text);
        QFETCH(qint64, bytes);
        if (bytes < 0) {
            QVERIFY(errorOf([&] { Budget::parse(text.toStdString()); }).contains("64MiB"));
            return;
        }
        const Budget budget = Budget::parse(text.toStdString());
        QCOMPARE(budget.resolve(1000), bytes);
        QCOMPARE(Budget::parse(budget.toString()), budget);
    }

    void namesStrategies() {
        for (const CheckpointingStrategy strategy : allStrategies())
            QVERIFY(parseStrategy(toString(strategy)) == strategy);
        QVERIFY(parseStrategy("DTR") == Dtr);
        QVERIFY(errorOf([] { parseStrategy("fast"); }).contains("none, balanced, manual"));
    }

    void everyRowOfTheTableIsWhole() {
        QVERIFY(allStrategies().front() == None);
        for (const CheckpointingStrategy strategy : allStrategies()) {
            const StrategyRow& row = rowOf(strategy);
            QVERIFY(parseStrategy(row.name) == strategy);
            QVERIFY(!row.label.empty() && !row.help.empty() && !row.whyStored.empty());
            QCOMPARE(row.whyRecomputed.empty(), strategy == None);
            const bool budgeted = row.takes == StrategyRow::Setting::Budget;
            QCOMPARE(row.proposeWithinBudget != nullptr, budgeted);
            QCOMPARE(row.propose == nullptr, budgeted);
        }
    }

    void validatorRejectsDamage() {
        for (unsigned seed = 0; seed < 20; ++seed) {
            const Workload workload = oddWorkload(seed, 12);
            const Plan plan = makePlan(workload, {.strategy = Sqrt});
            const auto rejects = [&](const Schedule& schedule, std::optional<Index> budget = {}) {
                return errorOf([&] { validate(workload, schedule, budget); }).contains("invalid");
            };
            QVERIFY(!rejects(plan.schedule, plan.peakBytes));
            QVERIFY(rejects(plan.schedule, plan.peakBytes - 1));
            for (int at = 0; at < std::ssize(plan.schedule); ++at) {
                Schedule lacking = plan.schedule;
                lacking.erase(lacking.begin() + at);
                QVERIFY(rejects(lacking));
                Schedule doubled = plan.schedule;
                doubled.insert(doubled.begin() + at, plan.schedule[at]);
                QVERIFY(rejects(doubled));
                Schedule stray = plan.schedule;
                stray[at].task = TaskId(workload.tasks.size());
                QVERIFY(rejects(stray));
                // A free follows its last reader at once, so it cannot come any sooner.
                if (plan.schedule[at].kind == Action::Kind::Free &&
                    plan.schedule[at - 1].kind == Action::Kind::Run) {
                    Schedule early = plan.schedule;
                    std::swap(early[at], early[at - 1]);
                    QVERIFY(rejects(early));
                }
            }
        }
    }

    void plansAnEmptyWorkload() {
        for (const Outcome& outcome : compareStrategies({.pinnedBytes = 8}, {}))
            QCOMPARE(outcome.plan.value().peakBytes, 8);
        QCOMPARE(traceFrontier({.pinnedBytes = 8}).size(), 1);
    }

    void balancedHoldsLessAndPeaksTheSameOnSines() {
        const Workload chain = sineChain(20);
        const Plan none = makePlan(chain);
        const Plan balanced = makePlan(chain, {.strategy = Balanced});
        QCOMPARE(none.stored.size(), 19);
        QCOMPARE(balanced.stored.size(), 0);
        QCOMPARE(balanced.recomputeCount, 19);
        QCOMPARE(balanced.peakBytes, none.peakBytes);
    }

    void sqrtKeepsOneValueForEachCut() {
        const Plan plan = makePlan(sineChain(256), {.strategy = Sqrt});
        // Segments of 14, with a short one at the end, do better than 16 of 16.
        QCOMPARE(plan.segments.back(), 18);
        QCOMPARE(plan.stored.size(), 18);
        QCOMPARE(plan.recomputeCount, 255 - 18);
    }

    void revolveMeetsTheClosedForm() {
        for (Index n = 1; n <= 200; ++n) {
            const Workload chain = sineChain(n);
            for (Index s = 1; s <= 12; ++s) {
                Index r = 0;
                while (binomial(s + r, s) < n)
                    ++r;
                const Index advances = r * n - (r == 0 ? 0 : binomial(s + r, s + 1));
                const Plan plan = makePlan(chain, {.strategy = Revolve, .slots = s});
                QCOMPARE(plan.recomputeCount, advances + 1 - n);
                // The snapshots but the first, the loss, and the three buffers of a step.
                QVERIFY(plan.peakBytes - plan.pinnedBytes <= 8 * (s - 1 + 1 + 3));
            }
        }
        QCOMPARE(makePlan(sineChain(1000), {.strategy = Revolve}).recomputeCount, 3636 + 1 - 1000);
    }

    void revolveRefusesTooFewSlots() {
        QVERIFY(errorOf([] {
                    makePlan(sineChain(100'000), {.strategy = Revolve, .slots = 1});
                }).contains("more slots"));
        QVERIFY(errorOf([] {
                    makePlan(sineChain(3), {.strategy = Revolve, .slots = 0});
                }).contains("at least 1"));
    }

    void autoLosesToNoStrategyAtItsPeak() {
        for (unsigned seed = 0; seed < 80; ++seed) {
            const Workload workload = oddWorkload(seed, 60);
            for (const Outcome& other : compareStrategies(workload, {})) {
                QVERIFY2(other.plan, other.error.c_str());
                const Plan best = makePlan(workload, within(Auto, other.plan->peakBytes));
                QVERIFY(best.peakBytes <= other.plan->peakBytes);
                QVERIFY2(best.recomputeFlops <= other.plan->recomputeFlops,
                         qPrintable(QString::number(seed)));
                QVERIFY(*best.lowerBoundFlops <= best.recomputeFlops);
            }
        }
    }

    void autoIsNearlyAlwaysOptimalWithoutExactSearch() {
        int cases = 0;
        int optimal = 0;
        for (unsigned seed = 0; cases < 500; ++seed) {
            const Workload workload =
                randomWorkload(seed, {.forwardOps = 6 + seed % 4, .weights = seed % 3 == 0});
            const PlanRanges ranges = planRanges(workload);
            const Index span = ranges.plainPeakBytes - ranges.floorBytes;
            const Index budget = ranges.floorBytes + span * (seed / 4 % 4) / 4;
            const std::optional<Index> least = exhaustiveOptimum(workload, budget);
            if (least.value_or(0) == 0)
                continue;
            Portfolio portfolio(workload, {}, {});
            const auto result = AutoPlanner(portfolio, AutoPlanner::ExactSearch::Off).plan(budget);
            QVERIFY(result.lowerBound <= *least);
            QVERIFY(!result.plan || result.plan->flops >= *least);
            ++cases;
            optimal += result.plan && result.plan->flops == *least ? 1 : 0;
        }
        qInfo("optimal on %d of %d", optimal, cases);
        QVERIFY(optimal >= 485);
    }

    void exactSearchProvesWhatItSays() {
        for (unsigned seed = 0; seed < 60; ++seed) {
            const Workload workload = oddWorkload(seed, 8);
            const PlanRanges ranges = planRanges(workload);
            for (Index budget = ranges.floorBytes - 1; budget <= ranges.plainPeakBytes;
                 budget += 2) {
                const auto plan = [&] { return makePlan(workload, within(Auto, budget)); };
                if (const std::optional<Index> least = exhaustiveOptimum(workload, budget)) {
                    QCOMPARE(plan().recomputeFlops, *least);
                    QVERIFY(plan().optimal());
                } else {
                    QVERIFY(errorOf(plan).startsWith("no plan can fit"));
                }
            }
        }
    }

    void theLeastPeakThatIsReportedCanBeAskedFor() {
        const QRegularExpression least(R"(least peak that was found is (\d+) B$)");
        for (unsigned seed = 0; seed < 40; ++seed) {
            const Workload workload = oddWorkload(seed, 40);
            for (const CheckpointingStrategy strategy : {Dtr, Auto}) {
                const QString error = errorOf([&] { makePlan(workload, within(strategy, 1)); });
                const Index peak = least.match(error).captured(1).toLongLong();
                QVERIFY2(peak > 1, qPrintable(error));
                QVERIFY(makePlan(workload, within(strategy, peak)).peakBytes <= peak);
            }
        }
    }

    void pruningLeavesNothingThatCouldGo() {
        for (unsigned seed = 0; seed < 60; ++seed) {
            const Workload workload = oddWorkload(seed, 30);
            const Runs start = StageChain(workload).revolve(1 + seed % 3).value();
            const Index budget = peakOf(workload, start) + seed % 9;
            const Runs runs = pruned(workload, start, budget, PruneOrder::DearestFirst);
            QVERIFY(validate(workload, withFrees(workload, runs)).peakBytes <= budget);
            QCOMPARE(withoutIdleReplays(workload, runs), runs);
            QCOMPARE(pruned(workload, start, INT64_MAX, PruneOrder::DearestFirst),
                     plainRuns(workload));
        }
    }

    void pinsReproduceAPlanThatRecomputesOnce() {
        for (unsigned seed = 0; seed < 60; ++seed) {
            const Workload workload = randomWorkload(seed, {.forwardOps = 1 + seed});
            for (const CheckpointingStrategy strategy : {None, Balanced, Sqrt}) {
                const Plan plan = makePlan(workload, {.strategy = strategy});
                const Plan pinned = makePlan(workload, asPins(plan));
                QCOMPARE(pinned.stored, plan.stored);
                QCOMPARE(pinned.recomputeFlops, plan.recomputeFlops);
            }
        }
    }

    void whatIsLiveAddsUpToThePlan() {
        const Workload workload = oddWorkload(29, 40);
        const Plan plan = makePlan(workload, {.strategy = Revolve});
        for (std::size_t action = 0; action < plan.schedule.size(); ++action) {
            Index bytes = plan.pinnedBytes;
            for (const TaskId id : liveAfter(workload, plan, action))
                bytes += workload[id].bytes;
            QCOMPARE(bytes, plan.resident[action]);
        }
    }

    void theFrontierFallsAndStaysAboveItsBound() {
        const Workload workload = randomWorkload(5, {.forwardOps = 60});
        const std::vector<FrontierPoint> points = traceFrontier(workload);
        QVERIFY(points.size() > 10);
        QCOMPARE(points.back().recomputeFlops, 0);
        for (std::size_t i = 0; i < points.size(); ++i) {
            QVERIFY(points[i].peakBytes <= points[i].budgetBytes);
            QVERIFY(points[i].lowerBoundFlops <= points[i].recomputeFlops);
            QVERIFY(i == 0 || points[i].recomputeFlops <= points[i - 1].recomputeFlops);
        }
    }

    void plansRepeatAndCanBeCancelled() {
        const Workload workload = randomWorkload(3, {.forwardOps = 80, .weights = true});
        for (const Outcome& outcome : compareStrategies(workload, {}))
            QVERIFY(makePlan(workload, {outcome.strategy}).schedule == outcome.plan->schedule);
        std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, makePlan(workload, {Auto}, stop.get_token()));
    }
};

QTEST_APPLESS_MAIN(PlannerTest)
#include "planner_test.moc"
