#pragma once

#include "engine/checking/finding.h"
#include "engine/debugger/value_cache.h"

namespace tapewalk {

struct Source;

/// Looks for the mistakes that keep a program from learning, as docs/findings.md lists them. The
/// likeliest cause comes first. It takes no finite differences, and costs a few gradients.
///
/// `values` is a filled cache of a walk in reverse mode. `decisions` are those of its Program.
std::vector<Finding> findMistakes(ValueCache& values,
                                  std::span<const Program::Decision> decisions = {},
                                  const std::stop_token& stop = {});
/// The same, after running the problem.
std::vector<Finding> findMistakes(const std::shared_ptr<const Problem>& problem,
                                  std::span<const Program::Decision> decisions = {},
                                  const std::stop_token& stop = {});
/// The same for a document, under a request for reverse mode.
std::vector<Finding> findMistakes(const Source& source, const DerivativeRequest& request,
                                  const std::stop_token& stop = {});

} // namespace tapewalk
