#pragma once

// Eigen, for kernel sources only: it is too heavy for a widely included header.

#include "engine/tensor/vector_math.h"

// g++ 12 warns about the deliberately undefined registers of its own AVX-512 intrinsics.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <Eigen/Core>
