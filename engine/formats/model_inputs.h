#pragma once

// Fitting values to a model's inputs, and making some up where none are given.

#include "engine/formats/model.h"

namespace tapewalk {

/// Checks `shape` against the port, and notes in `sizes` what it makes of open dimensions. Throws
/// if a size differs from the port's, or from one that `sizes` already holds.
void fitShape(const ModelPort& port, const Shape& shape, std::map<std::string, Index>& sizes);

/// `given`, as `dtype`. Throws if that would change an integer input's numbers.
Tensor fitElements(const ModelPort& port, const Tensor& given, DType dtype);

/// The sizes of the open dimensions that `options` fixes, outright or by its inputs. Throws if it
/// names an input or a dimension that the model lacks.
std::map<std::string, Index> givenDimensions(const Model& model, const Model::Options& options);

/// The seed of the random values for an input that is not given. Throws if it needs a value.
Index seedOfInput(const Model& model, std::size_t input);

} // namespace tapewalk
