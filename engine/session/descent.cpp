#include "engine/session/descent.h"

#include "engine/language/edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tapewalk {
namespace {

/// Each one is written into the text.
constexpr Index mostTrainedElements = 50'000;

std::size_t hashOfText(const std::string& text) {
    return std::hash<std::string>()(text);
}

} // namespace

std::string descentObstacle(const Walk& walk, const Source& source) {
    if (walk.joint().mode != Mode::Reverse || source.options.seed ||
        !source.options.innerPasses.empty())
        return "Descent needs the gradient of the text's own output: reverse mode, with a seed of "
               "ones.";
    Index elements = 0;
    for (const Input& input : walk.graph().inputs)
        elements += walk.graph()[input.node].type.size();
    if (elements > mostTrainedElements)
        return fmt::format("Descent writes every input into the text, which it does for up to {} "
                           "numbers. These inputs have {}.",
                           mostTrainedElements, elements);
    return {};
}

std::string textAfterDescent(ValueCache& values, const Source& source, double rate,
                             const std::stop_token& stop) {
    const JointGraph& joint = values.walk().joint();
    std::vector<NodeId> pairs;
    for (const Input& input : joint.graph.inputs)
        if (const std::size_t at = input.node.index(); joint.primal[at] && joint.derivative[at])
            pairs.insert(pairs.end(), {input.node, joint.derivative[at]});
    const std::vector<Tensor> tensors = values.fetch(pairs, stop);
    std::vector<InputValue> moved;
    for (std::size_t pair = 0; pair < pairs.size(); pair += 2) {
        Tensor next(tensors[pair].type());
        for (Index at = 0; at < next.size(); ++at)
            next.set(at, tensors[pair].at(at) - rate * tensors[pair + 1].at(at));
        if (!statisticsOf(next).finite())
            throw Error(
                fmt::format("The update was not made, because it would make {} NaN or infinite.",
                            joint.names.label(pairs[pair])));
        moved.push_back({pairs[pair], next});
    }
    const Edit edit =
        setInputValues({source.text, joint.graph, joint.names, {.folder = source.folder}}, moved);
    if (!edit)
        throw Error(edit.refusal);
    return edit.text;
}

std::optional<double> lossOf(const Snapshot& snapshot) {
    const JointGraph& joint = snapshot.walk().joint();
    const NodeId output = joint.outputs[joint.chosen].node;
    const Reading reading = snapshot.readHolder(output);
    if (reading.kind != Reading::Kind::Known)
        return std::nullopt;
    if (!reading.statistics.finite())
        return NAN;
    return reading.statistics.mean * static_cast<double>(joint.graph[output].type.size());
}

void DescentHistory::expect(const std::string& text) {
    m_expected = hashOfText(text);
}

bool DescentHistory::visit(const std::string& text, double loss) {
    const std::size_t hash = hashOfText(text);
    const bool expected = std::exchange(m_expected, {}) == hash;
    const auto known = std::ranges::find(m_textHashes, hash);
    if (!expected && known != m_textHashes.end()) {
        m_position = known - m_textHashes.begin();
        return false;
    }
    m_position = expected ? m_position + 1 : 0;
    m_textHashes.resize(m_position);
    m_losses.resize(m_position);
    m_textHashes.push_back(hash);
    m_losses.push_back(loss);
    return expected;
}

void DescentHistory::amend(const std::string& text) {
    m_textHashes[m_position] = hashOfText(text);
}

} // namespace tapewalk
