#pragma once

#include "engine/transforms/joint_graph.h"

namespace tapewalk {

/// One pass over the nodes that lie between some inputs and some outputs. Those nodes stay as they
/// are; push() and pull() append their derivatives. In every list, no value means zero.
class Linearization {
public:
    /// An inner pass perturbs argument markers, in the order of their making; the outermost pass
    /// perturbs input leaves. Its derived nodes go under the builder's present scope, unless it has
    /// `steps`, in which the outermost pass records what it does, by the builder's ids.
    Linearization(GraphBuilder& builder, DiffPassId pass, std::vector<Value> inputs,
                  std::vector<Value> outputs, std::vector<Step>* steps = nullptr);

    DiffPassId pass() const { return m_pass; }
    const std::vector<Value>& inputs() const { return m_inputs; }
    const std::vector<Value>& outputs() const { return m_outputs; }
    /// Whether a derivative can flow to a node from the inputs.
    bool isActive(NodeId node) const { return bool(carrierOf(node)); }

    /// From tangents of the inputs to those of the outputs.
    std::vector<Value> push(std::span<const Value> tangents);
    /// From cotangents of the outputs to those of the inputs.
    std::vector<Value> pull(std::span<const Value> cotangents);
    /// A node's tangent or cotangent in the last push or pull.
    Value derivativeOf(NodeId node) const;

private:
    class StepScope;

    NodeId carrierOf(NodeId node) const;
    NodeId findCarrier(const ComputeNode& node) const;
    void keepUseful();
    Value& slot(NodeId carrier) { return m_derivatives[carrier.index() - m_begin]; }
    std::vector<Value> sweep(Mode mode, std::span<const Value> from, std::span<const Value> seeds,
                             std::span<const Value> to);
    void recordPerturbed(Mode mode);

    void pushNode(const Call& call);
    void pushCustom(const Call& call);
    void pullNode(const Call& call);
    void pullCustom(const Call& call);
    void contribute(NodeId target, std::size_t position, NodeId operand, Value incoming,
                    Value contribution);
    ScopeId mirrorOf(ScopeId scope);

    GraphBuilder& m_builder;
    DiffPassId m_pass;
    std::vector<Value> m_inputs;
    std::vector<Value> m_outputs;
    std::vector<Step>* m_steps;
    std::size_t m_begin = 0;
    /// For each node from m_begin on, the node that holds its derivative: itself, or what a marker
    /// means. None if it is not active.
    std::vector<NodeId> m_carriers;
    /// The carriers, inputs apart, from which a derivative can reach an output.
    std::vector<NodeId> m_nodes;
    /// For each call of a custom function, the markers of its results that are among them.
    std::unordered_map<NodeId, std::vector<NodeId>> m_results;
    std::vector<Value> m_derivatives;
    ScopeId m_tracedScope;
    ScopeId m_homeScope;
    std::unordered_map<ScopeId, ScopeId> m_mirrors;
};

} // namespace tapewalk
