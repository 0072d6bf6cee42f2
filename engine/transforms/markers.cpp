#include "engine/transforms/markers.h"

#include "engine/ops/common_rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {

namespace markers {
namespace {

constexpr Op marker(std::string_view name) {
    return {.name = name,
            .role = Op::Role::Marker,
            .shape = ops::sameAsOperand,
            .batch = ops::batchAligned};
}

} // namespace

constinit const Op argument = marker("argument");
constinit const Op barrier = marker("barrier");
constinit const Op call = marker("call");
constinit const Op result = marker("result");

Value mark(const Op& marker, Value value) {
    return ops::emit(marker, {value});
}

} // namespace markers

const CustomCall& CustomCall::of(const ComputeNode& call) {
    return static_cast<const CustomCall&>(*call.attributes.payload);
}

Value CustomCall::enter(Value argument) const {
    return pull ? markers::mark(markers::barrier, argument) : argument;
}

Value emitCall(std::shared_ptr<const CustomCall> rules, std::span<const Value> bodyResults,
               std::span<const Value> arguments) {
    std::vector<Value> operands(bodyResults.begin(), bodyResults.end());
    operands.insert(operands.end(), arguments.begin(), arguments.end());
    return operands[0].builder().emit(markers::call, operands, {.payload = std::move(rules)});
}

Value emitResult(Value call, std::size_t position) {
    return ops::emit(markers::result, {Call(call)[position], call},
                     {{static_cast<Index>(position)}});
}

std::size_t positionOf(const ComputeNode& result) {
    return static_cast<std::size_t>(result.attributes.ints[0]);
}

std::vector<Value> tensorLeaves(const Tree& result, const std::string& function) {
    std::vector<Value> leaves = result.leaves();
    if (leaves.empty() || !std::ranges::all_of(leaves, [](Value leaf) { return bool(leaf); }))
        throw Error(fmt::format("{} returns {}; expected tensors", function, result.describe()));
    return leaves;
}

std::vector<Value> leavesLike(const Tree& found, const Tree& expected, const std::string& what,
                              const std::string& like, SourceSpan place) {
    if (!found.sameStructure(expected))
        throw Error(fmt::format("{} {}; expected {}, like {}", what, found.describe(),
                                expected.describe(), like),
                    place);
    std::vector<Value> leaves = found.leaves();
    const std::vector<Value> models = expected.leaves();
    for (std::size_t i = 0; i < leaves.size(); ++i) {
        if (!leaves[i] || !isFloat(models[i].dtype())) {
            leaves[i] = {};
        } else if (leaves[i].shape() == models[i].shape() || leaves[i].node().isLiteral()) {
            leaves[i] =
                ops::broadcastTo(ops::cast(leaves[i], models[i].dtype()), models[i].shape());
        } else {
            throw Error(fmt::format("{} {} for {}; expected {}", what, Tree(leaves[i]).describe(),
                                    expected.paths(like)[i], Tree(models[i]).describe()),
                        place);
        }
    }
    return leaves;
}

} // namespace tapewalk
