#include "engine/execution/evaluate.h"
#include "engine/ops/catalog.h"
#include "engine/ops/ops.h"
#include "engine/tensor/parallel.h"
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

Tree valueAndPullback(const Expression& formula, std::span<const Value> operands) {
    const Function f{[&](const Tree& x) { return Tree(ops::toFloat(formula(x.leaves()))); }};
    const auto [result, pull] = vjp(f, Tree::tuple({operands.begin(), operands.end()}));
    return Tree::tuple({result, pull(result)});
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

    void productsMatchTheDefinition() {
        std::mt19937 random(1);
        const Index sizes[] = {0, 1, 2, 5, 7, 8, 16, 17, 33, 64, 70, 130, 300};
        for (int round = 0; round < 150; ++round) {
            const auto size = [&] { return sizes[random() % std::size(sizes)]; };
            const Index m = size(), n = size(),
                        k = std::min<Index>(size(), m * n > 10'000 ? 33 : 300);
            GraphBuilder builder;
            const DType dtype = round % 2 == 0 ? DType::F64 : DType::F32;
            const auto matrix = [&](Index rows, Index columns) {
                const bool flipped = random() % 2 == 0;
                const Value x = builder.constant(
                    randomTensor(random, flipped ? Shape{columns, rows} : Shape{rows, columns})
                        .cast(dtype));
                return flipped ? ops::transpose(x) : x;
            };
            const Value a = matrix(m, k), b = matrix(k, n);
            const Value expected = ops::sum(ops::expandDims(a, 2) * b, {Axes{1}});
            QCOMPARE(differenceOf(valueOf(ops::matmul(a, b)), valueOf(expected),
                                  dtype == DType::F32 ? 2e-5 : 1e-13),
                     "");
        }
    }

    void largeConvolutionsMatchShiftedProducts() {
        std::mt19937 random(2);
        for (const Index stride : {1, 2, 3}) {
            GraphBuilder builder;
            const Index size = 21, out = (size + 2 - 3) / stride + 1;
            const std::array operands{builder.constant(randomTensor(random, {2, 40, size, size})),
                                      builder.constant(randomTensor(random, {9, 40, 3, 3}))};
            const auto direct =
                valueAndPullback(
                    [&](std::span<const Value> x) {
                        return ops::conv(x[0], x[1], {},
                                         {{}, {stride, stride}, {}, {1, 1}, {1, 1}});
                    },
                    operands)
                    .leaves();
            const auto shifted =
                valueAndPullback(
                    [&](std::span<const Value> x) {
                        const Value padded = ops::pad(x[0], {{0, 0}, {0, 0}, {1, 1}, {1, 1}});
                        Value total = builder.literal(0);
                        for (Index tap = 0; tap < 9; ++tap) {
                            const Value w = ops::slice(
                                x[1],
                                {{0, 9}, {0, 40}, {tap / 3, 1, 1, true}, {tap % 3, 1, 1, true}});
                            const Value patch = ops::slice(
                                padded,
                                {{0, 2}, {0, 40}, {tap / 3, out, stride}, {tap % 3, out, stride}});
                            total = total + ops::matmul(w, ops::flatten(patch, 2));
                        }
                        return ops::reshape(total, {2, 9, out, out});
                    },
                    operands)
                    .leaves();
            for (std::size_t i = 0; i < direct.size(); ++i)
                QCOMPARE(differenceOf(valueOf(direct[i]), valueOf(shifted[i]), 1e-10), "");
        }
    }

    void largeTransposesMoveEveryElement() {
        GraphBuilder builder;
        const Value x =
            ops::reshape(ops::arange(builder, 0, 1, 3 * 67 * 75, DType::F64), {3, 67, 75});
        const Tensor swapped = valueOf(ops::swapAxes(x, 1, 2));
        const Tensor sums = valueOf(ops::cumsum(x, 1));
        for (Index i = 0; i < swapped.size(); ++i) {
            const Index plane = i / (67 * 75) * 67 * 75, at = i - plane, row = at / 75;
            QCOMPARE(static_cast<Index>(swapped.at(i)), plane + at % 67 * 75 + at / 67);
            QCOMPARE(static_cast<Index>(sums.at(i)),
                     (row + 1) * (plane + at % 75) + 75 * row * (row + 1) / 2);
        }
    }

    void threadsChangeNoBit() {
        GraphBuilder builder(DType::F32);
        const std::array operands{ops::randn(builder, {3, 20, 45, 45}, 1),
                                  ops::randn(builder, {33, 20, 3, 3}, 2),
                                  ops::randn(builder, {441, 301}, 3)};
        const auto results =
            valueAndPullback(
                [](std::span<const Value> x) {
                    const Value pooled =
                        ops::maxPool(ops::gelu(ops::conv(x[0], x[1], {}, {})), {{3, 3}, {2, 2}});
                    const Value mixed = ops::matmul(
                        ops::dropout(ops::flatten(ops::batchNorm(pooled), 2), 0.1, 4), x[2]);
                    return ops::mean(ops::softmax(ops::layerNorm(mixed)), {Axes{0}});
                },
                operands)
                .leaves();
        for (const Value result : results) {
            setThreadCount(1);
            const Tensor alone = valueOf(result);
            setThreadCount(3);
            QVERIFY(valueOf(result).identicalTo(alone));
        }
        setThreadCount(0);
    }
};

QTEST_APPLESS_MAIN(OpsTest)
#include "ops_test.moc"
