#pragma once

// A `#: input` line replaces the value that the code gives an input. It ends in a fingerprint of
// that code, and counts only while the code still has it, so an edit of the input wins in any
// editor. A line without a fingerprint is untied, and counts as long as its shape fits.

#include "engine/graph/node_names.h"
#include "engine/language/annotations.h"

#include <map>

namespace tapewalk {

/// A text's untied `#: input` lines, and the code that they go with.
class UntiedInputs {
public:
    UntiedInputs() = default;
    /// `graph` is what the text gave.
    UntiedInputs(std::string_view text, const Graph& graph, const NodeNames& names);

    /// If `edited` has other code, ties those lines that it still has to the code as it was.
    std::string tiedIn(std::string_view edited) const;

private:
    std::string m_code;
    std::map<std::string, Annotations::Input> m_tied;
};

} // namespace tapewalk
