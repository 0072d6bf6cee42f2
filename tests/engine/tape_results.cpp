#include "tests/engine/tape_results.h"

#include "engine/execution/evaluate.h"
#include "engine/formats/files.h"
#include "engine/transforms/joint_graph.h"
#include "tests/engine/test_data.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tapewalk::testing {

TapeResults::TapeResults(std::string_view text, const ReadOptions& options) {
    const JointGraph joint = differentiate(readTape(text, options));
    const std::vector<NodeId> nodes = joint.results();
    const std::vector<Tensor> values = evaluate(joint.graph, nodes, Bindings(joint.graph));
    std::map<NodeId, Numbers> numbers;
    for (std::size_t i = 0; i < nodes.size(); ++i)
        numbers[nodes[i]] = values[i].toDoubles();
    for (const JointGraph::Output& output : joint.outputs)
        outputs[output.name] = numbers.at(output.node);
    firstOutput = joint.outputs.empty() ? "" : joint.outputs[0].name;
    for (const Input& input : joint.graph.inputs) {
        const NodeId gradient = joint.derivative[input.node.index()];
        gradients[joint.names.label(input.node)] =
            gradient ? numbers.at(gradient) : Numbers(joint.graph[input.node].type.size());
    }
}

QString difference(const Numbers& found, const Numbers& expected, double tolerance) {
    const bool close = std::ranges::equal(found, expected, [&](double a, double b) {
        return a == b || (std::isnan(a) && std::isnan(b)) ||
               std::abs(a - b) <= tolerance * (1 + std::abs(b));
    });
    return close ? QString()
                 : QString::fromStdString(fmt::format("found {}, expected {}", found, expected));
}

QString errorIn(std::string_view text, const ReadOptions& options) {
    try {
        const TapeResults results(text, options);
        return {};
    } catch (const Error& error) {
        return QString::fromStdString(
            fmt::format("{}:{}: {}", error.place().line, error.place().column, error.what()));
    }
}

std::string sourceFile(const std::filesystem::path& relative) {
    return readFile(sourceFolder() / relative, maxTapeBytes);
}

} // namespace tapewalk::testing
