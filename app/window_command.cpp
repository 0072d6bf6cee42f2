#include "app/options.h"
#include "engine/tensor/error.h"
#include "ui/shell/application.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace tapewalk::app {
namespace {

/// Without one, Qt would abort.
bool hasDisplay() {
#if defined(_WIN32) || defined(__APPLE__)
    return true;
#else
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                               [](const char* name) {
                                   const char* value = std::getenv(name);
                                   return value && *value;
                               });
#endif
}

} // namespace

int windowCommand(const Options& options, char** argv) {
    if (!hasDisplay())
        throw Error("there is no display for the window");
    int windowArguments = 1;
    return ui::runWindow(windowArguments, argv, options.file);
}

} // namespace tapewalk::app
