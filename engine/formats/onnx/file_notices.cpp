#include "engine/formats/onnx/file_notices.h"

#include "engine/formats/onnx/exporter_text.h"
#include "engine/formats/onnx/parameters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_set>

namespace tapewalk::onnx {

namespace {

/// Names in alphabetical order, under the name of a tensor or a parameter.
using NameGroups = std::map<std::string, std::set<std::string>>;

std::string quotedList(const std::set<std::string>& names) {
    return fmt::format("'{}'", fmt::join(names, "', '"));
}

/// What became of a model's parameters.
class WeightFates {
public:
    WeightFates(const ModelFile& file, const ExportedProgram& program) : m_program(program) {
        for (const StoredTensor& tensor : file.tensors) {
            if (!tensor.isWeight)
                continue;
            m_weights.insert(tensor.name);
            for (const std::string& parameter : program.parametersIn(tensor.name))
                m_holders[parameter].insert(tensor.name);
        }
        for (const Node& node : file.nodes)
            if (isExportersCopy(file, node) && m_weights.contains(node.inputs[0]) &&
                std::ranges::count(file.outputs, node.outputs[0], &ModelPort::name) == 0)
                m_merged[node.inputs[0]].insert(node.outputs[0]);
        for (const AtenCall& call : program.calls)
            findMerged(call, file);
    }

    void describe(std::vector<std::string>& notices) const {
        std::set<std::string> lost(m_program.parameters.begin(), m_program.parameters.end());
        std::vector<std::string> merges;
        merges.reserve(m_merged.size());
        for (const auto& [weight, others] : m_merged) {
            merges.push_back(fmt::format("'{}' also serves as {}", weight, quotedList(others)));
            for (const std::string& other : others)
                lost.erase(other);
        }
        if (!merges.empty())
            notices.push_back(fmt::format("The exporter merged equal weights, and the one that is "
                                          "left gets the sum of their gradients: {}. {}",
                                          fmt::join(merges, "; "), advice()));
        for (const auto& [parameter, holders] : m_holders) {
            lost.erase(parameter);
            if (holders.size() > 1 && holders.contains(parameter))
                notices.push_back(fmt::format("The exporter stored the parameter '{}' more than "
                                              "once, so its gradient is split between {}. {}",
                                              parameter, quotedList(holders), advice()));
        }
        if (!lost.empty())
            notices.push_back(fmt::format(
                "The file lacks these parameters, so they get no gradient under their own names: "
                "{}. Each is unused, tied to another parameter, or folded into another weight, "
                "which changes that weight's gradient. Exporting with optimize=False prevents "
                "folding.",
                quotedList(lost)));
    }

private:
    std::string_view advice() const {
        return m_program ? "To keep the parameters as they are, export with optimize=False."
                         : "To keep them apart, export with keep_initializers_as_inputs=True.";
    }

    /// A call that names parameters which the file lacks reads other weights in their places.
    void findMerged(const AtenCall& call, const ModelFile& file) {
        std::vector<std::string> read;
        for (const std::size_t node : call.nodes)
            std::ranges::copy_if(
                file.nodes[node].inputs, std::back_inserter(read),
                [this](const std::string& name) { return m_weights.contains(name); });
        std::vector<std::string> missing;
        for (const std::string& operand : call.operands) {
            std::string parameter(m_program.parameterOf(operand));
            if (const auto holders = m_holders.find(parameter); holders != m_holders.end()) {
                if (const auto own = std::ranges::find_first_of(read, holders->second);
                    own != read.end())
                    read.erase(own);
            } else if (!parameter.empty()) {
                missing.push_back(std::move(parameter));
            }
        }
        for (std::size_t i = 0; read.size() == missing.size() && i < read.size(); ++i)
            if (!m_program.parametersIn(read[i]).empty())
                m_merged[read[i]].insert(missing[i]);
    }

    const ExportedProgram& m_program;
    std::unordered_set<std::string> m_weights;
    /// For each parameter, the weights that hold it or were folded from it.
    NameGroups m_holders;
    /// For each weight, the other parameters that it serves as.
    NameGroups m_merged;
};

bool readsDetached(const AtenCall& call) {
    return call.target.starts_with("aten.detach") ||
           std::ranges::any_of(call.operands,
                               [](const std::string& name) { return name.starts_with("detach"); });
}

bool hasPaddingIndex(const AtenCall& call) {
    const std::vector<std::string> arguments = piecesOf(call.arguments, ',');
    return call.target.starts_with("aten.embedding.") && arguments.size() > 2 &&
           arguments[2] != " -1";
}

/// " on line 7 of net.py" for the first call that passes `test`, and nothing if none does.
std::optional<std::string> findCall(const ModelFile& file, const ExportedProgram& program,
                                    bool (*test)(const AtenCall&)) {
    const auto call = std::ranges::find_if(program.calls, test);
    if (call == program.calls.end())
        return std::nullopt;
    const SourceSpan place = file.nodes[call->nodes[0]].place;
    return place ? " on " + toString(place) : "";
}

/// When the newer exporter folds batch normalisation, it may name the new bias after the
/// convolution's input. Two convolutions of one input then get the same name, and one bias is lost.
const Node* findOverwrittenBias(const ModelFile& file) {
    std::unordered_set<std::string_view> seen;
    const auto found = std::ranges::find_if(file.nodes, [&](const Node& node) {
        return node.type == "Conv" && node.inputs.size() == 3 &&
               node.inputs[2] == node.inputs[0] + "_bias" && !seen.insert(node.inputs[2]).second;
    });
    return found == file.nodes.end() ? nullptr : &*found;
}

} // namespace

std::vector<std::string> noticesAbout(const ModelFile& file, const ExportedProgram& program) {
    std::vector<std::string> notices;
    if (file.hasNarrowFloats)
        notices.emplace_back("The model's 16-bit floats are computed in 32 bits.");
    if (file.hasNarrowIntegers)
        notices.emplace_back("The model's 8-bit and 16-bit integers are computed in 64 bits.");
    WeightFates(file, program).describe(notices);
    if (const auto where = findCall(file, program, readsDetached))
        notices.push_back(
            fmt::format("The original model uses a detached value{}. ONNX cannot hold "
                        "detach, so here the gradient flows through that value, and "
                        "may differ from PyTorch's.",
                        *where));
    if (const auto where = findCall(file, program, hasPaddingIndex))
        notices.push_back(
            fmt::format("The original model has an embedding with padding_idx{}. ONNX "
                        "cannot hold that, so here the padding row can get a "
                        "gradient, which it does not in PyTorch.",
                        *where));
    if (const Node* conv = findOverwrittenBias(file))
        notices.push_back(fmt::format(
            "The exporter gave two convolutions the one bias '{}', so this file may not "
            "compute what the original model does. Export it with optimize=False.",
            conv->inputs[2]));
    return notices;
}

} // namespace tapewalk::onnx
