#include "engine/language/annotations.h"
#include "engine/language/reader.h"
#include "tests/fuzz/exercise.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
    tapewalk::readAnnotations({data, size});
    tapewalk::fuzzing::exercise(tapewalk::readTape({data, size}));
    return 0;
} catch (const tapewalk::Error&) {
    return 0;
}
