#include "engine/formats/npy.h"
#include "engine/tensor/error.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace tapewalk;
    Tensor tensor;
    try {
        tensor = decodeNpy({data, size});
    } catch (const Error&) {
        return 0;
    }
    if (!decodeNpy(encodeNpy(tensor)).identicalTo(tensor))
        std::abort();
    return 0;
}
