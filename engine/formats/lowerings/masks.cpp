#include "engine/formats/lowerings/masks.h"

#include "engine/ops/ops.h"

namespace tapewalk::lowerings {

Value anyOf(Value x, const ops::Over& over) {
    return ops::greater(ops::sum(ops::cast(x, DType::I64), over), 0.0);
}

Value allOf(Value x, const ops::Over& over) {
    return ops::logicalNot(anyOf(ops::logicalNot(x), over));
}

} // namespace tapewalk::lowerings
