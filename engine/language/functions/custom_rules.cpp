#include "engine/language/functions/callbacks.h"
#include "engine/transforms/custom_function.h"

namespace tapewalk::language {
namespace {

/// Runs a rule, which may be long after the file was read, and hands its result to `convert`.
template <typename Convert>
auto runRule(Interpreter& interpreter, const Callable& rule, std::vector<Object> arguments,
             Convert convert) {
    Recorder& recorder = interpreter.context().recorder;
    const SourceSpan caller = recorder.place();
    try {
        recorder.setPlace(rule.place ? rule.place : caller);
        const Recorder::Entered scope(recorder, Recorder::Code::Rule);
        Invocation invocation{std::move(arguments)};
        auto result = convert(interpreter.callInScope(rule, invocation));
        recorder.setPlace(caller);
        return result;
    } catch (const Error& error) {
        throw error.at(recorder.place());
    }
}

template <typename... Trees>
auto derivativeRule(Interpreter& interpreter, const Callable& rule, std::string_view what) {
    return [&interpreter, &rule, what](const Trees&... trees) {
        Context& context = interpreter.context();
        return runRule(interpreter, rule, {fromTree(context, trees)...}, [&](const Object& result) {
            return toTree(context, result, what, Leaves::FloatsOrNone);
        });
    };
}

CustomFunction::Vmap batchingRule(Interpreter& interpreter, const Callable& rule) {
    return [&interpreter, &rule](const Tree& inputs, const std::vector<BatchAxis>& axes) {
        Context& context = interpreter.context();
        Collection* list = context.heap.list();
        for (const BatchAxis& axis : axes)
            list->items.append(axis ? Object(*axis) : None{});
        return runRule(
            interpreter, rule, {fromTree(context, inputs), list}, [&](const Object& result) {
                const Collection* pair = result.sequence();
                if (!pair || pair->items.size() != 2 || !pair->items[1].isInteger())
                    fail("the vmap rule must return (outputs, their batch axis), and returns {}",
                         describe(result));
                return std::pair(
                    toTree(context, pair->items[0], "the outputs of the vmap rule", Leaves::Floats),
                    pair->items[1].integer());
            });
    };
}

Object callCustom(Interpreter& interpreter, const Collection& parts, const Invocation& invocation) {
    refuseKeywords(invocation, "a custom function");
    const auto part = [&](std::string_view name) {
        return parts.find(name) ? parts.find(name)->callable() : nullptr;
    };
    const PackedCall call(interpreter, *part("body"), invocation.positional);
    CustomFunction function(call.function());
    if (const auto name = parts.find("name"))
        function = function.named(*name->text());
    if (const Callable* rule = part("vjp"))
        function = function.withVjp(
            derivativeRule<Tree, Tree, Tree>(interpreter, *rule, "the results of the vjp rule"),
            rule->place);
    if (const Callable* rule = part("jvp"))
        function = function.withJvp(
            derivativeRule<Tree, Tree>(interpreter, *rule, "the results of the jvp rule"),
            rule->place);
    if (const Callable* rule = part("vmap"))
        function = function.withVmap(batchingRule(interpreter, *rule), rule->place);
    return fromTree(interpreter.context(), function(call.argument(Leaves::Floats)));
}

Object customOf(Interpreter& interpreter, Collection* parts) {
    const Callable& body = *parts->find("body")->callable();
    return interpreter.context().heap.callable({.name = body.name,
                                                .place = body.place,
                                                .made =
                                                    [&interpreter, parts](Invocation& invocation) {
                                                        return callCustom(interpreter, *parts,
                                                                          invocation);
                                                    },
                                                .source = body.source ? body.source : &body,
                                                .attributes = parts});
}

/// The custom function of `old` parts, with one part added or replaced.
Object withPart(Interpreter& interpreter, const Collection& old, const std::string& name,
                const Object& part) {
    Heap& heap = interpreter.context().heap;
    Collection* parts = heap.dict();
    for (std::size_t i = 0; i < old.items.size(); ++i)
        parts->put(old.keys->inOrder[i], old.items[i]);
    parts->put(heap.text(name), part);
    return customOf(interpreter, parts);
}

} // namespace

Object namedAfter(Interpreter& interpreter, const Object& value, const std::string& variable) {
    const Callable* function = value.callable();
    const Collection* parts = function ? function->attributes : nullptr;
    if (!parts || !parts->find("body") || parts->find("name") ||
        (function->name != "lambda" && !function->source->builtin))
        return value;
    return withPart(interpreter, *parts, "name", interpreter.context().heap.text(variable));
}

Object customFunction(Arguments& args) {
    Collection* parts = args.context.heap.dict();
    parts->put(args.context.heap.text("body"), &args.function("f"));
    return customOf(args.interpreter, parts);
}

Object withRule(Arguments& args) {
    const Collection* old = args.function("f").attributes;
    if (!old || !old->find("body"))
        fail("only a custom function has {0}; write custom_function(f){0}(rule)", args.name());
    const std::string kind = args.name().substr(args.name().find('_') + 1);
    const Callable& rule = args.function("rule");
    const std::string_view expected = kind == "vjp"   ? "(primals, outputs, cotangents)"
                                      : kind == "jvp" ? "(primals, tangents)"
                                                      : "(inputs, axes)";
    if (rule.definition && (rule.fallbacks.size() < (kind == "vjp" ? 3 : 2)) &&
        (rule.fallbacks.empty() || !rule.definition->parameters.back().gathers))
        fail("a {} rule takes {}, and this one takes {}", kind, expected,
             counted(rule.fallbacks.size(), "argument"));
    return withPart(args.interpreter, *old, kind, &rule);
}

} // namespace tapewalk::language
