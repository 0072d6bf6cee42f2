#pragma once

// What PyTorch's newer exporter says of the program that it exported: which tensors are parameters,
// what each folded constant was made from, and the ATen call that each node stands for.

#include "engine/formats/onnx/model_file.h"

#include <set>

namespace tapewalk::onnx {

/// A call such as `aten.linear.default(%x, %p_fc_weight)`, and the nodes that it became.
struct AtenCall {
    /// "aten.linear.default".
    std::string target;
    /// As they are printed: "%x, %p_fc_weight".
    std::string arguments;
    /// The values among those, without their signs.
    std::vector<std::string> operands;
    /// Positions in ModelFile::nodes.
    std::vector<std::size_t> nodes;
};

struct ExportedProgram {
    explicit ExportedProgram(const ModelFile& file);

    /// Whether the file says any of this.
    explicit operator bool() const { return !placeholders.empty(); }
    /// The parameter that an operand of a call stands for. Empty if it is none.
    std::string_view parameterOf(const std::string& operand) const;
    /// The parameters that a stored tensor is, or was folded from.
    std::vector<std::string> parametersIn(const std::string& tensor) const;

    /// For each input of the program, the parameter, buffer or constant that it is, if any.
    std::unordered_map<std::string, std::string> placeholders;
    std::set<std::string, std::less<>> parameters;
    /// Buffers and constant tensors.
    std::set<std::string, std::less<>> buffers;
    /// The values that went into each tensor that the optimiser folded.
    std::unordered_map<std::string, std::vector<std::string>> foldedFrom;
    std::vector<AtenCall> calls;
};

} // namespace tapewalk::onnx
