#pragma once

#include "engine/tensor/error.h"

#include <fmt/format.h>

#include <vector>

namespace tapewalk::language {

template <typename... Parts>
[[noreturn]] void failAt(SourceSpan place, fmt::format_string<Parts...> message, Parts&&... parts) {
    throw Error(fmt::format(message, std::forward<Parts>(parts)...), place);
}

/// The interpreter supplies the place: that of the expression which it is working on.
template <typename... Parts>
[[noreturn]] void fail(fmt::format_string<Parts...> message, Parts&&... parts) {
    failAt({}, message, std::forward<Parts>(parts)...);
}

constexpr std::string_view adviceOnTwoLines =
    "to carry an expression over two lines, put it in brackets";

/// "; did you mean 'sin'?" for the candidate nearest to `name`, or nothing if none is near.
std::string didYouMean(std::string_view name, const std::vector<std::string_view>& candidates);
/// "1 value", "2 values".
std::string counted(std::size_t count, std::string_view noun);

} // namespace tapewalk::language
