#include "engine/checkpointing/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <locale>
#include <sstream>

namespace tapewalk {
namespace {

/// More than any workload holds, and still far from overflow.
constexpr double largestBudget = 0x1p62;

/// "kb" is 1000 bytes; "kib" and a bare "k" are 1024.
std::optional<double> bytesPerUnit(std::string_view unit) {
    if (unit.empty() || unit == "b" || unit == "byte" || unit == "bytes")
        return 1;
    const std::size_t power = std::string_view("kmgtp").find(unit.front());
    const std::string_view rest = unit.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib"))
        return std::nullopt;
    return std::pow(rest == "b" ? 1000.0 : 1024.0, static_cast<double>(power + 1));
}

} // namespace

Budget Budget::parse(std::string_view text) {
    std::istringstream stream{std::string(text)};
    stream.imbue(std::locale::classic());
    double amount = 0;
    if (stream >> amount && amount >= 0) {
        std::string unit;
        for (char letter = 0; stream >> letter;)
            unit += std::tolower(letter, std::locale::classic());
        if (unit == "%")
            return {amount, true};
        if (const auto scale = bytesPerUnit(unit))
            return {std::floor(std::min(amount * *scale, largestBudget)), false};
    }
    throw Error(fmt::format("cannot read the budget '{}'; expected bytes (4096), a size (64MiB) or "
                            "a share of the peak under none (40%)",
                            text));
}

std::string Budget::toString() const {
    if (percent)
        return fmt::format("{}%", amount);
    Index count = resolve(0);
    std::string_view unit;
    for (const std::string_view larger : {"KiB", "MiB", "GiB", "TiB"}) {
        if (count == 0 || count % 1024 != 0)
            break;
        count /= 1024;
        unit = larger;
    }
    return fmt::format("{}{}", count, unit);
}

Index Budget::resolve(Index peakUnderNone) const {
    if (percent && amount == 100)
        return peakUnderNone;
    const double bytes = percent ? amount * static_cast<double>(peakUnderNone) / 100 : amount;
    return static_cast<Index>(std::min(bytes, largestBudget));
}

} // namespace tapewalk
