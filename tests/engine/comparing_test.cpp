#include "engine/session/build.h"
#include "engine/session/counterparts.h"
#include "engine/session/recompute_map.h"
#include "engine/session/walk_pair.h"
#include "tests/engine/test_data.h"

#include <QTest>

using namespace tapewalk;

namespace {

WalkPair pairOf(const Build& build, std::optional<CheckpointingStrategy> rival) {
    return {build.walk, comparedWalk(*build.walk, build.source, build.request, rival)};
}

} // namespace

class ComparingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theMapSaysWhatEachWalkDoes() {
        for (const auto& file : testing::casesIn("checkpointing")) {
            const Build build = buildWalk(Source::ofFile(file, {}));
            const std::shared_ptr<const Problem>& problem = build.walk->problem();
            const std::vector<Outcome> outcomes =
                compareStrategies(problem->workload, build.request);
            const RecomputeMap map(*problem, outcomes);
            QVERIFY(!map.values().empty());
            for (std::size_t row = 0; row < outcomes.size(); ++row) {
                const std::optional<Plan>& plan = outcomes[row].plan;
                if (!plan)
                    continue;
                const Walk walk(problem, *plan);
                for (std::size_t at = 0; at < map.values().size(); ++at) {
                    const NodeId node = map.values()[at];
                    const NodeState state =
                        walk.timeline().state(node, {walk.timeline().forwardEnd()});
                    const RecomputeMap::Tally tally = map.tally(row, at, at + 1);
                    QVERIFY(map.positionOf(problem->workload, node) == at);
                    QCOMPARE(tally.reruns, state.plannedRecomputes);
                    QCOMPARE(tally.stored == 1, state.resident() && tally.reruns == 0);
                }
                QVERIFY(map.recomputedBy(row).size() ==
                        map.tally(row, 0, map.values().size()).recomputed);
            }
        }
    }

    void twoStrategiesStayInStep() {
        for (const CheckpointingStrategy own : allStrategies()) {
            const Build build = buildWalk(Source::ofFile(
                testing::dataPath("cases/checkpointing/sine_chain.tape"), {.strategy = own}));
            for (const CheckpointingStrategy rival : allStrategies()) {
                const WalkPair pair = pairOf(build, rival);
                const Timeline& first = pair.walk(0)->timeline();
                const Timeline& second = pair.walk(1)->timeline();
                for (std::size_t step = 1; step <= first.lastStep(); ++step) {
                    const std::size_t other = pair.follow({step}).step;
                    QVERIFY(other >= pair.follow({step - 1}).step);
                    if (first.events()[step].kind != Event::Kind::Recompute) {
                        QCOMPARE(second.events()[other].kind, first.events()[step].kind);
                        QCOMPARE(second.events()[other].node, first.events()[step].node);
                    }
                }
                QCOMPARE(pair.follow({first.lastStep()}).step, second.lastStep());
                const Plan& plan = pair.walk(1)->plan();
                QVERIFY(plan.strategy == rival);
                QCOMPARE(pair.wholeCost(1).peakBytes, plan.peakBytes);
                QCOMPARE(pair.wholeCost(1).recomputes, plan.recomputeFlops);
                QCOMPARE(pair.wholeCost(1).values, plan.forwardFlops);
                QCOMPARE(pair.wholeCost(1).derivatives, pair.wholeCost(0).derivatives);
            }
        }
    }

    void forwardModeIsDoneWhenReverseModeTurns() {
        const WalkPair pair = pairOf(
            buildWalk({"a = input(2.0)\nb = input([1.0, 5.0])\ny = sum(log(a) + a * sin(b))"}), {});
        const Walk &reverse = *pair.walk(0), &forward = *pair.walk(1);
        QCOMPARE(forward.joint().mode, Mode::Forward);
        QCOMPARE(pair.inputNumbers(), Index{3});
        for (std::size_t step = 1; step <= reverse.timeline().forwardEnd(); ++step)
            QCOMPARE(forward.timeline().events()[pair.follow({step}).step].node,
                     counterpart(reverse, reverse.timeline().events()[step].node, forward));
        QCOMPARE(pair.follow({reverse.timeline().forwardEnd()}).step,
                 forward.timeline().lastStep());
        QVERIFY(pair.costAt(Snapshot(pair.walk(1), nullptr, {1})));
        QVERIFY(!pair.costAt(Snapshot(pair.walk(0), nullptr, {1}, {.states = true})));
    }

    void readsTheCompareLine() {
        const auto modes = readAnnotations("#: compare modes").compare;
        QVERIFY(modes && !modes->value);
        const auto sqrt = readAnnotations("#: compare sqrt").compare;
        QVERIFY(sqrt && sqrt->value == CheckpointingStrategy::Sqrt);
        QCOMPARE(readAnnotations("#: compare nonsense").problems.size(), 1U);
    }
};

QTEST_APPLESS_MAIN(ComparingTest)
#include "comparing_test.moc"
