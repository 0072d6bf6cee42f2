#include "engine/language/runtime/context.h"

#include <algorithm>

namespace tapewalk::language {

void Context::notify(const std::string& notice) {
    if (std::ranges::find(notices, notice) == notices.end())
        notices.push_back(notice);
}

Index Context::nextSeed() {
    const Index number = draws.size() < statedSeeds.size() ? statedSeeds[draws.size()] : unusedSeed;
    unusedSeed = std::max(unusedSeed, number + 1);
    draws.push_back({recorder.outermostCall(), number});
    return (Index{1} << 31) + number;
}

} // namespace tapewalk::language
