#pragma once

#include "engine/graph/compute_node.h"

namespace tapewalk {

class GraphBuilder;

/// A node of a graph that is being built. The default is no value, and converts to false.
class Value {
public:
    Value() = default;
    Value(GraphBuilder& builder, NodeId id) : m_builder(&builder), m_id(id) {}

    explicit operator bool() const { return m_builder != nullptr; }
    GraphBuilder& builder() const { return *m_builder; }
    NodeId id() const { return m_id; }
    /// References to a node and its type last as long as the builder.
    const ComputeNode& node() const;
    const TensorType& type() const { return node().type; }
    DType dtype() const { return type().dtype; }
    const Shape& shape() const { return type().shape; }
    Index rank() const { return type().rank(); }
    Index size() const { return type().size(); }

private:
    GraphBuilder* m_builder = nullptr;
    NodeId m_id;
};

/// A value or a plain number. A number takes the dtype of the tensors that it meets, and turns
/// integers into floats only if it is not whole.
struct Operand {
    Operand(Value value) : value(value) {}
    Operand(double number) : number(number) {}

    Value value;
    double number = 0;
};

} // namespace tapewalk
