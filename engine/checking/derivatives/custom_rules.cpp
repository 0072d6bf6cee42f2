// Finds the calls of custom functions, and gathers what their checks show into one finding for each
// rule.

#include "engine/checking/derivatives/call_check.h"
#include "engine/checking/derivatives/checks.h"
#include "engine/execution/evaluate.h"
#include "engine/ops/ops.h"
#include "engine/transforms/markers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace tapewalk {
namespace {

/// A function in a long loop, or under a large vmap, is sampled evenly. The check of the whole
/// gradient covers the rest.
constexpr std::size_t mostCalls = 100;
constexpr Index mostExamples = 16;
/// At how many calls a rule that is not yet confirmed is also tried at other arguments.
constexpr int mostSearches = 4;

class CustomRuleChecks {
public:
    CustomRuleChecks(GraphBuilder& builder, const std::stop_token& stop)
        : m_builder(builder), m_stop(stop), m_varies(builder.size()) {}

    std::vector<Finding> run() {
        for (const NodeId call : sampleCalls())
            check(m_builder[call]);
        std::vector<Finding> findings;
        findings.reserve(m_rules.size());
        for (const RuleRecord& rule : m_rules)
            findings.push_back(rule.finding());
        return findings;
    }

private:
    struct RuleRecord {
        std::string subject;
        bool batching = false;
        SourceSpan given;
        RuleResult result;
        /// The call at fault.
        SourceSpan call;
        int tries = 0;
        /// Why the rule may be meant to differ from the body.
        std::string_view purpose;

        Finding finding() const {
            if (!result.fault.empty() && !purpose.empty())
                return {Finding::Verdict::Noted,
                        Finding::Kind::Surrogate,
                        subject,
                        fmt::format("It is not the function's derivative, which is taken to be on "
                                    "purpose, because {}. {}",
                                    purpose, result.fault),
                        {},
                        call};
            if (!result.fault.empty())
                return {
                    Finding::Verdict::Failed,
                    Finding::Kind::WrongRule,
                    subject,
                    result.fault +
                        (given ? fmt::format(" The rule is given at {}.", toString(given)) : ""),
                    {},
                    call};
            if (tries == 0 || (result.open && !result.confirmed))
                return {Finding::Verdict::Noted,
                        Finding::Kind::Undecided,
                        subject,
                        tries == 0 ? "It cannot be tested on its own, because the function uses "
                                     "values that are not among its arguments."
                                   : "It cannot be tested at these arguments, because the slope of "
                                     "the function's body is lost in rounding error or overflow.",
                        {},
                        given};
            return {Finding::Verdict::Passed, Finding::Kind::None, subject,
                    batching ? "It agrees with a loop."
                             : "It agrees with the derivative of the function's body."};
        }
    };

    /// Also notes which nodes a pass may differentiate by.
    std::vector<NodeId> sampleCalls() {
        using Key = std::tuple<std::string, std::uint32_t, std::uint32_t, std::uint32_t>;
        std::map<Key, std::vector<NodeId>> calls;
        for (std::size_t i = 0; i < m_varies.size(); ++i) {
            const ComputeNode& node = m_builder[NodeId(i)];
            const auto varies = [&](NodeId id) { return m_varies[id.index()]; };
            m_varies[i] =
                node.isInput() || node.op == &markers::argument ||
                (node.op->role == Op::Role::Placeholder && m_builder.latest(node.id).index() < i &&
                 varies(m_builder.latest(node.id))) ||
                (node.op != &ops::stopGradient && std::ranges::any_of(node.inputs, varies));
            if (node.op != &markers::call || !CustomCall::of(node).written)
                continue;
            const CustomFunction::Definition& given =
                CustomCall::of(node).written->first.definition();
            if (given.vjp || given.jvp || given.vmap)
                calls[{given.name, given.vjpPlace.line, given.jvpPlace.line, given.vmapPlace.line}]
                    .push_back(node.id);
        }
        std::vector<NodeId> sample;
        for (const auto& [key, all] : calls)
            for (std::size_t i = 0, count = std::min(mostCalls, all.size()); i < count; ++i)
                sample.push_back(all[i * (all.size() - 1) / std::max<std::size_t>(count - 1, 1)]);
        std::ranges::sort(sample);
        return sample;
    }

    void check(const ComputeNode& call) {
        const CustomFunction::Definition& given = CustomCall::of(call).written->first.definition();
        const OriginGuard at(m_builder, {call.origin.place});
        const Index examples = examplesAt(call),
                    count = std::clamp<Index>(examples, 1, mostExamples);
        for (Index i = 0; i < count; ++i) {
            throwIfStopped(m_stop);
            std::optional<CallCheck> checker = checkerAt(
                call, static_cast<double>(i) / std::max(1.0, static_cast<double>(count - 1)));
            if (given.vjp)
                record(call, Mode::Reverse, given.vjpPlace, checker);
            if (given.jvp)
                record(call, Mode::Forward, given.jvpPlace, checker);
            if (given.vmap)
                record(call, std::nullopt, given.vmapPlace, checker);
        }
    }

    /// A rule is there to replace the derivative if the body only takes steps, or does nothing.
    std::string_view purposeOf(const ComputeNode& call) const {
        const auto arguments = std::span(call.inputs).subspan(CustomCall::of(call).results);
        std::set<NodeId> copies, smooth, stepped;
        for (const NodeId argument : arguments)
            copies.insert(m_builder.resolve(argument));
        if (copies.empty())
            return {};
        smooth = {m_builder.resolve(arguments[0])};
        const NodeId first = *copies.begin(), result = m_builder.resolve(call.inputs[0]);
        for (const NodeId id : m_builder.ancestors({&result, 1}, [&](NodeId each) {
                 return each <= first || copies.contains(each);
             })) {
            const ComputeNode& node = m_builder[id];
            const auto reads = [&](const std::set<NodeId>& nodes) {
                return std::ranges::any_of(node.inputs, [&](NodeId input) {
                    return nodes.contains(m_builder.resolve(input));
                });
            };
            const bool passes = node.hasBackwardRule() || node.op == &ops::stopGradient;
            // A quantiser takes its scale from all the elements.
            const bool scale =
                node.op->name == "max" || node.op->name == "min" || node.op->name == "mean";
            if (!scale && (reads(smooth) || reads(stepped)))
                (passes && reads(smooth) ? smooth : stepped).insert(id);
            if (reads(copies) && (node.op == &ops::identity || node.op->name == "reshape"))
                copies.insert(id);
        }
        return copies.contains(result)
                   ? "the function changes no value, and is there only for its rule"
               : stepped.contains(result)
                   ? "the function is a step, which has no slope to learn from"
                   : "";
    }

    /// Under vmap, how many times the call stands for.
    Index examplesAt(const ComputeNode& call) const {
        Index most = 1;
        for (const NodeId input : call.inputs)
            most = std::max(most, m_builder[m_builder.latest(input)].type.size() /
                                      std::max<Index>(m_builder[input].type.size(), 1));
        return most;
    }

    /// The current value of a node. Under vmap, `share` runs from 0 for the first example to 1 for
    /// the last.
    Tensor exampleOf(Value value, double share) {
        const Tensor batch = m_values({m_builder, m_builder.latest(value.id())});
        if (batch.size() < value.size())
            throw Error("the batch is empty");
        Tensor example(value.type());
        const Index last = batch.size() / std::max<Index>(value.size(), 1) - 1;
        const Index bytes = value.type().bytes();
        std::memcpy(example.mutableData(),
                    batch.data() + std::llround(share * static_cast<double>(last)) * bytes, bytes);
        return example;
    }

    /// Nothing if the call cannot be made again: its body captures an example of a vmap, or a
    /// variable that has since been bound to something else.
    std::optional<CallCheck> checkerAt(const ComputeNode& call, double share) {
        const auto& [function, argument] = *CustomCall::of(call).written;
        try {
            std::vector<CallCheck::Argument> arguments;
            for (const Value leaf : argument.leaves())
                arguments.push_back({exampleOf(leaf, share), m_varies[leaf.id().index()]});
            CallCheck checker(function, argument, std::move(arguments), m_stop);
            const Tensor again = checker.firstResult();
            if (examplesAt(call) > 1)
                return checker;
            const Tensor before = exampleOf({m_builder, call.inputs[0]}, share);
            if (again.type() == before.type() &&
                std::abs(scaleOf(again) / scaleOf(before) - 1) < 1e-3)
                return checker;
        } catch (const Error&) {
            return std::nullopt;
        }
        return std::nullopt;
    }

    /// No mode means the vmap rule.
    void record(const ComputeNode& call, std::optional<Mode> mode, SourceSpan place,
                std::optional<CallCheck>& checker) {
        const std::string subject = fmt::format("{} rule of {}",
                                                !mode                   ? "vmap"
                                                : mode == Mode::Reverse ? "vjp"
                                                                        : "jvp",
                                                CustomCall::of(call).name);
        const auto [known, added] = m_ruleAt.try_emplace({subject, place.line}, m_rules.size());
        if (added)
            m_rules.push_back({subject, !mode, place});
        RuleRecord& rule = m_rules[known->second];
        if (!checker || !rule.result.fault.empty())
            return;
        rule.call = call.origin.place;
        const bool search = rule.tries++ < mostSearches && !rule.result.confirmed;
        try {
            const RuleResult found =
                mode ? checker->derivative(*mode, search) : checker->batching();
            rule.result = {found.fault, rule.result.confirmed || found.confirmed,
                           rule.result.open || found.open};
            if (mode && !found.fault.empty())
                rule.purpose = purposeOf(call);
        } catch (const Error& error) {
            rule.result.fault = fmt::format("It cannot be run: {}.", error.what());
        }
    }

    GraphBuilder& m_builder;
    std::stop_token m_stop;
    EagerEvaluator m_values;
    /// For each node that the program made.
    std::vector<bool> m_varies;
    std::vector<RuleRecord> m_rules;
    std::map<std::pair<std::string, std::uint32_t>, std::size_t> m_ruleAt;
};

} // namespace

std::vector<Finding> checkCustomRules(Program& program, const JointGraph& joint,
                                      const std::stop_token& stop) {
    program.builder->setNodeLimit(SIZE_MAX);
    std::vector<Finding> findings = CustomRuleChecks(*program.builder, stop).run();
    for (Finding& finding : findings) {
        if (finding.verdict != Finding::Verdict::Failed || !finding.place)
            continue;
        const auto result = std::ranges::find_if(joint.graph.nodes, [&](const ComputeNode& node) {
            return node.op == &ops::identity && node.origin.place == finding.place;
        });
        if (result != joint.graph.nodes.end())
            finding.path = joint.names.path(result->id);
    }
    return findings;
}

} // namespace tapewalk
