#pragma once

#include "engine/transforms/transforms.h"

namespace tapewalk {

/// A function with optional rules of its own. Calling it gives the body's values; transforms use
/// the rules. It is cheap to copy, and safe to share between threads if its callables are.
///
/// With one derivative rule, the other mode is its transpose. With neither, the body is
/// differentiated. Without a vmap rule, the body is batched. Rules are called only when a
/// transform needs them, so they may call the function itself.
class CustomFunction {
public:
    /// (primals, outputs, cotangents of the outputs) → cotangents of the primals.
    using Vjp = std::function<Tree(const Tree&, const Tree&, const Tree&)>;
    /// (primals, tangents) → tangents of the outputs. Missing tangents arrive as zeros.
    using Jvp = std::function<Tree(const Tree&, const Tree&)>;
    /// (inputs, an axis or none for each leaf) → (outputs, their common batch axis).
    using Vmap = std::function<std::pair<Tree, Index>(const Tree&, const std::vector<BatchAxis>&)>;

    explicit CustomFunction(Function body);

    // In what a derivative rule returns, a leaf without a value is zero. `place` is blamed for a
    // rule's faults.
    [[nodiscard]] CustomFunction withVjp(Vjp rule, SourceSpan place = {}) const;
    [[nodiscard]] CustomFunction withJvp(Jvp rule, SourceSpan place = {}) const;
    [[nodiscard]] CustomFunction withVmap(Vmap rule, SourceSpan place = {}) const;

    /// Messages call it `name`, and not by its body's name.
    [[nodiscard]] CustomFunction named(std::string name) const;

    Tree operator()(const Tree& argument) const;
    /// For grad, vmap and the other transforms.
    Function function() const;

    struct Definition {
        std::string name;
        Function body;
        Vjp vjp;
        Jvp jvp;
        Vmap vmap;
        SourceSpan vjpPlace;
        SourceSpan jvpPlace;
        SourceSpan vmapPlace;
    };
    const Definition& definition() const { return *m_definition; }

private:
    explicit CustomFunction(std::shared_ptr<const Definition> definition);

    std::shared_ptr<const Definition> m_definition;
};

} // namespace tapewalk
