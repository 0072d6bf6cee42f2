#include "engine/language/value_text.h"

#include "engine/execution/evaluate.h"
#include "engine/language/reader.h"

namespace tapewalk {

Tensor readValue(std::string_view text) {
    const Program program = readTape("input(" + std::string(text) + ")");
    if (program.builder->inputs().size() != 1)
        throw Error("expected one value");
    return materialize(program.builder->inputs()[0].initializer);
}

} // namespace tapewalk
