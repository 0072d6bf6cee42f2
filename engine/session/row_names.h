#pragma once

#include "engine/graph/node_names.h"

#include <span>

namespace tapewalk {

/// Names for a list of nodes, no two of them alike. Equal labels give way to their paths, or are
/// numbered. A name of more than `room` characters then loses its leading parts, but never a number
/// or what tells it from another: `m.model.layers.3.mlp.up.weight` becomes `…3…mlp.up.weight`.
std::vector<std::string> rowNames(const NodeNames& names, std::span<const NodeId> nodes,
                                  std::size_t room);

} // namespace tapewalk
