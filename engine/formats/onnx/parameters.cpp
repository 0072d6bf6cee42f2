#include "engine/formats/onnx/parameters.h"

#include "engine/tensor/statistics.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace tapewalk::onnx {

namespace {

using NameSet = std::unordered_set<std::string>;

bool isOneOf(const Node& node, std::initializer_list<std::string_view> types) {
    return std::ranges::count(types, node.type) > 0;
}

bool isStatistic(const Node& node, std::size_t operand) {
    return node.type == "BatchNormalization" && operand >= 3;
}

/// Whether the operand is where a layer takes its weights.
bool isLearned(const Node& node, std::size_t operand) {
    if (isOneOf(node, {"MatMul", "Gemm", "Einsum"}))
        return true;
    if (isOneOf(node, {"LSTM", "GRU", "RNN"}))
        return (operand >= 1 && operand <= 3) || operand == 7;
    if (isOneOf(node, {"Conv", "ConvTranspose", "PRelu"}) || node.type.ends_with("Normalization"))
        return operand == 1 || operand == 2;
    return node.type == "Gather" && operand == 0;
}

/// The values that serve as a layer's weights or bias, as they are or rearranged.
NameSet layerWeights(const ModelFile& file) {
    NameSet products;
    for (const Node& node : file.nodes)
        if (isOneOf(node, {"MatMul", "Gemm", "Conv", "ConvTranspose"}))
            products.insert(node.outputs[0]);
    NameSet weights;
    for (const Node& node : std::views::reverse(file.nodes)) {
        const bool rearranges =
            isOneOf(node, {"Cast", "Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze"});
        const bool addsBias = node.type == "Add" && node.inputs.size() == 2;
        for (std::size_t i = 0; i < node.inputs.size(); ++i)
            if (isLearned(node, i) || (rearranges && weights.contains(node.outputs[0])) ||
                (addsBias && products.contains(node.inputs[1 - i])))
                weights.insert(node.inputs[i]);
    }
    return weights;
}

/// The values that nothing reads but the operands for which `test` holds.
template <typename Test>
NameSet readOnlyAs(const ModelFile& file, Test test) {
    std::unordered_map<std::string, Index> counts;
    for (const Node& node : file.nodes)
        for (std::size_t i = 0; i < node.inputs.size(); ++i)
            if (!node.inputs[i].empty() && test(node, i))
                ++counts[node.inputs[i]];
    NameSet names;
    for (const auto& [name, count] : counts)
        if (file.uses.at(name).all == count)
            names.insert(name);
    return names;
}

bool isFinite(const StoredTensor& tensor) {
    return !tensor.value || statisticsOf(tensor.value).finite();
}

bool isUniform(const StoredTensor& tensor) {
    if (!tensor.value)
        return false;
    const Statistics summary = statisticsOf(tensor.value);
    return summary.min == summary.max;
}

/// Whether PyTorch made the name up: "12", "onnx::Mul_12" or "/fc/Constant_output_0".
bool isMadeUp(const std::string& name) {
    return name.find_first_not_of("0123456789") == std::string::npos ||
           name.starts_with("onnx::") || name.starts_with("val_") ||
           name.find("Constant") != std::string::npos || name.starts_with('/');
}

void findListedWeights(ModelFile& file, const ExportedProgram& program) {
    const NameSet learned = layerWeights(file);
    NameSet stored;
    for (const StoredTensor& tensor : file.tensors)
        stored.insert(tensor.name);
    const auto isStored = [&](const std::string& name) { return stored.contains(name); };
    const auto isWeight = [&](const StoredTensor& tensor) {
        if (program.parameters.contains(tensor.name))
            return true;
        if (!tensor.isInitializer || program.buffers.contains(tensor.name))
            return false;
        if (program.foldedFrom.contains(tensor.name)) {
            // A constant may take no more than its shape or its type from a parameter.
            const std::vector<std::string> sources = program.parametersIn(tensor.name);
            return !sources.empty() &&
                   !(std::ranges::all_of(sources, isStored) && isUniform(tensor));
        }
        // The bias that a fused batch normalisation leaves has no record, and early releases of
        // the exporter keep none at all.
        return tensor.name.ends_with("_bias") ||
               (tensor.type.size() > 1 &&
                (learned.contains(tensor.name) || program.foldedFrom.empty()));
    };
    for (StoredTensor& tensor : file.tensors)
        tensor.isWeight = tensor.isWeight && isWeight(tensor);
}

void findUnlistedWeights(ModelFile& file) {
    const NameSet learned = layerWeights(file);
    const NameSet settings = readOnlyAs(file, [](const Node& node, std::size_t operand) {
        return operand > 0 && isOneOf(node, {"Pow", "Clip"});
    });
    // Some converters write no initializers, and keep every parameter as a Constant node.
    const bool allAreNodes =
        std::ranges::none_of(file.tensors,
                             [](const StoredTensor& t) { return t.isWeight && t.isInitializer; }) &&
        std::ranges::any_of(file.tensors, [&](const StoredTensor& t) {
            return t.isWeight && learned.contains(t.name);
        });
    const auto isWeight = [&](const StoredTensor& tensor) {
        const bool single = tensor.type.size() == 1;
        if (tensor.isInitializer)
            return !single || (file.isFromPyTorch ? !tensor.name.starts_with("val_")
                                                  : !settings.contains(tensor.name));
        if (file.isFromPyTorch && isMadeUp(tensor.name))
            return false;
        return tensor.type.rank() > 0 && isFinite(tensor) &&
               (learned.contains(tensor.name) || (allAreNodes && !single));
    };
    for (StoredTensor& tensor : file.tensors)
        tensor.isWeight = tensor.isWeight && isWeight(tensor);
}

/// The parameters that a call's nodes read although the call has no operand that they could be.
NameSet literalsOf(const AtenCall& call, const ModelFile& file, const ExportedProgram& program) {
    NameSet read;
    for (const std::size_t node : call.nodes)
        read.insert(file.nodes[node].inputs.begin(), file.nodes[node].inputs.end());
    for (const std::string& operand : call.operands) {
        const auto placeholder = program.placeholders.find(operand);
        const bool isStored =
            placeholder != program.placeholders.end() && !placeholder->second.empty();
        if (!read.contains(isStored ? placeholder->second : operand) &&
            (placeholder == program.placeholders.end() || !program.parameterOf(operand).empty()))
            return {};
    }
    for (const std::string& operand : call.operands)
        read.erase(std::string(program.parameterOf(operand)));
    std::erase_if(read,
                  [&](const std::string& name) { return !program.parameters.contains(name); });
    return read;
}

/// Points operands at copies of the tensors that they read.
class ConstantCopies {
public:
    explicit ConstantCopies(ModelFile& file) : m_tensors(file.tensors) {
        for (std::size_t i = 0; i < m_tensors.size(); ++i)
            m_positions[m_tensors[i].name] = i;
    }

    bool isStored(const std::string& name) const { return m_positions.contains(name); }

    void redirect(std::string& operand) {
        const auto original = m_positions.find(operand);
        if (original == m_positions.end())
            return;
        StoredTensor copy = m_tensors[original->second];
        operand += " as a constant";
        copy.name = operand;
        copy.isWeight = false;
        if (m_positions.emplace(operand, m_tensors.size()).second)
            m_tensors.push_back(std::move(copy));
    }

private:
    std::vector<StoredTensor>& m_tensors;
    std::unordered_map<std::string, std::size_t> m_positions;
};

void separateStatistics(ModelFile& file, ConstantCopies& copies) {
    std::unordered_map<std::string, std::string> originals;
    NameSet readOtherwise;
    for (Node& node : file.nodes) {
        if (isExportersCopy(file, node) && copies.isStored(node.inputs[0])) {
            originals[node.outputs[0]] = node.inputs[0];
            continue;
        }
        for (std::size_t i = 0; i < node.inputs.size(); ++i) {
            const auto copy = originals.find(node.inputs[i]);
            if (!isStatistic(node, i))
                readOtherwise.insert(
                    {node.inputs[i], copy == originals.end() ? node.inputs[i] : copy->second});
            else if (copy != originals.end())
                node.inputs[i] = copy->second;
        }
    }
    for (const ModelPort& output : file.outputs)
        readOtherwise.insert(output.name);
    std::erase_if(file.nodes, [&](const Node& node) {
        return originals.contains(node.outputs[0]) && !readOtherwise.contains(node.outputs[0]);
    });
    for (Node& node : file.nodes)
        for (std::size_t i = 0; i < node.inputs.size(); ++i)
            if (isStatistic(node, i) && readOtherwise.contains(node.inputs[i]))
                copies.redirect(node.inputs[i]);
}

} // namespace

bool isExportersCopy(const ModelFile& file, const Node& node) {
    return file.isFromPyTorch && node.type == "Identity" && node.name.starts_with("Identity_") &&
           node.inputs.size() == 1;
}

void separateConstants(ModelFile& file) {
    const ExportedProgram program(file);
    // A fused node may keep the call of only one of its parts, and so read a parameter that no call
    // names.
    std::unordered_set<std::string_view> named;
    for (const AtenCall& call : program.calls)
        for (const std::string& operand : call.operands)
            named.insert(program.parameterOf(operand));
    ConstantCopies copies(file);
    for (const AtenCall& call : program.calls) {
        const NameSet literals = literalsOf(call, file, program);
        for (const std::size_t node : call.nodes)
            for (std::string& operand : file.nodes[node].inputs)
                if (literals.contains(operand) && named.contains(operand))
                    copies.redirect(operand);
    }
    separateStatistics(file, copies);
}

void findWeights(ModelFile& file, const ExportedProgram& program) {
    const NameSet statistics = readOnlyAs(file, isStatistic);
    for (StoredTensor& tensor : file.tensors)
        tensor.isWeight =
            tensor.isWeight && !file.onlyShapes(tensor.name) && !statistics.contains(tensor.name);
    if (program)
        findListedWeights(file, program);
    else
        findUnlistedWeights(file);
}

} // namespace tapewalk::onnx
