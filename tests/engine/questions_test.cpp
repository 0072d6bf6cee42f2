// Why this number, where a NaN began, and the Jacobian.

#include "engine/debugger/contributions.h"
#include "engine/debugger/jacobian.h"
#include "engine/debugger/non_finite.h"
#include "engine/language/reader.h"
#include "tests/engine/test_data.h"

#include <QTest>

#include <cmath>
#include <random>

using namespace tapewalk;
using namespace tapewalk::testing;

namespace {

std::unique_ptr<ValueCache> filled(Program program, Mode mode = Mode::Reverse,
                                   CheckpointingStrategy strategy = CheckpointingStrategy::None) {
    const auto problem = std::make_shared<const Problem>(differentiate(std::move(program), {mode}));
    auto values = std::make_unique<ValueCache>(
        std::make_shared<const Walk>(problem, makePlan(problem->workload, {strategy})));
    values->fill();
    return values;
}

void addCases(std::initializer_list<const char*> folders) {
    QTest::addColumn<QString>("file");
    for (const char* folder : folders)
        for (const std::filesystem::path& file : casesIn(folder))
            QTest::addRow("%s/%s", folder, file.stem().string().c_str())
                << QString::fromStdU16String(file.u16string());
}

Program programOf(const QString& file) {
    return readProgramFile(file.toStdU16String()).program;
}

} // namespace

class QuestionsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void contributionsSumToTheDerivative_data() {
        addCases({"core", "ops", "custom", "transforms", "checkpointing"});
    }
    void contributionsSumToTheDerivative() {
        QFETCH(QString, file);
        std::mt19937 random(7);
        for (const Mode mode : {Mode::Reverse, Mode::Forward}) {
            const auto values = filled(programOf(file), mode, CheckpointingStrategy::Balanced);
            const JointGraph& joint = values->walk().joint();
            for (int trial = 0; trial < 30; ++trial) {
                const ComputeNode& node = joint.graph.nodes[random() % joint.graph.size()];
                if (!joint.derivative[node.id.index()] || node.type.size() == 0)
                    continue;
                const Contributions found =
                    contributionsTo(*values, node.id, random() % node.type.size(), 3);
                double sum = found.omittedAmount;
                double size = std::abs(sum);
                for (const Contribution& term : found.terms) {
                    sum += term.amount;
                    size += std::abs(term.amount);
                }
                const double tolerance = node.type.dtype == DType::F32 ? 1e-4 : 1e-9;
                QVERIFY2(std::isfinite(found.total)
                             ? std::abs(sum - found.total) <= tolerance * size
                             : !std::isfinite(sum),
                         joint.names.path(node.id).c_str());
            }
        }
    }

    void aProductSplitsByElementLargestFirst() {
        const auto values =
            filled(readTape("a = input([[1.0, 2.0]])\np = a @ array([[3.0, -7.0], [4.0, 0.0]])\n"
                            "y = sum(p * array([10.0, 20.0]))\n"));
        const NodeNames& names = values->walk().names();
        const Contributions found = contributionsTo(*values, names.find("a"), 0, 9);
        QCOMPARE(found.terms.size(), 2U);
        QCOMPARE(found.terms[0].from, names.find("p"));
        QCOMPARE(std::tuple(*found.terms[0].element, found.terms[0].incoming, found.terms[0].local),
                 std::tuple(Index{1}, 20.0, -7.0));
        QCOMPARE(found.terms[1].amount, 30);
    }

    void aNanIsTracedToItsBirth_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QStringList>("causes");
        QTest::newRow("past one that is sliced away")
            << "x = input([-1.0, 4.0, -9.0])\nr = sqrt(stop_gradient(x))\ny = sum(r[1:])"
            << QStringList{"forward step of r = √(stop_gradient(x)), at [2]"};
        QTest::newRow("past one that is masked")
            << "x = array([-1.0, 2.0])\na = log(x)\nb = log(-x)\ny = where(x > 0, a, 0)[0] + b[1]"
            << QStringList{"step of b = log(−x), at [1]"};
        QTest::newRow("from an overflow")
            << "x = array(1000.0)\ne = exp(x)\ny = e / (1 + e)"
            << QStringList{"inf / inf gives nan", "exp(1000) gives inf"};
        QTest::newRow("in a backward rule")
            << "x = input(0.0)\nr = sqrt(x)\ny = r * 0" << QStringList{"backward step of r"};
        QTest::newRow("in an input")
            << "x = input([1.0, nan])\ny = sum(x)" << QStringList{"from the start: x, at [1]"};
        QTest::newRow("in a number")
            << "x = input(1.0)\ny = x + inf" << QStringList{"forward step of y"};
        QTest::newRow("a harmless mask")
            << "x = input([1.0, 2.0])\ny = softmax(x + array([0.0, -inf]))[0]" << QStringList();
    }
    void aNanIsTracedToItsBirth() {
        QFETCH(QString, text);
        QFETCH(QStringList, causes);
        const std::vector<NonFiniteOrigin> origins =
            findNonFiniteOrigins(*filled(readTape(text.toStdString())));
        QCOMPARE(std::ssize(origins), causes.size());
        for (qsizetype at = 0; at < causes.size(); ++at)
            QVERIFY2(origins[at].cause.find(causes[at].toStdString()) != std::string::npos,
                     origins[at].cause.c_str());
    }

    void everyNonFiniteResultHasAnOrigin_data() { addCases({"non_finite", "ops"}); }
    void everyNonFiniteResultHasAnOrigin() {
        QFETCH(QString, file);
        for (const Mode mode : {Mode::Reverse, Mode::Forward}) {
            const auto values = filled(programOf(file), mode);
            QCOMPARE(!findNonFiniteOrigins(*values).empty(), hasNonFiniteResult(*values));
        }
    }

    void rowsAndColumnsGiveOneJacobian() {
        const auto read = [] {
            return readTape(
                "w = input(randn([2, 3], seed=1))\nidle = input(1.0)\nx = input(randn([3], "
                "seed=2))\n"
                "output(h=tanh(w @ x), top=argmax(x), fixed=array(2.0), s=sum(x * x))\n");
        };
        const auto whole = [&](Mode mode) {
            return withSweeps(emptyJacobian(differentiate(read(), {mode})), 99, read, {});
        };
        const Jacobian byRows = whole(Mode::Reverse);
        const Jacobian byColumns = whole(Mode::Forward);
        QCOMPARE(std::pair(byRows.sweeps.size(), byColumns.sweeps.size()),
                 (std::pair<std::size_t, std::size_t>(4, 10)));
        QCOMPARE(byRows.columns.label(4), "w[1, 1]");
        QVERIFY(*byRows.at(1, 4) != 0 && *byRows.at(0, 4) == 0);
        for (Index at = 0; at < 40; ++at)
            QVERIFY(std::abs(*byRows.at(at / 10, at % 10) - *byColumns.at(at / 10, at % 10)) <
                    1e-12);
    }
};

QTEST_APPLESS_MAIN(QuestionsTest)
#include "questions_test.moc"
