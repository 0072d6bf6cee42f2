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
/// For x.name(…) and for x.name. Null if there is none.
const Builtin* findMethod(const std::string& name);
const Builtin* findProperty(const std::string& name);
bool isSkipped(const Builtin* builtin);
/// Other libraries' keywords, each with the parameter that it means where a function has that.
std::span<const std::pair<std::string_view, std::string_view>> keywordSpellings();
/// What to write in the place of a name that means nothing, after "; ". It may be empty.
std::string adviceOn(std::string_view name, std::vector<std::string_view> alsoKnown);

} // namespace tapewalk::language
