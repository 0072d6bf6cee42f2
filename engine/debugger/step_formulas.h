#pragma once

#include "engine/debugger/math_style.h"
#include "engine/debugger/walk.h"

namespace tapewalk {

/// Writes one step's rule in symbols, from the nodes that the rule built.
class StepFormulas {
public:
    StepFormulas(const Walk& walk, std::size_t step, const MathStyle& style);

    /// A node's label; for a node of the rule r1, r2, …; or the derivative that it holds.
    Formula name(NodeId node) const;
    /// A node's op on the names of its operands.
    Formula definition(NodeId node) const;
    /// What a flow adds: "∂y/∂v · cos(x)". It is cut short if it runs on.
    Formula contribution(const Flow& flow) const;
    /// For an elementwise op, the same for an incoming derivative of 1: "cos(x)".
    Formula localDerivative(const Flow& flow) const;
    /// The primal nodes whose derivatives a flow reads and adds to.
    NodeId sourceOf(const Flow& flow) const;
    NodeId targetOf(const Flow& flow) const;
    /// Whether the step runs a rule that the user wrote.
    bool isCustom() const;

private:
    bool isInStep(NodeId node) const;
    Formula outsideName(NodeId node, const Flow* flow) const;
    Formula expanded(NodeId node, const Flow& flow, bool local, int& budget) const;

    const Walk& m_walk;
    const JointGraph& m_joint;
    std::size_t m_at;
    const Step* m_step;
    MathStyle m_style;
};

} // namespace tapewalk
