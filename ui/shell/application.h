#pragma once

#include <string>

namespace tapewalk::ui {

/// Shows the window until it is closed, and returns the exit status. It opens `file` (UTF-8), or
/// if that is empty the last document or the first lesson.
int runWindow(int& argc, char** argv, const std::string& file);

} // namespace tapewalk::ui
