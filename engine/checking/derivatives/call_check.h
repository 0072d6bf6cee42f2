#pragma once

#include "engine/checking/derivatives/differences.h"
#include "engine/transforms/custom_function.h"

namespace tapewalk {

/// What checking one rule at one call has shown.
struct RuleResult {
    /// A sentence. Empty if none was found.
    std::string fault;
    /// Whether the rule was confirmed on some slope that is not zero.
    bool confirmed = false;
    /// Whether some slope could be neither confirmed nor refuted.
    bool open = false;
};

/// The rules of a custom function, at the arguments of one call. It traces the function again, in
/// the builder of that call. A rule that cannot be traced throws an Error.
class CallCheck {
public:
    struct Argument {
        Tensor value;
        /// Whether any pass can ask for its derivative. If not, a rule may give zero for it.
        bool varies = true;
    };

    /// `arguments` are in step with the leaves of `written`.
    CallCheck(const CustomFunction& function, const Tree& written, std::vector<Argument> arguments,
              std::stop_token stop);

    /// The first tensor that the body gives, in the program's own precision.
    Tensor firstResult() const;
    /// The vjp or the jvp rule. With `search`, an argument at which the function is too flat to
    /// tell is brought nearer to zero until it is not.
    RuleResult derivative(Mode mode, bool search);
    /// The vmap rule, against a loop.
    RuleResult batching();

private:
    class Slopes;

    /// `roots` and the arguments, in that order, as an f64 graph that holds the arguments' values.
    GraphBuilder::Excerpt excerptOf(std::vector<Value> roots) const;
    std::string batchAgainstLoop(const std::function<bool(std::size_t)>& isBatched) const;

    Function m_function;
    Function m_body;
    std::vector<Argument> m_arguments;
    GraphBuilder& m_builder;
    std::stop_token m_stop;
    /// Leaves that stand for the arguments, and the same as a tree.
    std::vector<Value> m_leaves;
    Tree m_point;
    Tree m_result;
    std::mt19937 m_random;
};

} // namespace tapewalk
