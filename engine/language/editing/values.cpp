// Writing inputs' values into the text.

#include "engine/language/annotations.h"
#include "engine/language/editing/fingerprints.h"
#include "engine/language/editing/rewrite.h"
#include "engine/language/input_lines.h"
#include "engine/language/syntax/messages.h"
#include "engine/tensor/number_text.h"

#include <algorithm>

namespace tapewalk {
namespace {

using language::Expression;

/// More than this would make the text unwieldy.
constexpr Index maxWrittenNumbers = 200'000;

std::string numberCode(double value, DType dtype) {
    const std::string digits = formatExact(value, dtype);
    return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

void appendNested(std::string& code, const Tensor& tensor, std::size_t axis, Index& position) {
    if (axis == tensor.shape().size()) {
        code += numberCode(tensor.at(position++), tensor.dtype());
        return;
    }
    code += '[';
    for (Index i = 0; i < tensor.shape()[axis]; ++i)
        appendNested(code += i > 0 ? ", " : "", tensor, axis + 1, position);
    code += ']';
}

/// The numbers of nested lists of that shape. Returns false if anything else is there.
bool gatherNumbers(const Expression& expression, std::span<const Index> shape,
                   std::string_view text, std::vector<const Expression*>& into) {
    if (shape.empty()) {
        const Expression& digits =
            expression.kind == Expression::Kind::Unary ? expression[0] : expression;
        into.push_back(&expression);
        return digits.kind <= Expression::Kind::Real || digits.extent.of(text) == "inf" ||
               digits.extent.of(text) == "nan";
    }
    const bool isList =
        expression.kind == Expression::Kind::List || expression.kind == Expression::Kind::Tuple;
    return isList && std::ssize(expression.operands) == shape[0] &&
           std::ranges::all_of(expression.operands, [&](const Expression* row) {
               return gatherNumbers(*row, shape.subspan(1), text, into);
           });
}

/// The numbers that a call such as input([1, 2]) or tensor(2.0, requires_grad=True) spells out.
std::optional<std::vector<const Expression*>> writtenNumbers(const language::Outline& outline,
                                                             const ComputeNode& input) {
    constexpr std::string_view wrappers[] = {"input", "Value", "tensor", "array", "Parameter"};
    const Expression* value = outline.expressionAt(input.origin.place);
    while (value && value->operands.size() > 1 &&
           std::ranges::count(wrappers, outline.calleeOf(*value)) > 0)
        value = value->operands[1];
    std::vector<const Expression*> numbers;
    if (!value || !gatherNumbers(*value, input.type.shape, outline.text(), numbers))
        return {};
    return numbers;
}

double valueOfWritten(const Expression& number) {
    if (number.kind == Expression::Kind::Unary)
        return number.op == language::Operator::Negate ? -valueOfWritten(number[0])
                                                       : valueOfWritten(number[0]);
    return number.kind == Expression::Kind::Integer ? static_cast<double>(number.integer)
           : number.kind == Expression::Kind::Real  ? number.real
                                                    : std::numeric_limits<double>::quiet_NaN();
}

Edit withValues(const EditSource& source, std::span<const InputValue> values) {
    const language::Outline outline(source.text);
    const language::Fingerprints fingerprints(outline, source.graph);
    std::map<std::pair<std::uint32_t, std::uint32_t>, int> inputsAt;
    for (const Input& input : source.graph.inputs)
        if (const SourceSpan place = source.graph[input.node].origin.place.inDocument())
            ++inputsAt[{place.line, place.column}];

    std::vector<language::Replacement> changes;
    std::vector<Annotations::Input> lines;
    Index count = 0;
    for (const auto& [id, given] : values) {
        const ComputeNode& input = source.graph[id];
        const std::string path = source.names.path(id);
        if (!input.isInput() || given.shape() != input.type.shape)
            language::fail("{} is not an input of the shape {}", path, toString(given.shape()));
        const Tensor value = given.cast(input.type.dtype);
        const bool alone = inputsAt[{input.origin.place.line, input.origin.place.column}] == 1;
        if (const auto numbers = alone ? writtenNumbers(outline, input) : std::nullopt) {
            lines.push_back({path}); // Any line that it has would hide the new numbers.
            for (Index i = 0; i < value.size(); ++i)
                if (Tensor::scalar(valueOfWritten(*(*numbers)[i]), value.dtype()).at(0) !=
                    value.at(i))
                    changes.push_back(
                        {(*numbers)[i]->extent, numberCode(value.at(i), value.dtype())});
        } else if (count + value.size() > maxWrittenNumbers) {
            language::fail(
                "that would write more than {} numbers into the text; load them from an .npy file",
                maxWrittenNumbers);
        } else if (Index position = 0; value.size() > 0) {
            count += value.size();
            lines.push_back({.path = path, .fingerprint = fingerprints.of(id)});
            appendNested(lines.back().value, value, 0, position);
        }
    }
    const std::string text = withInputs(language::replaced(source.text, std::move(changes)), lines);
    return {UntiedInputs(source.text, source.graph, source.names).tiedIn(text),
            values.size() == 1 ? source.names.path(values[0].input) : ""};
}

} // namespace

Edit setInputValues(const EditSource& source, std::span<const InputValue> values) {
    return language::orRefusal([&] { return withValues(source, values); });
}

} // namespace tapewalk
