#pragma once

// The scaffolding of transforms. A marker means its first operand, and is gone from a finished
// graph.

#include "engine/graph/graph_builder.h"
#include "engine/transforms/custom_function.h"

namespace tapewalk {

namespace markers {

/// Tells one use of a value from the others, so that a pass perturbs just that one.
extern const Op argument;
/// Hides a custom function's body from derivatives, which use its rules.
extern const Op barrier;
/// A call of a custom function. Its operands are the body's results and then the arguments, and its
/// payload is a CustomCall.
extern const Op call;
/// One result of a call. Its operands are the body's result and the call.
extern const Op result;

Value mark(const Op& marker, Value value);

} // namespace markers

/// A custom function's rules, bound to one call. Lists go leaf by leaf, and no value means zero.
struct CustomCall : Payload {
    using Linear = std::function<std::vector<Value>(std::span<const Value>)>;

    std::string name;
    std::size_t results = 0;
    /// Cotangents of the results to those of the arguments, and tangents the other way. Both are
    /// empty if the body is to be differentiated.
    Linear pull;
    Linear push;
    Rule pullRule = Rule::UserVjp;
    Rule pushRule = Rule::UserJvp;
    /// From arguments, each batched along axis 0 or not, to results that all are. May be empty.
    std::function<std::vector<Value>(const Batch&)> batch;
    /// What was called on what. A call that vmap made from another has none.
    std::optional<std::pair<CustomFunction, Tree>> written;

    static const CustomCall& of(const ComputeNode& call);
    /// What the body sees of an argument.
    Value enter(Value argument) const;
};

Value emitCall(std::shared_ptr<const CustomCall> rules, std::span<const Value> bodyResults,
               std::span<const Value> arguments);
Value emitResult(Value call, std::size_t position);
/// Which of its call's results a `result` marker is.
std::size_t positionOf(const ComputeNode& result);

/// The leaves of what `function` returned. Throws unless they are tensors, and at least one.
std::vector<Value> tensorLeaves(const Tree& result, const std::string& function);

/// The leaves of `found`, which must have the structure and shapes of `expected`; a plain number is
/// broadcast. The error reads "`what` …; expected …, like `like`".
std::vector<Value> leavesLike(const Tree& found, const Tree& expected, const std::string& what,
                              const std::string& like, SourceSpan place = {});

} // namespace tapewalk
