#include "engine/language/runtime/context.h"

#include <algorithm>

namespace tapewalk::language {

void Context::notify(const std::string& notice) {
    if (std::ranges::find(notices, notice) == notices.end())
        notices.push_back(notice);
}

} // namespace tapewalk::language
