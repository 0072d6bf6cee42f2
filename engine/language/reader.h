#pragma once

#include "engine/transforms/program.h"

#include <filesystem>
#include <map>

namespace tapewalk {

struct ReadOptions {
    /// The folder within which the text may load files. If empty, it may load none.
    std::filesystem::path folder;
    /// Values that replace those of the text, by the input's name. They may change its shape.
    std::map<std::string, Tensor> inputs;
    /// Sizes for a model's named dimensions.
    std::map<std::string, Index> dimensions;
    std::stop_token stop;
};

/// Runs the text of a `.tape` file once, to build its graph. Throws Error.
Program readTape(std::string_view text, const ReadOptions& options = {});

} // namespace tapewalk
