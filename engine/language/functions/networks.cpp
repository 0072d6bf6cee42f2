#include "engine/language/functions/groups.h"
#include "engine/ops/ops.h"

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
    const bool implicit = args.invocation.positional.size() + args.invocation.keywords.size() == 1;
    if (implicit && args.library == Library::Torch && x.rank() > 2)
        fail("{}: without dim=, PyTorch would not take the last axis here; say which", args.name());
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
    return batchNormalized(args);
}

Object droppedOut(Arguments& args) {
    const Value x = args.tensor("x");
    return args.flag("training")
               ? ops::dropout(x, args.number("p"), args.seed() ^ args.context.seedOffset)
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

Value labelLosses(const Arguments& args, Value logProbabilities, Value labels) {
    if (labels.rank() + 1 != logProbabilities.rank())
        fail("{}: expected one label for each row of {}, and found {}", args.name(),
             toString(logProbabilities.shape()), describe(labels));
    return reducedLosses(args, -pickAlong(logProbabilities, labels, -1));
}

Object entropyLoss(Arguments& args) {
    const Value logits = withClassesLast(args), labels = args.tensor("labels");
    if (args.library == Library::Torch && isFloat(labels.dtype()) && logits.rank() <= 2 &&
        labels.shape() == logits.shape())
        return reducedLosses(args, -ops::sum(labels * ops::logSoftmax(logits), {Axes{-1}}));
    return wantsMean(args) ? ops::crossEntropy(logits, labels)
                           : labelLosses(args, ops::logSoftmax(logits), labels);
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

        {"binary_cross_entropy_with_logits(logits, labels, *, reduction=None)",
         {},
         binaryEntropyLoss,
         Library::Torch},
        {"linear(x, w, b=None)", {}, affine, Library::Torch},
        {"nll_loss(logits, labels, *, reduction=None)",
         {},
         [](A args) -> Object {
             const Value scores = withClassesLast(args);
             return labelLosses(args, scores, args.tensor("labels"));
         },
         Library::Torch},
        {"layer_norm(x, shape, w=None, b=None, eps=1e-5)",
         {},
         layerNormalizedOverShape,
         Library::Torch},
        {"batch_norm(x, running_mean, running_var, w=None, b=None, training=False, momentum=None, "
         "eps=1e-5)",
         {},
         batchNormalizedInTraining,
         Library::Torch},
    };
    return declarations;
}

} // namespace tapewalk::language
