#pragma once

// NumPy's `.npy` files: a short header that reads like a Python dict, then the elements.

#include "engine/tensor/tensor.h"

#include <filesystem>

namespace tapewalk {

/// The most bytes that a file may have.
constexpr Index npySizeLimit = Index{4} << 30;

/// Reads floats, integers and booleans of any width, in either order and either byte order. Halves
/// become f32 and integers 64-bit. Throws Error, which names the file.
Tensor readNpy(const std::filesystem::path& path);
void writeNpy(const std::filesystem::path& path, const Tensor& tensor);

/// The same, on a file's contents.
Tensor decodeNpy(std::string_view bytes);
std::string encodeNpy(const Tensor& tensor);

} // namespace tapewalk
