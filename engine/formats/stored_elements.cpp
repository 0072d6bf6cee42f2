#include "engine/formats/stored_elements.h"

#include "engine/tensor/error.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

namespace tapewalk {

namespace {

std::uint64_t bitsAt(const char* element, StoredType stored) {
    std::uint64_t bits = 0;
    for (Index i = 0; i < stored.bytes; ++i) {
        const Index byte = stored.order == std::endian::big ? i : stored.bytes - 1 - i;
        bits = bits << 8 | static_cast<unsigned char>(element[byte]);
    }
    return bits;
}

/// IEEE binary16: a sign, five bits of exponent and ten of fraction.
float halfFromBits(std::uint64_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 0x1F);
    const auto fraction = static_cast<float>(bits & 0x3FF);
    float magnitude = std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 0)
        magnitude = std::ldexp(fraction, -24);
    else if (exponent == 0x1F)
        magnitude = fraction == 0 ? std::numeric_limits<float>::infinity()
                                  : std::numeric_limits<float>::quiet_NaN();
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

float floatFromBits(std::uint64_t bits, StoredType stored) {
    if (stored.kind == StoredType::Kind::BrainFloat)
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
    return stored.bytes == 2 ? halfFromBits(bits)
                             : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

Index integerFromBits(std::uint64_t bits, StoredType stored) {
    if (stored.kind == StoredType::Kind::Signed) {
        const Index spare = 64 - 8 * stored.bytes;
        return static_cast<Index>(bits << spare) >> spare;
    }
    if (bits > static_cast<std::uint64_t>(std::numeric_limits<Index>::max()))
        throw Error(fmt::format("{} is too large for a signed 64-bit integer", bits));
    return static_cast<Index>(bits);
}

} // namespace

DType StoredType::dtype() const {
    if (kind == Kind::Float || kind == Kind::BrainFloat)
        return bytes == 8 ? DType::F64 : DType::F32;
    return kind == Kind::Bool ? DType::Bool : DType::I64;
}

Tensor decodeElements(StoredType stored, const Shape& shape, std::string_view bytes) {
    checkShape(shape);
    const Index count = elementCount(shape);
    if (std::ssize(bytes) != count * stored.bytes)
        throw Error(fmt::format("{} takes {} bytes, but there are {}", toString(shape),
                                count * stored.bytes, bytes.size()));
    const DType dtype = stored.dtype();
    Tensor tensor(TensorType{dtype, shape});
    if (count > 0 && isFloat(dtype) && stored.bytes == sizeOf(dtype) &&
        stored.order == std::endian::native) {
        std::memcpy(tensor.mutableData(), bytes.data(), bytes.size());
        return tensor;
    }
    for (Index i = 0; i < count; ++i) {
        const std::uint64_t bits = bitsAt(bytes.data() + i * stored.bytes, stored);
        if (dtype == DType::F64)
            tensor.mutableData<double>()[i] = std::bit_cast<double>(bits);
        else if (dtype == DType::F32)
            tensor.mutableData<float>()[i] = floatFromBits(bits, stored);
        else if (dtype == DType::I64)
            tensor.mutableData<Index>()[i] = integerFromBits(bits, stored);
        else
            tensor.mutableData<std::uint8_t>()[i] = bits != 0;
    }
    return tensor;
}

} // namespace tapewalk
