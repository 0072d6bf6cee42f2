#pragma once

// The functions of the language, for completion, the palette and the help page.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tapewalk {

struct FunctionHelp {
    enum class Group : unsigned char {
        Document,
        Constants,
        Elementwise,
        Reductions,
        Shapes,
        Networks,
        Transforms,
        Python,
    };

    std::string name;
    /// "sum(x, axis=None, keepdims=False)".
    std::string signature;
    /// One sentence.
    std::string help;
    Group group = Group::Elementwise;
};

/// Group by group.
const std::vector<FunctionHelp>& libraryFunctions();
/// The function that a name means, be it another library's spelling ("ln"). Null if there is none.
const FunctionHelp* findFunction(std::string_view name);
/// "Inputs and outputs", "Constants", …
std::string_view toString(FunctionHelp::Group group);
/// "def", "for", …
std::span<const std::string_view> languageKeywords();

} // namespace tapewalk
