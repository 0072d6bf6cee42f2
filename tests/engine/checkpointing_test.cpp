// The strategies on real programs, through the executor. planner_test.cpp has the algorithms.

#include "engine/checkpointing/comparison.h"
#include "engine/checkpointing/plan_analysis.h"
#include "engine/debugger/walk.h"
#include "engine/execution/reverse_tape.h"
#include "engine/formats/files.h"
#include "engine/language/plan_request.h"
#include "engine/language/reader.h"
#include "tests/engine/test_data.h"

#include <QTest>
#include <fmt/format.h>

#include <random>

#undef slots // Qt's word, and a member of PlanRequest

using namespace tapewalk;
using namespace tapewalk::testing;
using enum CheckpointingStrategy;

namespace {

std::string caseText(const std::filesystem::path& name) {
    return readFile(dataPath("cases") / name, 1 << 20);
}

Problem problemOf(const std::string& text, Mode mode = Mode::Reverse) {
    return Problem(differentiate(readTape(text), {.mode = mode}));
}

PlanRequest requestOf(const std::string& text, const Problem& problem) {
    return planRequestFor(readAnnotations(text), problem.joint, problem.workload);
}

QString pathsOf(const Problem& problem, const std::vector<TaskId>& tasks) {
    QStringList paths;
    for (const TaskId id : tasks)
        paths << QString::fromStdString(problem.joint.names.path(problem.workload[id].node));
    return paths.join(' ');
}

/// The bytes of every result. Empty if the executor's count ever departs from the plan's.
std::optional<std::string> runAndCount(const Problem& problem, const Plan& plan) {
    const Executable executable(problem.joint.graph, problem.workload, plan.schedule);
    const Bindings bindings(problem.joint.graph);
    ReverseTape tape;
    tape.load(executable, bindings);
    for (std::size_t action = 0; action < plan.schedule.size(); ++action) {
        tape.run(action, action + 1);
        if (tape.residentBytes() != plan.resident[action])
            return std::nullopt;
    }
    std::string bits;
    for (const NodeId node : problem.joint.results()) {
        const Tensor tensor = tape.read(node);
        bits.append(tensor.data<char>(), tensor.type().bytes());
    }
    return bits;
}

void compareUnderEveryStrategy(const std::string& text, Mode mode) {
    const Problem problem = problemOf(text, mode);
    const std::optional<std::string> expected = runAndCount(problem, makePlan(problem.workload));
    QVERIFY(expected);
    PlanRequest lean = requestOf(text, problem);
    lean.slots = 2;
    lean.budget = Budget{static_cast<double>(leastPeakFound(problem.workload))};
    for (const PlanRequest& request : {requestOf(text, problem), lean}) {
        for (const Outcome& outcome : compareStrategies(problem.workload, request)) {
            // Only DTR may miss the least peak that Auto reaches.
            QVERIFY2(outcome.plan || (outcome.strategy == Dtr && request.budget),
                     outcome.error.c_str());
            QVERIFY2(!outcome.plan || runAndCount(problem, *outcome.plan) == expected,
                     std::string(toString(outcome.strategy)).c_str());
        }
    }
}

/// Square matrices through ops, views, dropout, regions and an inner gradient, with some pins.
std::string randomNetwork(unsigned seed) {
    constexpr std::string_view forms[] = {
        "sin({0})",
        "tanh({0} @ w)",
        "{0} * {1}",
        "{0} + {1}.T",
        "dropout({0}, 0.3, seed={2})",
        "softmax({0}) @ {1}",
        "layer_norm({0})",
        "gelu({0}[::-1]) - mean({1}, axis=0)",
        "reshape({0}.T, [4, 4])",
        "checkpoint(lambda t: dropout(cos(t @ w), 0.5, seed={2}) + {1})({0})",
        "checkpoint(lambda t: sin(checkpoint(lambda u: exp(-u * u))(sigmoid(t))))({0})",
        "grad(lambda t: sum(sin(t) * {1}))({0})"};
    std::mt19937 random(seed);
    std::string text = "w = input(randn([4, 4], seed=1))\nh0 = input(randn([4, 4], seed=2))\n";
    const unsigned count = 2 + seed % 24;
    for (unsigned i = 1; i <= count; ++i) {
        const std::string_view form = forms[random() % std::size(forms)];
        text += fmt::format("h{} = ", i);
        text += fmt::format(fmt::runtime(form), fmt::format("h{}", i - 1),
                            fmt::format("h{}", random() % i), i);
        if (const auto pin = random() % 6; pin < 2)
            text += fmt::format("\n#: {} h{}", pin == 0 ? "keep" : "drop", i);
        text += '\n';
    }
    return text + fmt::format("output(sum(h{}), h{})\n", count, count / 2);
}

} // namespace

class CheckpointingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyStrategyGivesTheSameBits_data() {
        QTest::addColumn<QString>("text");
        for (const char* folder :
             {"core", "ops", "transforms", "custom", "non_finite", "checkpointing"}) {
            for (const std::filesystem::path& path : casesIn(folder))
                QTest::addRow("%s/%s", folder, path.stem().string().c_str())
                    << QString::fromStdString(caseText(path));
        }
        for (unsigned seed = 0; seed < 48; ++seed)
            QTest::addRow("random %u", seed) << QString::fromStdString(randomNetwork(seed));
    }
    void everyStrategyGivesTheSameBits() {
        QFETCH(QString, text);
        compareUnderEveryStrategy(text.toStdString(), Mode::Reverse);
        if (QByteArray(QTest::currentDataTag()).startsWith("random"))
            compareUnderEveryStrategy(text.toStdString(), Mode::Forward);
    }

    void storesAndRecomputes_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("stored");
        QTest::addColumn<QString>("recomputed");
        QTest::addColumn<int>("count");
        const QString burn = QString::fromStdString(caseText("checkpointing/balanced.tape"));
        const QString untracked =
            QString::fromStdString(caseText("checkpointing/balanced_untracked.tape"));
        const QString block = "x = input(randn([4], seed=1))\n"
                              "def f(t):\n    a = sin(t)\n    b = sin(a)\n    return tanh(b)\n";
        QTest::addRow("none") << burn << "m s p q" << "" << 0;
        QTest::addRow("balanced") << burn + "#: strategy balanced" << "m" << "s p q" << 3;
        QTest::addRow("untracked") << untracked + "#: strategy balanced" << "t" << "u" << 1;
        QTest::addRow("a drop pin") << burn + "#: drop p" << "m s q" << "p" << 1;
        QTest::addRow("two in a row") << burn + "#: drop s\n#: drop p" << "m q" << "s p" << 2;
        QTest::addRow("the last pin counts")
            << burn + "#: drop p\n#: keep p" << "m s p q" << "" << 0;
        QTest::addRow("none ignores marks")
            << burn + "#: drop p\n#: strategy none" << "m s p q" << "" << 0;
        QTest::addRow("a region keeps its input")
            << block + "h = exp(x)\ny = checkpoint(f)(h)\noutput(sum(y))" << "h" << "f/a f/b y"
            << 3;
        QTest::addRow("what is read outside is stored")
            << block + "y = checkpoint(f)(x)\noutput(sum(y * y))" << "y" << "f/a" << 1;
        QTest::addRow("a keep pin in a region")
            << block + "y = checkpoint(f)(x)\noutput(sum(y))\n#: keep f/a" << "f/a" << "f/b y" << 2;
    }
    void storesAndRecomputes() {
        QFETCH(QString, text);
        const Problem problem = problemOf(text.toStdString());
        const Plan plan = makePlan(problem.workload, requestOf(text.toStdString(), problem));
        QTEST(pathsOf(problem, plan.stored), "stored");
        QTEST(pathsOf(problem, plan.recomputed), "recomputed");
        QTEST(static_cast<int>(plan.recomputeCount), "count");
    }

    void balancedClassesOpsAsBurnDoes_data() {
        QTest::addColumn<QString>("expression");
        QTest::addColumn<bool>("recomputed");
        for (const char* cheap : {"h + w",
                                  "h - 1",
                                  "-h",
                                  "h * w",
                                  "2 / h",
                                  "h ** 2",
                                  "h % w",
                                  "abs(h)",
                                  "sqrt(h)",
                                  "exp(h)",
                                  "log(h)",
                                  "cos(h)",
                                  "tanh(h)",
                                  "erf(h)",
                                  "relu(h)",
                                  "gelu(h)",
                                  "sigmoid(h)",
                                  "silu(h)",
                                  "softplus(h)",
                                  "h[array([1, 0, 3, 2])]",
                                  "outer(h[0], h[1])"})
            QTest::newRow(cheap) << cheap << true;
        for (const char* kept :
             {"maximum(h, w)", "minimum(h, 1)", "clip(h, -1, 1)", "leaky_relu(h, 0.1)",
              "where(h > 0, h, w)", "dropout(h, 0.5)", "tril(h)", "pad(h, [[1, 0], [0, 0]])",
              "vmap(lambda row, i: row[i])(h, array([1, 0, 3, 2]))", "h * ones([4, 4])", "h @ w",
              "sum(h, axis=0)", "max(h, axis=0)", "cumsum(h, axis=0)", "softmax(h)",
              "layer_norm(h)", "concat([h, w])"})
            QTest::newRow(kept) << kept << false;
    }
    void balancedClassesOpsAsBurnDoes() {
        QFETCH(QString, expression);
        QFETCH(bool, recomputed);
        const Problem problem =
            problemOf("w = input(randn([4, 4]))\nh = w @ w\ny = " + expression.toStdString() +
                      "\noutput(sum(sin(y)))");
        const Plan plan = makePlan(problem.workload, {.strategy = Balanced});
        const TaskId y = problem.workload.bufferOf(problem.joint.names.find("y"));
        QCOMPARE(plan.recomputed, recomputed ? std::vector{y} : std::vector<TaskId>());
        QCOMPARE(std::ranges::count(plan.stored, y), recomputed ? 0 : 1);
    }

    void sqrtIsNoWorseThanACheckpointForEachBlock_data() {
        QTest::addColumn<int>("blocks");
        QTest::addColumn<int>("hidden");
        for (const int blocks : {3, 7, 36, 100})
            for (const int hidden : {32, 128, 1024})
                QTest::addRow("%d blocks of %d", blocks, hidden) << blocks << hidden;
    }
    void sqrtIsNoWorseThanACheckpointForEachBlock() {
        QFETCH(int, blocks);
        QFETCH(int, hidden);
        const Problem problem = problemOf(fmt::format(
            "def block(h, a, b):\n    return h + gelu(layer_norm(h) @ a) @ b\n"
            "h = input(randn([256, 32]))\nfor i in range({0}):\n"
            "    h = checkpoint(block)(h, input(randn([32, {1}])), input(randn([{1}, 32])))\n"
            "output(sum(h))",
            blocks, hidden));
        const Plan bySqrt = makePlan(problem.workload, {.strategy = Sqrt});
        QVERIFY(bySqrt.peakBytes <= makePlan(problem.workload, {.strategy = Manual}).peakBytes);
        QVERIFY(bySqrt.recomputeFlops <= bySqrt.forwardFlops);
    }

    void nestedRegionsTradeMoreWorkForLessMemory() {
        const auto planOf = [](const std::string& inner) {
            const Problem problem = problemOf("def four(f):\n    return lambda t: f(f(f(f(t))))\n"
                                              "f = four(checkpoint(four(" +
                                              inner +
                                              "(four(sin)))))\n"
                                              "output(sum(f(input(randn([100], seed=1)))))");
            return makePlan(problem.workload, {.strategy = Manual});
        };
        const Plan flat = planOf("");
        const Plan nested = planOf("checkpoint");
        QCOMPARE(flat.stored.size(), 3);
        QCOMPARE(nested.stored.size(), 3);
        QCOMPARE(flat.recomputeCount, 4 * 15);
        QCOMPARE(nested.recomputeCount, 4 * 12 + 16 * 3);
        QCOMPARE(flat.peakBytes - nested.peakBytes, (15 - 6) * 800);
    }

    void revolveOnTenSinesIgnoresViews() {
        const std::string chain = caseText("checkpointing/sine_chain.tape");
        std::string viewed = chain;
        viewed.replace(viewed.find("sin(h)"), 6, "sin(reshape(reshape(h, [2, 4]), [8]))");
        for (const std::string& text : {chain, viewed}) {
            const Problem problem = problemOf(text);
            std::vector<Index> counts;
            for (Index count = 1; count <= 5; ++count)
                counts.push_back(makePlan(problem.workload, {Revolve, {}, count}).recomputeCount);
            QCOMPARE(counts, (std::vector<Index>{36, 11, 6, 5, 4}));
        }
    }

    void autoHalvesSqrtOnTransformers_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"gpt_small", "gpt_medium", "gpt_plan_only"})
            QTest::addRow("%s", name) << name;
    }
    void autoHalvesSqrtOnTransformers() {
        QFETCH(QString, name);
        const Problem problem = problemOf(caseText("speed/" + name.toStdString() + ".tape"));
        const Plan bySqrt = makePlan(problem.workload, {.strategy = Sqrt});
        const Plan best =
            makePlan(problem.workload, {Auto, Budget{static_cast<double>(bySqrt.peakBytes)}});
        QVERIFY(2 * best.recomputeFlops <= bySqrt.recomputeFlops);
    }

    void autoComesNearItsBoundOnRepeatedBlocks_data() {
        QTest::addColumn<QString>("body");
        QTest::addRow("scalar") << "h = sin(h) * w + h";
        QTest::addRow("residual") << "h = h + gelu(layer_norm(h) @ w)";
        QTest::addRow("tanh") << "h = tanh(sin(h) * 1.1) + h";
    }
    void autoComesNearItsBoundOnRepeatedBlocks() {
        QFETCH(QString, body);
        const Problem problem = problemOf("h, w = input(ones([8, 8])), input(ones([8, 8]))\n"
                                          "for i in range(560):\n    " +
                                          body.toStdString() + "\noutput(sum(h))");
        for (const double percent : {25, 50}) {
            const Plan plan = makePlan(problem.workload, {Auto, Budget{percent, true}});
            QVERIFY(plan.recomputeFlops - *plan.lowerBoundFlops <= plan.forwardFlops / 50);
        }
    }

    void recomputesComeBeforeTheStepThatTheyServe() {
        const Problem problem = problemOf(caseText("checkpointing/balanced.tape"));
        const Plan plan = makePlan(problem.workload, {.strategy = Balanced});
        const Timeline timeline(problem.joint, problem.workload, plan);
        QCOMPARE(std::ranges::count(timeline.events(), Event::Kind::Backward, &Event::kind),
                 std::ssize(problem.joint.steps));
    }

    void reportsPinsThatDoNothing() {
        const std::string text = caseText("checkpointing/balanced.tape") +
                                 "#: drop a\n#: drop loss\n#: keep b\n#: drop gone\n";
        const Problem problem = problemOf(text);
        const Annotations annotations = readAnnotations(text);
        QVERIFY(requestOf(text, problem) == PlanRequest{.strategy = Manual});
        const std::vector<Error> idle = idlePins(annotations, problem.joint, problem.workload);
        QCOMPARE(idle.size(), 2);
        QCOMPARE(idle[1].place().line, 11);
        QCOMPARE(missingNodes(annotations, problem.joint.names).size(), 1);
    }

    void pinsSurviveTheFile() {
        const std::string text = caseText("speed/gpt_small.tape");
        const Problem problem = problemOf(text);
        const PlanRequest pins = asPins(makePlan(problem.workload, {.strategy = Sqrt}));
        const std::string saved = withPins(text, pinLines(pins, problem.joint, problem.workload));
        QVERIFY(requestOf(saved, problemOf(saved)) == pins);
    }

    void saysWhyAValueIsStored() {
        const Problem problem = problemOf(caseText("checkpointing/balanced.tape"));
        const PlanRequest request{.strategy = Balanced};
        const Plan plan = makePlan(problem.workload, request);
        const auto fate = [&](const std::string& path) {
            return fateOf(problem.workload, plan, request,
                          problem.workload.bufferOf(problem.joint.names.find(path)));
        };
        QVERIFY(fate("m").stored && fate("m").reason.find("compute-bound") != std::string::npos);
        QVERIFY(fate("p").recomputed && fate("p").reason.find("memory-bound") != std::string::npos);
        QVERIFY(!fate("y").stored && !fate("y").recomputed);
    }
};

QTEST_APPLESS_MAIN(CheckpointingTest)
#include "checkpointing_test.moc"
