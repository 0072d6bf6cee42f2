#pragma once

// The transforms of JAX. Each calls its function once, inside a scope of its own, and adds what it
// derives to the builder of its arguments, so they nest in any order.

#include "engine/transforms/tree.h"

#include <functional>

namespace tapewalk {

/// A function from a tree to a tree. Several arguments are one tuple.
struct Function {
    std::function<Tree(const Tree&)> call;
    /// For scopes, passes and errors.
    std::string name = "f";
    /// Names for the keys of arguments that have none. A single name is the whole argument's;
    /// several are those of the tuple's children.
    std::vector<std::string> parameters = {"x"};

    Tree operator()(const Tree& argument) const { return call(argument); }
};

/// What `f` calls each leaf of an argument: "x", "params.w".
std::vector<std::string> leafNames(const Function& f, const Tree& argument);

/// `f` must give one scalar. Its argument's leaves must be floats.
Function grad(const Function& f);
/// Gives the tuple (value, gradient).
Function valueAndGrad(const Function& f);
/// Gives the result's tree, with the argument's tree in the place of each leaf.
Function jacfwd(const Function& f);
Function jacrev(const Function& f);
Function hessian(const Function& f);

/// The result and its tangent.
std::pair<Tree, Tree> jvp(const Function& f, const Tree& primals, const Tree& tangents);
/// The result, and the function from its cotangent to the cotangent of `primals`.
std::pair<Tree, Function> vjp(const Function& f, const Tree& primals);

/// A batch axis, or nothing for a leaf that is the same throughout the batch.
using BatchAxis = std::optional<Index>;
/// Gives one entry for each leaf of a tree. An empty function means axis 0 for all.
using BatchAxes = std::function<std::vector<BatchAxis>(const Tree&)>;
Function vmap(const Function& f, const BatchAxes& inAxes = {}, const BatchAxes& outAxes = {});

} // namespace tapewalk
