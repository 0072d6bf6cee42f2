#include "engine/execution/evaluate.h"
#include "engine/ops/catalog.h"
#include "engine/ops/ops.h"
#include "tests/engine/op_samples.h"

#include <QTest>

#include <cmath>
#include <limits>
#include <set>

using namespace tapewalk;
using namespace tapewalk::testing;

namespace {

std::vector<Tensor> pointFor(const OpSample& sample) {
    std::mt19937 random(7);
    std::vector<Tensor> point;
    point.reserve(sample.shapes.size());
    for (const Shape& shape : sample.shapes)
        point.push_back(randomTensor(random, shape, 0.2, 1.2));
    return point;
}

std::vector<Value> constantsOf(GraphBuilder& builder, const std::vector<Tensor>& point) {
    std::vector<Value> values(point.size());
    std::ranges::transform(point, values.begin(), [&](const Tensor& t) {
        return builder.constant(t.cast(builder.floatType()));
    });
    return values;
}

/// The same elements, backwards in memory along every axis and with the axes reversed.
Value scrambled(Value x) {
    const auto flip = [](Value v) {
        std::vector<ops::Range> ranges;
        for (const Index size : v.shape())
            ranges.push_back(ops::Range::fromSlice({}, {}, -1, size));
        return ops::slice(v, ranges);
    };
    return ops::transpose(flip(x.builder().constant(valueOf(flip(ops::transpose(x))))));
}

} // namespace

class OpsTest : public QObject {
    Q_OBJECT

    static void addSampleRows() {
        QTest::addColumn<int>("index");
        for (int i = 0; i < std::ssize(opSamples()); ++i)
            QTest::newRow(opSamples()[i].name.c_str()) << i;
    }

private Q_SLOTS:
    void everyOpHasASample() {
        std::set<const Op*> seen;
        for (const OpSample& sample : opSamples()) {
            GraphBuilder builder;
            const std::vector<Value> operands = constantsOf(builder, pointFor(sample));
            valueAndPullback(sample.formula, operands);
            if (const Call call(sample.formula(operands)); call.op().kinks)
                QVERIFY(valueOf(call.op().kinks(call)).dtype() == DType::Bool);
            for (std::size_t i = 0; i < builder.size(); ++i)
                seen.insert(builder[NodeId(i)].op);
        }
        for (const Op* op : ops::catalog()) {
            QVERIFY2(seen.contains(op), std::string(op->name).c_str());
            QCOMPARE(ops::find(op->name), op);
        }
        for (const Op* op : seen)
            QVERIFY2(op->role != Op::Role::Compute || !op->shape || ops::find(op->name),
                     std::string(op->name).c_str());
    }

    void rulesHoldForEverySubsetOfOperands_data() { addSampleRows(); }
    void rulesHoldForEverySubsetOfOperands() {
        QFETCH(int, index);
        const OpSample& sample = opSamples()[index];
        for (unsigned active = 1; active < 1U << sample.shapes.size(); ++active) {
            const std::string faults =
                DerivativeChecks(sample.formula, pointFor(sample), active, active).all();
            QVERIFY2(faults.empty(),
                     ("operands " + std::to_string(active) + ": " + faults).c_str());
        }
    }

    void stridesAndPrecisionChangeNothing_data() { addSampleRows(); }
    void stridesAndPrecisionChangeNothing() {
        QFETCH(int, index);
        const OpSample& sample = opSamples()[index];
        GraphBuilder wide, narrow(DType::F32);
        std::vector<Value> operands = constantsOf(wide, pointFor(sample));
        const auto expected = valueAndPullback(sample.formula, operands).leaves();
        std::ranges::transform(operands, operands.begin(), scrambled);
        const auto strided = valueAndPullback(sample.formula, operands).leaves();
        const auto single =
            valueAndPullback(sample.formula, constantsOf(narrow, pointFor(sample))).leaves();
        for (std::size_t i = 0; i < expected.size(); ++i) {
            QCOMPARE(differenceOf(valueOf(strided[i]), valueOf(expected[i]), 1e-13), "");
            QVERIFY(single[i].dtype() == DType::F32);
            QCOMPARE(differenceOf(valueOf(single[i]), valueOf(expected[i]), 2e-5), "");
        }
    }

    void specialValuesMatchTheScalarFormInEveryPosition() {
        constexpr double inf = std::numeric_limits<double>::infinity();
        const double specials[] = {0, -0.0, inf, -inf, std::nan(""), 1e-40, 1e-310, -1,
                                   1, 88.5, 100, -100, 750,          -750,  1e30};
        for (const Op* op : ops::catalog()) {
            if (!op->elementwise || op->arity != 1)
                continue;
            for (const DType dtype : {DType::F64, DType::F32}) {
                for (const double special : specials) {
                    GraphBuilder builder(dtype);
                    const Tensor one =
                        valueOf((*op)(builder.constant(Tensor::scalar(special, dtype))));
                    const Tensor many =
                        valueOf((*op)(builder.constant(Tensor::full({dtype, {37}}, special))));
                    const auto fault = differenceOf(many, Tensor::full(many.type(), one.at(0)),
                                                    dtype == DType::F32 ? 1e-6 : 2e-15);
                    QVERIFY2(fault.empty(), (std::string(op->name) + " of " +
                                             std::to_string(special) + ": " + fault)
                                                .c_str());
                    QVERIFY(many.identicalTo(Tensor::full(many.type(), many.at(0))) ||
                            std::isnan(many.at(0)));
                }
            }
        }
    }

    void tinyProbabilitiesAreNotFlushedToZero() {
        for (const auto& [dtype, logit] : {std::pair(DType::F64, -720.0), {DType::F32, -90.0}}) {
            GraphBuilder builder(dtype);
            const Value x = builder.constant(Tensor({dtype, {2}}, std::array{logit, 0.0}));
            for (const Value p : {ops::sigmoid(x), ops::softplus(x), ops::softmax(x)})
                QCOMPARE_LT(std::abs(valueOf(ops::log(p)).at(0) - logit), 1e-4);
        }
    }

    void rowsNoticeANanAnywhere() {
        for (Index at = 0; at < 37; ++at) {
            GraphBuilder builder;
            Tensor row = Tensor::full({DType::F64, {37}}, -std::numeric_limits<double>::infinity());
            row.set(at, 2);
            QCOMPARE(valueOf(ops::softmax(builder.constant(row))).toDoubles(),
                     Tensor::unit(row.type(), at).toDoubles());
            row.set(at, std::nan(""));
            const Value x = builder.constant(row);
            QVERIFY(std::isnan(valueOf(ops::max(x)).at(0)) &&
                    std::isnan(valueOf(ops::min(x)).at(0)));
            QCOMPARE(valueOf(ops::argmax(x)).at(0), at);
        }
    }
};

QTEST_APPLESS_MAIN(OpsTest)
#include "ops_test.moc"
