#pragma once

#include "engine/tensor/shape.h"

#include <cstddef>
#include <memory>
#include <type_traits>

namespace tapewalk {

/// The memory of one run. The result is dense, and overlaps nothing else.
struct Buffers {
    void* result = nullptr;
    const void* const* operands = nullptr;
    std::byte* workspace = nullptr;

    template <typename T>
    T* out() const {
        return static_cast<T*>(result);
    }
    template <typename T>
    const T* in(std::size_t operand) const {
        return static_cast<const T*>(operands[operand]);
    }
};

/// Code that is already chosen for a dtype, shape and strides. Running it allocates nothing.
struct Kernel {
    using Function = void (*)(const void* state, const Buffers&);

    Function function = nullptr;
    std::shared_ptr<const void> state;
    Index workspaceBytes = 0;

    void operator()(const Buffers& buffers) const { function(state.get(), buffers); }
};

/// Wraps a callable that takes Buffers. One without captures needs no state.
template <typename Body>
Kernel makeKernel(Body body, Index workspaceBytes = 0) {
    if constexpr (std::is_empty_v<Body> && std::is_default_constructible_v<Body>)
        return {[](const void*, const Buffers& io) { Body{}(io); }, nullptr, workspaceBytes};
    else
        return {[](const void* self, const Buffers& io) { (*static_cast<const Body*>(self))(io); },
                std::make_shared<const Body>(std::move(body)), workspaceBytes};
}

/// `bytes`, rounded up to whole cache lines.
constexpr Index alignedSize(Index bytes) {
    return (bytes + 63) / 64 * 64;
}

} // namespace tapewalk
