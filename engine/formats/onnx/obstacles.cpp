#include "engine/formats/onnx/obstacles.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tapewalk::onnx {

namespace {

constexpr std::size_t mostListed = 8;

} // namespace

void Obstacles::addOperator(const Node& node, const std::string& feature) {
    m_nodesByOperator[feature.empty() ? node.type : node.type + " with " + feature].push_back(
        nameOf(node));
}

void Obstacles::add(const std::string& problem) {
    if (m_problems.size() < mostListed && std::ranges::count(m_problems, problem) == 0)
        m_problems.push_back(problem);
}

std::string Obstacles::describe() const {
    std::vector<std::string> operators;
    for (const auto& [name, nodes] : m_nodesByOperator) {
        const auto listed = std::span(nodes).first(std::min(nodes.size(), mostListed));
        const std::size_t rest = nodes.size() - listed.size();
        operators.push_back(fmt::format("{} (at '{}'{})", name, fmt::join(listed, "', '"),
                                        rest > 0 ? fmt::format(" and {} more", rest) : ""));
    }
    std::vector<std::string> parts = m_problems;
    if (!operators.empty())
        parts.push_back(
            fmt::format("the model has unsupported operators: {}", fmt::join(operators, ", ")));
    return fmt::format("{}", fmt::join(parts, "; "));
}

const std::string& nameOf(const Node& node) {
    return node.name.empty() ? node.outputs.front() : node.name;
}

} // namespace tapewalk::onnx
