// The ops that mean the same for every framework.

#include "engine/formats/lowerings/scattering.h"
#include "engine/formats/recording/op_table.h"
#include "engine/ops/ops.h"
#include "engine/transforms/custom_function.h"
#include "engine/transforms/linearization.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk::recording {

namespace {

void requireValues(std::span<const Value> values) {
    if (values.empty() || !std::ranges::all_of(values, &Value::operator bool))
        throw Error("an operand is missing");
}

Results lowerCut(const OpCall& call) {
    const Value x = call[0];
    return {isFloat(x.dtype()) ? ops::stopGradient(x) : x};
}

/// A number that leaves the framework is drawn as a cut that leads nowhere.
Results lowerRead(const OpCall& call) {
    Frame::Shared& shared = call.frame().shared();
    const Value x = call[0];
    shared.reads.push_back({x, call.op().place, call.builder().size()});
    const auto isLoss = [&](const Loss& loss) {
        return std::ranges::count(call.op().operands(), loss.value) > 0;
    };
    if (isFloat(x.dtype()) && std::ranges::none_of(call.frame().file().losses, isLoss))
        shared.shown.push_back(ops::stopGradient(x));
    return {};
}

Results lowerWrite(const OpCall& call) {
    const auto view = [&](Value source) {
        const Results parts =
            call.frame().call(*call.block("view"), {&source, 1}, Frame::Use::View);
        requireValues(parts);
        return parts[0];
    };
    const Value whole = call[0];
    return {putAtDistinct(whole, view, call[1])};
}

Tree tupleOf(std::span<const Value> values) {
    return Tree::tuple({values.begin(), values.end()});
}

std::vector<Value> leavesOf(std::initializer_list<Tree> trees) {
    return Tree::tuple(trees).leaves();
}

Results lowerReplace(const OpCall& call) {
    const Results operands = call.operands();
    requireValues(operands);
    const CustomFunction replace =
        CustomFunction({[](const Tree& both) { return both[1]; }, ".data", {"old", "new"}})
            .withJvp([](const Tree&, const Tree& tangents) { return tangents[0]; });
    if (operands.size() != 2 || operands[0].shape() != operands[1].shape())
        throw Error("it takes two values of one shape");
    return replace(tupleOf(operands)).leaves();
}

/// The results that are null take no part in the function, but have a place in its blocks.
class ResultPlaces {
public:
    explicit ResultPlaces(const RecordedOp& op) : m_results(op.results) {}

    std::vector<Value> present(std::span<const Value> all) const {
        if (all.size() != m_results.size())
            throw Error("a block gives another number of results than its function");
        std::vector<Value> values;
        for (std::size_t i = 0; i < all.size(); ++i)
            if (m_results[i])
                values.push_back(all[i]);
        return values;
    }

    std::vector<Value> all(const Tree& present) const {
        std::vector<Value> values(m_results.size());
        for (std::size_t i = 0, next = 0; i < values.size(); ++i)
            if (m_results[i])
                values[i] = present[next++].value();
        return values;
    }

private:
    std::vector<ValueId> m_results;
};

SourceSpan placeOfRule(const Block& rule, SourceSpan otherwise) {
    return rule.ops.empty() || !rule.ops.back().place ? otherwise : rule.ops.back().place;
}

Results lowerCustom(const OpCall& call) {
    const Results arguments = call.operands();
    requireValues(arguments);
    const std::shared_ptr<Frame> frame = call.frame().shared_from_this();
    const ResultPlaces places(call.op());
    const auto body = [frame, places, block = call.block("body")](const Tree& primals) {
        return tupleOf(places.present(frame->call(*block, primals.leaves())));
    };
    std::vector<std::string> parameters;
    for (const ValueId id : call.op().operands()) {
        const RecordedValue& value = frame->file()[id];
        parameters.push_back(!value.name.empty() ? value.name
                             : !value.variables.empty()
                                 ? value.variables.back().name
                                 : fmt::format("x{}", parameters.size() + 1));
    }
    CustomFunction function({body, call.text("name"), parameters});
    if (call.has("vjp")) {
        const auto block = call.block("vjp");
        const auto rule = [=](const Tree& primals, const Tree& results, const Tree& cotangents) {
            const Results inputs =
                leavesOf({primals, tupleOf(places.all(results)), tupleOf(places.all(cotangents))});
            return tupleOf(frame->call(*block, inputs, Frame::Use::Rule));
        };
        function = function.withVjp(rule, placeOfRule(*block, call.op().place));
    }
    if (call.has("jvp")) {
        const auto block = call.block("jvp");
        const auto rule = [=](const Tree& primals, const Tree& tangents) {
            const Results inputs = leavesOf({primals, tangents});
            return tupleOf(places.present(frame->call(*block, inputs, Frame::Use::Rule)));
        };
        function = function.withJvp(rule, placeOfRule(*block, call.op().place));
    }
    return places.all(function(tupleOf(arguments)));
}

/// One inner pass. `inputs` are in the order of their making, and none depends on another.
Results pullBack(const Results& outputs, Results cotangents, const Results& inputs) {
    GraphBuilder& builder = outputs[0].builder();
    KeyLedger& keys = builder.keys();
    const Origin here = builder.origin();
    const DiffPassId id = keys.beginPass(Mode::Reverse, "grad", here.place);
    const OriginGuard whole(builder, Origin{});
    Linearization pass(builder, id, inputs, outputs);
    builder.origin() = here;
    const OriginGuard box(builder, Scope{"grad", Scope::Kind::Transform});
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (!cotangents[i] || cotangents[i].node().isLiteral()) {
            const OriginGuard seeding(builder, builder.origin());
            builder.origin().pass = id;
            builder.origin().rule = Rule::Seed;
            const double number = cotangents[i] ? cotangents[i].node().attributes.real : 1;
            cotangents[i] = ops::full(builder, outputs[i].type(), number);
            builder.name(cotangents[i], "seed");
        }
        if (cotangents[i].shape() != outputs[i].shape())
            throw Error("a cotangent does not fit its output");
        cotangents[i] = ops::cast(cotangents[i], outputs[i].dtype());
        keys.addUser(builder.resolve(cotangents[i].id()), "seed", id);
    }
    Results gradients = pass.pull(cotangents);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const NodeId input = builder.resolve(inputs[i].id());
        for (const TensorInputKey& key : keys.keysOf(input, 0))
            keys.addTangent(key.tangentOf(id), input,
                            gradients[i] ? builder.resolve(gradients[i].id()) : NodeId());
        if (!gradients[i])
            gradients[i] = ops::uniform(builder, inputs[i].type(), 0);
    }
    return gradients;
}

Results lowerGradient(const OpCall& call) {
    const Results outputs = call.values(0), cotangents = call.values(1), inputs = call.values(2);
    requireValues(outputs);
    requireValues(inputs);
    if (cotangents.size() != outputs.size())
        throw Error("it needs a cotangent for each output");
    const std::vector<ValueId> ids = call.ids(2);
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const auto& variables = call.frame().file()[ids[i]].variables;
        call.builder().keys().suggestName(call.builder().resolve(inputs[i].id()),
                                          variables.empty() ? "x" : variables[0].name);
    }
    // A pass stops at its inputs, so one that is computed, perhaps from another, gets its own.
    std::map<NodeId, Value> gradients;
    for (const Value input : inputs)
        gradients[input.id()];
    Results leaves;
    for (auto& [id, gradient] : gradients) {
        if (call.builder()[id].isLeaf() || call.flag("together"))
            leaves.emplace_back(call.builder(), id);
        else
            gradient = pullBack(outputs, cotangents, {Value(call.builder(), id)})[0];
    }
    const Results pulled = leaves.empty() ? Results() : pullBack(outputs, cotangents, leaves);
    for (std::size_t i = 0; i < leaves.size(); ++i)
        gradients[leaves[i].id()] = pulled[i];
    Results results(inputs.size());
    std::ranges::transform(inputs, results.begin(), [&](Value x) { return gradients[x.id()]; });
    return results;
}

} // namespace

std::span<const OpRow> commonOps() {
    static constexpr OpRow table[] = {
        {"custom", lowerCustom}, {"cut", lowerCut},         {"gradient", lowerGradient},
        {"read", lowerRead},     {"replace", lowerReplace}, {"write", lowerWrite},
    };
    return table;
}

} // namespace tapewalk::recording
