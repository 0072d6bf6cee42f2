// What a build without Qt answers in the place of the two commands that need it.

#include "app/options.h"
#include "engine/tensor/error.h"

namespace tapewalk::app {

int windowCommand(const Options&, char**) {
    throw Error("this Tapewalk was built without the window (TAPEWALK_GUI=OFF)");
}

ExitStatus exportCommand(const Options&) {
    throw Error("this Tapewalk was built without Qt (TAPEWALK_GUI=OFF), so it cannot export; "
                "run, trace, plan and check work");
}

} // namespace tapewalk::app
