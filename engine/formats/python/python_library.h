#pragma once

#include "engine/formats/python/python_ops.h"

#include <set>

namespace tapewalk {

/// The imports and functions of resources/export, of which a script takes those that it uses.
class PythonLibrary {
public:
    explicit PythonLibrary(Framework framework);

    /// Names that a script's own variables must leave alone.
    std::set<std::string> names() const;
    /// What has to come before `code` for it to run.
    std::string preambleFor(std::string_view code) const;

private:
    struct Definition {
        std::string name;
        std::string text;
    };

    void read(std::string_view source);

    Framework m_framework;
    std::vector<Definition> m_imports;
    /// Each after those that it calls.
    std::vector<Definition> m_functions;
};

} // namespace tapewalk
