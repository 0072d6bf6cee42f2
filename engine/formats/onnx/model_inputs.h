#pragma once

// Fitting values to a model's inputs, and making some up where none are given.

#include "engine/formats/onnx/model_file.h"

namespace tapewalk::onnx {

/// Checks `shape` against the port, and notes in `sizes` what it makes of open dimensions. Throws
/// if a size differs from the port's, or from one that `sizes` already holds.
void fitShape(const ModelPort& port, const Shape& shape, std::map<std::string, Index>& sizes);

/// `given`, as `dtype`. Throws if that would change an integer input's numbers.
Tensor fitElements(const ModelPort& port, const Tensor& given, DType dtype);

/// The sizes of the open dimensions that `options` fixes, outright or by its inputs. Throws if it
/// names an input or a dimension that the model lacks.
std::map<std::string, Index> givenDimensions(const ModelFile& file,
                                             const OnnxModel::Options& options);

/// The names of the inputs' open dimensions, each once, in order.
std::vector<std::string> openDimensions(const ModelFile& file);

/// How an input that is not given is filled: floats by randn, and the rest by randint.
struct RandomInput {
    Index seed = 0;
    /// Integers lie below it, so that they can index the tables that the model looks them up in.
    Index bound = 2;
};
/// Whether random values cannot serve: the input decides a shape, or has none.
bool needsValue(const ModelFile& file, const ModelPort& input);
/// Throws if it needs a value.
RandomInput randomInput(const ModelFile& file, std::size_t input);

} // namespace tapewalk::onnx
