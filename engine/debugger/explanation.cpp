#include "engine/debugger/explanation.h"

#include "engine/debugger/local_rule.h"
#include "engine/tensor/number_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

constexpr std::size_t mostEquations = 8;
constexpr std::size_t mostTerms = 4;

template <typename Name>
Formula applied(const ComputeNode& node, const Name& name) {
    std::vector<Formula> operands;
    for (const NodeId input :
         std::span(node.inputs).first(std::min(node.inputs.size(), mostEquations + 1)))
        operands.push_back(name(input));
    return Formula::of(node, operands);
}

std::string someOf(std::vector<std::string> names) {
    if (names.size() > mostEquations) {
        const std::size_t more = names.size() - mostEquations + 1;
        names.resize(mostEquations - 1);
        names.push_back(fmt::format("{} more", more));
    }
    const std::string last = std::move(names.back());
    names.pop_back();
    return names.empty() ? last : fmt::format("{} and {}", fmt::join(names, ", "), last);
}

class Explainer {
public:
    Explainer(const Walk& walk, Cursor cursor, const ValueCache* values, const MathStyle& style,
              Index element)
        : m_walk(walk), m_joint(walk.joint()), m_graph(walk.graph()), m_cursor(cursor),
          m_event(walk.timeline().events()[cursor.step]), m_values(values), m_style(style),
          m_element(element), m_step(m_event.step >= 0 ? &m_joint.steps[m_event.step] : nullptr) {}

    Explanation run() {
        if (m_cursor.op >= 0)
            explainOp();
        else if (m_event.kind == Event::Kind::Start)
            explainStart();
        else if (m_event.kind == Event::Kind::Seed)
            explainSeed();
        else if (m_event.kind == Event::Kind::Backward)
            explainBackward();
        else
            explainRun();
        if (const auto freed = m_walk.timeline().freedBy(m_cursor.step);
            !freed.empty() && m_cursor.op < 0) {
            std::vector<std::string> names(freed.size());
            std::ranges::transform(freed, names.begin(), [&](NodeId id) { return label(id); });
            remark(fmt::format("Frees {}.", someOf(std::move(names))));
        }
        return std::move(m_result);
    }

private:
    std::string label(NodeId node) const { return valueName(m_joint, node).text; }
    Formula derivativeOf(NodeId node) const { return derivativeName(m_joint, node, m_style); }
    void remark(const std::string& sentence) {
        m_result.remark += (m_result.remark.empty() ? "" : " ") + sentence;
    }

    Tensor valueOf(NodeId node) {
        if (m_graph[node].isLiteral())
            return Tensor::scalar(m_graph[node].attributes.real, m_graph[node].type.dtype);
        Tensor value = m_values ? m_values->find(node) : Tensor();
        if (!value && m_values && std::ranges::count(m_result.missing, node) == 0)
            m_result.missing.push_back(node);
        return value;
    }

    /// All of them, or nothing if one is not at hand.
    std::vector<Tensor> valuesOf(std::span<const NodeId> nodes) {
        std::vector<Tensor> values(nodes.size());
        std::ranges::transform(nodes, values.begin(), [&](NodeId id) { return valueOf(id); });
        if (!std::ranges::all_of(values, [](const Tensor& value) { return bool(value); }))
            values.clear();
        return values;
    }

    Index elementOf(NodeId node) const {
        return m_element % std::max<Index>(1, m_graph[node].type.size());
    }

    /// An equation whose result is the chosen element of `holder`.
    Equation& add(NodeId target, NodeId holder, const Formula& left, std::string_view sign,
                  const Formula& right) {
        Equation& equation = m_result.equations.emplace_back(Equation{
            target, fmt::format("{} {} {}", left.text, sign, right.text),
            fmt::format("{} {} {}", left.tex, sign == "=" ? "=" : "\\mathrel{+}=", right.tex)});
        const TensorType& type = m_graph[holder].type;
        if (type.rank() > 0)
            equation.shapes = toString(type.shape);
        if (type.size() > 0)
            equation.element = formatElement(elementOf(holder), type.shape);
        if (const Tensor value = valueOf(holder))
            equation.result =
                value.size() == 0 ? "empty" : formatNumber(value.at(elementOf(holder)));
        return equation;
    }

    /// target = op(operands), then the same with today's numbers.
    template <typename Name>
    void addDefinition(NodeId node, const Name& name) {
        const ComputeNode& computed = m_graph[node];
        const Formula definition = applied(computed, name);
        Equation& equation = add(node, node, name(node), "=", definition);
        if (m_joint.primal[node.index()] && !m_joint.names.isNamed(node)) {
            equation.symbols = definition.text;
            equation.tex = definition.tex;
        }
        if (std::ranges::any_of(computed.inputs,
                                [&](NodeId id) { return m_graph[id].type.rank() > 0; }))
            equation.shapes =
                fmt::format("{} → {}",
                            applied(computed,
                                    [&](NodeId id) {
                                        return m_graph[id].isLiteral()
                                                   ? valueName(m_joint, id)
                                                   : Formula{toString(m_graph[id].type.shape)};
                                    })
                                .text,
                            toString(computed.type.shape));
        const auto small = [&](NodeId id) { return m_graph[id].type.size() <= 6; };
        const bool byElement = computed.op->elementwise && computed.type.size() > 0;
        if ((!byElement && (computed.inputs.size() > mostTerms ||
                            !std::ranges::all_of(computed.inputs, small))) ||
            valuesOf(computed.inputs).empty())
            return;
        equation.numbers = applied(computed, [&](NodeId id) {
                               const Tensor value = valueOf(id);
                               if (!byElement && !value.shape().empty())
                                   return Formula{formatTensor(value, 6, 4)};
                               return Formula::number(value.at(
                                   byElement ? broadcastPosition(elementOf(node),
                                                                 computed.type.shape, value.shape())
                                             : 0));
                           }).text;
        for (std::size_t dot = 0; (dot = equation.numbers.find("·")) != std::string::npos;)
            equation.numbers.replace(dot, std::string_view("·").size(), "×");
        if (equation.numbers == equation.result)
            equation.numbers.clear();
    }

    void explainStart() {
        m_result.headline = m_joint.outputs.empty()
                                ? "Nothing is computed yet"
                                : "Only the inputs and constants have values so far";
        if (m_joint.direction) {
            add(m_joint.direction, m_joint.seed, derivativeOf(m_joint.direction), "=",
                Formula::name("seed"));
            remark(fmt::format("Each value will carry its tangent: how fast it changes with {}.",
                               label(m_joint.direction)));
        } else if (m_joint.seed) {
            remark(fmt::format(
                "The forward pass runs first; then the backward pass differentiates {}.",
                m_joint.objective));
        } else if (!m_joint.outputs.empty()) {
            remark(fmt::format("No input reaches {}, so there is no backward pass.",
                               m_joint.outputs[m_joint.chosen].name));
        }
    }

    void explainSeed() {
        m_result.headline = fmt::format("The backward pass starts from {}", m_joint.objective);
        add(m_event.node, m_joint.seed, derivativeOf(m_event.node), "=", Formula::name("seed"));
        remark("A node's adjoint is how fast the output changes with that node.");
    }

    void explainRun() {
        const bool again = m_event.kind == Event::Kind::Recompute;
        m_result.headline = fmt::format(fmt::runtime(again    ? "{} is recomputed"
                                                     : m_step ? "{} is computed, with its tangent"
                                                              : "{} is computed"),
                                        label(m_event.node));
        addDefinition(m_event.node, [&](NodeId id) { return valueName(m_joint, id); });
        if (again && m_step)
            remark(fmt::format("It serves the backward step of {}.", label(m_step->source)));
        else if (m_step)
            addFlows();
        if (const std::string provenance = provenanceOf(m_joint, m_event.node); !provenance.empty())
            remark(provenance);
    }

    void explainBackward() {
        m_result.headline =
            fmt::format("{} passes its adjoint back",
                        isCustom() ? calledName() : definitionOf(m_joint, m_event.node));
        addFlows();
    }

    bool isCustom() const { return m_step->rule != Rule::Transpose && m_step->rule != Rule::Jvp; }
    std::string calledName() const {
        return fmt::format("{} = {}(…)", label(m_event.node),
                           m_graph[m_graph[m_event.node].origin.scope].name);
    }

    void addFlows() {
        const auto flows = m_walk.timeline().flowsOf(m_cursor.step);
        for (const Flow& flow : flows.first(std::min(flows.size(), mostEquations)))
            addFlow(flow);
        if (flows.size() > mostEquations)
            remark(fmt::format("{} more operands get their shares likewise.",
                               flows.size() - mostEquations));
        if (isCustom())
            remark(fmt::format("This is {}.", describe(m_step->rule)));
        for (ScopeId scope = m_graph[m_event.node].origin.scope; scope && !isCustom();
             scope = m_graph[scope].parent)
            if (m_graph[scope].kind == Scope::Kind::Custom)
                return remark(fmt::format("{} has no derivative rule, so this is its body's.",
                                          m_graph[scope].name));
    }

    bool isInStep(NodeId node) const {
        return node.index() >= m_step->begin && node.index() < m_step->end;
    }

    /// What a rule's formula calls a node that the rule did not make.
    Formula outsideName(NodeId node, const Flow* flow) const {
        if (m_joint.primal[node.index()] || m_graph[node].isLiteral())
            return valueName(m_joint, node);
        const bool reverse = m_joint.mode == Mode::Reverse;
        if (flow && flow->incoming == node)
            return derivativeOf(reverse ? m_step->source : flow->operand);
        for (const Flow& other : m_step->flows)
            if (other.incoming == node)
                return derivativeOf(reverse ? m_step->source : other.operand);
        for (const Flow& other : m_step->flows)
            if (other.old == node)
                return derivativeOf(reverse ? other.operand : m_step->source);
        const auto owner = std::ranges::find(m_joint.derivative, node);
        return owner == m_joint.derivative.end()
                   ? valueName(m_joint, node)
                   : derivativeOf(NodeId(owner - m_joint.derivative.begin()));
    }

    /// The expression that the rule built for `node`, cut short if it runs on.
    Formula expanded(NodeId node, const Flow& flow, int& budget) const {
        if (!isInStep(node) || m_graph[node].isLeaf())
            return outsideName(node, &flow);
        if (--budget < 0)
            return {"…", "\\ldots"};
        return applied(m_graph[node], [&](NodeId id) { return expanded(id, flow, budget); });
    }

    void addFlow(const Flow& flow) {
        const NodeId target = m_joint.mode == Mode::Reverse ? flow.operand : m_step->source;
        int budget = 16;
        Equation& equation = add(target, flow.sum, derivativeOf(target),
                                 "+=", expanded(flow.contribution, flow, budget));
        if (m_graph[flow.incoming].type.rank() > 0 || m_graph[flow.sum].type.rank() > 0)
            equation.shapes = fmt::format("{} → {}", toString(m_graph[flow.incoming].type.shape),
                                          toString(m_graph[flow.sum].type.shape));
        const Tensor old = flow.old ? valueOf(flow.old) : Tensor(),
                     contribution = valueOf(flow.contribution);
        if (!contribution || contribution.size() == 0 || (flow.old && !old))
            return;
        const Index at = elementOf(flow.sum);
        equation.numbers = fmt::format("{} + {}", formatNumber(old ? old.at(at) : 0),
                                       products(flow, at, contribution.at(at)));
    }

    /// "incoming × local + …" for one element of a contribution, where that is short and exact.
    std::string products(const Flow& flow, Index element, double contribution) {
        const auto bracketed = [](double x) {
            return Formula::number(x).within(Notation::Atom).text;
        };
        std::vector<std::string> terms;
        double total = 0, size = 0;
        for (const auto& [incoming, local] : factors(flow, element)) {
            terms.push_back(fmt::format("{} × {}", bracketed(incoming), bracketed(local)));
            total += incoming * local;
            size += std::abs(incoming * local);
        }
        const bool agrees = std::isfinite(total)
                                ? std::abs(total - contribution) <= 1e-4 * size
                                : formatNumber(total) == formatNumber(contribution);
        if (terms.empty() || terms.size() > mostTerms || !agrees)
            return bracketed(contribution);
        return fmt::format("{}", fmt::join(terms, " + "));
    }

    std::vector<std::pair<double, double>> factors(const Flow& flow, Index element) {
        const ComputeNode& source = m_graph[m_step->source];
        const TensorType &from = m_graph[flow.incoming].type, &to = m_graph[flow.sum].type;
        const bool oneTerm = source.op->elementwise && from.size() <= to.size();
        const auto large = [&](NodeId id) { return m_graph[id].type.size() > 256; };
        if (isCustom() || source.inputs.size() > mostEquations ||
            (!oneTerm && (large(source.id) || std::ranges::any_of(source.inputs, large))))
            return {};
        const Tensor incoming = valueOf(flow.incoming);
        std::vector<Tensor> operands = valuesOf(source.inputs);
        if (!incoming || operands.empty())
            return {};
        if (oneTerm) {
            const auto pick = [&](const Tensor& t) {
                return t.at(broadcastPosition(element, source.type.shape, t.shape()));
            };
            for (Tensor& operand : operands)
                operand = Tensor::scalar(pick(operand), operand.dtype());
            const Tensor one = Tensor::scalar(1, operands[flow.position].dtype());
            return {{pick(incoming),
                     source.op->view
                         ? 1
                         : LocalRule(m_graph, source.id, operands).push(flow.position, one).at(0)}};
        }
        const LocalRule rule(m_graph, source.id, std::move(operands));
        const Tensor unit = Tensor::unit(to, element);
        const Tensor locals = m_joint.mode == Mode::Reverse ? rule.push(flow.position, unit)
                                                            : rule.pull(flow.position, unit);
        std::vector<std::pair<double, double>> pairs;
        for (Index i = 0; i < locals.size(); ++i)
            if (locals.at(i) != 0)
                pairs.emplace_back(incoming.at(i), locals.at(i));
        return pairs;
    }

    void explainOp() {
        const std::vector<NodeId> ops = m_walk.timeline().opsOf(m_cursor.step);
        const NodeId node = ops.at(m_cursor.op);
        m_result.headline = fmt::format("Inside the rule of {}: op {} of {}", label(m_event.node),
                                        m_cursor.op + 1, ops.size());
        addDefinition(node, [&](NodeId id) {
            const auto at = std::ranges::find(ops, id);
            return at == ops.end() ? outsideName(id, nullptr)
                                   : Formula::name(fmt::format("r{}", at - ops.begin() + 1));
        });
        remark(fmt::format("This op comes from {}.", describe(m_graph[node].origin.rule)));
        for (const Flow& flow : m_step->flows)
            if (flow.sum == node)
                remark(fmt::format(
                    "It is the new {}.",
                    derivativeOf(m_joint.mode == Mode::Reverse ? flow.operand : m_step->source)
                        .text));
    }

    const Walk& m_walk;
    const JointGraph& m_joint;
    const Graph& m_graph;
    Cursor m_cursor;
    const Event& m_event;
    const ValueCache* m_values;
    MathStyle m_style;
    Index m_element;
    const Step* m_step;
    Explanation m_result;
};

} // namespace

Explanation explain(const Walk& walk, Cursor cursor, const ValueCache* values,
                    const MathStyle& style, Index element) {
    return Explainer(walk, cursor, values, style, element).run();
}

Explanation explainInFull(ValueCache& values, Cursor cursor, const MathStyle& style,
                          Index element) {
    Explanation explanation = explain(values.walk(), cursor, &values, style, element);
    // A value that arrives may lead to a sum that wants others.
    for (int round = 0; round < 3 && !explanation.missing.empty(); ++round) {
        values.fetch(explanation.missing);
        explanation = explain(values.walk(), cursor, &values, style, element);
    }
    return explanation;
}

std::string definitionOf(const JointGraph& joint, NodeId node) {
    const ComputeNode& computed = joint.graph[node];
    const std::string name = valueName(joint, node).text;
    const std::string details = computed.op->details ? computed.op->details(computed) : "";
    const std::string formula =
        computed.isLeaf() ? std::string(computed.op->name)
                          : applied(computed, [&](NodeId id) { return valueName(joint, id); }).text;
    return fmt::format("{}{}{}", joint.names.isNamed(node) ? name + " = " : "", formula,
                       details.empty() || formula.ends_with(details) ? "" : " (" + details + ")");
}

std::string provenanceOf(const JointGraph& joint, NodeId node) {
    const Origin& origin = joint.graph[node].origin;
    if (!origin.pass && origin.rule == Rule::UserVmap)
        return "Made by your vmap rule.";
    if (!origin.pass)
        return origin.batchAxes > 0 ? "Batched by vmap, with the op's own rule." : "";
    const Pass& pass = joint.graph.keys.passes[origin.pass.index() - 1];
    const std::string where = fmt::format("pass {} ({}{})", pass.id.index(),
                                          pass.mode == Mode::Reverse ? "reverse" : "forward",
                                          pass.call.empty() ? "" : ", " + pass.call);
    if (origin.rule == Rule::Seed)
        return fmt::format("The seed of {}.", where);
    return fmt::format("Made in {}{}, by {}.", where,
                       origin.source ? " from " + valueName(joint, origin.source).text : "",
                       describe(origin.rule));
}

std::string typeLabel(const ComputeNode& node) {
    std::vector<std::string> sizes;
    for (const Index size : node.type.shape)
        sizes.push_back(fmt::format("{}{}", size, sizes.size() < node.origin.batchAxes ? "ᵇ" : ""));
    return toString(node.type.dtype) +
           (sizes.empty() ? "" : fmt::format("[{}]", fmt::join(sizes, "×")));
}

} // namespace tapewalk
