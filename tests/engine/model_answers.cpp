#include "tests/engine/model_answers.h"

#include "engine/formats/file_cache.h"
#include "engine/formats/npy.h"
#include "tests/engine/case_answers.h"

namespace tapewalk::testing {

std::string departureOfModel(const std::filesystem::path& folder) try {
    const auto model = loadedFiles().model(folder / "model.onnx");
    Model::Options options;
    for (const ModelPort& port : model->inputs())
        options.inputs[port.name] = readNpy(folder / (port.name + ".npy"));
    DerivativeRequest request;
    if (std::filesystem::exists(folder / "cotangent.npy"))
        request.seed = readNpy(folder / "cotangent.npy");
    Results results = valueAndGradients(model->toProgram(options), request);
    const QJsonObject expected = readJson(folder / "expected.json");
    std::erase_if(results.gradients, [&](const Results::Named& gradient) {
        return !expected["gradients"].toObject().contains(gradient.name.c_str());
    });
    return departureFromJson(results, expected, 2e-4);
} catch (const Error& error) {
    return error.what();
}

} // namespace tapewalk::testing
