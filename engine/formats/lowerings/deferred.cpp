#include "engine/formats/lowerings/deferred.h"

#include <algorithm>

namespace tapewalk::lowerings {

namespace {

struct Deferred : Payload {
    TensorType type;
    std::function<Tensor()> read;
};

constinit const Op deferredOp{
    .name = "load",
    .shape =
        [](const Signature& call) {
            return static_cast<const Deferred&>(*call.attributes.payload).type;
        },
    .kernel =
        [](const KernelRequest& request) {
            return makeKernel([payload = request.attributes.payload](const Buffers& io) {
                const auto& deferred = static_cast<const Deferred&>(*payload);
                const Tensor tensor = deferred.read().cast(deferred.type.dtype);
                std::copy_n(tensor.data(), deferred.type.bytes(), io.out<std::byte>());
            });
        },
};

} // namespace

Value deferredConstant(GraphBuilder& builder, TensorType type, std::function<Tensor()> read) {
    const auto payload = std::make_shared<Deferred>();
    payload->type = std::move(type);
    payload->read = std::move(read);
    return builder.emit(deferredOp, {}, {.payload = payload});
}

} // namespace tapewalk::lowerings
