#pragma once

// Constant leaves whose elements are made only when a run needs them.

#include "engine/graph/graph_builder.h"

namespace tapewalk::ops {

Value full(GraphBuilder& builder, const TensorType& type, double value);
/// As full, but a broadcast of one number, which takes no memory.
Value uniform(GraphBuilder& builder, const TensorType& type, double value);
/// Whether `x` is the literal 0, or a `full` of zeros.
bool isZeroConstant(Value x);
Value eye(GraphBuilder& builder, Index rows, Index columns, DType dtype);
/// start, start + step, …: `count` elements.
Value arange(GraphBuilder& builder, double start, double step, Index count, DType dtype);
/// `count` floats from `first` to `last`, both included.
Value linspace(GraphBuilder& builder, double first, double last, Index count);

// The same numbers on every machine. Floats have the builder's float type.
Value rand(GraphBuilder& builder, const Shape& shape, Index seed);
Value randn(GraphBuilder& builder, const Shape& shape, Index seed);
Value randint(GraphBuilder& builder, Index bound, const Shape& shape, Index seed);

} // namespace tapewalk::ops
