#include "engine/formats/lowerings/scattering.h"

#include "engine/ops/ops.h"
#include "engine/transforms/transposition.h"

namespace tapewalk::lowerings {

namespace {

/// A selection, traced once. Only floats have transposes, so other elements go as doubles.
class Scatter {
public:
    Scatter(Value whole, const Selection& select)
        : m_source(whole.builder().placeholder(
              {isFloat(whole.dtype()) ? whole.dtype() : DType::F64, whole.shape()})),
          m_picked(select(m_source)) {}

    Index pickedCount() const { return m_picked.size(); }

    /// Zeros, plus each element of `part` at the place that it is picked from.
    Value spread(Value part) const {
        const Value all = ops::broadcastTo(ops::cast(part, m_source.dtype()), m_picked.shape());
        return transposeLinear({&m_source, 1}, {&m_picked, 1}, {&all, 1})[0];
    }
    /// How often each element is picked.
    Value counts() const { return spread(ops::full(m_source.builder(), m_picked.type(), 1)); }

private:
    Value m_source;
    Value m_picked;
};

Value put(Value whole, const Selection& select, Value part, bool distinct) {
    const Scatter scatter(whole, select);
    if (scatter.pickedCount() == 0)
        return whole;
    const Value sums = scatter.spread(part);
    if (!sums)
        throw Error("what it writes to is no part of the whole");
    if (distinct && scatter.pickedCount() == whole.size())
        return ops::cast(sums, whole.dtype());
    const Value counts = scatter.counts();
    const Value written = distinct ? sums : sums / ops::maximum(counts, 1.0);
    const Value covered = ops::notEqual(counts, 0.0);
    return ops::where(covered, ops::cast(written, whole.dtype()), whole);
}

} // namespace

Value addAt(Value whole, const Selection& select, Value part) {
    const Scatter scatter(whole, select);
    return scatter.pickedCount() == 0 ? whole : whole + scatter.spread(part);
}

Value putAt(Value whole, const Selection& select, Value part) {
    return put(whole, select, part, false);
}

Value putAtDistinct(Value whole, const Selection& select, Value part) {
    return put(whole, select, part, true);
}

} // namespace tapewalk::lowerings
