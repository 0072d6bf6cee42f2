#pragma once

#include <string_view>

namespace tapewalk {

/// How an op is written in Python. It may call what resources/export defines.
///
/// | In a form        | Stands for                                                       |
/// |------------------|------------------------------------------------------------------|
/// | xp.              | torch. or jnp.                                                   |
/// | $0, $1, …        | An operand, as a tensor                                          |
/// | #0, #1, …        | An operand, which may be a plain number                          |
/// | $*               | All operands                                                     |
/// | {shape} {dtype}  | The result's                                                     |
/// | {seed} {eps} …   | One of the node's named attributes                               |
/// | {over}           | The axes of a reduction, with any keepdims                       |
/// | {only axis}      | The one axis of an op along rows                                 |
/// | {labels}         | The same axes, in a tensor with one more at the end              |
/// | {part} {widths}  | The subscript of a slice; the zeros around a padded operand      |
/// | {window}         | A sliding window's keyword arguments                             |
struct PythonForm {
    std::string_view op;
    std::string_view torch;
    /// If empty, the same.
    std::string_view jax;
};

/// Null if there is none. Some ops have further forms for special cases, named "op/case".
const PythonForm* findPythonForm(std::string_view op);

} // namespace tapewalk
