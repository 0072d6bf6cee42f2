#include "engine/checking/check.h"
#include "engine/formats/files.h"
#include "engine/language/reader.h"
#include "engine/ops/ops.h"
#include "tests/engine/case_answers.h"

#include <QTest>
#include <fmt/format.h>

#include <algorithm>
#include <random>

using namespace tapewalk;
using namespace tapewalk::testing;

namespace {

CheckReport checkText(const std::string& text) {
    return checkDerivatives([&] { return readTape(text); });
}

/// Each finding that is no plain pass, as "verdict kind subject: text".
QString remarksOf(const CheckReport& report) {
    std::string lines;
    for (const Finding& finding : report.findings)
        if (finding.verdict != Finding::Verdict::Passed)
            lines += fmt::format("{} {} {}: {}\n", toString(finding.verdict),
                                 toString(finding.kind), finding.subject, finding.text);
    return QString::fromStdString(lines);
}

/// The subjects of the failures.
QString failuresOf(const CheckReport& report) {
    QStringList subjects;
    for (const Finding& finding : report.findings)
        if (finding.verdict == Finding::Verdict::Failed)
            subjects << QString::fromStdString(finding.subject);
    subjects.removeDuplicates();
    return subjects.join(", ");
}

/// A chain of custom functions with built-in ops between them. Its input and its output each have
/// a scale from 1e-12 to 1e12. The rule of function `planted` is multiplied by FACTOR.
std::string scaledChain(std::mt19937& random, unsigned planted) {
    // Each slope is written in another way than the chain rule would give it.
    constexpr std::pair<const char*, const char*> functions[] = {
        {"sin(t)", "1 - 2 * sin(t / 2) ** 2"},
        {"tanh(t)", "4 * sigmoid(2 * t) * sigmoid(-2 * t)"},
        {"sigmoid(t)", "sigmoid(t) * sigmoid(-t)"},
        {"softplus(t)", "exp(-softplus(-t))"},
        {"t / sqrt(1 + t * t)", "(1 + t * t) ** -1.5"},
        {"log(1 + t * t)", "2 * t / (1 + t * t)"},
        {"atan(t)", "1 / (t * t + 1)"}};
    constexpr const char* links[] = {"h + x",
                                     "h * 0.5 + relu(x)",
                                     "softmax(h) + x",
                                     "layer_norm(h) + x",
                                     "gelu(h) - x",
                                     "cumsum(h, 0) + x",
                                     "x + logsumexp(h)",
                                     "maximum(h, x) + h",
                                     "h - mean(h) + tanh(x)"};
    constexpr const char* ends[] = {"sum(h)", "cross_entropy(h[None], array([0]))", "norm(h)",
                                    "mean(h * x)", "h"};
    const auto pick = [&](const auto& list) { return list[random() % std::size(list)]; };
    const auto exponent = [&] { return static_cast<int>(random() % 25) - 12; };
    std::string text = fmt::format("x = input(randn([{}], seed=", 2 + random() % 10);
    text += fmt::format("{}) * 1e", random() % 1000);
    text += fmt::format("{})\nh = x\n", exponent());
    for (unsigned i = 0; i < 3; ++i) {
        const auto [body, slope] = pick(functions);
        const char* rule = random() % 2 == 0 ? "vjp(lambda t, y, d" : "jvp(lambda t, d";
        text += fmt::format("f{} = custom_function(lambda t: {}).with_{}: {} * d * ({}))\n", i,
                            body, rule, i == planted ? "FACTOR" : "1", slope);
        text += fmt::format("h = {}(f{})(h)\n", random() % 4 == 0 ? "vmap" : "", i);
        text += fmt::format("h = {}\n", pick(links));
    }
    text += fmt::format("y = {} * 1e", pick(ends));
    return text + fmt::format("{}\n", exponent());
}

/// A sine whose rule is off by a tenth.
const Op& faultySine() {
    static const Op op = [] {
        Op sine = ops::sin;
        sine.jvp = [](const Call& call, std::size_t, Value dx) {
            return dx * (ops::cos(call[0]) * 1.1);
        };
        return sine;
    }();
    return op;
}

} // namespace

class CheckTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void casesGetTheirVerdicts_data() {
        addCaseRows({"core", "ops", "transforms", "checkpointing", "check"});
    }
    void casesGetTheirVerdicts() {
        QFETCH(QString, file);
        const auto path = pathFromUtf8(file.toStdString());
        const CheckReport report = checkDerivatives([&] { return readProgramFile(path).program; });
        QVERIFY2(report.passed() != readFile(path, maxTapeBytes).starts_with("# check: fails"),
                 qPrintable(remarksOf(report)));
    }

    void failuresAreNamed_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("failures");
        const auto row = [](const char* name, const QString& text, const char* failures = "") {
            QTest::newRow(name) << text << failures;
        };
        const auto rule = [](const char* body, const char* slope, const char* at) {
            return QString("f = custom_function(lambda x: %1).with_vjp(lambda x, y, d: %2)\n"
                           "y = f(input(%3))")
                .arg(body, slope, at);
        };
        const char* wrongRule = "vjp rule of f";
        row("f32", "precision('f32')\nw = input(randn([30, 30], seed=1))\n"
                   "y = sum(relu(w @ w) * stop_gradient(w))");
        row("steep", "x = input(0.0)\ny = sin(100000 * x)");
        row("a ripple below every step", "x = input(1.0)\ny = x + 1e-20 * sin(1e20 * x)");
        for (const char* logit : {"30.0", "40.0", "800.0"})
            row(logit,
                QString("y = cross_entropy(input([[%1, 0.0, 1.0]]), array([0]))").arg(logit));
        row("a NaN", "x = input(0.0)\ny = sqrt(x) * x", "non-finite value");
        row("a NaN output", "y = log(input(-1.0))", "non-finite value");
        row("a NaN in an unused gradient",
            "x = input(0.0)\ng = grad(lambda t: sqrt(t * t))(x)\ny = x * 2", "non-finite value");
        row("an inner gradient alone", "g = grad(lambda t: sin(t) * t)(2.0)");
        row("an unused input", "x = input(1.0)\ny = sin(array(2.0))", "nothing to check");

        row("right where saturated",
            rule("sigmoid(x)", "d * exp(-x) / (1 + exp(-x)) ** 2", "40.0"));
        row("wrong where saturated", rule("tanh(x)", "d * (1 - y)", "30.0"), wrongRule);
        row("zero where saturated", rule("sigmoid(x)", "d * 0", "25.0"), wrongRule);
        row("wrong in a small element", rule("sum(x * x)", "d * 2 * abs(x)", "[1e9, -1e-9]"),
            wrongRule);
        row("the cotangent is ignored", rule("sin(x)", "cos(x)", "1.0"), wrongRule);
        row("straight through", rule("floor(x)", "d", "1.5"));
        row("a reversed gradient", rule("x", "-d", "1.5"));
        row("a step that is one factor", rule("x * (x > 0)", "2 * d", "1.5"), wrongRule);
        row("another side of a kink", rule("relu(x)", "d * (x >= 0)", "[0.0, 1.0, -1.0]"));
        row("neither side of a kink", rule("relu(x)", "d * 3", "0.0"), wrongRule);
        row("a body without a finite slope", rule("sqrt(x * x)", "d * sign(x)", "[0.0, 2.0]"));
        row("a body that hides its slope", rule("stop_gradient(x * x)", "d * 2 * x", "3.0"));
        row("no gradient for a constant",
            "f = custom_function(lambda x, n: x ** n).with_vjp(lambda p, y, d: (d * p[1] * y / "
            "p[0], None))\n"
            "y = f(input(2.0), 3.0)");
        row("a vmap rule",
            "f = custom_function(sin).with_vmap(lambda x, axes: (sin(x)[::-1], 0))\ny = "
            "f(input(1e-12))",
            "vmap rule of f");
        row("a rule inside vmap and grad",
            "f = custom_function(sin).with_jvp(lambda x, d: d)\ny = vmap(grad(f))(input([1.0, "
            "2.0]))",
            "jvp rule of f");
        row("a call that is not sampled",
            "f = custom_function(lambda x: x * x).with_vjp(lambda x, y, d: 2 * d * abs(x))\n"
            "x = input(1.0)\ny = 0\nfor i in range(500):\n  y = y + f(x * (-9 if i == 2 else 1))",
            "finite differences");

        const QString square = "W = input([1.0, 2.0])\nh = W * W\ny = sum(h * h)\n";
        row("right claims", square + "claim(W, 4 * W ** 3)\nclaim(h, 2 * h)\nclaim(y, 1)");
        row("a wrong intermediate", square + "claim(W, 4 * W ** 3)\nclaim(h, h)", "claim for h");
        row("a wrong shape", square + "claim(W, ones([3]))\nclaim(h, 2 * h)", "claim for W");
        const QString typed = "x = input(1.0)\ny = x * 0.5432\nclaim(x, %1)";
        for (const char* right : {"0.5", "0.54", "0.543", "5.4e-1"})
            row(right, typed.arg(right));
        for (const char* wrong : {"0.50", "0.55", "0.544", "-0.54", "1", "0", "0.0", "1 / 2"})
            row(wrong, typed.arg(wrong), "claim for x");
        row("a claim of zero that cancels",
            "x = input([0.3, 1.7, 0.9])\ny = sum(softmax(x)) * 1e9\nclaim(x, zeros([3]))");
    }
    void failuresAreNamed() {
        QFETCH(QString, text);
        QFETCH(QString, failures);
        const CheckReport report = checkText(text.toStdString());
        QVERIFY2(failuresOf(report) == failures, qPrintable(remarksOf(report)));
    }

    void findingsSayWhatIsSo_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("said");
        QTest::addColumn<QString>("unsaid");
        QTest::newRow("item") << "x = input(3.0)\ny = x * x.item()" << "note held" << "FAILED";
        QTest::newRow("stop_gradient")
            << "x = input(3.0)\ny = x * stop_gradient(x)" << "note held" << "FAILED";
        QTest::newRow("a branch") << "x = input(3.0)\ny = x * x if x > 0 else x" << "note branch"
                                  << "held";
        QTest::newRow("a kink that cancels")
            << "x = input(0.0)\ny = relu(x) - relu(-x)" << "warning misleading" << "FAILED";
        QTest::newRow("no path") << "y = floor(input(1.5))" << "warning cut" << "FAILED";
        QTest::newRow("too flat") << "y = 1e20 + input(1.0)" << "note undecided" << "FAILED";
        QTest::newRow("the argument's name")
            << "cube = custom_function(lambda a, b: a * b ** 3)\n"
               "cube = cube.with_vjp(lambda p, y, d: (d * p[1] ** 3, d))\n"
               "y = cube(input(1.0), input(2.0))"
            << "vjp rule of cube: It gives 1 for the derivative of output with respect to b, and "
               "the right value is 12."
            << "primals";
        QTest::newRow("one infinite term")
            << "x = input(0.5)\na = logsumexp(stack([x - inf, x - inf]))\n"
               "y = logsumexp(stack([a, 2 * x]))"
            << "all −inf"
            << "minus infinity";
        QTest::newRow("a row that is partly masked")
            << "z = input([0.0, 1.0]) + array([0.0, -inf])\ny = sum(softmax(z) * log_softmax(z))"
            << "Zero times infinity" << "no softmax";
        QTest::newRow("a quotient that overflows")
            << "y = 1e300 / input(1e-3) ** 9" << "FAILED" << "divisor";
        QTest::newRow("a root at zero")
            << "y = sqrt(input(0.0))" << "at 0 is infinite" << "negative";
    }
    void findingsSayWhatIsSo() {
        QFETCH(QString, text);
        QFETCH(QString, said);
        QFETCH(QString, unsaid);
        const QString remarks = remarksOf(checkText(text.toStdString()));
        QVERIFY2(remarks.contains(said) && !remarks.contains(unsaid), qPrintable(remarks));
    }

    void theOutputIsTheEndOfTheForwardPass_data() {
        QTest::addColumn<QString>("rest");
        QTest::newRow("an intermediate is the gradient") << "out = q * z\nclaim(z, q)";
        QTest::newRow("the output is the gradient") << "out = exp(q)\nclaim(q, out)";
        QTest::newRow("the output is used") << "out = tanh(q)\ndq = 1 - out * out\nclaim(q, dq)";
        QTest::newRow("unclaimed steps") << "out = q * z\ndq = z * 1\ndz = q * 1\nclaim(q, dq)";
        QTest::newRow("an update") << "out = q * q\ng = 2 * q\nclaim(x, g)\nnew = x - 0.1 * g";
    }
    void theOutputIsTheEndOfTheForwardPass() {
        QFETCH(QString, rest);
        const Program program =
            readTape("x = input(1.0)\nz = input(2.0)\nq = x + z\n" + rest.toStdString());
        QCOMPARE(program.outputs.at(0).name, "out");
    }

    void aFaultyOpIsFoundWhereTheWholeCannotBeMeasured() {
        const CheckReport report = checkDerivatives([] {
            Program program;
            program.outputs.push_back({"y", faultySine()(program.builder->input(1.0, "x")) + 1e20});
            return program;
        });
        QCOMPARE(failuresOf(report), "rule of sin");
    }

    void whatCannotFitIsRefusedFromShapes() {
        QVERIFY_THROWS_EXCEPTION(Error,
                                 checkText("x = input(zeros([900000, 900000]))\ny = sum(x * x)"));
    }

    void plantedRulesAreFoundAtEveryScale() {
        for (unsigned seed = 0; seed < 150; ++seed) {
            std::mt19937 random(seed);
            const QString text = QString::fromStdString(scaledChain(random, seed % 3));
            for (const char* factor : {"1", seed % 2 == 0 ? "1.01" : "-1"}) {
                const QString program = QString(text).replace("FACTOR", factor);
                const CheckReport report = checkText(program.toStdString());
                const QString expected =
                    factor == QString("1") ? "" : QString("rule of f%1").arg(seed % 3);
                // Past "vjp " or "jvp ".
                QVERIFY2(failuresOf(report).mid(4) == expected,
                         qPrintable(program + remarksOf(report)));
            }
        }
    }

    void plantedClaimsAreFoundAtEveryScale() {
        for (unsigned seed = 0; seed < 100; ++seed) {
            std::mt19937 random(seed);
            // Each element has a scale of its own.
            std::string elements, factors;
            for (unsigned i = 0; i < 4; ++i) {
                elements += fmt::format("{}.37e", 1 + random() % 9);
                elements += fmt::format("{}, ", static_cast<int>(random() % 25) - 12);
                factors += i == seed % 4 ? "1.01, " : "1, ";
            }
            const std::string text =
                fmt::format("x = input([{}])\nc = 1e{}\ny = c * sum(x * sqrt(x) + log1p(x))\n"
                            "claim(x, c * (1.5 * x ** 0.5 + exp(-log1p(x)))",
                            elements, static_cast<int>(random() % 25) - 12);
            QVERIFY2(checkText(text + ")").passed(), text.c_str());
            QVERIFY2(failuresOf(checkText(fmt::format("{} * array([{}]))", text, factors))) ==
                         "claim for x",
                     text.c_str());
        }
    }
};

QTEST_APPLESS_MAIN(CheckTest)
#include "check_test.moc"
