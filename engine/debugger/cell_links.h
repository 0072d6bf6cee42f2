#pragma once

#include "engine/debugger/local_rule.h"

namespace tapewalk {

/// One end of a dependence between a cell of an operand and a cell of the result. A cell is a
/// row-major position.
struct CellLink {
    Index cell = 0;
    /// The result cell's derivative by the operand cell. It may happen to be zero.
    double slope = 0;
    /// In a product, the cell of the other factor, whose value is the slope. In a lookup, the index
    /// that picks the cell.
    std::optional<Index> partner;
};

/// The rows and columns of one node's Jacobian, with every entry that is not zero by the op's very
/// structure. Links come in the order of their cells.
class CellLinks {
public:
    /// As for LocalRule.
    CellLinks(const Graph& graph, NodeId node, std::vector<Tensor> operands);

    /// The cells of an operand that a cell of the result is made from.
    std::vector<CellLink> into(std::size_t operand, Index resultCell) const;
    /// The cells of the result that a cell of an operand goes into.
    std::vector<CellLink> from(std::size_t operand, Index operandCell) const;
    /// For an elementwise op, the slope by one operand at each of some cells of the result.
    std::vector<double> slopesAt(std::size_t operand, std::span<const Index> resultCells) const;

private:
    std::vector<CellLink> links(std::size_t operand, Index cell, bool intoResult) const;
    std::vector<CellLink> elementwiseLinks(std::size_t operand, Index cell, bool intoResult) const;
    std::vector<CellLink> productLinks(std::size_t operand, Index cell, bool intoResult) const;
    std::vector<CellLink> integerLinks(std::size_t operand, Index cell, bool intoResult) const;
    std::vector<CellLink> probedLinks(std::size_t operand, Index cell, bool intoResult) const;
    Index indexCellOf(Index resultCell) const;

    const Graph& m_graph;
    const ComputeNode& m_node;
    std::vector<Tensor> m_operands;
};

/// Roughly how many simple operations one row or column of a node's Jacobian takes to find.
Index linkingWork(const Graph& graph, NodeId node);
/// Whether terms that sum to `sum`, and whose magnitudes sum to `size`, explain a computed number.
bool addsUpTo(double computed, double sum, double size, DType dtype);

} // namespace tapewalk
