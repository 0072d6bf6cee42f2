#include "engine/formats/npy.h"

#include "engine/formats/files.h"
#include "engine/formats/stored_elements.h"
#include "engine/tensor/error.h"

#include <fmt/format.h>

#include <charconv>

namespace tapewalk {

namespace {

constexpr std::string_view npyMagic = "\x93NUMPY";

Error damagedNpyHeader() {
    return Error("its header is damaged");
}

/// The header's text from the value of `key` on.
std::string_view npyField(std::string_view header, std::string_view key) {
    // Each search finds nothing if the one before it did.
    const std::size_t colon = header.find(':', header.find(key));
    const std::size_t start = header.find_first_not_of(": ", colon);
    if (start == std::string_view::npos)
        throw damagedNpyHeader();
    return header.substr(start);
}

StoredType npyElementType(std::string_view field) {
    using enum StoredType::Kind;
    const std::string_view code = field.substr(1, field.find(field[0], 1) - 1);
    if (code.size() == 3 && std::string_view("<>|=").find(code[0]) != std::string_view::npos) {
        const std::endian order = code[0] == '>' ? std::endian::big : std::endian::little;
        const Index bytes = code[2] - '0';
        const bool wide = bytes == 2 || bytes == 4 || bytes == 8;
        if (code[1] == 'f' && wide)
            return {Float, bytes, order};
        if ((code[1] == 'i' || code[1] == 'u') && (wide || bytes == 1))
            return {code[1] == 'i' ? Signed : Unsigned, bytes, order};
        if (code[1] == 'b' && bytes == 1)
            return {Bool, bytes, order};
    }
    throw Error(fmt::format("its dtype is {}, and only floats, integers and booleans can be read",
                            field[0] == '[' ? "structured" : code.substr(0, 16)));
}

Shape npyShape(std::string_view field) {
    const std::size_t close = field.find(')');
    if (field[0] != '(' || close == std::string_view::npos)
        throw damagedNpyHeader();
    Shape shape;
    // Python 2 wrote an L after each size.
    for (std::size_t at = 1; (at = field.find_first_not_of(", L", at)) < close;) {
        const auto [end, failure] =
            std::from_chars(&field[at], &field[close], shape.emplace_back());
        if (failure != std::errc())
            throw damagedNpyHeader();
        at = static_cast<std::size_t>(end - field.data());
    }
    return shape;
}

/// The tensor whose elements `stored` lists with the first axis running fastest.
Tensor fromColumnMajor(const Tensor& stored) {
    const Shape& shape = stored.shape();
    const Strides strides = denseStrides(shape);
    const Index count = stored.size();
    Tensor result(stored.type());
    visitDType(stored.dtype(), [&]<typename T>(T) {
        std::vector<Index> coordinates(shape.size());
        for (Index from = 0, to = 0; from < count; ++from) {
            result.mutableData<T>()[to] = stored.data<T>()[from];
            for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                to += strides[axis];
                if (++coordinates[axis] < shape[axis])
                    break;
                to -= shape[axis] * strides[axis];
                coordinates[axis] = 0;
            }
        }
    });
    return result;
}

} // namespace

Tensor decodeNpy(std::string_view bytes) {
    if (bytes.starts_with("PK"))
        throw Error("it is an archive of arrays; save one array with numpy.save");
    if (!bytes.starts_with(npyMagic) || bytes.size() < 12)
        throw Error("it is not a .npy file; save the array with numpy.save");
    const int version = static_cast<unsigned char>(bytes[6]);
    if (version < 1 || version > 3)
        throw Error(fmt::format("its format version is {}, and only 1 to 3 are known", version));

    const StoredType lengthType{StoredType::Kind::Unsigned, version == 1 ? 2 : 4};
    const Index length =
        *decodeElements(lengthType, {}, bytes.substr(8, lengthType.bytes)).data<Index>();
    bytes.remove_prefix(8 + lengthType.bytes);
    if (length > std::ssize(bytes))
        throw damagedNpyHeader();
    const std::string_view header = bytes.substr(0, length);
    const StoredType stored = npyElementType(npyField(header, "descr"));
    const std::string_view order = npyField(header, "fortran_order");
    if (!order.starts_with("True") && !order.starts_with("False"))
        throw damagedNpyHeader();
    const Tensor tensor =
        decodeElements(stored, npyShape(npyField(header, "shape")), bytes.substr(length));
    return order.starts_with("True") ? fromColumnMajor(tensor) : tensor;
}

std::string encodeNpy(const Tensor& tensor) {
    const DType dtype = tensor.dtype();
    const char order = std::endian::native == std::endian::big ? '>' : '<';
    const std::string code =
        dtype == DType::Bool
            ? "|b1"
            : fmt::format("{}{}{}", order, isFloat(dtype) ? 'f' : 'i', sizeOf(dtype));
    std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': (", code);
    for (const Index size : tensor.shape())
        header += fmt::format("{},", size);
    header += ")}";
    // The elements start on a 64-byte boundary, after ten bytes of preamble and a line end.
    header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');

    std::string bytes(npyMagic);
    bytes += {'\1', '\0', static_cast<char>(header.size() & 0xFF),
              static_cast<char>(header.size() >> 8)};
    bytes += header;
    return bytes.append(tensor.data<char>(), tensor.type().bytes());
}

Tensor readNpy(const std::filesystem::path& path) {
    const std::string bytes = readFile(path, npySizeLimit);
    try {
        return decodeNpy(bytes);
    } catch (const Error& error) {
        throw unreadable(path, error.what());
    }
}

void writeNpy(const std::filesystem::path& path, const Tensor& tensor) {
    writeFile(path, encodeNpy(tensor));
}

} // namespace tapewalk
