#include "engine/language/runtime/interpreter.h"

#include "engine/language/functions/callbacks.h"
#include "engine/language/functions/documents.h"
#include "engine/language/functions/spellings.h"
#include "engine/language/runtime/operators.h"
#include "engine/language/runtime/subscripts.h"

#include <algorithm>
#include <utility>

namespace tapewalk::language {
namespace {

using Form = Expression::Kind;

/// Calls and nesting each have a limit, but only this one on both together bounds the stack.
constexpr int maxNestingAcrossCalls = 4000;

bool isTreeOfTensors(const Object& object, int depth = 0) {
    if (!object.collection())
        return object.is<Value>();
    const Items& items = object.collection()->items;
    return depth < 8 && !items.empty() && isTreeOfTensors(items[0], depth + 1) &&
           isTreeOfTensors(items[items.size() - 1], depth + 1);
}

} // namespace

Interpreter::Deeper::Deeper(int& depth, int limit, std::string_view what) : m_depth(depth) {
    if (depth >= limit)
        fail("{} go deeper than the limit of {}", what, limit);
    ++depth;
}

Interpreter::InFrame::InFrame(Interpreter& interpreter, const Definition& definition, Frame* parent)
    : m_interpreter(interpreter),
      m_outer(std::exchange(interpreter.m_frame,
                            interpreter.m_context.heap.frame(definition, parent))) {}

Interpreter::InFrame::~InFrame() {
    m_interpreter.m_context.heap.release(std::exchange(m_interpreter.m_frame, m_outer));
}

Interpreter::Interpreter(std::string text, GraphBuilder& builder, const ReadOptions& options)
    : m_text(std::move(text)), m_syntax(parse(m_text, options.stop)), m_context(builder, options),
      m_globals(m_syntax->spellings.size(), Unbound{}), m_predefined(m_globals) {}

Interpreter::Deeper Interpreter::nested() {
    return {m_nesting, maxNestingAcrossCalls, "calls and the nesting within them together"};
}

void Interpreter::run() {
    try {
        execute(m_syntax->statements);
    } catch (const Error& error) {
        throw error.at(m_context.recorder.place());
    }
    if (m_context.outputs.empty() && !m_lastComputed.target && m_lastSkipped &&
        (*m_lastSkipped)[0].extent.of(m_text) == "print")
        failAt(m_lastSkipped->place,
               "print is skipped, and nothing else is computed; write output(…) in its place");
}

Interpreter::Flow Interpreter::execute(const std::vector<Statement>& statements) {
    const Deeper deeper = nested();
    for (const Statement& statement : statements)
        if (const Flow flow = execute(statement); flow != Flow::Onward)
            return flow;
    return Flow::Onward;
}

Interpreter::Flow Interpreter::execute(const Statement& statement) {
    m_context.recorder.setPlace(statement.place);
    m_context.steps.spend();
    switch (statement.kind) {
    case Statement::Kind::Expression:
        discard(*statement.value);
        break;
    case Statement::Kind::Assign:
    case Statement::Kind::Define:
        assign(statement);
        break;
    case Statement::Kind::Augment:
        augment(statement);
        break;
    case Statement::Kind::Import:
        import(statement);
        break;
    case Statement::Kind::Assert:
        if (!holds(*statement.value))
            fail("this assertion does not hold");
        break;
    case Statement::Kind::Return:
        m_returned = statement.value ? evaluate(*statement.value) : None{};
        return Flow::Return;
    case Statement::Kind::If:
        return branch(statement);
    case Statement::Kind::For:
    case Statement::Kind::While:
        return loop(statement);
    case Statement::Kind::Break:
        return Flow::Break;
    case Statement::Kind::Continue:
        return Flow::Continue;
    default:
        break;
    }
    return Flow::Onward;
}

Interpreter::Flow Interpreter::branch(const Statement& statement) {
    for (const Statement& choice : statement.body)
        if (!choice.value || holds(*choice.value))
            return execute(choice.body);
    return Flow::Onward;
}

std::string_view Interpreter::loopName(const Expression& target) const {
    const Expression* first = &target;
    while (!first->operands.empty())
        first = first->operands.front();
    const bool named = first->kind == Form::Name && m_syntax->spelling(*first) != "_";
    return named ? std::string_view(m_syntax->spelling(*first)) : "round";
}

Interpreter::Flow Interpreter::loop(const Statement& statement) {
    const Expression* target = statement.targets.empty() ? nullptr : statement.targets[0];
    const Object items = target ? evaluate(*statement.value) : None{};
    const std::string_view name = target ? loopName(*target) : "round";
    for (Index round = 0;; ++round) {
        at(*statement.value);
        if (target ? round >= lengthOf(items) : !holds(*statement.value))
            return Flow::Onward;
        const Recorder::Entered scope(m_context.recorder, Scope::Kind::Iteration, name,
                                      statement.place);
        if (target)
            bind(*target, itemOf(m_context, items, round), true);
        const Flow flow = execute(statement.body);
        if (flow == Flow::Break || flow == Flow::Return)
            return flow == Flow::Return ? flow : Flow::Onward;
    }
}

void Interpreter::discard(const Expression& expression) {
    const auto reads = [&](const Expression& whole, std::string_view prefix) {
        return whole.kind == Form::Attribute && m_syntax->spelling(whole).starts_with(prefix);
    };
    // A notebook's way of printing a gradient.
    const Expression& last = expression.kind == Form::Tuple && !expression.operands.empty()
                                 ? *expression.operands.back()
                                 : expression;
    if (reads(last, "grad"))
        return;
    const std::size_t nodesBefore = m_context.recorder.peek().size();
    const Object value = evaluate(expression);
    if (expression.kind == Form::Call && reads(expression[0], "with_") && value.callable())
        fail("{0} gives a new function, which is thrown away here; write f = f.{0}(…)",
             m_syntax->spelling(expression[0]));
    if (expression.kind == Form::Call && reads(expression[0], "requires_grad_"))
        return bind(expression[0][0], value, true);
    remember(&expression, value, nodesBefore);
}

void Interpreter::assign(const Statement& statement) {
    if (statement.kind == Statement::Kind::Define && statement.value->kind == Form::Call)
        if (const Expression& decorator = (*statement.value)[0];
            decorator.kind == Form::Attribute && m_syntax->spelling(decorator).starts_with("with_"))
            failAt(decorator.place,
                   "{0} gives a new function, so as a decorator it would leave the "
                   "old one without the rule; write f = f.{0}(rule)",
                   m_syntax->spelling(decorator));
    const std::size_t nodesBefore = m_context.recorder.peek().size();
    Object value = evaluate(*statement.value);
    if (value.callable() && statement.targets[0]->kind == Form::Name)
        value = namedAfter(*this, value, m_syntax->spelling(*statement.targets[0]));
    for (const Expression* target : statement.targets)
        bind(*target, value, true);
    remember(statement.targets[0], value, nodesBefore);
}

void Interpreter::augment(const Statement& statement) {
    const Expression &update = *statement.value, &target = update[0];
    if (target.kind == Form::Attribute)
        return setAttribute(target, Unbound{});
    if (update.unread)
        if (const Object old = evaluate(target); old.is<Value>() || old.collection())
            fail("'{0} {1}= …' binds '{0}' again and changes nothing in place, so this result is "
                 "lost; assign to the list's item, or return the new value",
                 m_syntax->spelling(target), spellingOf(update.op));
    if (target.kind != Form::Subscript)
        return assign(statement);
    const Object whole = evaluate(target[0]), index = evaluate(target[1]);
    at(target);
    const Object old = subscript(m_context, whole, index), operand = evaluate(update[1]);
    at(update);
    assignItem(m_context, whole, index, applyBinary(m_context, update.op, old, operand));
}

void Interpreter::import(const Statement& statement) {
    const std::string& path = m_syntax->spelling(*statement.value);
    m_context.uses(libraryOf(path));
    if (!statement.targets.empty())
        return bind(*statement.targets[0], findMember(m_context, path), false);
    m_context.steps.spend(std::ssize(m_predefined));
    m_openModules.push_back(path);
    std::ranges::fill(m_predefined, Unbound{});
}

void Interpreter::remember(const Expression* target, const Object& value, std::size_t nodesBefore) {
    if (m_frame || !isTreeOfTensors(value))
        return;
    const GraphBuilder& graph = m_context.recorder.peek();
    const bool computed =
        value.is<Value>() ? !value.as<Value>().node().isLeaf()
                          : graph.size() > nodesBefore && !graph[NodeId(graph.size() - 1)].isLeaf();
    if (computed || value.is<Value>())
        (computed ? m_lastComputed : m_lastLeaf) = {target, value};
}

std::pair<std::string, Object> Interpreter::lastComputed() const {
    const auto& [target, value] = m_lastComputed.target ? m_lastComputed : m_lastLeaf;
    return {target && target->kind == Form::Name ? m_syntax->spelling(*target) : "", value};
}

void Interpreter::bind(const Expression& target, const Object& value, bool naming) {
    if (target.kind == Form::Name) {
        Object* variable = local(target.symbol);
        (variable ? *variable : m_globals[target.symbol]) = value;
        if (naming)
            m_context.recorder.name(value, m_syntax->spelling(target));
    } else if (target.kind == Form::Subscript) {
        const Object whole = evaluate(target[0]), index = evaluate(target[1]);
        at(target);
        assignItem(m_context, whole, index, value);
    } else if (target.kind == Form::Attribute) {
        setAttribute(target, value);
    } else if (target.kind == Form::Tuple || target.kind == Form::List) {
        unpack(target, value, naming);
    } else {
        failAt(target.place, "found an expression where a variable's name was expected");
    }
}

void Interpreter::unpack(const Expression& target, const Object& value, bool naming) {
    const auto& parts = target.operands;
    const auto star = std::ranges::find(parts, Form::Starred, &Expression::kind) - parts.begin();
    const bool starred = star < std::ssize(parts);
    const bool hasItems = value.collection() || value.is<const IntegerRange*>() ||
                          (value.is<Value>() && value.as<Value>().rank() > 0);
    const Index spare = hasItems ? lengthOf(value) - std::ssize(parts) : -2;
    if (starred ? spare < -1 : spare != 0)
        failAt(target.place, "cannot unpack {} into {}", describe(value),
               counted(parts.size(), "variable"));
    const std::vector<Object> items = itemsOf(m_context, value);
    for (Index i = 0; i < std::ssize(parts); ++i) {
        if (i == star)
            bind((*parts[i])[0],
                 m_context.heap.list({items.begin() + i, items.begin() + (i + spare + 1)}), naming);
        else
            bind(*parts[i], items[i < star ? i : i + spare], naming);
    }
}

Value Interpreter::giveGradient(Value tensor) {
    const Value input = withGradient(m_context, tensor);
    if (input.id() == tensor.id() || tensor.node().isLiteral())
        return input;
    if (const std::string name = m_context.recorder.topName(tensor); !name.empty())
        m_context.recorder.nameAtTop(input, name);
    Index work = 0;
    const auto replace = [&](std::span<Object> objects) {
        work += 1 + std::ssize(objects);
        for (Object& object : objects)
            if (object.is<Value>() && object.as<Value>().id() == tensor.id())
                object = input;
    };
    replace(m_globals);
    m_context.heap.forEachHolder(replace);
    m_context.steps.spend(work / 64);
    return input;
}

void Interpreter::setAttribute(const Expression& target, const Object& value) {
    const std::string& name = m_syntax->spelling(target);
    const Object whole = evaluate(target[0]);
    at(target);
    if (whole.is<Value>() && name == "requires_grad" && value.is<bool>() && value.as<bool>())
        return bind(target[0], giveGradient(whole.as<Value>()), true);
    const bool clears = name == "grad" && !m_context.calledBackward &&
                        (value.is<None>() || (value.isNumber() && value.number() == 0));
    if (!whole.is<Value>() || (name != "label" && !clears))
        fail("cannot assign to .{} of {}, since nothing changes in place; bind the variable again, "
             "as in w = w - 0.1 * grad(f)(w)",
             name, describe(whole));
}

} // namespace tapewalk::language
