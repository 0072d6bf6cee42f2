#pragma once

#include "engine/tensor/error.h"

#include <vector>

namespace tapewalk::app {

/// Errors, warnings and notes about one file.
class Diagnostics {
public:
    explicit Diagnostics(std::string file) : m_file(std::move(file)) {}

    /// Prints `FILE:LINE:COLUMN: severity: message` on stderr, then the line with the place marked.
    void print(std::string_view severity, const Error& error);

private:
    /// Empty if the file no longer has it.
    std::string_view line(std::uint32_t number);

    std::string m_file;
    /// Read when a line is first needed.
    std::string m_text;
    std::vector<std::uint32_t> m_lineStarts;
};

} // namespace tapewalk::app
