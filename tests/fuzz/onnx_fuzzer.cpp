#include "engine/formats/onnx.h"
#include "tests/fuzz/exercise.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
    tapewalk::fuzzing::exercise(tapewalk::OnnxModel::parse({data, size}).toProgram({}));
    return 0;
} catch (const tapewalk::Error&) {
    return 0;
}
