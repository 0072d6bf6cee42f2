#include "engine/formats/lowerings/recurrence.h"

#include "engine/ops/ops.h"

namespace tapewalk::lowerings {

Value named(Value value, std::string name) {
    value.builder().name(value, std::move(name));
    return value;
}

std::vector<Value> lstmStep(Value c, const std::function<Value(LstmGate, Value c)>& gate,
                            const Op& squash) {
    const Value admit = named(gate(LstmGate::Input, c), "input_gate");
    const Value kept = named(gate(LstmGate::Forget, c), "forget_gate") * c;
    const Value candidate = named(gate(LstmGate::Candidate, c), "candidate");
    c = named(kept + admit * candidate, "c");
    const Value release = named(gate(LstmGate::Output, c), "output_gate");
    return {named(release * squash(c), "h"), c};
}

} // namespace tapewalk::lowerings
