#pragma once

#include "engine/formats/recording/op_table.h"

namespace tapewalk::recording {

/// Nodes that give the op's recorded results, and whose backward step gives its recorded gradients.
/// On any other numbers they throw an Error that names the op.
Results lowerOpaque(const OpCall& call);

/// Why a run on other numbers is refused.
std::string cannotRunOpaque(std::string_view name);

} // namespace tapewalk::recording
