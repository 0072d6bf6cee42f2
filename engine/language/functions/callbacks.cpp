#include "engine/language/functions/callbacks.h"

namespace tapewalk::language {

PackedCall::PackedCall(Interpreter& interpreter, const Callable& function, Invocation invocation,
                       std::vector<Index> varying, bool asTuple)
    : m_interpreter(interpreter), m_function(function), m_invocation(std::move(invocation)),
      m_varying(std::move(varying)), m_asTuple(asTuple || m_varying.size() != 1) {}

PackedCall::PackedCall(Interpreter& interpreter, const Callable& function,
                       std::vector<Object> arguments)
    : PackedCall(interpreter, function, {}, allAxes(std::ssize(arguments))) {
    m_invocation.positional = std::move(arguments);
}

Tree PackedCall::pack(std::span<const Object> items, Leaves leaves) const {
    Context& context = m_interpreter.context();
    context.recorder.builder();
    const Object whole = m_asTuple || items.size() != 1
                             ? context.heap.tuple({items.begin(), items.end()})
                             : items[0];
    return toTree(context, whole, "the arguments of " + m_function.name, leaves);
}

Tree PackedCall::argument(Leaves leaves) const {
    std::vector<Object> items;
    items.reserve(m_varying.size());
    for (const Index position : m_varying)
        items.push_back(m_invocation.positional[position]);
    Tree tree = pack(items, leaves);
    if (tree.leaves().empty())
        fail("{} is given no tensor to work on", m_function.name);
    return tree;
}

Object PackedCall::operator()(const Tree& argument) const {
    Context& context = m_interpreter.context();
    if (context.gradientsOff)
        fail("a transformed function cannot be called within no_grad; call it outside");
    const Recorder::Entered scope(context.recorder, Recorder::Code::Transformed);
    Invocation call = m_invocation;
    for (std::size_t i = 0; i < m_varying.size(); ++i)
        call.positional[m_varying[i]] = fromTree(context, m_asTuple ? argument[i] : argument);
    return m_interpreter.callInScope(m_function, call);
}

Function PackedCall::function() const {
    std::vector<std::string> parameters;
    parameters.reserve(m_varying.size());
    for (const Index position : m_varying)
        parameters.push_back(m_interpreter.parameterName(m_function, position));
    return {[call = *this](const Tree& argument) {
                return toTree(call.m_interpreter.context(), call(argument),
                              "the results of " + call.m_function.name, Leaves::Floats);
            },
            m_function.name, std::move(parameters)};
}

Object derivedFunction(Context& context, std::string_view transform, const Callable& source,
                       std::function<Object(Invocation&)> body) {
    const std::string_view inner = source.name.size() < 80 ? std::string_view(source.name) : "…";
    return context.heap.callable(
        {.name = transform.empty() ? source.name : fmt::format("{}({})", transform, inner),
         .place = source.place,
         .made = std::move(body),
         .source = source.source ? source.source : &source});
}

void refuseKeywords(const Invocation& invocation, std::string_view function) {
    if (!invocation.keywords.empty())
        fail("{} takes no keywords; pass '{}' by position", function, invocation.keywords[0].first);
}

} // namespace tapewalk::language
