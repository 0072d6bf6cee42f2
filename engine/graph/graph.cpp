#include "engine/graph/graph.h"

#include "engine/graph/op.h"

namespace tapewalk {

std::string_view describe(Rule rule) {
    constexpr std::string_view words[] = {"no rule",
                                          "the seed",
                                          "the op's forward-mode rule",
                                          "the op's backward rule",
                                          "the sum of contributions",
                                          "your jvp rule",
                                          "your vjp rule",
                                          "the transpose of your jvp rule",
                                          "the transpose of your vjp rule",
                                          "your vmap rule"};
    return words[static_cast<int>(rule)];
}

bool ComputeNode::isInput() const {
    return op->role == Op::Role::Input;
}

bool ComputeNode::isLiteral() const {
    return op->role == Op::Role::Literal;
}

bool ComputeNode::hasBackwardRule() const {
    return isFloat(type.dtype) && (op->jvp || op->transpose);
}

bool Graph::contains(ScopeId outer, ScopeId inner) const {
    while (inner && inner > outer)
        inner = (*this)[inner].parent;
    return inner == outer;
}

} // namespace tapewalk
