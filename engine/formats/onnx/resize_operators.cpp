// Resizing works one axis at a time. Each new position maps to a coordinate in the old axis, and
// its element is a weighted sum of one, two or four neighbours there, each of which is one `take`.

#include "engine/formats/onnx/operators.h"
#include "engine/ops/ops.h"
#include "engine/tensor/address_space.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tapewalk::onnx {

namespace {

constexpr double longestResizedAxis = 1 << 20;

struct AxisResize {
    Index axis = 0;
    double from = 0;
    double to = 0;
    double scale = 1;
};

struct Interpolation {
    std::string mode;
    std::string coordinates;
    std::string rounding;
    double cubicCoefficient = 0;
    bool excludeOutside = false;
};

double sourceCoordinate(const std::string& mode, double position, const AxisResize& resize) {
    const double length = resize.from * resize.scale;
    const double centred = (position + 0.5) / resize.scale - 0.5;
    if (mode == "half_pixel")
        return centred;
    if (mode == "half_pixel_symmetric")
        return centred + resize.from / 2 * (1 - resize.to / length);
    if (mode == "pytorch_half_pixel")
        return resize.to > 1 ? centred : 0;
    if (mode == "tf_half_pixel_for_nn")
        return centred + 0.5;
    if (mode == "align_corners")
        return resize.to > 1 ? position * (resize.from - 1) / (resize.to - 1) : 0;
    if (mode == "asymmetric")
        return position / resize.scale;
    throw Unsupported{"coordinate_transformation_mode " + mode};
}

double nearestPosition(const std::string& rounding, double exact) {
    // Scales are floats, so a coordinate that is meant to be whole is so only as a float.
    const double coordinate = static_cast<float>(exact);
    if (rounding == "round_prefer_floor")
        return std::ceil(coordinate - 0.5);
    if (rounding == "round_prefer_ceil")
        return std::floor(coordinate + 0.5);
    if (rounding == "floor" || rounding == "ceil")
        return rounding == "floor" ? std::floor(coordinate) : std::ceil(coordinate);
    throw Unsupported{"nearest_mode " + rounding};
}

/// The tent, or Keys's cubic convolution kernel.
double neighbourWeight(const Interpolation& how, double distance) {
    const double a = how.cubicCoefficient;
    if (how.mode == "linear")
        return 1 - distance;
    if (distance <= 1)
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return a * (((distance - 5) * distance + 8) * distance - 4);
}

Value resizeAxis(Value x, const AxisResize& resize, const Interpolation& how) {
    const bool nearest = how.mode == "nearest";
    const int taps = nearest ? 1 : how.mode == "linear" ? 2 : 4;
    const int tapsBefore = (taps - 1) / 2;
    const std::size_t count = arrayLength<double>(resize.to);
    std::vector positions(taps, std::vector<Index>(count));
    std::vector weights(taps, std::vector<double>(count));
    for (std::size_t i = 0; i < count; ++i) {
        const double at = sourceCoordinate(how.coordinates, static_cast<double>(i), resize);
        const double first =
            nearest ? nearestPosition(how.rounding, at) : std::floor(at) - tapsBefore;
        double total = 0;
        for (int tap = 0; tap < taps; ++tap) {
            const double inside = std::clamp(first + tap, 0.0, resize.from - 1);
            positions[tap][i] = static_cast<Index>(inside);
            if (!how.excludeOutside || inside == first + tap)
                total += weights[tap][i] = neighbourWeight(how, std::abs(first + tap - at));
        }
        for (int tap = 0; tap < taps && !nearest; ++tap)
            weights[tap][i] /= total;
    }

    GraphBuilder& builder = x.builder();
    TensorType weightType{x.dtype(), Shape(x.rank() - resize.axis, 1)};
    weightType.shape[0] = static_cast<Index>(count);
    Value result;
    for (int tap = 0; tap < taps; ++tap) {
        Value term = ops::take(x, integerConstant(builder, positions[tap]), resize.axis);
        if (!nearest)
            term = term * builder.constant(Tensor(weightType, weights[tap]));
        result = result ? result + term : term;
    }
    return result;
}

/// With sizes, one scale for all axes may take the place of each one's own.
void keepAspectRatio(const OperatorCall& call, std::vector<AxisResize>& resizes) {
    const auto policy = call.attribute<std::string>("keep_aspect_ratio_policy", "stretch");
    if (policy == "stretch" || resizes.empty())
        return;
    if (policy != "not_larger" && policy != "not_smaller")
        throw Unsupported{"keep_aspect_ratio_policy " + policy};
    const auto [least, most] = std::ranges::minmax(resizes, {}, &AxisResize::scale);
    for (AxisResize& resize : resizes) {
        resize.scale = (policy == "not_larger" ? least : most).scale;
        resize.to = std::floor(resize.scale * resize.from + 0.5);
    }
}

std::vector<AxisResize> resizesOf(const OperatorCall& call, const Shape& shape) {
    const Index rank = std::ssize(shape);
    const Axes axes = distinctAxes(call.attribute("axes", allAxes(rank)), rank);
    const bool bySizes = call.has(3) && call.type(3).size() > 0;
    const Tensor given = call.elements(bySizes ? 3 : call.opset() < 11 ? 1 : 2);
    if (given.size() != std::ssize(axes))
        throw Error(
            fmt::format("it has {} scales or sizes for {} axes", given.size(), axes.size()));
    std::vector<AxisResize> resizes;
    for (const Index axis : axes) {
        const auto from = static_cast<double>(shape[axis]);
        const double value = given.at(std::ssize(resizes));
        if (!(value > 0) || (from == 0 && value != 1))
            throw Error(fmt::format("cannot resize {} by {}", toString(shape), value));
        if (bySizes)
            resizes.push_back({axis, from, value, value / from});
        else
            resizes.push_back({axis, from, std::floor(static_cast<float>(from * value)), value});
    }
    if (bySizes)
        keepAspectRatio(call, resizes);
    return resizes;
}

Results lowerResize(const OperatorCall& call) {
    const bool old = call.opset() < 11;
    const Interpolation how{
        call.attribute<std::string>("mode", "nearest"),
        call.attribute<std::string>("coordinate_transformation_mode",
                                    old ? "asymmetric" : "half_pixel"),
        call.attribute<std::string>("nearest_mode", old ? "floor" : "round_prefer_floor"),
        call.attribute("cubic_coeff_a", -0.75), call.flag("exclude_outside")};
    Value x = call[0];
    if (how.mode != "nearest" &&
        ((how.mode != "linear" && how.mode != "cubic") || !isFloat(x.dtype())))
        throw Unsupported{fmt::format("mode {} on {}", how.mode, toString(x.dtype()))};
    if (call.flag("antialias"))
        throw Unsupported{"antialias"};
    if (how.coordinates == "tf_crop_and_resize")
        throw Unsupported{how.coordinates};
    for (const AxisResize& resize : resizesOf(call, x.shape())) {
        if (resize.scale == 1)
            continue;
        if (!(resize.to <= longestResizedAxis))
            throw Unsupported{fmt::format("an axis of more than {}", longestResizedAxis)};
        x = resizeAxis(x, resize, how);
    }
    return {x};
}

} // namespace

std::span<const Operator> resizeOperators() {
    static constexpr Operator table[] = {
        {"Resize", lowerResize,
         "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
         "extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
         operandsFrom(1)},
        {"Upsample", lowerResize, "mode", operandsFrom(1)},
    };
    return table;
}

} // namespace tapewalk::onnx
