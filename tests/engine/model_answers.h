#pragma once

// Running models, and comparing the results with recorded answers.

#include "engine/formats/onnx.h"
#include "engine/transforms/joint_graph.h"

#include <QString>

namespace tapewalk::testing {

struct ModelResults {
    std::map<std::string, Tensor> outputs;
    std::map<std::string, Tensor> gradients;
};

ModelResults resultsOf(Program program, const DerivativeRequest& request = {});

/// Runs FOLDER/model.onnx on the INPUT.npy and cotangent.npy beside it, and says where the results
/// depart from expected.json by more than 2e-4 × (1 + |expected|). Empty if they do not.
QString departureOfModel(const std::filesystem::path& folder);

} // namespace tapewalk::testing
