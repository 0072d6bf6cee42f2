#pragma once

#include "engine/graph/op.h"

#include <functional>

namespace tapewalk::lowerings {

/// Gives `value` a variable's name in the present scope.
Value named(Value value, std::string name);

enum class LstmGate : std::uint8_t { Input, Forget, Candidate, Output };
/// One step of an LSTM, which gives h and the new c. `gate` gives a gate after its activation, and
/// may look at the c that it is handed.
std::vector<Value> lstmStep(Value c, const std::function<Value(LstmGate, Value c)>& gate,
                            const Op& squash);

} // namespace tapewalk::lowerings
