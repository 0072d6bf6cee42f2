#pragma once

#include "app/options.h"
#include "engine/debugger/walk.h"
#include "engine/language/annotations.h"
#include "engine/language/reader.h"

namespace tapewalk::app {

/// The file that a command works on, under the options that override its own settings.
class OpenedFile {
public:
    explicit OpenedFile(const Options& options);

    const Annotations& annotations() const { return m_annotations; }
    const DerivativeRequest& derivativeRequest() const { return m_request; }
    /// The tensor of --cotangent, if it was given.
    const Tensor& cotangent() const { return m_cotangent; }

    /// A fresh reading each time, since differentiating uses one up.
    Program program();
    /// The first call also reports on stderr what was assumed, and which `#:` lines had no effect.
    std::shared_ptr<const Problem> problem(const DerivativeRequest& request);
    std::shared_ptr<const Problem> problem() { return problem(m_request); }
    PlanRequest planRequest(const Problem& problem) const;
    std::shared_ptr<const Walk> walk();

private:
    const Options& m_options;
    ReadOptions m_reading;
    std::optional<Program> m_unused;
    Annotations m_annotations;
    DerivativeRequest m_request;
    Tensor m_cotangent;
    bool m_reported = false;
};

} // namespace tapewalk::app
