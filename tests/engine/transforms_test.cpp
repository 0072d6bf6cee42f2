#include "engine/execution/evaluate.h"
#include "engine/execution/gradients.h"
#include "engine/language/reader.h"
#include "engine/ops/ops.h"
#include "engine/transforms/typed_custom_function.h"
#include "tests/engine/numeric_checks.h"

#include <QTest>

#include <unordered_set>

using namespace tapewalk;
using namespace tapewalk::testing;

namespace {

QStringList keysOf(const char* text, const DerivativeRequest& request = {}) {
    const JointGraph joint = differentiate(readTape(text), request);
    QStringList labels;
    for (const KeyTable::Entry& entry : joint.graph.keys.entries)
        labels << QString::fromStdString(joint.names.label(entry.key));
    return labels;
}

/// A random function of three tensors that broadcast together, with fan-out and inner transforms.
/// It draws the same choices each time that it is traced.
Value randomProgram(std::span<const Value> operands, unsigned seed, int depth) {
    std::mt19937 random(seed);
    std::vector<Value> pool(operands.begin(), operands.end());
    const auto any = [&] { return pool[random() % pool.size()]; };
    for (int round = 0; round < 5; ++round) {
        const Value a = any(), b = any();
        const Function inner{[=, innerSeed = static_cast<unsigned>(random())](const Tree& x) {
            return Tree(ops::sum(randomProgram(std::array{x.value(), b}, innerSeed, depth - 1)) /
                        8);
        }};
        const Index axis = a.rank() == 0 ? 0 : static_cast<Index>(random() % a.rank());
        const std::function<Value()> choices[] = {
            [&] { return ops::sin(a) * b; },
            [&] { return ops::tanh(a - b); },
            [&] { return a / (2 + ops::cos(b)); },
            [&] { return a.rank() == 0 ? -a : ops::sum(a, {Axes{axis}, true}); },
            [&] { return a.rank() == 0 ? a * a : ops::softmax(a, {axis}) * ops::cumsum(a, axis); },
            [&] { return ops::where(ops::greater(b, 0.1234), a, ops::sigmoid(b)); },
            [&] { return grad(inner)(a).value(); },
            [&] { return jvp(inner, a, ops::cos(a)).second.value(); },
            [&] {
                return a.rank() == 0 ? jacfwd(inner)(a).value()
                                     : ops::sum(vmap(inner)(a).value()) + b;
            }};
        pool.push_back(choices[random() % (depth > 0 ? 9 : 6)]());
    }
    return pool.back() + pool.end()[-2] * any();
}

} // namespace

class TransformsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void randomProgramsAgreeInEveryMode() {
        for (unsigned seed = 0; seed < 80; ++seed) {
            std::mt19937 random(seed);
            const Index rows = random() % 3, columns = 1 + random() % 3;
            const std::vector<Shape> shapes{{rows, columns}, {columns}, {rows, 1}, {1, 1}, {}};
            std::vector<Tensor> point(3);
            for (Tensor& operand : point)
                operand = randomTensor(random, shapes[random() % shapes.size()]);
            const auto program = [=](std::span<const Value> x) {
                return randomProgram(x, seed, seed % 8 == 0 ? 2 : 1);
            };
            const std::string faults =
                DerivativeChecks(program, point, 1 + random() % 7, seed).all();
            QVERIFY2(faults.empty(), ("seed " + std::to_string(seed) + ": " + faults).c_str());
        }
    }

    void keysCompareByStructure() {
        const auto x = TensorInputKey::user(0);
        const auto chain = x.tangentOf(DiffPassId(1)).tangentOf(DiffPassId(2));
        QVERIFY(!x.isTangent() && chain.isTangent());
        QCOMPARE(chain.primalRoot(), x);
        QCOMPARE(chain.of(), x.tangentOf(DiffPassId(1)));
        const std::unordered_set<TensorInputKey> keys{
            x, chain, chain.of(), x.tangentOf(DiffPassId(2)), chain.of().tangentOf(chain.pass())};
        QCOMPARE(keys.size(), 4);
    }

    void keysOfAProgram_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QStringList>("keys");
        QTest::newRow("siblings") << "x = input(2.0)\ny = grad(tanh)(x)"
                                  << QStringList{"x", "seed", "T(x, 1)", "seed#2", "T(x, 2)"};
        QTest::newRow("chain")
            << "def push(x, dx):\n  return jvp(sin, (x,), (dx,))[1]\nx = input(0.7)\n"
               "y = jvp(push, (x, array(2.0)), (array(3.0), array(5.0)))[1]"
            << QStringList{"x", "T(x, 1)", "T(x, 2)", "T(T(x, 1), 2)", "seed", "T(x, 3)"};
        QTest::newRow("an argument without a key")
            << "x = input(1.0)\ny = jvp(lambda b: x * b, (array(1.0),), (array(1.0),))[1]"
            << QStringList{"x", "b", "T(b, 1)", "seed", "T(x, 2)"};
        QTest::newRow("through vmap") << "x = input([1.0, 2.0])\ny = vmap(grad(sin))(x)"
                                      << QStringList{"x", "seed", "T(x, 1)", "seed#2", "T(x, 2)"};
    }
    void keysOfAProgram() {
        QFETCH(QString, text);
        QFETCH(QStringList, keys);
        QCOMPARE(keysOf(text.toUtf8().constData()), keys);
    }

    void addedPassesMakeDerivativesTheOutputs() {
        const char* text = "x = input(2.0)\ny = x ** 4";
        const Results twice =
            valueAndGradients(readTape(text), {.innerPasses = {Mode::Reverse, Mode::Reverse}});
        QCOMPARE(twice.outputs[0].name, "d(dy/dx)/dx");
        QCOMPARE(twice.outputs[0].value.at(0), 48);
        QCOMPARE(twice.gradients[0].value.at(0), 48);
        const Results second =
            valueAndGradients(readTape("a = input(2.0)\nb = input(3.0)\noutput(y=a, z=a * b * b)"),
                              {.output = "dz/db", .innerPasses = {Mode::Reverse}});
        QCOMPARE(second.gradients[0].value.at(0), 6);
        QVERIFY(keysOf(text, {.innerPasses = {Mode::Forward}}).contains("T(T(x, 1), 2)"));
    }

    void theSixthDerivativeOfTanhStaysSmall() {
        GraphBuilder builder;
        Function f{[](const Tree& x) { return Tree(ops::tanh(x.value())); }};
        for (int order = 0; order < 6; ++order)
            f = grad(f);
        const Value sixth = f(builder.input(0.5)).value();
        const double t = std::tanh(0.5);
        QCOMPARE(valueOf(sixth).at(0),
                 -16 * t * (1 - t * t) * (17 - 60 * t * t + 45 * t * t * t * t));
        QCOMPARE_LT(builder.extract(sixth).size(), 400);
    }

    void customRulesServeBothModesInAnyOrder_data() {
        QTest::addColumn<QString>("rules");
        QTest::newRow("none") << "";
        QTest::newRow("vjp") << ".with_vjp(lambda p, y, ct: (ct * y * p[1], sum(ct * y * p[0])))";
        QTest::newRow("jvp") << ".with_jvp(lambda p, t: f(*p) * (t[0] * p[1] + p[0] * t[1]))";
    }
    void customRulesServeBothModesInAnyOrder() {
        QFETCH(QString, rules);
        const auto resultsWith = [](const QString& f) {
            const QString text = "f = " + f + R"(
x, s = input([[0.1, 0.2], [0.3, -0.4]]), input(0.7)
g = lambda x, s: sum(sin(vmap(f, in_axes=(1, None))(x, s)))
a = hessian(g, argnums=1)(x, s) + jacrev(jacfwd(g, argnums=1), argnums=1)(x, s)
b = vmap(vmap(grad(lambda u, v: f(u, v))), in_axes=(0, 1))(x, x)
output(y=a * sum(b)))";
            return valueAndGradients(readTape(text.toStdString()));
        };
        const Results expected = resultsWith("lambda x, s: exp(x * s)");
        const Results actual = resultsWith("custom_function(lambda x, s: exp(x * s))" + rules);
        QCOMPARE(differenceOf(actual.outputs[0].value, expected.outputs[0].value, 1e-12), "");
        for (const int i : {0, 1})
            QCOMPARE(differenceOf(actual.gradients[i].value, expected.gradients[i].value, 1e-12),
                     "");
    }

    void aRuleMayCaptureAnExampleOfAFinishedVmap() {
        const Results results = valueAndGradients(readTape(R"(
def scaled(x, s):
    return custom_function(lambda t: t * s).with_vjp(lambda t, y, ct: 10 * ct * s)(x)
x = input([1.0, 2.0])
y = vmap(scaled)(x, array([3.0, 4.0])))"));
        QCOMPARE(results.gradients[0].value.toDoubles(), (std::vector<double>{30, 40}));
    }

    void faultyRulesAreNamed_data() {
        QTest::addColumn<QString>("function");
        QTest::addColumn<QString>("use");
        QTest::addColumn<QString>("words");
        const QString forward = "jvp(f, (x,), (x,))[1]";
        QTest::newRow("clipping") << "sin).with_vjp(lambda x, y, ct: clip(ct, -1, 1))" << forward
                                  << "applies clip";
        QTest::newRow("affine") << "sin).with_jvp(lambda x, dx: dx + 1)" << "f(x)" << "not linear";
        QTest::newRow("square") << "sin).with_jvp(lambda x, dx: dx * dx)" << "f(x)" << "twice";
        QTest::newRow("masked") << "sin).with_vjp(lambda x, y, ct: where(ct > 0, ct, 0))" << forward
                                << "not linear";
        QTest::newRow("shape") << "sin).with_vjp(lambda x, y, ct: sum(ct))" << "f(x)"
                               << "vjp rule of f returns scalar for primals";
        QTest::newRow("tree") << "sin).with_jvp(lambda x, dx: {'a': dx})" << forward
                              << "jvp rule of f returns {a: [2]}";
        QTest::newRow("batch") << "sin).with_vmap(lambda x, axes: (sum(x), 0))" << "vmap(f)(x)"
                               << "vmap rule of f";
        QTest::newRow("capture") << "lambda t: t * x).with_vjp(lambda t, y, ct: ct)" << "f(x)"
                                 << "pass that value as an argument";
    }
    void faultyRulesAreNamed() {
        QFETCH(QString, function);
        QFETCH(QString, use);
        QFETCH(QString, words);
        const QString text =
            "x = input([1.0, 2.0])\nf = custom_function(" + function + "\ny = " + use;
        try {
            differentiate(readTape(text.toStdString()));
            QFAIL("no error");
        } catch (const Error& error) {
            QVERIFY2(QString(error.what()).contains(words), error.what());
            QVERIFY(error.place());
        }
    }

    void customFunctionsTakeStandardContainers() {
        using Named = std::map<std::string, Value>;
        using Pair = std::tuple<Named, std::vector<Value>>;
        const auto f = customFunction<Pair, Value>("dot", [](const Pair& p) {
                           return std::get<0>(p).at("a") * std::get<1>(p)[0];
                       }).withVjp([](const Pair& p, Value, Value ct) {
            return Pair{{{"a", 10 * ct * std::get<1>(p)[0]}}, {ct * std::get<0>(p).at("a")}};
        });
        Program program;
        const Value a = program.builder->input(2.0, "a"), b = program.builder->input(3.0, "b");
        program.outputs = {{"y", f({{{"a", a}}, {b}})}};
        const Results results = valueAndGradients(std::move(program));
        QCOMPARE(results.outputs[0].value.at(0), 6);
        QCOMPARE(results.gradients[0].value.at(0), 30);
        QCOMPARE(results.gradients[1].value.at(0), 2);
    }

    void aChainOf200000BuildsDifferentiatesAndIsDestroyed() {
        Program program;
        Value y = program.builder->input(0.0, "x");
        for (int i = 0; i < 200'000; ++i)
            y = ops::sin(y);
        program.outputs = {{"y", y}};
        QCOMPARE(valueAndGradients(std::move(program)).gradients[0].value.at(0), 1);
    }
};

QTEST_APPLESS_MAIN(TransformsTest)
#include "transforms_test.moc"
