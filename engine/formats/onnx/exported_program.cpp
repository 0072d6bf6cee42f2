#include "engine/formats/onnx/exported_program.h"

#include "engine/formats/onnx/exporter_text.h"

#include <algorithm>

namespace tapewalk::onnx {

namespace {

/// From "%mul : [num_users=1] = call_function[target=torch.ops.aten.mul.Tensor](args = (%x, 2),
/// kwargs = {})".
AtenCall readAtenCall(std::string_view text) {
    AtenCall call{.target = std::string(textBetween(text, "target=torch.ops.", "]")),
                  .arguments = std::string(textBetween(text, "(args = (", "), kwargs"))};
    const std::vector<std::string> pieces = piecesOf(text, '%');
    for (std::size_t i = 2; i < pieces.size(); ++i)
        call.operands.push_back(pieces[i].substr(0, pieces[i].find_first_of(",)]}")));
    return call;
}

} // namespace

ExportedProgram::ExportedProgram(const ModelFile& file) {
    // Lines such as "p_fc_weight: PARAMETER target='fc.weight'", and then those of the outputs.
    const std::string_view signature =
        file.metadata["pkg.torch.export.ExportedProgram.graph_signature"];
    for (const std::string& line :
         piecesOf(signature.substr(0, signature.find("# outputs")), '\n')) {
        const std::size_t colon = line.find(": ");
        if (colon == std::string::npos)
            continue;
        const std::string target(textBetween(line, "target='", "'"));
        placeholders[line.substr(0, colon)] = target;
        if (!target.empty())
            (line.find(": PARAMETER") == colon ? parameters : buffers).insert(target);
    }

    for (const auto& [name, metadata] : file.valueMetadata) {
        // A list of strings, so that every second piece is a name.
        std::vector<std::string> pieces =
            piecesOf(metadata["pkg.onnxscript.optimizer.folded_from"], '\'');
        for (std::size_t i = 1; i < pieces.size(); i += 2)
            foldedFrom[name].push_back(std::move(pieces[i]));
    }

    std::unordered_map<std::string_view, std::size_t> known;
    for (std::size_t i = 0; i < file.nodes.size(); ++i) {
        const std::string_view text = file.nodes[i].metadata["pkg.torch.onnx.fx_node"];
        if (text.empty())
            continue;
        const auto [entry, isNew] = known.emplace(text, calls.size());
        if (isNew)
            calls.push_back(readAtenCall(text));
        calls[entry->second].nodes.push_back(i);
    }
}

std::string_view ExportedProgram::parameterOf(const std::string& operand) const {
    const auto found = placeholders.find(operand);
    if (found == placeholders.end() || !parameters.contains(found->second))
        return {};
    return found->second;
}

std::vector<std::string> ExportedProgram::parametersIn(const std::string& tensor) const {
    if (parameters.contains(tensor))
        return {tensor};
    std::vector<std::string> found;
    if (const auto sources = foldedFrom.find(tensor); sources != foldedFrom.end())
        std::ranges::copy_if(sources->second, std::back_inserter(found),
                             [this](const std::string& name) { return parameters.contains(name); });
    return found;
}

} // namespace tapewalk::onnx
