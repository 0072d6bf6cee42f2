#pragma once

#include "engine/formats/onnx/model_file.h"

namespace tapewalk::onnx {

/// All that keeps a model from running, gathered so that the user learns of it at once.
class Obstacles {
public:
    /// `feature` is what is not supported of an operator that otherwise is.
    void addOperator(const Node& node, const std::string& feature = {});
    /// A repeated one counts once.
    void add(const std::string& problem);
    /// Empty if there are none.
    std::string describe() const;

private:
    std::map<std::string, std::vector<std::string>> m_nodesByOperator;
    std::vector<std::string> m_problems;
};

/// A node's name, or that of its first output if it has none.
const std::string& nameOf(const Node& node);

} // namespace tapewalk::onnx
