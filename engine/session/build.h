#pragma once

#include "engine/session/source.h"

namespace tapewalk {

/// A walk, and what it was made from.
struct Build {
    std::shared_ptr<const Walk> walk;
    Source source;
    PlanRequest request;
    /// Set if no plan fits the request. The graph is still worth showing, so the walk then has the
    /// last plan that did fit, or stores everything.
    std::optional<Error> planError;
};

/// The walk of `source`, which repeats only those stages of `last` that the changes in the text
/// bear on. If anything but the text has changed, pass an empty `last`. `preview` stands in for the
/// source's own plan. A seed that no longer fits the text is dropped. Throws Error.
Build buildWalk(Source source, const Build& last = {},
                const std::optional<PlanRequest>& preview = {}, const std::stop_token& stop = {});

} // namespace tapewalk
