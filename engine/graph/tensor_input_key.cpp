#include "engine/graph/tensor_input_key.h"

#include "engine/graph/hash.h"

#include <cassert>

namespace tapewalk {

TensorInputKey TensorInputKey::user(std::uint32_t id) {
    TensorInputKey key;
    key.m_user = id;
    return key;
}

TensorInputKey TensorInputKey::tangentOf(DiffPassId pass) const {
    TensorInputKey key = *this;
    key.m_passes.push_back(pass);
    return key;
}

TensorInputKey TensorInputKey::of() const {
    assert(isTangent());
    TensorInputKey key = *this;
    key.m_passes.pop_back();
    return key;
}

std::size_t TensorInputKey::hash() const {
    std::uint64_t hash = m_user;
    for (const DiffPassId pass : m_passes)
        hash = mixHash(hash, pass.index());
    return hash;
}

} // namespace tapewalk
