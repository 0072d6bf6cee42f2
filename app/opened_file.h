#pragma once

#include "app/options.h"
#include "engine/session/source.h"

namespace tapewalk::app {

/// The file that a command works on, under the options that override its own settings.
class OpenedFile {
public:
    explicit OpenedFile(const Options& options);

    Annotations annotations() const { return readAnnotations(m_source.text); }
    const Source& source() const { return m_source; }
    DerivativeRequest derivativeRequest() const { return m_source.request(); }
    /// The tensor of --cotangent, if it was given.
    const Tensor& cotangent() const { return m_cotangent; }

    /// The first call also reports on stderr what was assumed, and which `#:` lines had no effect.
    std::shared_ptr<const Problem> problem(const DerivativeRequest& request);
    std::shared_ptr<const Problem> problem() { return problem(derivativeRequest()); }
    PlanRequest planRequest(const Problem& problem) const { return m_source.planRequest(problem); }
    std::shared_ptr<const Walk> walk();
    /// Every file that the command has read to make `joint`, which it must not write over.
    std::vector<std::filesystem::path> sources(const JointGraph& joint) const;

private:
    const Options& m_options;
    Source m_source;
    Tensor m_cotangent;
    bool m_reported = false;
};

} // namespace tapewalk::app
