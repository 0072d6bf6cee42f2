#include "engine/graph/named_attributes.h"

#include "engine/graph/op.h"

namespace tapewalk {

NamedAttributes attributesOf(const ComputeNode& node) {
    return node.op->named ? node.op->named(node.attributes) : NamedAttributes();
}

std::optional<AttributeValue> findAttribute(const ComputeNode& node, std::string_view name) {
    for (NamedAttribute& named : attributesOf(node))
        if (named.name == name)
            return std::move(named.value);
    return std::nullopt;
}

} // namespace tapewalk
