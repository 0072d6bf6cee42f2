#pragma once

// The language's functions, as the engine's transforms call them.

#include "engine/language/runtime/interpreter.h"
#include "engine/transforms/transforms.h"

namespace tapewalk::language {

/// A call in which some positional arguments vary, as one tree, and the others stay as they are.
class PackedCall {
public:
    /// `varying` are positions. Their tree is the argument itself if there is one and `asTuple` is
    /// not set, and otherwise the tuple of them.
    PackedCall(Interpreter& interpreter, const Callable& function, Invocation invocation,
               std::vector<Index> varying, bool asTuple = false);
    /// All of the arguments vary.
    PackedCall(Interpreter& interpreter, const Callable& function, std::vector<Object> arguments);

    /// `items`, which are in step with the varying arguments, as one tree.
    Tree pack(std::span<const Object> items, Leaves leaves) const;
    Tree argument(Leaves leaves) const;
    /// Calls the function, in the scope that a transform has made.
    Object operator()(const Tree& argument) const;
    /// The same as a function of trees.
    Function function() const;

private:
    Interpreter& m_interpreter;
    const Callable& m_function;
    Invocation m_invocation;
    std::vector<Index> m_varying;
    bool m_asTuple;
};

/// A function that `transform` made from `source`: "grad(f)".
Object derivedFunction(Context& context, std::string_view transform, const Callable& source,
                       std::function<Object(Invocation&)> body);
void refuseKeywords(const Invocation& invocation, std::string_view function);

Object customFunction(Arguments& args);
/// `value`, which is being assigned to `variable`. A custom function takes that name, unless its
/// body is a function that the file has named.
Object namedAfter(Interpreter& interpreter, const Object& value, const std::string& variable);
/// with_vjp, with_jvp or with_vmap, by the name of the call.
Object withRule(Arguments& args);

// The deliberate faults of the lessons.

/// A jvp that takes the perturbations of the jvp calls around it for its own.
std::pair<Tree, Tree> confusedJvp(Context& context, const Function& f, const Tree& primals,
                                  const Tree& tangents);
/// A checkpoint whose replay draws new dropout masks.
Tree checkpointWithNewMasks(Context& context, const Function& f, const Tree& argument);

} // namespace tapewalk::language
