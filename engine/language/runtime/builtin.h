#pragma once

// How a function of the library is declared, and how it sees its arguments.

#include "engine/language/library.h"
#include "engine/language/runtime/conversions.h"
#include "engine/language/syntax/messages.h"

#include <forward_list>

namespace tapewalk::language {

class Arguments;
class Interpreter;
struct Meaning;

struct Declaration {
    /// As in Python: "sum(x, axis=None, *, keepdims=False)". Defaults are numbers, 'words', True,
    /// False or None. A name that begins with a dot is only a method, and one with `@` an
    /// attribute. `shape+` may be given as one list or as several arguments.
    std::string_view signature;
    /// One sentence. Without it, the function is another library's spelling, and is not listed.
    std::string_view help;
    Object (*function)(Arguments&) = nullptr;
};

struct Builtin {
    struct Parameter {
        std::string name;
        /// Unbound if it has to be given.
        Object fallback = Unbound{};
        enum class Kind : std::uint8_t { Plain, KeywordOnly, Gathers, Spreads, GathersKeywords };
        Kind kind = Kind::Plain;
    };

    Builtin(const Declaration& declaration, FunctionHelp::Group group);

    FunctionHelp help;
    std::vector<Parameter> parameters;
    Object (*function)(Arguments&);
    /// For a function that the op catalog declares.
    const Op* op = nullptr;
    /// For another library's function.
    const Meaning* meaning = nullptr;

private:
    Object fallbackOf(std::string_view text);

    std::forward_list<std::string> m_words;
};

/// A call's arguments, bound to a Builtin's parameters and looked up by their names.
class Arguments {
public:
    enum class Style : std::uint8_t { Bare, Method, Prefixed };

    /// Throws if they do not fit.
    Arguments(Interpreter& interpreter, const Builtin& builtin, Library library, Style style,
              Invocation& invocation);

    Interpreter& interpreter;
    Context& context;
    const Builtin& builtin;
    const Library library;
    const Style style;
    Invocation& invocation;

    const std::string& name() const { return builtin.help.name; }
    GraphBuilder& builder() const { return context.recorder.builder(); }
    /// In the order of the parameters.
    std::span<const Object> all() const { return m_values; }
    const Object& operator[](std::string_view parameter) const;
    /// Whether it is not None.
    bool has(std::string_view parameter) const { return !(*this)[parameter].is<None>(); }
    /// What `*parameter` gathered.
    std::span<const Object> rest() const { return m_rest; }

    Value tensor(std::string_view parameter) const;
    /// No value for None.
    Value optionalTensor(std::string_view parameter) const;
    Index integer(std::string_view parameter) const;
    std::vector<Index> integers(std::string_view parameter) const;
    double number(std::string_view parameter) const;
    bool flag(std::string_view parameter) const { return isTrue(context, (*this)[parameter]); }
    const std::string& text(std::string_view parameter) const;
    const Callable& function(std::string_view parameter) const;
    /// The parameter `seed`, or the next one of the file.
    Index seed() const;

    /// Whether the call means what it does in `other`, a library that departs from the rest as
    /// `difference` says. Throws if the file leaves that open.
    bool follows(Library other, std::string_view difference) const;

private:
    void bindPositional();
    void bindKeywords();
    std::string subject(std::string_view parameter) const;

    std::vector<Object> m_values;
    std::span<const Object> m_rest;
    bool m_hasTorchKeyword = false;
};

std::string_view nameOf(Library library);

} // namespace tapewalk::language
