#pragma once

// Whether Tapewalk computes what the framework computed.

#include "engine/checkpointing/plan.h"
#include "engine/execution/gradients.h"
#include "engine/formats/recording.h"

namespace tapewalk::recording {

struct Agreement {
    bool agrees = true;
    /// One or two sentences, which say so either way.
    std::string text;
    /// If not, the path of the first node that differs, and its place.
    std::string node;
    SourceSpan place;
};

/// Runs the recording on its own numbers, and compares the losses and the gradients. If `results`
/// are given, they are those of such a run, in reverse mode and from the first output.
Agreement compareWithFramework(const std::shared_ptr<const File>& file,
                               const tapewalk::Results* results = nullptr,
                               const std::stop_token& stop = {});

/// What the framework kept for the backward pass, beside what `plan` holds, and why the two differ
/// if they do by more than a tenth. Empty if the framework's figure is not known.
std::string compareSavedBytes(const File& file, const Plan& plan);

/// Whether a run of `joint` gives the results that are compared.
bool runsAsRecorded(const JointGraph& joint, const DerivativeRequest& request);

} // namespace tapewalk::recording
