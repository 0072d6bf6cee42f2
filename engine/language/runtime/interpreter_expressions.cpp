#include "engine/language/functions/spellings.h"
#include "engine/language/runtime/arrays.h"
#include "engine/language/runtime/interpreter.h"
#include "engine/language/runtime/operators.h"
#include "engine/language/runtime/subscripts.h"

#include <algorithm>

namespace tapewalk::language {
namespace {

/// Whether it is [a + b] of tensors, as on a blackboard.
bool isBracketedSum(const Expression& written, const Object& value) {
    return written.kind == Expression::Kind::List && written.operands.size() == 1 &&
           written[0].kind == Expression::Kind::Binary && written[0].op <= Operator::Subtract &&
           value.sequence()->items.size() == 1 && value.sequence()->items[0].is<Value>();
}

} // namespace

Object Interpreter::evaluate(const Expression& expression) {
    m_context.steps.spend();
    switch (expression.kind) {
    case Expression::Kind::Name: {
        const Object value = lookUp(expression);
        if (value.collection()) {
            at(expression);
            checkCurrent(value);
        }
        return value;
    }
    case Expression::Kind::Integer:
        return Index{expression.integer};
    case Expression::Kind::Real:
        return expression.real;
    case Expression::Kind::Boolean:
        return expression.integer != 0;
    case Expression::Kind::None:
        return None{};
    case Expression::Kind::Ellipsis:
        return Ellipsis{};
    case Expression::Kind::Text:
        return &m_syntax->spelling(expression);
    default:
        const Deeper deeper = nested();
        return evaluateCompound(expression);
    }
}

Object Interpreter::evaluateCompound(const Expression& expression) {
    using enum Expression::Kind;
    switch (expression.kind) {
    case Binary:
        return binary(expression);
    case Call:
        return evaluateCall(expression);
    case Unary:
    case Attribute:
    case Subscript: {
        const Object first = evaluate(expression[0]);
        const Object index = expression.kind == Subscript ? evaluate(expression[1]) : first;
        at(expression);
        if (expression.kind == Unary)
            return applyUnary(m_context, expression.op, first);
        if (expression.kind == Attribute)
            return attribute(first, m_syntax->spelling(expression));
        const Object item = subscript(m_context, first, index);
        checkCurrent(item);
        return item;
    }
    case Chain:
        return chain(expression);
    case AllOf:
    case AnyOf:
        return logical(expression);
    case Conditional:
        return evaluate(expression[holds(expression[0]) ? 1 : 2]);
    case List:
        return m_context.heap.list(evaluateAll(expression.operands));
    case Tuple:
        return m_context.heap.tuple(evaluateAll(expression.operands));
    case Slice:
        return m_context.heap.collection(Collection::Kind::Slice, evaluateAll(expression.operands));
    case Dict:
        return dict(expression);
    case Format:
        return format(expression);
    case Comprehension:
        return comprehension(*expression.definition);
    case Lambda:
        return closure(expression);
    case Unsupported:
        failAt(expression.place, "{}", m_syntax->spelling(expression));
    default:
        failAt(expression.place, "a '*' here has no value before it, and no list to spread into");
    }
}

bool Interpreter::holds(const Expression& condition) {
    const Object value = evaluate(condition);
    at(condition);
    return isTrue(m_context, value);
}

Object* Interpreter::local(Symbol name) {
    for (Frame* frame = m_frame; frame; frame = frame->parent)
        if (const auto found = frame->definition->variables.find(name);
            found != frame->definition->variables.end())
            return &frame->variables[found->second];
    return nullptr;
}

Object Interpreter::lookUp(const Expression& name, bool called) {
    const std::string& spelling = m_syntax->spelling(name);
    if (const Object* variable = local(name.symbol)) {
        if (variable->is<Unbound>())
            failAt(name.place,
                   "'{}' is read before this function assigns it; to use an outer "
                   "variable of that name, pass it as an argument",
                   spelling);
        for (const Context::Perturbed& outer : m_context.perturbed)
            if (variable->is<Value>() && variable->as<Value>().id() == outer.node)
                return outer.seenAs;
        return *variable;
    }
    if (!m_globals[name.symbol].is<Unbound>())
        return m_globals[name.symbol];
    Object& predefined = m_predefined[name.symbol];
    if (predefined.is<Unbound>()) {
        at(name);
        predefined = findPredefined(m_context, spelling, m_openModules);
    }
    if (predefined.is<Unbound>())
        failUndefined(spelling, called);
    return predefined;
}

void Interpreter::failUndefined(const std::string& name, bool called) const {
    std::vector<std::string_view> known;
    for (const Frame* frame = m_frame; frame; frame = frame->parent)
        for (const auto& [symbol, position] : frame->definition->variables)
            known.emplace_back(m_syntax->spellings[symbol]);
    for (std::size_t symbol = 0; symbol < m_globals.size(); ++symbol)
        if (!m_globals[symbol].is<Unbound>())
            known.emplace_back(m_syntax->spellings[symbol]);
    const auto isKnown = [&](std::string_view part) { return std::ranges::count(known, part) > 0; };
    for (std::size_t cut = 1; cut < name.size() && name.size() < 8; ++cut)
        if (isKnown(name.substr(0, cut)) && isKnown(name.substr(cut)))
            fail("'{}' is not defined; did you mean {} * {}?", name, name.substr(0, cut),
                 name.substr(cut));
    std::string advice = adviceOn(name, known);
    if (advice.empty())
        advice = called ? fmt::format("; define it first, as in def {}(x): return …", name)
                        : fmt::format("; assign it first, as in {} = input(1.0)", name);
    fail("'{}' is not defined{}", name, advice);
}

// A long sum leans to the left, so its left side is walked in a loop.
Object Interpreter::binary(const Expression& expression) {
    const std::size_t base = m_waiting.size();
    const Expression* left = &expression;
    for (; left->kind == Expression::Kind::Binary; left = left->operands[0])
        m_waiting.push_back(left);
    m_context.steps.spend(static_cast<Index>(m_waiting.size() - base) - 1);
    Object value = evaluate(*left);
    while (m_waiting.size() > base) {
        const Expression& next = *m_waiting.back();
        m_waiting.pop_back();
        const Object right = evaluate(next[1]);
        at(next);
        refuseMisreading(next, value, right);
        value = applyBinary(m_context, next.op, value, right);
    }
    return value;
}

void Interpreter::refuseMisreading(const Expression& operation, const Object& left,
                                   const Object& right) const {
    for (const Expression* side : operation.operands)
        if (side->kind == Expression::Kind::Tuple && (left.is<Value>() || right.is<Value>()))
            language::refuseDecimalComma(side->operands, m_text);
    if (operation.op == Operator::Multiply &&
        ((isBracketedSum(operation[0], left) && right.isNumber()) ||
         (isBracketedSum(operation[1], right) && left.isNumber())))
        fail("square brackets make a list, which '*' repeats; to group a sum, write 2 * (a + b), "
             "and to repeat it, give it a name first");
    if (operation.op == Operator::Power && m_context.isPasted() && isWhole(left) &&
        isWhole(right) &&
        Extent{operation[0].extent.end, operation[1].extent.begin}.of(m_text).find('^') !=
            std::string_view::npos)
        fail("between integers, Python's '^' is not a power but 'exclusive or'; for a power, write "
             "**");
}

Object Interpreter::chain(const Expression& expression) {
    Object left = evaluate(expression[0][0]), result;
    for (const Expression* link : expression.operands) {
        if (link != expression.operands.front() && !isTrue(m_context, result))
            break;
        const Object right = evaluate((*link)[1]);
        at(expression);
        result = applyBinary(m_context, link->op, left, right);
        left = right;
    }
    return result;
}

Object Interpreter::logical(const Expression& expression) {
    for (const Expression* operand : expression.operands.first(expression.operands.size() - 1)) {
        const Object value = evaluate(*operand);
        at(*operand);
        if (isTrue(m_context, value) == (expression.kind == Expression::Kind::AnyOf))
            return value;
    }
    return evaluate(*expression.operands.back());
}

std::vector<Object> Interpreter::evaluateAll(std::span<const Expression* const> expressions) {
    std::vector<Object> values;
    values.reserve(expressions.size());
    for (const Expression* expression : expressions) {
        if (expression->kind != Expression::Kind::Starred) {
            values.push_back(evaluate(*expression));
            continue;
        }
        const Object spread = evaluate((*expression)[0]);
        at(*expression);
        for (const Object& item : itemsOf(m_context, spread))
            values.push_back(item);
    }
    return values;
}

Object Interpreter::dict(const Expression& expression) {
    const Object result = m_context.heap.dict();
    for (std::size_t i = 0; i < expression.operands.size(); i += 2) {
        const Object key = evaluate(expression[i]), value = evaluate(expression[i + 1]);
        at(expression[i]);
        assignItem(m_context, result, key, value);
    }
    return result;
}

Object Interpreter::format(const Expression& expression) {
    std::string text;
    for (const Object& piece : evaluateAll(expression.operands)) {
        at(expression);
        m_context.steps.spendOn(piece.text() ? std::string_view(*piece.text()) : "");
        text += textOf(piece);
    }
    return m_context.heap.text(std::move(text));
}

Object Interpreter::comprehension(const Definition& definition) {
    if (definition.isGenerator && mayChangeSomething(*definition.result))
        fail("a generator that changes something would run later in Python than here; write it in "
             "square brackets, or as a for loop");
    const Object first = evaluate(*definition.clauses[0].value);
    Collection* result = definition.key ? m_context.heap.dict() : m_context.heap.list();
    const InFrame frame(*this, definition, m_frame);
    comprehend(definition, 0, &first, *result);
    if (definition.isGenerator)
        result->state = Collection::State::Iterator;
    return result;
}

void Interpreter::comprehend(const Definition& definition, std::size_t clause, const Object* first,
                             Collection& into) {
    const Deeper deeper = nested();
    if (clause == definition.clauses.size()) {
        if (!definition.key)
            return into.items.append(evaluate(*definition.result));
        const Object key = evaluate(*definition.key);
        return assignItem(m_context, &into, key, evaluate(*definition.result));
    }
    const auto& [target, value] = definition.clauses[clause];
    if (!target) {
        if (holds(*value))
            comprehend(definition, clause + 1, nullptr, into);
        return;
    }
    const Object items = first ? *first : evaluate(*value);
    const std::string_view name = loopName(*target);
    for (Index round = 0; at(*value), round < lengthOf(items); ++round) {
        const Recorder::Entered scope(m_context.recorder, Scope::Kind::Iteration, name,
                                      target->place);
        bind(*target, itemOf(m_context, items, round), false);
        comprehend(definition, clause + 1, nullptr, into);
    }
}

Object Interpreter::closure(const Expression& lambda) {
    const Definition& definition = *lambda.definition;
    Callable function{.name = definition.name,
                      .place = lambda.place,
                      .definition = &definition,
                      .closure = m_frame};
    m_context.steps.spend(std::ssize(definition.parameters));
    for (const Definition::Parameter& parameter : definition.parameters)
        function.fallbacks.push_back(parameter.fallback ? evaluate(*parameter.fallback)
                                                        : Unbound{});
    for (Frame* frame = m_frame; frame && !frame->captured; frame = frame->parent)
        frame->captured = true;
    return m_context.heap.callable(std::move(function));
}

Object Interpreter::attribute(const Object& whole, const std::string& name) {
    if (whole.is<Module>()) {
        const std::string path = *whole.as<Module>().path + '.' + name;
        m_context.steps.spend(4 + std::ssize(path) / 16);
        const auto known = m_members.find(path);
        return known != m_members.end() ? known->second
                                        : m_members[path] = findMember(m_context, path);
    }
    const Collection* fields = whole.callable() ? whole.callable()->attributes : whole.sequence();
    if (const Object* field = fields ? fields->find(name) : nullptr)
        return *field;
    if (const Method property = findProperty(m_context, whole, name); property.builtin) {
        Invocation invocation{{whole}};
        return callBuiltin(*property.builtin, property.library, Arguments::Style::Method,
                           invocation);
    }
    if (whole.dict() && whole.dict()->find(name))
        fail("a dict's item is written p[{}]", quotedText(name));
    if (findMethod(m_context, whole, name).builtin && name != "grad")
        fail("'{0}' is a function, so it needs brackets: .{0}()", name);
    fail("{} has no '{}'{}", describe(whole), name, adviceOn('.' + name, {"shape", "ndim"}));
}

} // namespace tapewalk::language
