#pragma once

#include "engine/graph/graph_builder.h"

namespace tapewalk {

/// A forward computation that is ready to be differentiated: what reading a file gives. Its
/// builder is still open, because custom rules are traced on demand.
struct Program {
    struct Output {
        std::string name;
        Value value;
    };
    /// A gradient that the file's author worked out by hand.
    struct Claim {
        Value input;
        Value gradient;
        SourceSpan place;
    };

    std::unique_ptr<GraphBuilder> builder = std::make_unique<GraphBuilder>();
    /// The first is differentiated, unless another is asked for.
    std::vector<Output> outputs;
    /// Values to draw even if no output needs them. They are never run.
    std::vector<Value> shown;
    std::vector<Claim> claims;
    /// What the user should be told: a size or a value that had to be assumed.
    std::vector<std::string> notices;
    /// Set if the graph can be drawn but not run; says why.
    std::string cannotRun;
    /// Whatever the custom rules need in order to be called.
    std::shared_ptr<void> context;
};

} // namespace tapewalk
