// A derivative rule emits two kinds of node: coefficients, which do not depend on the tangent and
// are kept as they are, and linear nodes, which do. Walking the linear ones backwards and asking
// each op for its transpose turns the rule into its reverse-mode twin (Radul et al., 2023).

#include "engine/transforms/transposition.h"

#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

/// Whether a value is zero by the look of its graph, so that adding it keeps a function linear.
bool isPlainlyZero(Value x, int depth = 8) {
    x = {x.builder(), x.builder().resolve(x.id())};
    const Call call(x);
    if (call.arity() == 0 || depth == 0 || !call.op().transpose)
        return ops::isZeroConstant(x);
    const std::vector<Value> operands = call.operands();
    const auto zero = [&](Value operand) { return isPlainlyZero(operand, depth - 1); };
    if (call.op().linearity == Op::Linearity::Each)
        return call.op().jvp ? false : std::ranges::any_of(operands, zero);
    return std::ranges::all_of(operands, [&](Value v) { return !isFloat(v.dtype()) || zero(v); });
}

class Transposer {
public:
    Transposer(GraphBuilder& builder, std::size_t begin)
        : m_builder(builder), m_begin(begin), m_slots(builder.size() - begin) {}

    void markLinear(std::span<const Value> inputs) {
        for (const Value input : inputs)
            if (input)
                slotOf(input.id())->linear = true;
        for (std::size_t i = 0; i < m_slots.size(); ++i)
            for (const NodeId input : m_builder[NodeId(m_begin + i)].inputs)
                m_slots[i].linear = m_slots[i].linear || isLinear(input);
    }

    void seed(Value output, Value cotangent) {
        if (isLinear(output.id()))
            send(output, cotangent);
        else if (!isPlainlyZero(output))
            throw NotLinear("gives a result that does not depend on it",
                            output.node().origin.place);
    }

    void sweep() {
        for (auto i = m_slots.size(); i-- > 0;)
            if (const Value cotangent = m_slots[i].cotangent)
                transposeNode(Call({m_builder, NodeId(m_begin + i)}), cotangent);
    }

    Value cotangentOf(Value input) { return input ? slotOf(input.id())->cotangent : Value(); }

private:
    struct Slot {
        bool linear = false;
        Value cotangent;
    };

    Slot* slotOf(NodeId id) {
        id = m_builder.resolve(id);
        return id.index() < m_begin ? nullptr : &m_slots[id.index() - m_begin];
    }

    bool isLinear(NodeId id) {
        const Slot* slot = slotOf(id);
        return slot && slot->linear;
    }

    void send(Value target, Value cotangent) {
        Value& total = slotOf(target.id())->cotangent;
        cotangent = ops::sumTo(cotangent, target.shape());
        total = total ? total + cotangent : cotangent;
    }

    void transposeNode(const Call& call, Value cotangent) {
        const Op& op = call.op();
        const auto refuse = [&](std::string_view what) {
            return NotLinear(fmt::format(fmt::runtime(what), op.name),
                             call.result().node().origin.place);
        };
        bool seen = false;
        for (std::size_t i = 0; i < call.arity(); ++i) {
            const bool jointly = op.linearity == Op::Linearity::Jointly;
            if (!isLinear(call[i].id())) {
                if (jointly && isFloat(call[i].dtype()) && !isPlainlyZero(call[i]))
                    throw refuse("joins it to a constant, by {}");
                continue;
            }
            if (std::exchange(seen, true) && !jointly)
                throw refuse("uses it twice in one {}");
            if (!isFloat(call[i].dtype()))
                throw refuse("lets it decide a {}");
            const Value sent = op.transpose ? op.transpose(call, i, cotangent) : Value();
            if (!sent)
                throw refuse("applies {} to it");
            send(call[i], sent);
        }
    }

    GraphBuilder& m_builder;
    std::size_t m_begin;
    std::vector<Slot> m_slots;
};

} // namespace

std::vector<Value> transposeLinear(std::span<const Value> inputs, std::span<const Value> outputs,
                                   std::span<const Value> cotangents) {
    std::vector<Value> results(inputs.size());
    const auto first = std::ranges::find_if(inputs, [](Value input) { return bool(input); });
    if (first == inputs.end())
        return results;
    Transposer transposer(first->builder(), first->id().index());
    transposer.markLinear(inputs);
    for (std::size_t i = 0; i < outputs.size(); ++i)
        if (outputs[i] && cotangents[i])
            transposer.seed(outputs[i], cotangents[i]);
    transposer.sweep();
    std::ranges::transform(inputs, results.begin(),
                           [&](Value v) { return transposer.cotangentOf(v); });
    return results;
}

} // namespace tapewalk
