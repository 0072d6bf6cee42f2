#include "engine/language/functions/groups.h"
#include "engine/language/runtime/arrays.h"
#include "engine/ops/ops.h"

#include <algorithm>

namespace tapewalk::language {
namespace {

/// One number for each of `axes` axes, from one for all or from a list.
Shape forEachAxis(const Arguments& args, std::string_view parameter, std::size_t axes) {
    Shape numbers = args.integers(parameter);
    if (numbers.size() == 1)
        return Shape(axes, numbers[0]);
    if (numbers.size() != axes)
        fail("{}: '{}' must be one number, or one for each of the {} axes", args.name(), parameter,
             axes);
    return numbers;
}

template <Index axes>
Object convolved(Arguments& args) {
    const Value x = args.tensor("x"), weights = args.tensor("w");
    if (x.rank() != axes + 2 || weights.rank() != axes + 2)
        fail("{0}: found {1} and {2}; expected [batch × channels × {3}] and [filters × channels × "
             "{3}]",
             args.name(), toString(x.shape()), toString(weights.shape()),
             axes == 1 ? "length" : "height × width");
    ops::Window window{.stride = forEachAxis(args, "stride", axes),
                       .dilation = forEachAxis(args, "dilation", axes)};
    if (!args["padding"].text()) {
        window.padBefore = window.padAfter = forEachAxis(args, "padding", axes);
    } else if (args.text("padding") == "same" && window.stride == Shape(axes, 1)) {
        checkShape(window.dilation);
        for (Index axis = 0; axis < axes; ++axis) {
            const Index reach = window.dilation[axis] * (weights.shape()[axis + 2] - 1);
            window.padBefore.push_back(reach / 2);
            window.padAfter.push_back(reach - reach / 2);
        }
    } else if (args.text("padding") != "valid") {
        fail(R"({}: 'padding' is a number, "valid", or with a stride of 1, "same")", args.name());
    }
    return ops::conv(x, weights, args.optionalTensor("b"), window, args.integer("groups"));
}

ops::Window poolingWindow(const Arguments& args) {
    const Shape padding = forEachAxis(args, "padding", 2);
    return {.size = forEachAxis(args, "size", 2),
            .stride = forEachAxis(args, args.has("stride") ? "stride" : "size", 2),
            .padBefore = padding,
            .padAfter = padding};
}

template <Value (*soften)(Value, const Axes&)>
Object softened(Arguments& args) {
    const Value x = args.tensor("x");
    return soften(x, args.has("axis") ? args.integers("axis") : allAxes(x.rank()));
}

Object layerNormalized(const Arguments& args, const Axes& axes) {
    const Value x = args.tensor("x"), weight = args.optionalTensor("w");
    return ops::layerNorm(x, weight, args.optionalTensor("b"), args.number("eps"), axes);
}

Object layerNormalizedOverShape(Arguments& args) {
    const Shape shape = args.integers("shape"), whole = args.tensor("x").shape();
    if (shape.size() > whole.size() || !std::equal(shape.rbegin(), shape.rend(), whole.rbegin()))
        fail("layer_norm: {} must end in the normalised shape {}", toString(whole),
             toString(shape));
    const Axes all = allAxes(std::ssize(whole));
    return layerNormalized(args, {all.end() - std::ssize(shape), all.end()});
}

Object batchNormalized(Arguments& args) {
    const Value x = args.tensor("x"), weight = args.optionalTensor("w");
    return ops::batchNorm(x, weight, args.optionalTensor("b"), args.number("eps"));
}

Object batchNormalizedInTraining(Arguments& args) {
    if (!args.flag("training"))
        fail("batch_norm uses the batch's own statistics, so it needs training=True");
    const Object result = batchNormalized(args);
    const Value x = args.tensor("x");
    ops::Over others{allAxes(x.rank())};
    others.axes->erase(others.axes->begin() + 1);
    const double count = static_cast<double>(x.size()) / static_cast<double>(x.shape()[1]);
    const GradientMode untracked(args.context, false);
    const auto moveTowards = [&](std::string_view running, Value batch) {
        const double momentum = args.number("momentum");
        const Value kept = args.tensor(running) * (1 - momentum);
        overwrite(args.context, args[running], kept + batch * momentum);
    };
    if (args.has("running_mean"))
        moveTowards("running_mean", ops::mean(x, others));
    if (args.has("running_var"))
        moveTowards("running_var", ops::var(x, others) * (count / (count - 1)));
    return result;
}

/// PyTorch's pairs are in one flat list, from the last axis backwards.
Object paddedFromTheEnd(Arguments& args) {
    const Value x = args.tensor("x");
    const std::vector<Index> flat = args.integers("widths");
    if (flat.size() % 2 != 0 || std::ssize(flat) > 2 * x.rank())
        fail("pad: expected up to {} pairs of widths", x.rank());
    std::vector<std::pair<Index, Index>> widths(x.rank());
    for (std::size_t i = 0; i < flat.size(); i += 2)
        widths[widths.size() - 1 - i / 2] = {flat[i], flat[i + 1]};
    return ops::pad(x, widths);
}

Object droppedOut(Arguments& args) {
    const Value x = args.tensor("x");
    return args.flag("training")
               ? ops::dropout(x, args.number("p"), seedFor(args) ^ args.context.seedOffset)
               : x;
}

/// Whether a loss is to be its one usual node, the mean.
bool wantsMean(const Arguments& args) {
    return !args.has("reduction") || args.text("reduction") == "mean";
}

Value reducedLosses(const Arguments& args, Value losses) {
    if (wantsMean(args))
        return ops::mean(losses);
    if (args.text("reduction") != "sum" && args.text("reduction") != "none")
        fail(R"({}: 'reduction' is "mean", "sum" or "none")", args.name());
    return args.text("reduction") == "sum" ? ops::sum(losses) : losses;
}

Object squaredError(Arguments& args) {
    const Value a = args.tensor("a"), b = args.tensor("b");
    return wantsMean(args) || a.shape() != b.shape() ? ops::mse(a, b)
                                                     : reducedLosses(args, ops::pow(a - b, 2.0));
}

Value withClassesLast(const Arguments& args) {
    const Value scores = args.tensor("logits");
    const bool second =
        scores.rank() > 2 &&
        args.follows(Library::Torch,
                     "PyTorch has the classes on the second axis, and Tapewalk on the last");
    return second ? ops::moveAxis(scores, 1, -1) : scores;
}

/// A mask of the labels that count. No value if it is certain that all of them do.
Value countedLabels(const Arguments& args, Value labels) {
    const auto ignored = static_cast<double>(args.integer("ignore_index"));
    if (!args.context.recorder.dependsOnInput(labels)) {
        const std::vector<double> known = args.context.recorder.today(labels).toDoubles();
        for (const double label : known)
            if (label < 0 && label != ignored)
                fail("{}: there is no class {}", args.name(), label);
        if (std::ranges::count(known, ignored) == 0)
            return {};
    }
    return ops::notEqual(labels, ignored);
}

Value labelLosses(const Arguments& args, Value logProbabilities, Value labels, Value counted = {}) {
    if (labels.rank() + 1 != logProbabilities.rank())
        fail("{}: expected one label for each row of {}, and found {}", args.name(),
             toString(logProbabilities.shape()), describe(labels));
    if (!counted)
        return reducedLosses(args, -pickAlong(logProbabilities, labels, -1));
    const Value picked = pickAlong(logProbabilities, ops::where(counted, labels, 0.0), -1);
    const Value losses = ops::where(counted, -picked, 0.0);
    if (!wantsMean(args))
        return reducedLosses(args, losses);
    const Value total = ops::sum(losses);
    return total / ops::sum(ops::cast(counted, total.dtype()));
}

Value entropyOfLabels(const Arguments& args, Value logits, Value labels, Value counted = {}) {
    return wantsMean(args) && !counted
               ? ops::crossEntropy(logits, labels)
               : labelLosses(args, ops::logSoftmax(logits), labels, counted);
}

Object entropyLoss(Arguments& args) {
    const Value logits = withClassesLast(args);
    return entropyOfLabels(args, logits, args.tensor("labels"));
}

/// PyTorch's also takes probabilities, and leaves out the rows that have a certain label.
Object torchEntropyLoss(Arguments& args) {
    const Value logits = withClassesLast(args), labels = args.tensor("labels");
    if (isFloat(labels.dtype()) && logits.rank() <= 2 && labels.shape() == logits.shape())
        return reducedLosses(args, -ops::sum(labels * ops::logSoftmax(logits), {Axes{-1}}));
    return entropyOfLabels(args, logits, labels, countedLabels(args, labels));
}

Object likelihoodLoss(Arguments& args) {
    const Value scores = withClassesLast(args), labels = args.tensor("labels");
    return labelLosses(args, scores, labels, countedLabels(args, labels));
}

Object binaryEntropyLoss(Arguments& args) {
    const Value logits = args.tensor("logits"), labels = args.tensor("labels");
    if (logits.shape() != labels.shape())
        fail("{}: found {} and {}; the shapes must be equal", args.name(), toString(logits.shape()),
             toString(labels.shape()));
    const Value soft = ops::softplus(logits);
    return reducedLosses(args, soft - logits * labels);
}

Object affine(Arguments& args) {
    const Value x = args.tensor("x"), product = ops::matmul(x, ops::transpose(args.tensor("w")));
    return args.has("b") ? product + args.tensor("b") : product;
}

} // namespace

std::span<const Declaration> networkFunctions() {
    using A = Arguments&;
    static constexpr Declaration declarations[] = {
        {"softmax(x, axis=-1)", "Turns scores into probabilities that add up to 1.",
         softened<ops::softmax>},
        {"log_softmax(x, axis=-1)", "log(softmax(x)), without overflow.",
         softened<ops::logSoftmax>},
        {"layer_norm(x, w=None, b=None, *, eps=1e-5)",
         "Gives the last axis mean 0 and variance 1, then scales by w and adds b.",
         [](A args) { return layerNormalized(args, {-1}); }},
        {"batch_norm(x, w=None, b=None, *, eps=1e-5)",
         "The same for each channel, by the statistics of the batch.", batchNormalized},
        {"dropout(x, p=0.5, training=True, *, seed=None)",
         "Zeroes each element with probability p, and divides the rest by 1 − p.", droppedOut},
        {"conv1d(x, w, b=None, stride=1, padding=0, dilation=1, groups=1)",
         "Slides the filters w along the last axis.", convolved<1>},
        {"conv2d(x, w, b=None, stride=1, padding=0, dilation=1, groups=1)",
         "Slides the filters w over the last two axes.", convolved<2>},
        {"max_pool2d(x, size, stride=None, padding=0)", "The greatest element of each window.",
         [](A args) -> Object { return ops::maxPool(args.tensor("x"), poolingWindow(args)); }},
        {"avg_pool2d(x, size, stride=None, padding=0)", "The average of each window.",
         [](A args) -> Object { return ops::avgPool(args.tensor("x"), poolingWindow(args)); }},
        {"mse(a, b, *, reduction=None)", "The mean squared difference of two tensors of one shape.",
         squaredError},
        {"cross_entropy(logits, labels, *, reduction=None)",
         "The mean of −log_softmax at the integer labels, with the classes along the last axis.",
         entropyLoss},
    };
    return declarations;
}

std::span<const Declaration> networkHelpers() {
    static constexpr Declaration declarations[] = {
        {"cross_entropy(logits, labels, ignore_index, reduction)", {}, torchEntropyLoss},
        {"nll_loss(logits, labels, ignore_index, reduction)", {}, likelihoodLoss},
        {"binary_cross_entropy_with_logits(logits, labels, reduction)", {}, binaryEntropyLoss},
        {"linear(x, w, b)", {}, affine},
        {"pad_from_end(x, widths)", {}, paddedFromTheEnd},
        {"layer_norm_over(x, shape, w, b, eps)", {}, layerNormalizedOverShape},
        {"batch_norm_running(x, running_mean, running_var, w, b, training, momentum, eps)",
         {},
         batchNormalizedInTraining},
    };
    return declarations;
}

} // namespace tapewalk::language
