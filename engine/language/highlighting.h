#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tapewalk {

struct Highlight {
    enum class Kind : std::uint8_t {
        Name,
        Keyword,
        /// The name of one of the library's functions, before a bracket.
        Function,
        /// The name after `def`.
        Definition,
        /// Also `pi`, `inf`, `nan`, `True`, `False` and `None`.
        Number,
        String,
        Operator,
        Comment,
        /// A `#:` line.
        Annotation,
        Invalid,
    };

    Kind kind = Kind::Name;
    /// In bytes of the line.
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
};

/// The tokens of one line, however faulty. `state` is 0 before the first line, and carries an open
/// docstring from each line to the next.
std::vector<Highlight> highlightLine(std::string_view line, int& state);

} // namespace tapewalk
