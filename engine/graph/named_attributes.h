#pragma once

// An op packs its static arguments in a way that only it knows. This is how others read them.
//
// | Ops                           | Attributes                                                   |
// |-------------------------------|--------------------------------------------------------------|
// | Reductions, softmax, norms    | axes (sorted, from the end), keepdims; eps for the norms     |
// | cumsum                        | axes (one), reversed                                         |
// | Convolutions and pooling      | size, stride, dilation, pad_before, pad_after; groups        |
// | slice, unslice, pad           | For each axis of the whole: whole, start, count, step, drop  |
// | take, scatter_add             | axis, batch_axes                                             |
// | concat, stack                 | axis (from the end)                                          |
//
// graphText() shows those of any node.

#include "engine/graph/compute_node.h"

#include <optional>
#include <variant>

namespace tapewalk {

using AttributeValue = std::variant<bool, Index, double, std::vector<Index>>;

struct NamedAttribute {
    std::string_view name;
    AttributeValue value;
};

using NamedAttributes = std::vector<NamedAttribute>;

NamedAttributes attributesOf(const ComputeNode& node);
std::optional<AttributeValue> findAttribute(const ComputeNode& node, std::string_view name);

/// The node must have an attribute of that name and type: `attribute<Axes>(node, "axes")`.
template <typename T>
T attribute(const ComputeNode& node, std::string_view name) {
    return std::get<T>(findAttribute(node, name).value());
}

} // namespace tapewalk
