#include "engine/transforms/custom_function.h"

#include "engine/ops/ops.h"
#include "engine/transforms/markers.h"
#include "engine/transforms/transposition.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

/// The node that shows a call's result, and that carries its backward step.
Value customResult(Value bodyResult) {
    return ops::identity(bodyResult);
}

/// One call of a custom function, with its rules checked and made to serve both modes.
struct BoundRules {
    std::shared_ptr<const CustomFunction::Definition> definition;
    Tree primals;
    Tree outputs;

    const std::string& name() const { return definition->name; }

    static Tree withZeros(const Tree& like, std::span<const Value> given) {
        std::vector<Value> leaves = like.leaves();
        for (std::size_t i = 0; i < leaves.size(); ++i)
            leaves[i] =
                given[i] ? given[i] : ops::uniform(leaves[i].builder(), leaves[i].type(), 0);
        return like.withLeaves(leaves);
    }

    std::vector<Value> applyVjp(std::span<const Value> cotangents) const {
        return leavesLike(definition->vjp(primals, outputs, withZeros(outputs, cotangents)),
                          primals, fmt::format("the vjp rule of {} returns", name()), "primals",
                          definition->vjpPlace);
    }

    std::vector<Value> applyJvp(std::span<const Value> tangents) const {
        return leavesLike(definition->jvp(primals, withZeros(primals, tangents)), outputs,
                          fmt::format("the jvp rule of {} returns", name()), "outputs",
                          definition->jvpPlace);
    }

    /// Serves `mode` by transposing the rule of the other one.
    std::vector<Value> transposed(Mode mode, std::span<const Value> given) const {
        const bool reverse = mode == Mode::Reverse;
        std::vector<Value> inputs = (reverse ? primals : outputs).leaves();
        for (Value& input : inputs)
            input = isFloat(input.dtype()) ? input.builder().placeholder(input.type()) : Value();
        const std::vector<Value> results = reverse ? applyJvp(inputs) : applyVjp(inputs);
        try {
            return transposeLinear(inputs, results, given);
        } catch (const NotLinear& fault) {
            throw Error(
                fmt::format("{0} mode needs the transpose of the {1} rule of {2}, but that rule "
                            "is not linear in its {3}: it {4}; add a rule with with_{5}",
                            reverse ? "reverse" : "forward", reverse ? "jvp" : "vjp", name(),
                            reverse ? "tangent" : "cotangent", fault.what(),
                            reverse ? "vjp" : "jvp"),
                fault.place())
                .at(reverse ? definition->jvpPlace : definition->vjpPlace);
        }
    }

    std::vector<Value> applyVmap(const Batch& batch) const {
        GraphBuilder& builder = batch.operands[0].builder();
        const OriginGuard restore(builder, builder.origin());
        builder.origin().rule = Rule::UserVmap;
        const std::uint8_t batchAxes = std::exchange(builder.origin().batchAxes, 0);
        std::vector<Value> inputs = batch.operands;
        std::vector<BatchAxis> axes;
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            axes.push_back(batch.batched[i] ? BatchAxis(0) : std::nullopt);
            if (definition->vjp || definition->jvp)
                inputs[i] = markers::mark(markers::barrier, inputs[i]);
        }
        const auto [found, axis] = definition->vmap(primals.withLeaves(inputs), axes);
        const std::string what = fmt::format("the vmap rule of {} returns", name());
        if (!found.sameStructure(outputs))
            leavesLike(found, outputs, what, "outputs", definition->vmapPlace);
        std::vector<Value> results = found.leaves();
        const std::vector<Value> examples = outputs.leaves();
        builder.origin().batchAxes = batchAxes;
        for (std::size_t i = 0; i < results.size(); ++i) {
            const Value leaf = results[i];
            const bool hasAxis = leaf && axis >= -leaf.rank() && axis < leaf.rank();
            results[i] = hasAxis ? ops::moveAxis(leaf, axis, 0) : leaf;
            if (!hasAxis || results[i].shape() != joined({batch.size}, examples[i].shape()))
                throw Error(fmt::format("{} {} for {}; expected {} with a batch of {} on axis {}",
                                        what, Tree(leaf).describe(), outputs.paths("outputs")[i],
                                        Tree(examples[i]).describe(), batch.size, axis),
                            definition->vmapPlace);
            results[i] = customResult(ops::cast(results[i], examples[i].dtype()));
        }
        return results;
    }
};

std::shared_ptr<CustomCall> callOf(const std::shared_ptr<const BoundRules>& bound) {
    const CustomFunction::Definition& given = *bound->definition;
    auto call = std::make_shared<CustomCall>();
    call->name = bound->name();
    if (given.vjp || given.jvp) {
        call->pull = [bound](std::span<const Value> cotangents) {
            return bound->definition->vjp ? bound->applyVjp(cotangents)
                                          : bound->transposed(Mode::Reverse, cotangents);
        };
        call->push = [bound](std::span<const Value> tangents) {
            return bound->definition->jvp ? bound->applyJvp(tangents)
                                          : bound->transposed(Mode::Forward, tangents);
        };
        call->pullRule = given.vjp ? Rule::UserVjp : Rule::UserJvpTransposed;
        call->pushRule = given.jvp ? Rule::UserJvp : Rule::UserVjpTransposed;
    }
    if (given.vmap)
        call->batch = [bound](const Batch& batch) { return bound->applyVmap(batch); };
    return call;
}

} // namespace

CustomFunction::CustomFunction(Function body)
    : m_definition(std::make_shared<const Definition>(Definition{body.name, std::move(body)})) {}

CustomFunction::CustomFunction(std::shared_ptr<const Definition> definition)
    : m_definition(std::move(definition)) {}

CustomFunction CustomFunction::withVjp(Vjp rule, SourceSpan place) const {
    Definition extended = *m_definition;
    extended.vjp = std::move(rule);
    extended.vjpPlace = place;
    return CustomFunction(std::make_shared<const Definition>(std::move(extended)));
}

CustomFunction CustomFunction::withJvp(Jvp rule, SourceSpan place) const {
    Definition extended = *m_definition;
    extended.jvp = std::move(rule);
    extended.jvpPlace = place;
    return CustomFunction(std::make_shared<const Definition>(std::move(extended)));
}

CustomFunction CustomFunction::withVmap(Vmap rule, SourceSpan place) const {
    Definition extended = *m_definition;
    extended.vmap = std::move(rule);
    extended.vmapPlace = place;
    return CustomFunction(std::make_shared<const Definition>(std::move(extended)));
}

CustomFunction CustomFunction::named(std::string name) const {
    Definition renamed = *m_definition;
    renamed.name = std::move(name);
    return CustomFunction(std::make_shared<const Definition>(std::move(renamed)));
}

Function CustomFunction::function() const {
    return {*this, m_definition->body.name, m_definition->body.parameters};
}

Tree CustomFunction::operator()(const Tree& argument) const {
    const std::vector<Value> arguments = argument.leaves();
    if (arguments.empty())
        return m_definition->body(argument);
    const OriginGuard box(arguments[0].builder(),
                          Scope{m_definition->body.name, Scope::Kind::Custom});
    const auto bound = std::make_shared<BoundRules>(BoundRules{m_definition, argument});
    const std::shared_ptr<CustomCall> rules = callOf(bound);
    rules->written = {*this, argument};

    std::vector<Value> entered(arguments.size());
    std::ranges::transform(arguments, entered.begin(), [&](Value v) { return rules->enter(v); });
    const Tree body = m_definition->body(argument.withLeaves(entered));
    std::vector<Value> results = tensorLeaves(body, bound->name());
    std::ranges::transform(results, results.begin(), customResult);
    rules->results = results.size();

    const Value call = emitCall(rules, results, arguments);
    for (std::size_t i = 0; i < results.size(); ++i)
        results[i] = emitResult(call, i);
    bound->outputs = body.withLeaves(results);
    return bound->outputs;
}

} // namespace tapewalk
