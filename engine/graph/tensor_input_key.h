#pragma once

#include "engine/graph/ids.h"

#include <string>
#include <vector>

namespace tapewalk {

/// Names an input: User{id}, or Tangent{of, pass}. Compares and hashes by structure.
class TensorInputKey {
public:
    /// `id` indexes KeyTable::users.
    static TensorInputKey user(std::uint32_t id);

    bool isTangent() const { return !m_passes.empty(); }
    TensorInputKey tangentOf(DiffPassId pass) const;
    /// The user key at the bottom of the chain.
    TensorInputKey primalRoot() const { return user(m_user); }
    /// For a tangent: the key that it perturbs, and the pass that does.
    TensorInputKey of() const;
    DiffPassId pass() const { return m_passes.back(); }

    std::uint32_t userId() const { return m_user; }
    /// The chain's passes, innermost first.
    const std::vector<DiffPassId>& passes() const { return m_passes; }
    std::size_t hash() const;
    bool operator==(const TensorInputKey&) const = default;

private:
    std::uint32_t m_user = 0;
    std::vector<DiffPassId> m_passes;
};

} // namespace tapewalk

template <>
struct std::hash<tapewalk::TensorInputKey> {
    std::size_t operator()(const tapewalk::TensorInputKey& key) const { return key.hash(); }
};
