#include "engine/language/runtime/operators.h"

#include "engine/language/runtime/arrays.h"
#include "engine/language/runtime/conversions.h"
#include "engine/language/syntax/messages.h"
#include "engine/ops/ops.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::language {
namespace {

/// Runs the op's own kernel, so that a number gets the bits that a scalar tensor would.
Object opOfNumbers(Context& context, const Op& op, std::span<const Object> operands) {
    context.steps.spend(4);
    auto& [kernel, dtype] = context.numberKernels[&op];
    if (!kernel.function) {
        const TensorType scalar;
        const Strides strides;
        const Attributes attributes;
        const std::vector<const TensorType*> types(operands.size(), &scalar);
        const std::vector<KernelRequest::Operand> layouts(operands.size(), {scalar, strides, {}});
        const TensorType result = op.shape({op, types, attributes});
        kernel = op.kernel({result, attributes, layouts});
        dtype = result.dtype;
    }
    std::vector<double> numbers(operands.size());
    std::vector<const void*> addresses(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
        numbers[i] = operands[i].number();
        addresses[i] = &numbers[i];
    }
    double real = 0;
    std::uint8_t truth = 0;
    const auto workspace = kernel.workspaceBytes ? allocateAligned(kernel.workspaceBytes) : nullptr;
    kernel({dtype == DType::Bool ? static_cast<void*>(&truth) : &real, addresses.data(),
            workspace.get()});
    if (dtype == DType::Bool)
        return truth != 0;
    const bool whole = op.promotion == Promotion::Number && real == std::floor(real) &&
                       std::abs(real) <= 0x1p53 &&
                       std::ranges::all_of(operands, &Object::isInteger);
    return whole ? Object(static_cast<Index>(real)) : Object(real);
}

double realArithmetic(Operator op, double a, double b) {
    if (b == 0 && op >= Operator::Divide && op <= Operator::Modulo)
        fail("division by zero");
    const auto remainder = [&] {
        const double rest = std::fmod(a, b);
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    };
    switch (op) {
    case Operator::Add:
        return a + b;
    case Operator::Subtract:
        return a - b;
    case Operator::Multiply:
        return a * b;
    case Operator::Divide:
        return a / b;
    case Operator::FloorDivide:
        return std::round((a - remainder()) / b);
    case Operator::Modulo:
        return remainder();
    default:
        return std::pow(a, b);
    }
}

/// Exact, unless the result outgrows 64 bits, and then it is a float.
Object integerArithmetic(Operator op, Index a, Index b) {
    const double real = realArithmetic(op, static_cast<double>(a), static_cast<double>(b));
    if (op == Operator::Divide || (op == Operator::Power && b < 0) || !(std::abs(real) < 9.2e18))
        return real;
    if (op == Operator::Add || op == Operator::Subtract || op == Operator::Multiply)
        return op == Operator::Add ? a + b : op == Operator::Subtract ? a - b : a * b;
    if (op == Operator::Power) {
        Index power = 1;
        for (Index i = 0; i < (b < 64 ? b : 64 + b % 2); ++i)
            power *= a;
        return power;
    }
    const bool roundedUp = a % b != 0 && (a < 0) != (b < 0);
    return op == Operator::Modulo ? a % b + (roundedUp ? b : 0) : a / b - roundedUp;
}

template <typename T>
bool compared(Operator op, const T& a, const T& b) {
    return op == Operator::Less        ? a < b
           : op == Operator::LessEqual ? a <= b
           : op == Operator::Greater   ? a > b
                                       : a >= b;
}

bool isSameObject(const Object& a, const Object& b) {
    if (a.index() != b.index())
        return false;
    if (a.array())
        return a.array() == b.array();
    if (a.is<Value>())
        return a.as<Value>().id() == b.as<Value>().id();
    if (a.isNumber())
        return a.is<Index>() ? a.integer() == b.integer() : a.number() == b.number();
    if (a.is<Module>())
        return *a.as<Module>().path == *b.as<Module>().path;
    if (a.text())
        return *a.text() == *b.text();
    return a.collection() == b.collection() && a.callable() == b.callable() &&
           a.pointer<const IntegerRange>() == b.pointer<const IntegerRange>();
}

bool areEqual(Context& context, const Object& a, const Object& b, int depth = 0) {
    checkNesting(depth);
    context.steps.spend();
    if (isSameObject(a, b))
        return true;
    if (a.is<Module>() || b.is<Module>())
        fail("cannot compare with {}", describe(a.is<Module>() ? a : b));
    if ((a.is<Value>() || b.is<Value>()) && isTensorLike(a) && isTensorLike(b))
        return isTrue(context, applyBinary(context, Operator::Equal, a, b));
    if (a.isNumber() && b.isNumber())
        return a.index() != b.index() && a.number() == b.number();
    const Collection *left = a.collection(), *right = b.collection();
    if (!left || !right || left->kind != right->kind || left->items.size() != right->items.size())
        return false;
    for (std::size_t i = 0; i < left->items.size(); ++i) {
        const Object* other = a.dict() ? right->find(left->labelOf(i)) : &right->items[i];
        if (!other || !areEqual(context, left->items[i], *other, depth + 1))
            return false;
    }
    return true;
}

bool holdsItem(Context& context, const Object& whole, const Object& item) {
    if (whole.dict())
        return item.text() && whole.dict()->find(*item.text());
    if (whole.text() && item.text()) {
        context.steps.spend(std::ssize(*whole.text()) * std::ssize(*item.text()) / 256);
        return whole.text()->find(*item.text()) != std::string::npos;
    }
    for (Index i = 0; i < lengthOf(whole); ++i)
        if (areEqual(context, itemOf(context, whole, i), item))
            return true;
    return false;
}

Object tensorArithmetic(Context& context, Operator op, const Object& left, const Object& right) {
    static const Op* const table[] = {
        &ops::add,        &ops::sub,          &ops::mul,   &ops::div,
        &ops::floorDiv,   &ops::mod,          &ops::pow,   &ops::matmul,
        &ops::logicalAnd, &ops::logicalOr,    &ops::less,  &ops::lessEqual,
        &ops::greater,    &ops::greaterEqual, &ops::equal, &ops::notEqual};
    const auto isMask = [](const Object& object) {
        return object.is<bool>() ||
               (object.is<Value>() && object.as<Value>().dtype() == DType::Bool);
    };
    if ((op == Operator::And || op == Operator::Or) && !(isMask(left) && isMask(right)))
        fail("'{0}' joins masks, and found {1}; comparisons need brackets: (a < b) {0} (c < d)",
             spellingOf(op), describe(isMask(left) ? right : left));
    if (op == Operator::Power && isMask(left) && isMask(right))
        fail("'^' is a power here; for 'one mask or the other', write !=");
    Object operands[] = {left, right};
    const Library library = joinedLibrary(operands);
    // In PyTorch, a scalar does not widen a tensor that has axes.
    if (library == Library::Torch && left.is<Value>() && right.is<Value>())
        for (const int side : {0, 1}) {
            const Value scalar = operands[side].as<Value>(), other = operands[1 - side].as<Value>();
            if (scalar.type() == TensorType{DType::F64, {}} && other.dtype() == DType::F32 &&
                other.rank() > 0) {
                context.recorder.builder();
                operands[side] = ops::cast(scalar, DType::F32);
            }
        }
    if (isMask(left) && isMask(right) && usesTensorLibrary(context))
        op = op == Operator::Add ? Operator::Or : op == Operator::Multiply ? Operator::And : op;
    return adopt(context, applyOp(context, *table[static_cast<int>(op)], operands), library);
}

Object repeated(Context& context, const Collection& items, Index times) {
    times = items.items.empty() ? 0 : std::clamp<Index>(times, 0, maxSteps + 1);
    context.steps.spend(times * std::ssize(items.items));
    std::vector<Object> all;
    for (Index i = 0; i < times; ++i)
        all.insert(all.end(), items.items.begin(), items.items.end());
    return context.heap.collection(items.kind, std::move(all));
}

Object collectionArithmetic(Context& context, Operator op, const Object& left,
                            const Object& right) {
    if (op == Operator::Add && left.text() && right.text())
        return context.heap.text(*left.text() + *right.text());
    if (op == Operator::Add && left.sequence() && right.sequence())
        return context.heap.joined(*left.sequence(), *right.sequence());
    if (op == Operator::Multiply && left.sequence() && right.isInteger())
        return repeated(context, *left.sequence(), right.integer());
    if (op == Operator::Multiply && right.sequence() && left.isInteger())
        return repeated(context, *right.sequence(), left.integer());
    const std::string_view hint = left.sequence() || right.sequence()
                                      ? "; for arithmetic on a list's numbers, write array([…])"
                                  : left.callable() || right.callable()
                                      ? "; to call a function, write f(x)"
                                  : left.is<None>() || right.is<None>() ? "; is a return missing?"
                                                                        : "";
    fail("cannot apply '{}' to {} and {}{}", spellingOf(op), describe(left), describe(right), hint);
}

} // namespace

bool usesTensorLibrary(const Context& context) {
    return context.isUsing(Library::NumPy) || context.isUsing(Library::Jax) ||
           context.isUsing(Library::Torch);
}

bool isWhole(const Object& object) {
    return object.isInteger() || (object.is<Value>() && !isFloat(object.as<Value>().dtype()));
}

Object applyOp(Context& context, const Op& op, std::span<const Object> operands) {
    const bool arithmetic = op.promotion == Promotion::Float || op.promotion == Promotion::Number;
    const bool allNumbers = std::ranges::all_of(operands, &Object::isNumber);
    if (allNumbers && op.elementwise && arithmetic)
        return opOfNumbers(context, op, operands);
    context.recorder.builder();
    // The engine takes 2.0 for a whole number, but as in NumPy it makes floats of integers.
    const bool anyReal = std::ranges::any_of(operands, &Object::is<double>);
    std::vector<Operand> converted;
    converted.reserve(operands.size());
    for (const Object& operand : operands) {
        if (operand.isNumber() && op.elementwise && !(allNumbers && converted.empty())) {
            converted.emplace_back(operand.number());
            continue;
        }
        const Value value =
            operand.is<Value>()
                ? operand.as<Value>()
                : toTensor(context, operand, fmt::format("an operand of {}", op.name));
        converted.emplace_back(anyReal && value.dtype() == DType::I64 ? ops::toFloat(value)
                                                                      : value);
    }
    const Value result = op.apply(converted);
    // The engine makes floats of masks, where the libraries make integers.
    const bool selects = op.promotion == Promotion::Select;
    const bool staysWhole = usesTensorLibrary(context) && isFloat(result.dtype()) &&
                            (selects || op.promotion == Promotion::Number) &&
                            std::ranges::all_of(operands.subspan(selects ? 1 : 0), isWhole);
    return staysWhole ? ops::cast(result, DType::I64) : result;
}

Object applyUnary(Context& context, Operator op, const Object& operand) {
    if (op == Operator::Not)
        return !isTrue(context, operand);
    const Library library = joinedLibrary({&operand, 1});
    if (op == Operator::Invert && operand.is<Value>() && operand.as<Value>().dtype() == DType::Bool)
        return adopt(context, applyOp(context, ops::logicalNot, {&operand, 1}), library);
    if (op == Operator::Invert || (!operand.isNumber() && !operand.is<Value>()))
        fail("cannot apply '{}' to {}", spellingOf(op), describe(operand));
    if (op == Operator::Plus)
        return operand.is<Value>() && libraryOf(context, operand) != Library::Torch
                   ? adopt(context, operand.as<Value>(), library)
                   : operand;
    if (operand.is<Value>())
        return adopt(context, applyOp(context, ops::neg, {&operand, 1}), library);
    return operand.is<double>() ? Object(-operand.number()) : Object(-operand.integer());
}

Object applyBinary(Context& context, Operator op, const Object& left, const Object& right) {
    const bool numbers = left.isNumber() && right.isNumber();
    const bool integers = left.isInteger() && right.isInteger();
    if (numbers && op <= Operator::Power)
        return integers ? integerArithmetic(op, left.integer(), right.integer())
                        : Object(realArithmetic(op, left.number(), right.number()));
    if (left.text())
        context.steps.spendOn(*left.text());
    if (op == Operator::Is || op == Operator::IsNot)
        return isSameObject(left, right) == (op == Operator::Is);
    if (op == Operator::In || op == Operator::NotIn)
        return holdsItem(context, right, left) == (op == Operator::In);
    if ((left.is<Value>() || right.is<Value>()) && isTensorLike(left) && isTensorLike(right))
        return tensorArithmetic(context, op, left, right);
    if (op == Operator::Equal || op == Operator::NotEqual)
        return areEqual(context, left, right) == (op == Operator::Equal);
    if (numbers && op >= Operator::Less)
        return integers ? compared(op, left.integer(), right.integer())
                        : compared(op, left.number(), right.number());
    if (left.text() && right.text() && op >= Operator::Less)
        return compared(op, *left.text(), *right.text());
    if (left.is<bool>() && right.is<bool>() && op != Operator::MatMul)
        return op == Operator::And ? left.as<bool>() && right.as<bool>()
                                   : left.as<bool>() || right.as<bool>();
    return collectionArithmetic(context, op, left, right);
}

} // namespace tapewalk::language
