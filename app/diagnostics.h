#pragma once

#include "engine/tensor/error.h"

#include <vector>

namespace tapewalk::app {

/// The file that `place` lies in: `document`, unless it names another.
std::string fileOf(SourceSpan place, const std::string& document);
/// FILE:LINE:COLUMN, as far as those are known.
std::string positionOf(SourceSpan place, const std::string& document);

/// Errors, warnings and notes about one file.
class Diagnostics {
public:
    explicit Diagnostics(std::string file) : m_file(std::move(file)) {}

    /// Prints `FILE:LINE:COLUMN: severity: message` on stderr, then the line with the place marked.
    void print(std::string_view severity, const Error& error);

private:
    /// Empty if it is not at hand. A file that a model only names is never opened.
    std::string line(SourceSpan place);

    std::string m_file;
    /// Read when a line is first needed.
    std::string m_text;
    std::vector<std::uint32_t> m_lineStarts;
};

} // namespace tapewalk::app
