#include "engine/formats/recording/op_call.h"

#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk::recording {

namespace {

template <typename T>
const T& heldAs(const Argument& argument, std::string_view kind) {
    if (const T* held = std::get_if<T>(&argument.held))
        return *held;
    throw Error(fmt::format("an argument is not {}", kind));
}

bool isNull(const Argument& argument) {
    return std::holds_alternative<std::monostate>(argument.held);
}

double numberIn(const Argument& argument) {
    if (const auto* whole = std::get_if<Index>(&argument.held))
        return static_cast<double>(*whole);
    if (const auto* truth = std::get_if<bool>(&argument.held))
        return *truth;
    return heldAs<double>(argument, "a number");
}

} // namespace

TensorType OpCall::result(std::size_t position) const {
    if (position >= m_op.results.size() || !m_op.results[position])
        throw Error(fmt::format("it has no result {}", position + 1));
    return m_frame.typeOf(m_op.results[position]);
}

bool OpCall::wants(std::size_t position) const {
    return position < m_op.results.size() && m_op.results[position] &&
           m_frame.file()[m_op.results[position]].used;
}

const Argument& OpCall::argument(Key key) const {
    static const Argument none;
    if (key.position >= 0)
        return key.position < std::ssize(m_op.args) ? m_op.args[key.position] : none;
    const auto found = m_op.named.find(key.name);
    return found == m_op.named.end() ? none : found->second;
}

bool OpCall::has(Key key) const {
    return !isNull(argument(key));
}

bool OpCall::isValue(Key key) const {
    return std::holds_alternative<ValueId>(argument(key).held);
}

Value OpCall::valueOf(const Argument& argument) const {
    if (const auto* id = std::get_if<ValueId>(&argument.held))
        return m_frame.value(*id);
    const bool real = std::holds_alternative<double>(argument.held);
    return builder().literal(numberIn(argument), real ? builder().floatType() : DType::I64);
}

Value OpCall::withAxes(Key key, Index rank) const {
    const Value x = (*this)[key];
    if (x.rank() < rank)
        throw Error(fmt::format("found {}; expected at least {} axes", toString(x.shape()), rank));
    return x;
}

Value OpCall::promoted(Key key) const {
    return ops::cast((*this)[key], result().dtype);
}

std::span<const Argument> OpCall::items(Key key) const {
    return heldAs<std::vector<Argument>>(argument(key), "a list");
}

std::vector<Value> OpCall::valuesOf(std::span<const Argument> arguments) const {
    std::vector<Value> values;
    values.reserve(arguments.size());
    for (const Argument& each : arguments)
        values.push_back(isNull(each) ? Value() : valueOf(each));
    return values;
}

std::vector<ValueId> OpCall::ids(Key key) const {
    std::vector<ValueId> ids;
    for (const Argument& each : items(key))
        ids.push_back(heldAs<ValueId>(each, "a value"));
    return ids;
}

double OpCall::number(Key key) const {
    return numberIn(argument(key));
}

Index OpCall::integerOf(const Argument& argument) {
    // No size is larger, and sums of such numbers cannot overflow.
    constexpr Index farthest = Index{1} << 50;
    return std::clamp(heldAs<Index>(argument, "a whole number"), -farthest, farthest);
}

std::vector<Index> OpCall::integersOf(const Argument& argument) {
    const auto* list = std::get_if<std::vector<Argument>>(&argument.held);
    if (!list)
        return isNull(argument) ? std::vector<Index>() : std::vector{integerOf(argument)};
    std::vector<Index> integers(list->size());
    std::ranges::transform(*list, integers.begin(), integerOf);
    return integers;
}

std::string OpCall::text(Key key) const {
    return has(key) ? heldAs<std::string>(argument(key), "a string") : "";
}

Index OpCall::axis(Key key, Index rank) const {
    return normalizeAxis("dim", integer(key), std::max<Index>(rank, 1));
}

std::shared_ptr<const Block> OpCall::block(Key key) const {
    return heldAs<std::shared_ptr<const Block>>(argument(key), "a block");
}

} // namespace tapewalk::recording
