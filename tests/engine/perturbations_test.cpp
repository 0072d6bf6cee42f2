#include "engine/session/build.h"
#include "engine/session/key_chains.h"
#include "tests/engine/test_data.h"

#include <QTest>
#include <fmt/ranges.h>

using namespace tapewalk;

namespace {

const std::string nested = "x = input(2.0)\n"
                           "def slope(x, dx):\n"
                           "    def f(t):\n"
                           "        y = tanh(t)\n"
                           "        return y\n"
                           "    return jvp(f, (x,), (dx,))[1]\n"
                           "first, second = jvp(slope, (x, 1.0), (1.0, 0.0))\n"
                           "output(second, first)\n";
const std::string confusable = "x = input(1.0)\ny = input(1.0)\n"
                               "def outer(a):\n"
                               "    s, inner = jvp(lambda b: a + b, (y,), (1.0,))\n"
                               "    return s, a * inner\n"
                               "(s, p), (ds, slope) = jvp(outer, (x,), (1.0,))\n"
                               "output(p, slope, s, ds)\n#: switch shared-pass\n";

struct Keyed {
    explicit Keyed(Source source)
        : walk(buildWalk(std::move(source)).walk), values(std::make_shared<ValueCache>(walk)),
          passes(walk), finder(passes) {
        values->fill();
    }

    Snapshot at(std::size_t step, Hidden hidden = {}) const {
        return {walk, values, {step}, std::move(hidden)};
    }
    Snapshot turn() const { return at(walk->timeline().forwardEnd()); }
    NodeId labelled(const std::string& label) const {
        for (const ComputeNode& node : walk->graph().nodes)
            if (walk->joint().primal[node.id.index()] && walk->names().label(node.id) == label)
                return node.id;
        qFatal("there is no node '%s'", label.c_str());
    }
    /// "y=0.964 | 1: ∂y/∂x=0.0707"
    QString written(const Snapshot& snapshot, const std::string& label) const {
        const Expansion expansion = passes.expand(snapshot, labelled(label));
        const auto spelled = [](const Expansion::Term& term) {
            std::string text;
            for (const DiffPassId pass : term.passes)
                text += fmt::format("{}:", pass.index());
            const Reading& reading = term.reading;
            return fmt::format(
                "{}{}={}", text, term.name.text,
                reading.tensor ? fmt::format("{:.3g}", fmt::join(reading.tensor.toDoubles(), ","))
                               : reading.text);
        };
        QStringList parts;
        for (const Expansion::Term& term : expansion.terms)
            parts << QString::fromStdString(spelled(term));
        if (!expansion.complete)
            parts << "…";
        for (const Expansion::Term& term : expansion.gradients)
            parts << QString::fromStdString("back " + spelled(term));
        return parts.join(" | ");
    }
    QString keys(const KeyChains& chains) const {
        QStringList labels;
        for (const KeyChains::Link& link : chains.links)
            labels << QString::fromStdString(
                walk->names().label(walk->graph().keys.entries[link.entry].key));
        return labels.join("; ");
    }

    std::shared_ptr<const Walk> walk;
    std::shared_ptr<ValueCache> values;
    Perturbations passes;
    KeyFinder finder;
};

} // namespace

class PerturbationsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesEachCoefficient_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("node");
        QTest::addColumn<QString>("expected");
        const QString cube = "x = input(2.0)\ndef f(t):\n    y = t ** 3\n    return y\n";
        QTest::addRow("two jvps")
            << QString::fromStdString(nested) << "y"
            << "y=0.964 | 1:∂y/∂x=0.0707 | 2:∂y/∂x=0.0707 | 1:2:∂²y/∂x²=-0.136";
        QTest::addRow("a derivative is a term of its source")
            << QString::fromStdString(nested) << "second"
            << "y=0.964 | 1:∂y/∂x=0.0707 | 2:∂y/∂x=0.0707 | 1:2:∂²y/∂x²=-0.136";
        QTest::addRow("a tangent other than 1")
            << cube + "v = array(3.0)\ny, d = jvp(f, (x,), (v,))\noutput(y, d)" << "y"
            << "y=8 | 1:∂y/∂x · v=36";
        QTest::addRow("two inputs at once")
            << "a = input(2.0)\nb = input(5.0)\n"
               "y, d = jvp(lambda p, q: p * q, (a, b), (1.0, 1.0))\noutput(y, d)"
            << "y" << "y=10 | 1:∂y/∂ε₁=7";
        QTest::addRow("a gradient") << cube + "y, d = value_and_grad(f)(x)\noutput(y, d)" << "y"
                                    << "y=8 | 1:∂y/∂x=12";
        QTest::addRow("on the way of a gradient")
            << "x = input(2.0)\ndef f(t):\n    h = t * t\n    return sin(h) * h\n"
               "output(grad(f)(x))"
            << "h" << "h=4 | back 1:∂f/∂h=-3.37";
        QTest::addRow("a tangent that nothing needs")
            << cube + "y, d = jvp(f, (x,), (1.0,))\noutput(y)" << "y" << "y=8 | …";
        QTest::addRow("the walk in forward mode")
            << "x = input(2.0)\ny = x * x\n#: mode forward" << "y" << "y=4 | 1:∂y/∂x=4";
    }
    void namesEachCoefficient() {
        QFETCH(QString, text);
        QFETCH(QString, node);
        const Keyed keyed({text.toStdString()});
        QTEST(keyed.written(keyed.turn(), node.toStdString()), "expected");
    }

    void termsAndChainsGrowWithTheCursor() {
        const Keyed keyed({nested});
        QCOMPARE(keyed.keys(keyed.finder.all(keyed.at(0), 99)), "x");
        QCOMPARE(keyed.written(keyed.at(1), "y"), "y=0.964 | 1:∂y/∂x= | 2:∂y/∂x= | 1:2:∂²y/∂x²=");
        const KeyChains chains = keyed.finder.all(keyed.at(1), 99);
        QCOMPARE(keyed.keys(chains), "x; T(x, 1); T(T(x, 1), 2); T(x, 2)");
        QCOMPARE(chains.links[2].parent, 1U);
        QCOMPARE(chains.links[3].parent, 0U);
        QCOMPARE(keyed.passes[DiffPassId(1)].outer, DiffPassId(2));
        QCOMPARE(keyed.passes[DiffPassId(1)].place.line, 6U);
        QCOMPARE(keyed.passes[DiffPassId(2)].place.line, 7U);
        QVERIFY(keyed.passes.enclosesAnother(DiffPassId(2)));
        QVERIFY(!keyed.passes.enclosesAnother(DiffPassId(3)));
        QVERIFY(keyed.keys(keyed.finder.all(keyed.at(keyed.walk->timeline().lastStep()), 99))
                    .contains("T(x, 3)"));
    }

    void anOpenQuestionStaysHidden() {
        const Keyed keyed({nested});
        const Snapshot asking =
            keyed.at(keyed.walk->timeline().forwardEnd(), {.values = {keyed.labelled("second")}});
        QVERIFY(keyed.written(asking, "y").endsWith("∂²y/∂x²=?"));
    }

    void showsOnlyThePassesThatTouchANode() {
        const Keyed keyed({"x = input(2.0)\nw = input(3.0)\na = grad(sin)(x)\nb = grad(exp)(w)\n"
                           "output(a, b)"});
        const NodeId b = keyed.labelled("b");
        const Expansion expansion = keyed.passes.expand(keyed.turn(), b);
        QCOMPARE(keyed.keys(keyed.finder.around(keyed.turn(), b, expansion, 8)), "w; T(w, 2)");
        QVERIFY(keyed.finder.all(keyed.turn(), 2).cut);
    }

    void aSharedIdMergesTheTerms() {
        const Keyed apart({confusable});
        QCOMPARE(apart.written(apart.turn(), "s"), "s=2 | 1:∂s/∂y=1 | 2:∂s/∂x=1");
        const Keyed shared({confusable, {}, {.switches = {Annotations::Switch::SharedPass}}});
        QCOMPARE(shared.written(shared.turn(), "s"), "s=2 | 1:∂s/∂ε₁=2");
        QCOMPARE(shared.passes.sharing(DiffPassId(1)).size(), 2U);
    }

    void everyNodeOfEveryTransformHasSoundChains() {
        for (const auto& file : testing::casesIn("transforms")) {
            const Keyed keyed(Source::ofFile(file, {}));
            const Snapshot end = keyed.at(keyed.walk->timeline().lastStep());
            const auto& entries = keyed.walk->graph().keys.entries;
            for (const Event& event : keyed.walk->timeline().events()) {
                if (event.kind != Event::Kind::Forward)
                    continue;
                const Expansion expansion =
                    keyed.passes.expand(end, keyed.passes.served(event.node));
                const KeyChains chains = keyed.finder.around(end, event.node, expansion, 8);
                for (const Expansion::Term& term : expansion.terms)
                    QVERIFY2(std::ranges::includes(chains.passes, term.passes),
                             file.string().c_str());
                for (const KeyChains::Link& link : chains.links) {
                    const TensorInputKey& key = entries[link.entry].key;
                    QCOMPARE(link.parent.has_value(), key.isTangent());
                    if (link.parent)
                        QVERIFY(entries[chains.links[*link.parent].entry].key == key.of());
                }
            }
        }
    }
};

QTEST_APPLESS_MAIN(PerturbationsTest)
#include "perturbations_test.moc"
