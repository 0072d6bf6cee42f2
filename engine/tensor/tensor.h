#pragma once

#include "engine/tensor/shape.h"

#include <cstddef>
#include <memory>
#include <span>

namespace tapewalk {

/// Uninitialised memory on a 64-byte boundary, unless it is for just one number.
std::shared_ptr<std::byte> allocateAligned(Index bytes);

/// A dense row-major array. Copies share their elements, which only the maker may write. Booleans
/// are stored as std::uint8_t and integers as Index.
class Tensor {
public:
    /// No tensor at all; converts to false.
    Tensor() = default;
    /// Room for `type`, uninitialised.
    explicit Tensor(TensorType type);
    /// `values`, converted to the type's dtype.
    Tensor(TensorType type, std::span<const double> values);
    static Tensor full(TensorType type, double value);
    /// Zeros, with a one at a row-major position.
    static Tensor unit(TensorType type, Index position);
    static Tensor scalar(double value, DType dtype = DType::F64);

    explicit operator bool() const { return m_data != nullptr; }
    const TensorType& type() const { return m_type; }
    DType dtype() const { return m_type.dtype; }
    const Shape& shape() const { return m_type.shape; }
    Index size() const { return m_type.size(); }

    template <typename T = std::byte>
    const T* data() const {
        return reinterpret_cast<const T*>(m_data.get());
    }
    template <typename T = std::byte>
    T* mutableData() {
        return reinterpret_cast<T*>(m_data.get());
    }
    std::shared_ptr<const std::byte> storage() const { return m_data; }
    /// The element at a row-major position.
    double at(Index position) const;
    void set(Index position, double value);
    std::vector<double> toDoubles() const;

    /// Shares the elements if the dtype is already right.
    Tensor cast(DType dtype) const;
    /// The same elements under another shape of equal size.
    Tensor reshaped(Shape shape) const;
    /// Whether type and bits are equal.
    bool identicalTo(const Tensor& other) const;

private:
    TensorType m_type;
    std::shared_ptr<std::byte> m_data;
};

} // namespace tapewalk
