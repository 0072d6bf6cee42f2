// Nothing is printed, but print's arguments are computed, since they may change a list, or be the
// only place where a result appears.

#include "engine/language/runtime/interpreter.h"

#include <algorithm>

namespace tapewalk::language {
namespace {

/// Functions and methods that only change how a value is shown.
constexpr std::string_view presenters[] = {"str", "repr",   "type", "round",  "float",
                                           "int", "format", "item", "tolist", "numpy",
                                           "cpu", "detach", "data", "join"};

} // namespace

bool Interpreter::isPresenter(const Expression& expression) const {
    using enum Expression::Kind;
    if (expression.kind == Binary)
        return expression[0].kind == Text || expression[0].kind == Format;
    const Expression& head = expression.kind == Call ? expression[0] : expression;
    if (head.kind == Attribute || (head.kind == Name && expression.kind == Call))
        return std::ranges::count(presenters, m_syntax->spelling(head)) > 0 &&
               (head.kind == Attribute || m_globals[head.symbol].is<Unbound>());
    return expression.kind == Format || expression.kind == Unsupported ||
           expression.kind == Tuple || expression.kind == Keyword;
}

bool Interpreter::mayChangeSomething(const Expression& expression) const {
    std::vector<const Expression*> open{&expression};
    while (!open.empty()) {
        const Expression& part = *open.back();
        open.pop_back();
        if (part.kind == Expression::Kind::Call && part[0].kind == Expression::Kind::Attribute)
            if (const std::string& method = m_syntax->spelling(part[0]);
                method.ends_with('_') || method == "pop" || method == "append" ||
                method == "extend")
                return true;
        open.insert(open.end(), part.operands.begin(), part.operands.end());
    }
    return false;
}

void Interpreter::show(const Expression& shown, bool isResult) {
    const Deeper deeper = nested();
    if (isPresenter(shown)) {
        // A bare function's name is no value to compute.
        const bool named =
            shown.kind == Expression::Kind::Call && shown[0].kind == Expression::Kind::Name;
        for (const Expression* operand : shown.operands.subspan(named ? 1 : 0))
            show(*operand, isResult);
        return;
    }
    const std::size_t nodesBefore = m_context.recorder.peek().size(), waiting = m_waiting.size();
    const Index changesBefore = m_context.changes;
    isResult = isResult && !m_context.recorder.insideTransform();
    try {
        const Object value = evaluate(shown);
        if (isResult)
            rememberPrinted(shown, value, nodesBefore);
    } catch (const Error& error) {
        // What cannot be computed, such as x.grad, matters only if it has effects, or is the
        // result.
        if (m_context.changes != changesBefore || mayChangeSomething(shown))
            throw;
        m_waiting.resize(waiting);
        if (isResult && shown.kind != Expression::Kind::Attribute)
            m_failedPrint = error.at(m_context.recorder.place());
    }
}

} // namespace tapewalk::language
