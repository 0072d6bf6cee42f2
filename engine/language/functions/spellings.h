#pragma once

// Which function a name means, in Tapewalk's spelling or in another library's.

#include "engine/language/runtime/builtin.h"

namespace tapewalk::language {

/// Own for a module that is not known.
Library libraryOf(std::string_view path);
/// What a dotted name means: a function, a number, or else just the Module of that path.
Object findMember(Context& context, const std::string& path);
/// What a bare name means if the file has not assigned it. Unbound if nothing.
Object findPredefined(Context& context, const std::string& name,
                      std::span<const std::string> openModules);
/// The function that a name means in a Translation. Null if there is none.
const Builtin* findForMeaning(std::string_view name);
Object functionObject(Context& context, const Builtin& builtin, Library library);

struct Method {
    /// Null if there is none.
    const Builtin* builtin = nullptr;
    /// Whose it is, or would have been.
    Library library = Library::Own;
};
/// For x.name(…) and for x.name.
Method findMethod(const Context& context, const Object& receiver, const std::string& name);
Method findProperty(const Context& context, const Object& receiver, const std::string& name);
bool isSkipped(const Builtin* builtin);
/// Other libraries' keywords, each with the parameter that it means where a function has that.
std::span<const std::pair<std::string_view, std::string_view>>
keywordSpellings(const Builtin& builtin, Library library);
/// What to write in the place of a name that means nothing, after "; ". It may be empty.
std::string adviceOn(std::string_view name, std::vector<std::string_view> alsoKnown);

} // namespace tapewalk::language
