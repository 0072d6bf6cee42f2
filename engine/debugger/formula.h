#pragma once

#include "engine/graph/op.h"

namespace tapewalk {

/// An expression in plain text and in TeX's math mode.
struct Formula {
    std::string text;
    std::string tex;
    Notation::Level level = Notation::Atom;

    static Formula name(std::string_view label);
    static Formula number(double value);
    /// A node's op, in its notation, on operands that are bracketed where they must be.
    static Formula of(const ComputeNode& node, std::span<const Formula> operands);

    /// A name with the bar of an adjoint, or the dot of a tangent.
    static Formula derivative(std::string_view label, bool adjoint);
    /// In brackets, unless it binds at least as tightly as `level`.
    Formula within(Notation::Level least) const;
};

/// A label in TeX's math mode: `x1` is x_{1}, and `loss` is upright. Characters beyond ASCII stay.
std::string texName(std::string_view label);

} // namespace tapewalk
