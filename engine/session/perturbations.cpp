// A pass with id p replaces its inputs x by x + ẋ εₚ, where εₚ² = 0. Every node then is a
// polynomial in the ε's of the passes around it. In forward mode the coefficient of εₚ is the
// node's tangent, itself a node that outer passes perturb, which gives the mixed terms. Reverse
// mode computes a coefficient only for its output: the gradient. Nothing is computed here, so a
// term is shown only if the program has a node for it.

#include "engine/session/perturbations.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

constexpr std::size_t mostTerms = 16;

std::string scriptDigits(std::size_t number, bool raised) {
    constexpr std::string_view above[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    constexpr std::string_view below[] = {"₀", "₁", "₂", "₃", "₄", "₅", "₆", "₇", "₈", "₉"};
    std::string digits;
    for (const char digit : std::to_string(number))
        digits += (raised ? above : below)[digit - '0'];
    return digits;
}

Formula raisedTo(const Formula& base, std::size_t power) {
    return power == 1 ? base
                      : Formula{base.text + scriptDigits(power, true),
                                fmt::format("{{{}}}^{{{}}}", base.tex, power)};
}

/// "∂³y/∂x²∂z"
Formula derivativeBy(const Formula& of, const std::vector<Formula>& variables) {
    Formula below;
    for (auto run = variables.begin(); run != variables.end();) {
        const auto end = std::find_if(run, variables.end(),
                                      [&](const Formula& next) { return next.text != run->text; });
        const Formula power = raisedTo(run->within(Notation::Atom), end - run);
        below.text.append("∂").append(power.text);
        below.tex.append("\\partial ").append(power.tex);
        run = end;
    }
    const Formula order = raisedTo({"∂", "\\partial "}, variables.size());
    const Formula above = of.within(Notation::Atom);
    return {fmt::format("{}{}/{}", order.text, above.text, below.text),
            fmt::format("\\frac{{{} {}}}{{{}}}", order.tex, above.tex, below.tex)};
}

/// The f of "grad(f)". Empty for a pass whose seed need not be 1.
std::string_view functionOfGradient(std::string_view call) {
    for (const std::string_view transform : {"grad(", "value_and_grad("})
        if (call.starts_with(transform))
            return call.substr(transform.size(), call.size() - transform.size() - 1);
    return {};
}

} // namespace

class Perturbations::Expander {
public:
    Expander(const Perturbations& all, const Snapshot& snapshot, const MathStyle& style)
        : m_all(all), m_joint(all.walk().joint()), m_snapshot(snapshot), m_style(style) {}

    Expansion expand(NodeId node) {
        m_made.node = m_all.rootOf(node);
        m_made.terms.push_back(
            {{}, valueName(m_joint, m_made.node), m_made.node, value(m_made.node)});
        m_paths.emplace_back();
        for (std::size_t term = 0; term < m_made.terms.size(); ++term)
            addTermsOf(term);
        m_made.complete = std::ranges::none_of(m_lacking, [&](DiffPassId pass) {
            return m_all[pass].mode == Mode::Forward || hasTerm(pass);
        });
        for (const Perturbed& each : m_all.passesOf(node))
            if (m_all[each.pass].mode == Mode::Reverse && isComputed(each.derivative) &&
                hasBegun(each) && !m_all.coefficient(each))
                m_made.gradients.push_back(gradient(each));
        return std::move(m_made);
    }

private:
    bool hasBegun(const Perturbed& each) const {
        return m_all.hasBegun(each.pass, m_snapshot.cursor());
    }

    bool hasTerm(DiffPassId pass) const {
        return std::ranges::any_of(
            m_paths, [&](const auto& path) { return std::ranges::binary_search(path, pass); });
    }

    bool isComputed(NodeId node) const {
        return node && (m_joint.graph[node].isLiteral() || m_all.walk().timeline().firstStep(node));
    }

    Reading value(NodeId node) const { return m_snapshot.read(node, Facet::Value); }

    /// Adds a term for each later pass that perturbs this term's coefficient.
    void addTermsOf(std::size_t term) {
        const std::vector<DiffPassId> before = m_paths[term];
        for (const Perturbed& each : m_all.passesOf(m_made.terms[term].holder)) {
            if (!hasBegun(each) || (!before.empty() && each.pass <= before.back()))
                continue;
            std::vector<DiffPassId> ids = m_made.terms[term].passes;
            ids.push_back(m_all.idOf(each.pass));
            std::ranges::sort(ids);
            // Where passes share an id, ε² = 0, and the inner one has counted both perturbations.
            if (std::ranges::adjacent_find(ids) != ids.end() ||
                std::ranges::count(m_made.terms, ids, &Expansion::Term::passes) > 0)
                continue;
            const NodeId holder = m_all.coefficient(each);
            if (!isComputed(holder) || m_made.terms.size() == mostTerms) {
                m_lacking.push_back(each.pass);
                continue;
            }
            m_paths.push_back(before);
            m_paths.back().push_back(each.pass);
            m_made.terms.push_back({std::move(ids), nameOf(m_paths.back()), holder,
                                    each.pass == m_joint.pass ? ofTheWalk(each) : value(holder)});
        }
    }

    Reading ofTheWalk(const Perturbed& each) const {
        const NodeId node =
            m_joint.mode == Mode::Forward ? each.node : m_all.soleGradient(each.pass)->primal;
        if (m_snapshot.state(node).derivative != NodeState::Derivative::Complete)
            return {.kind = Reading::Kind::NotYet};
        return m_snapshot.read(node, Facet::Derivative);
    }

    /// By each pass's input, and times its tangent unless that is 1. Where that would not be the
    /// whole truth, by its ε.
    Formula nameOf(const std::vector<DiffPassId>& path) const {
        std::vector<Formula> variables;
        std::vector<Formula> factors;
        variables.reserve(path.size());
        for (const DiffPassId pass : path) {
            const bool forward = m_all[pass].mode == Mode::Forward;
            const KeyTable::Entry* input = forward ? soleTangent(pass) : m_all.soleGradient(pass);
            if (input && forward) {
                const bool moves =
                    std::ranges::any_of(m_all.passesOf(input->value), [&](const Perturbed& by) {
                        return std::ranges::binary_search(path, by.pass) &&
                               !isNumber(by.derivative, 0);
                    });
                if (moves)
                    input = nullptr;
                else if (!isNumber(input->value, 1))
                    factors.push_back(tangentName(*input));
            }
            const std::size_t id = m_all.idOf(pass).index();
            variables.push_back(input ? valueName(m_joint, input->primal)
                                      : Formula{"ε" + scriptDigits(id, false),
                                                fmt::format("\\varepsilon_{{{}}}", id)});
        }
        Formula name = derivativeBy(valueName(m_joint, m_made.node), variables);
        for (const Formula& factor : factors) {
            name.text.append(" · ").append(factor.text);
            name.tex.append(" \\cdot ").append(factor.tex);
        }
        return name;
    }

    /// The key of the only input to which a forward pass gives a tangent other than 0, or null.
    const KeyTable::Entry* soleTangent(DiffPassId pass) const {
        const KeyTable::Entry* sole = nullptr;
        for (const std::size_t index : m_all.keysOf(pass)) {
            const KeyTable::Entry& entry = m_joint.graph.keys.entries[index];
            if (isNumber(entry.value, 0))
                continue;
            if (!entry.primal || !entry.value || (sole && sole->primal != entry.primal))
                return nullptr;
            sole = sole ? sole : &entry;
        }
        return sole;
    }

    /// Whether a tangent was given as just this number.
    bool isNumber(NodeId tangent, double number) const {
        if (!tangent || !m_joint.graph[tangent].isLeaf() || m_joint.graph[tangent].type.rank() != 0)
            return false;
        const Reading reading = m_snapshot.readHolder(tangent);
        return reading.tensor && reading.tensor.at(0) == number;
    }

    Formula tangentName(const KeyTable::Entry& input) const {
        return m_joint.names.isNamed(input.value) ? valueName(m_joint, input.value)
                                                  : Formula::words(m_joint.names.label(input.key));
    }

    Expansion::Term gradient(const Perturbed& each) const {
        if (each.pass == m_joint.pass)
            return {{each.pass},
                    derivativeName(m_joint, each.node, m_style),
                    each.derivative,
                    m_snapshot.read(each.node, Facet::Derivative)};
        const Formula node = valueName(m_joint, each.node);
        const std::string_view function = functionOfGradient(m_all[each.pass].call);
        const NodeId output = m_all.objective(each.pass);
        const Formula of = output && m_joint.names.isNamed(output) ? valueName(m_joint, output)
                                                                   : Formula::name(function);
        return {{each.pass},
                function.empty() ? Formula::accented(node.text, true) : partialDerivative(of, node),
                each.derivative,
                value(each.derivative)};
    }

    const Perturbations& m_all;
    const JointGraph& m_joint;
    const Snapshot& m_snapshot;
    const MathStyle& m_style;
    Expansion m_made;
    /// For each term, its passes themselves, whatever ids they go by.
    std::vector<std::vector<DiffPassId>> m_paths;
    /// The passes for which a coefficient is missing.
    std::vector<DiffPassId> m_lacking;
};

Perturbations::Perturbations(std::shared_ptr<const Walk> walk) : m_walk(std::move(walk)) {
    const KeyTable& table = m_walk->graph().keys;
    m_keys.resize(table.passes.size() + 1);
    for (std::size_t entry = 0; entry < table.entries.size(); ++entry)
        if (table.entries[entry].key.isTangent())
            m_keys[table.entries[entry].key.pass().index()].push_back(entry);
    for (const Pass& pass : table.passes)
        if (pass.sharesIdOf)
            m_sharers[pass.sharesIdOf].push_back(pass.id);
    listPerturbed();
    findStarts();
}

void Perturbations::listPerturbed() {
    const JointGraph& joint = m_walk->joint();
    std::vector<Perturbed> all = joint.graph.keys.perturbed;
    std::vector<bool> reached(joint.graph.size());
    for (const ComputeNode& node : joint.graph.nodes) {
        const std::size_t at = node.id.index();
        reached[at] =
            joint.active[at] ||
            (joint.primal[at] && !node.isLeaf() && node.hasBackwardRule() &&
             std::ranges::any_of(node.inputs, [&](NodeId in) { return reached[in.index()]; }));
        if (reached[at])
            all.push_back({node.id, joint.pass, joint.derivative[at]});
    }
    std::ranges::sort(all, {}, [](const Perturbed& each) {
        return std::tuple(each.node, each.pass, each.derivative);
    });
    for (const Perturbed& each : all) {
        if (m_perturbed.empty() || m_perturbed.back().node != each.node ||
            m_perturbed.back().pass != each.pass)
            m_perturbed.push_back(each);
        // A pass that swept twice, or took one node as two arguments, has no single derivative.
        else if (each.derivative && each.derivative != m_perturbed.back().derivative)
            m_perturbed.back().derivative = {};
    }
}

void Perturbations::findStarts() {
    const JointGraph& joint = m_walk->joint();
    const Timeline& timeline = m_walk->timeline();
    std::set<std::pair<DiffPassId, NodeId>> inputs;
    for (const KeyTable::Entry& entry : joint.graph.keys.entries)
        if (entry.key.isTangent() && entry.key.pass() != joint.pass)
            inputs.emplace(entry.key.pass(), entry.primal);
    m_starts.assign(m_keys.size(), SIZE_MAX);
    const auto runsIn = [&](DiffPassId pass, NodeId node) {
        if (pass && pass != joint.pass && !joint.graph[node].isLeaf())
            m_starts[pass.index()] =
                std::min(m_starts[pass.index()], timeline.firstStep(node).value_or(SIZE_MAX));
    };
    for (const Perturbed& each : m_perturbed)
        if (!inputs.contains({each.pass, each.node}))
            runsIn(each.pass, each.node);
    for (const ComputeNode& node : joint.graph.nodes)
        runsIn(node.origin.pass, node.id);
    // Inner passes come first. One that computes nothing is there from the start.
    for (const Pass& pass : joint.graph.keys.passes) {
        std::size_t& start = m_starts[pass.id.index()];
        if (pass.outer)
            m_starts[pass.outer.index()] = std::min(m_starts[pass.outer.index()], start);
        if (pass.id == joint.pass)
            start = pass.mode == Mode::Reverse ? timeline.forwardEnd() + 1 : 0;
        else if (start == SIZE_MAX)
            start = 0;
        std::size_t& shared = m_starts[idOf(pass.id).index()];
        shared = std::min(shared, start);
    }
}

const Pass& Perturbations::operator[](DiffPassId pass) const {
    return m_walk->graph().keys.passes[pass.index() - 1];
}

DiffPassId Perturbations::idOf(DiffPassId pass) const {
    return (*this)[pass].sharesIdOf ? (*this)[pass].sharesIdOf : pass;
}

std::vector<DiffPassId> Perturbations::sharing(DiffPassId pass) const {
    std::vector<DiffPassId> passes{pass};
    if (const auto others = m_sharers.find(pass); others != m_sharers.end())
        passes.insert(passes.end(), others->second.begin(), others->second.end());
    return passes;
}

bool Perturbations::enclosesAnother(DiffPassId pass) const {
    return pass.index() > 1 && (*this)[DiffPassId(pass.index() - 1)].outer == pass;
}

bool Perturbations::hasBegun(DiffPassId pass, Cursor cursor) const {
    return m_starts[pass.index()] <= cursor.step;
}

std::span<const KeyTable::Perturbed> Perturbations::passesOf(NodeId node) const {
    const auto found = std::ranges::equal_range(m_perturbed, node, {}, &Perturbed::node);
    return {found.begin(), found.end()};
}

std::vector<DiffPassId> Perturbations::touching(NodeId node) const {
    std::set<DiffPassId> passes;
    if (const DiffPassId maker = m_walk->graph()[node].origin.pass)
        passes.insert(maker);
    for (const Perturbed& each : passesOf(node))
        passes.insert(idOf(each.pass));
    return {passes.begin(), passes.end()};
}

const KeyTable::Entry* Perturbations::soleGradient(DiffPassId pass) const {
    const KeyTable::Entry* sole = nullptr;
    for (const std::size_t index : keysOf(pass)) {
        const KeyTable::Entry& entry = m_walk->graph().keys.entries[index];
        if (!entry.value)
            continue;
        if (!entry.primal || (sole && sole->primal != entry.primal))
            return nullptr;
        sole = sole ? sole : &entry;
    }
    return sole;
}

NodeId Perturbations::objective(DiffPassId pass) const {
    const JointGraph& joint = m_walk->joint();
    if (pass == joint.pass)
        return isSeededNameMadeUp(joint) ? NodeId() : joint.outputs[joint.chosen].node;
    const NodeId output = (*this)[pass].output;
    if (!output || functionOfGradient((*this)[pass].call).empty())
        return {};
    const ComputeNode& node = joint.graph[output];
    return std::cmp_equal(node.type.rank(), node.origin.batchAxes) ? output : NodeId();
}

NodeId Perturbations::coefficient(const Perturbed& perturbed) const {
    if ((*this)[perturbed.pass].mode == Mode::Forward)
        return perturbed.derivative;
    const KeyTable::Entry* input =
        perturbed.node == objective(perturbed.pass) ? soleGradient(perturbed.pass) : nullptr;
    return input ? input->value : NodeId();
}

NodeId Perturbations::rootOf(NodeId node) const {
    for (;;) {
        const Origin& origin = m_walk->graph()[node].origin;
        if (!origin.pass)
            return node;
        const NodeId of =
            (*this)[origin.pass].mode == Mode::Forward ? origin.source : objective(origin.pass);
        const auto givesNode = [&](const Perturbed& each) { return coefficient(each) == node; };
        if (!of || of == node || std::ranges::none_of(passesOf(of), givesNode))
            return node;
        node = of;
    }
}

NodeId Perturbations::served(NodeId node) const {
    for (;;) {
        node = rootOf(node);
        const Origin& origin = m_walk->graph()[node].origin;
        if (!origin.pass || !origin.source || origin.source >= node)
            return node;
        node = origin.source;
    }
}

Expansion Perturbations::expand(const Snapshot& snapshot, NodeId node,
                                const MathStyle& style) const {
    return Expander(*this, snapshot, style).expand(node);
}

} // namespace tapewalk
