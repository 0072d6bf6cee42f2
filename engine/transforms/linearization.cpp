// Forward mode applies each node's jvp rule. Reverse mode is linearize, then transpose, one node at
// a time: the jvp rule is traced on a placeholder and transposed at once. So a rule's coefficients
// are emitted in the backward step that uses them, and the order of emission is the order of
// running.

#include "engine/transforms/linearization.h"

#include "engine/ops/ops.h"
#include "engine/transforms/markers.h"
#include "engine/transforms/transposition.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

std::vector<NodeId> idsOf(std::span<const Value> values) {
    std::vector<NodeId> ids(values.size());
    std::ranges::transform(values, ids.begin(), &Value::id);
    return ids;
}

/// The arguments of a custom function's call.
std::span<const NodeId> argumentsOf(const ComputeNode& call) {
    return std::span(call.inputs).subspan(CustomCall::of(call).results);
}

/// The cotangent of one operand, before it is summed to the operand's shape.
Value pullOperand(const Call& call, std::size_t operand, Value cotangent) {
    const Op& op = call.op();
    // Where the op is linear, it is its own linearization.
    if (const Value direct = op.transpose ? op.transpose(call, operand, cotangent) : Value())
        return direct;
    if (!op.jvp)
        return {};
    const Value tangent = cotangent.builder().placeholder(call[operand].type());
    const Value linear = op.jvp(call, operand, tangent);
    return transposeLinear({&tangent, 1}, {&linear, 1}, {&cotangent, 1})[0];
}

} // namespace

/// Stamps the nodes of one node's rule with their origin, sets what they may share, and records
/// the step.
class Linearization::StepScope {
public:
    StepScope(Linearization& owner, NodeId source, Rule rule)
        : m_owner(owner), m_origin(owner.m_builder, originFor(source, rule)) {
        GraphBuilder& builder = owner.m_builder;
        // Nothing is shared across the border of a checkpoint, or between steps of the walk.
        ScopeId region = builder.origin().scope;
        while (region != ScopeId(0) && !builder.scope(region).checkpoint)
            region = builder.scope(region).parent;
        m_group = builder.share(region.index() + 1);
        if (owner.m_steps) {
            builder.forgetShared();
            owner.m_steps->push_back({source, rule, static_cast<std::uint32_t>(builder.size())});
        }
    }
    StepScope(const StepScope&) = delete;
    StepScope& operator=(const StepScope&) = delete;
    ~StepScope() {
        m_owner.m_builder.share(m_group);
        if (m_owner.m_steps)
            m_owner.m_steps->back().end = m_owner.m_builder.size();
    }

private:
    Origin originFor(NodeId source, Rule rule) const {
        const Origin& of = m_owner.m_builder[source].origin;
        return {of.place, m_owner.m_steps ? of.scope : m_owner.mirrorOf(of.scope),
                source,   m_owner.m_pass,
                rule,     0,
                of.call};
    }

    Linearization& m_owner;
    OriginGuard m_origin;
    std::uint64_t m_group = 0;
};

Linearization::Linearization(GraphBuilder& builder, DiffPassId pass, std::vector<Value> inputs,
                             std::vector<Value> outputs, std::vector<Step>* steps)
    : m_builder(builder), m_pass(pass), m_inputs(std::move(inputs)), m_outputs(std::move(outputs)),
      m_steps(steps), m_begin(m_inputs.empty() ? builder.size() : m_inputs[0].id().index()),
      m_carriers(builder.size() - m_begin), m_tracedScope(builder.origin().scope) {
    for (const Value input : m_inputs)
        if (isFloat(input.dtype()))
            m_carriers[input.id().index() - m_begin] = input.id();
    const auto earlier = [&](NodeId id) { return id.index() < m_begin || isActive(id); };
    for (const NodeId id : builder.ancestors(idsOf(m_outputs), earlier)) {
        const NodeId carrier = m_carriers[id.index() - m_begin] = findCarrier(builder[id]);
        if (carrier == id)
            m_nodes.push_back(id);
    }
    keepUseful();
}

NodeId Linearization::carrierOf(NodeId node) const {
    const std::size_t at = node.index() - m_begin;
    return node.index() >= m_begin && at < m_carriers.size() ? m_carriers[at] : NodeId();
}

NodeId Linearization::findCarrier(const ComputeNode& node) const {
    const auto anyActive = [&](std::span<const NodeId> ids) {
        return std::ranges::any_of(ids, [&](NodeId id) { return isActive(id); });
    };
    if (node.op == &markers::argument)
        return carrierOf(node.inputs[0]);
    if (node.op == &markers::result)
        return isActive(node.inputs[1]) && isFloat(node.type.dtype) ? node.id
                                                                    : carrierOf(node.inputs[0]);
    if (node.op != &markers::call)
        return node.hasBackwardRule() && anyActive(node.inputs) ? node.id : NodeId();
    const CustomCall& rules = CustomCall::of(node);
    if (rules.pull && anyActive(std::span(node.inputs).first(rules.results)))
        throw Error(fmt::format("{} has a derivative rule of its own, but captures a value that is "
                                "being differentiated; pass that value as an argument",
                                rules.name),
                    node.origin.place);
    return rules.pull && anyActive(argumentsOf(node)) ? node.id : NodeId();
}

void Linearization::keepUseful() {
    std::vector<bool> useful(m_carriers.size());
    const auto use = [&](NodeId id) {
        if (const NodeId carrier = carrierOf(id))
            useful[carrier.index() - m_begin] = true;
    };
    std::ranges::for_each(m_outputs, use, &Value::id);
    for (auto i = m_nodes.size(); i-- > 0;)
        if (useful[m_nodes[i].index() - m_begin])
            std::ranges::for_each(m_builder[m_nodes[i]].inputs, use);
    std::erase_if(m_nodes, [&](NodeId id) { return !useful[id.index() - m_begin]; });
    for (const NodeId id : m_nodes)
        if (m_builder[id].op == &markers::result)
            m_results[m_builder[id].inputs[1]].push_back(id);
}

Value Linearization::derivativeOf(NodeId node) const {
    const NodeId carrier = carrierOf(node);
    return carrier && !m_derivatives.empty() ? m_derivatives[carrier.index() - m_begin] : Value();
}

std::vector<Value> Linearization::push(std::span<const Value> tangents) {
    return sweep(Mode::Forward, m_inputs, tangents, m_outputs);
}

std::vector<Value> Linearization::pull(std::span<const Value> cotangents) {
    return sweep(Mode::Reverse, m_outputs, cotangents, m_inputs);
}

std::vector<Value> Linearization::sweep(Mode mode, std::span<const Value> from,
                                        std::span<const Value> seeds, std::span<const Value> to) {
    m_derivatives.assign(m_carriers.size(), {});
    m_homeScope = m_builder.origin().scope;
    m_mirrors.clear();
    for (std::size_t i = 0; i < from.size(); ++i) {
        if (const NodeId carrier = carrierOf(from[i].id()); carrier && seeds[i])
            slot(carrier) = slot(carrier) ? slot(carrier) + seeds[i] : seeds[i];
    }
    const bool forward = mode == Mode::Forward;
    for (std::size_t i = 0; i < m_nodes.size(); ++i) {
        const Call call({m_builder, m_nodes[forward ? i : m_nodes.size() - 1 - i]});
        if (&call.op() == &markers::call)
            forward ? pushCustom(call) : pullCustom(call);
        else if (&call.op() != &markers::result)
            forward ? pushNode(call) : pullNode(call);
    }
    if (!m_steps)
        recordPerturbed(mode);
    std::vector<Value> derivatives(to.size());
    std::ranges::transform(to, derivatives.begin(), [&](Value v) { return derivativeOf(v.id()); });
    return derivatives;
}

/// A node that no output needs is not active, and is perturbed all the same.
void Linearization::recordPerturbed(Mode mode) {
    KeyLedger& keys = m_builder.keys();
    if (mode == Mode::Reverse && m_outputs.size() == 1)
        keys.setOutput(m_pass, m_builder.resolve(m_outputs[0].id()));
    std::vector<bool> reached(m_carriers.size());
    const auto isReached = [&](NodeId id) {
        return id.index() >= m_begin && reached[id.index() - m_begin];
    };
    for (std::size_t i = 0; i < reached.size(); ++i) {
        const ComputeNode& node = m_builder[NodeId(m_begin + i)];
        const bool passesOn = node.op->role == Op::Role::Marker || node.hasBackwardRule();
        reached[i] = m_carriers[i] || (passesOn && std::ranges::any_of(node.inputs, isReached));
        if (reached[i] && node.op != &markers::call)
            keys.addPerturbed({m_builder.resolve(node.id), m_pass, derivativeOf(node.id).id()});
    }
}

void Linearization::contribute(NodeId target, std::size_t position, NodeId operand, Value incoming,
                               Value contribution) {
    Value& total = slot(target);
    const Value old = total;
    const Rule rule = std::exchange(m_builder.origin().rule, Rule::Accumulate);
    total = old ? old + contribution : contribution;
    m_builder.origin().rule = rule;
    if (m_steps)
        m_steps->back().flows.push_back({static_cast<std::uint32_t>(position), operand,
                                         incoming.id(), contribution.id(), old.id(), total.id()});
}

void Linearization::pushNode(const Call& call) {
    const ComputeNode& node = call.result().node();
    std::vector<Value> tangents(call.arity());
    std::ranges::transform(node.inputs, tangents.begin(),
                           [&](NodeId id) { return derivativeOf(id); });
    if (std::ranges::none_of(tangents, [](Value tangent) { return bool(tangent); }))
        return;
    const StepScope step(*this, node.id, Rule::Jvp);
    const Op& op = call.op();
    if (!op.jvp && op.linearity == Op::Linearity::Jointly) {
        std::vector<Value> operands = tangents;
        for (std::size_t i = 0; i < operands.size(); ++i)
            if (!operands[i])
                operands[i] = ops::uniform(m_builder, call[i].type(), 0);
        const auto first = std::ranges::find_if(tangents, [](Value v) { return bool(v); });
        const std::size_t position = first - tangents.begin();
        return contribute(node.id, position, node.inputs[position], *first, call.with(operands));
    }
    for (std::size_t i = 0; i < tangents.size(); ++i) {
        if (!tangents[i])
            continue;
        if (const Value share = op.jvp ? op.jvp(call, i, tangents[i]) : call.with(i, tangents[i]))
            contribute(node.id, i, node.inputs[i], tangents[i],
                       ops::broadcastTo(share, node.type.shape));
    }
}

void Linearization::pullNode(const Call& call) {
    const ComputeNode& node = call.result().node();
    const Value cotangent = slot(node.id);
    if (!cotangent)
        return;
    const StepScope step(*this, node.id, Rule::Transpose);
    for (std::size_t i = 0; i < call.arity(); ++i) {
        const NodeId target = carrierOf(node.inputs[i]);
        if (const Value share = target ? pullOperand(call, i, cotangent) : Value())
            contribute(target, i, target, cotangent, ops::sumTo(share, call[i].shape()));
    }
}

void Linearization::pushCustom(const Call& call) {
    const ComputeNode& node = call.result().node();
    const CustomCall& rules = CustomCall::of(node);
    const auto arguments = argumentsOf(node);
    std::vector<Value> tangents(arguments.size());
    std::ranges::transform(arguments, tangents.begin(),
                           [&](NodeId id) { return derivativeOf(id); });
    const auto first = std::ranges::find_if(tangents, [](Value tangent) { return bool(tangent); });
    if (first == tangents.end())
        return;
    // The rule runs in the step of the first result, and the others have steps without nodes.
    std::vector<Value> pushed;
    for (const NodeId result : m_results[node.id]) {
        const StepScope step(*this, result, rules.pushRule);
        if (pushed.empty())
            pushed = rules.push(tangents);
        const std::size_t position = first - tangents.begin();
        if (const Value tangent = pushed[positionOf(m_builder[result])])
            contribute(result, position, arguments[position], *first, tangent);
    }
}

void Linearization::pullCustom(const Call& call) {
    const ComputeNode& node = call.result().node();
    const CustomCall& rules = CustomCall::of(node);
    std::vector<Value> cotangents(rules.results);
    NodeId source;
    for (const NodeId result : m_results[node.id]) {
        if (const Value part = slot(result)) {
            Value& total = cotangents[positionOf(m_builder[result])];
            total = total ? total + part : part;
            source = source ? source : result;
        }
    }
    if (!source)
        return;
    const StepScope step(*this, source, rules.pullRule);
    const std::vector<Value> pulled = rules.pull(cotangents);
    for (std::size_t i = 0; i < pulled.size(); ++i)
        if (const NodeId target = carrierOf(argumentsOf(node)[i]); target && pulled[i])
            contribute(target, i, target, slot(source), pulled[i]);
}

ScopeId Linearization::mirrorOf(ScopeId scope) {
    if (scope <= m_tracedScope)
        return m_homeScope;
    if (const auto known = m_mirrors.find(scope); known != m_mirrors.end())
        return known->second;
    Scope mirror = m_builder.scope(scope);
    mirror.parent = mirrorOf(mirror.parent);
    mirror.name += "′";
    if (mirror.kind != Scope::Kind::Iteration)
        mirror.kind = Scope::Kind::Derivative;
    return m_mirrors[scope] = m_builder.addScope(std::move(mirror));
}

} // namespace tapewalk
