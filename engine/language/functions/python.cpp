// What Python itself offers, and a few helpers for trees and functions.

#include "engine/language/functions/groups.h"
#include "engine/language/runtime/arrays.h"
#include "engine/language/runtime/interpreter.h"
#include "engine/language/runtime/operators.h"

#include <algorithm>
#include <cmath>

namespace tapewalk::language {
namespace {

Object counting(Arguments& args) {
    const Index start = args.has("stop") ? args.integer("start") : 0;
    const Index stop = args.integer(args.has("stop") ? "stop" : "start"),
                step = args.integer("step");
    if (step == 0)
        fail("range: the step cannot be 0");
    if (std::max({std::abs(start), std::abs(stop), std::abs(step)}) >= Index{1} << 61)
        fail("range: this goes past the limit of {} steps", maxSteps);
    const Index count = (stop - start + step - (step > 0 ? 1 : -1)) / step;
    return args.context.heap.range({start, step, std::max<Index>(count, 0)});
}

/// An iterator, whose items are looked up only when a loop reaches them.
Collection* iteratorOf(Context& context, Collection::Live live) {
    const Index length = live.length();
    context.steps.spend(length);
    Collection* items = context.heap.list();
    for (Index i = 0; i < length; ++i)
        items->items.append(live.item(i));
    items->state = Collection::State::Iterator;
    items->live = std::make_unique<Collection::Live>(std::move(live));
    return items;
}

Object zipped(Context& context, std::span<const Object> given) {
    std::vector<Object> lists(given.begin(), given.end());
    // A tensor's rows are views, which follow its changes. NumPy's single elements are not.
    for (Object& list : lists)
        if ((list.is<Value>() && libraryOf(context, list) != Library::NumPy) ||
            (list.collection() && list.collection()->live))
            list = context.heap.list(itemsOf(context, list));
    const auto length = [lists] {
        Index least = lists.empty() ? 0 : lengthOf(lists[0]);
        for (const Object& list : lists)
            least = std::min(least, lengthOf(list));
        return least;
    };
    const auto row = [&context, lists](Index position) -> Object {
        std::vector<Object> items;
        items.reserve(lists.size());
        for (const Object& list : lists)
            items.push_back(itemOf(context, list, position));
        return context.heap.tuple(std::move(items));
    };
    return iteratorOf(context, {length, row});
}

Object numbered(Arguments& args) {
    const Object lists[] = {args.context.heap.range({args.integer("start"), 1, maxSteps}),
                            args["items"]};
    return zipped(args.context, lists);
}

Object backwards(Arguments& args) {
    Context& context = args.context;
    const Object list = args["items"].sequence() && !args["items"].sequence()->live
                            ? args["items"]
                            : context.heap.list(itemsOf(context, args["items"]));
    const Index length = lengthOf(list);
    const auto item = [&context, list, length](Index position) {
        if (length - position > lengthOf(list))
            fail("this list has become shorter while a loop runs through it backwards");
        return itemOf(context, list, length - 1 - position);
    };
    return iteratorOf(context, {[length] { return length; }, item});
}

Object inOrder(Arguments& args) {
    std::vector<Object> items = itemsOf(args.context, args["items"]);
    if (!std::ranges::all_of(items, &Object::isNumber) &&
        !std::ranges::all_of(items, &Object::text))
        fail("sorted takes plain numbers or strings");
    std::ranges::stable_sort(items, [](const Object& a, const Object& b) {
        return a.text() ? *a.text() < *b.text() : std::strong_order(a.number(), b.number()) < 0;
    });
    return args.context.heap.list(std::move(items));
}

std::vector<Object> optionalItems(const Arguments& args) {
    return args.has("items") ? itemsOf(args.context, args["items"]) : std::vector<Object>();
}

Object dictOf(Arguments& args) {
    Context& context = args.context;
    Collection* dict = context.heap.dict();
    for (const Object& item : optionalItems(args)) {
        const Collection* other = args["items"].dict();
        const Object key = other ? item : lengthOf(item) == 2 ? itemOf(context, item, 0) : None{};
        if (!key.text())
            fail("dict takes pairs of a string and a value");
        dict->put(key.text(), other ? *other->find(*key.text()) : itemOf(context, item, 1));
    }
    for (const auto& [key, value] : args.invocation.keywords)
        dict->put(context.heap.text(std::string(key)), value);
    context.steps.spend(2 * std::ssize(dict->items));
    return dict;
}

Object copied(Arguments& args) {
    if (args["items"].dict())
        return dictOf(args);
    return args["items"].sequence() ? args.context.heap.list(optionalItems(args))
                                    : Object(args.tensor("items"));
}

Collection& listArgument(const Arguments& args) {
    Collection* list = args["list"].sequence();
    if (!list || list->kind != Collection::Kind::List)
        fail("only a list has {}, and this is {}", args.name(), describe(args["list"]));
    ++args.context.changes;
    list->live.reset();
    return *list;
}

Collection& dictArgument(const Arguments& args) {
    if (!args["dict"].dict())
        fail("only a dict has {}, and this is {}", args.name(), describe(args["dict"]));
    return *args["dict"].dict();
}

Object appended(const Arguments& args, std::span<const Object> items) {
    Collection& list = listArgument(args);
    for (const Object& item : items) {
        list.items.append(item);
        args.context.recorder.nameItem(list, list.items.size() - 1);
    }
    return None{};
}

Object lastTaken(Arguments& args) {
    Items& items = listArgument(args).items;
    if (items.empty())
        fail("cannot pop from an empty list");
    return items.pop();
}

Object dictItems(Arguments& args) {
    Context& context = args.context;
    const Collection& dict = dictArgument(args);
    const auto length = [&dict]() -> Index { return std::ssize(dict.items); };
    const auto pair = [&context, &dict](Index position) -> Object {
        return context.heap.tuple({dict.keys->inOrder[position], dict.items[position]});
    };
    Collection* pairs = iteratorOf(context, {length, pair});
    pairs->state = Collection::State::Lasting;
    return pairs;
}

Object mapped(Arguments& args) {
    Collection* results = args.context.heap.list();
    for (const Object& row : zipped(args.context, args.rest()).collection()->items) {
        Invocation call{row.collection()->items.copy()};
        results->items.append(args.interpreter.call(args.function("f"), call));
    }
    results->state = Collection::State::Iterator;
    return results;
}

Object mappedOverTrees(const Arguments& args, std::vector<Object> trees, int depth) {
    checkNesting(depth);
    if (trees.empty())
        fail("tree_map needs a tree");
    const Collection* first = trees[0].collection();
    if (trees[0].is<None>())
        return None{};
    if (!first) {
        Invocation call{std::move(trees)};
        return args.interpreter.call(args.function("f"), call);
    }
    Collection* result = args.context.heap.collection(first->kind);
    Axes order = allAxes(std::ssize(first->items));
    if (trees[0].dict() && args.library == Library::Jax)
        std::ranges::sort(order, {}, [&](Index item) { return first->labelOf(item); });
    for (const Index i : order) {
        std::vector<Object> children;
        for (const Object& tree : trees) {
            const Collection* other = tree.collection();
            const bool alike = other && other->items.size() == first->items.size();
            const Object* child = !alike        ? nullptr
                                  : first->keys ? other->find(first->labelOf(i))
                                                : &other->items[i];
            if (!child)
                fail("tree_map: found {} beside {}; the trees must be alike", describe(tree),
                     describe(trees[0]));
            children.push_back(*child);
        }
        const Object item = mappedOverTrees(args, std::move(children), depth + 1);
        if (first->keys)
            result->put(first->keys->inOrder[i], item);
        else
            result->items.append(item);
    }
    return result;
}

Object treeLeaves(Arguments& args) {
    const std::vector<Value> leaves =
        toTree(args.context, args["tree"], "a tree", Leaves::AsTheyAre).leaves();
    return args.context.heap.list({leaves.begin(), leaves.end()});
}

Object partlyApplied(Arguments& args) {
    const Callable& function = args.function("f");
    const Invocation fixed{{args.rest().begin(), args.rest().end()}, args.invocation.keywords};
    return args.context.heap.callable(
        {.name = function.name,
         .made = [&interpreter = args.interpreter, &function, fixed](Invocation& call) {
             Invocation whole = fixed;
             whole.positional.insert(whole.positional.end(), call.positional.begin(),
                                     call.positional.end());
             for (const auto& given : call.keywords) {
                 std::erase_if(whole.keywords,
                               [&](const auto& old) { return old.first == given.first; });
                 whole.keywords.push_back(given);
             }
             return interpreter.call(function, whole);
         }});
}

} // namespace

double numberToday(const Arguments& args) {
    if (const std::string* word = args["x"].text()) {
        if (*word != "inf" && *word != "-inf" && *word != "nan")
            fail(R"({}: the only strings that are numbers are "inf", "-inf" and "nan")",
                 args.name());
        return *word == "nan" ? std::nan("") : *word == "inf" ? HUGE_VAL : -HUGE_VAL;
    }
    if (!args["x"].is<Value>())
        return args.number("x");
    if (args.tensor("x").size() != 1)
        fail("a plain number can be made only of one element, and this is {}", describe(args["x"]));
    return args.context.recorder.decide(args.tensor("x"), "a plain number");
}

Object skipped(Arguments& /*arguments*/) {
    return None{};
}

Object unchanged(Arguments& arguments) {
    return arguments.all().front();
}

std::span<const Declaration> pythonFunctions() {
    using A = Arguments&;
    static constexpr Declaration declarations[] = {
        {"range(start, stop=None, step=1)",
         "The whole numbers from start up to, but without, stop.", counting},
        {"len(items)", "How many items a list has, or rows a tensor.",
         [](A args) -> Object { return lengthOf(args["items"]); }},
        {"zip(*lists)", "The lists' first items as a tuple, then their second, and so on.",
         [](A args) { return zipped(args.context, args.rest()); }},
        {"enumerate(items, start=0)", "Each item with its number.", numbered},
        {"reversed(items)", "The items, last first.", backwards},
        {"float(x)", "The current value of a scalar, as a plain number without a derivative.",
         [](A args) -> Object { return numberToday(args); }},
        {"int(x)", "The same, cut to a whole number.",
         [](A args) -> Object {
             return args["x"].isInteger()
                        ? args.integer("x")
                        : toInteger(args.context, std::trunc(numberToday(args)), "int's argument");
         }},
        {"tree_map(f, *trees)", "Applies f to the leaves of nested lists and dicts.",
         [](A args) { return mappedOverTrees(args, {args.rest().begin(), args.rest().end()}, 0); }},

        {"list(items=None)",
         {},
         [](A args) -> Object { return args.context.heap.list(optionalItems(args)); }},
        {"tuple(items=None)",
         {},
         [](A args) -> Object { return args.context.heap.tuple(optionalItems(args)); }},
        {"dict(items=None, **named)", {}, dictOf},
        {"sorted(items)", {}, inOrder},
        {"map(f, *lists)", {}, mapped},
        {"bool(x)", {}, [](A args) -> Object { return args.flag("x"); }},
        {"str(x)", {}, [](A args) -> Object { return args.context.heap.text(textOf(args["x"])); }},
        {"print(*values, **options)", {}, skipped},
        {"partial(f, *arguments, **named)", {}, partlyApplied},
        {"jit(f, **options)", {}, unchanged},
        {"tree_leaves(tree)", {}, treeLeaves},
        {".item(x)",
         {},
         [](A args) -> Object {
             const double number = numberToday(args);
             return args["x"].is<Value>() && !isFloat(args.tensor("x").dtype())
                        ? Object(toInteger(args.context, number, "the item"))
                        : number;
         }},
        {".append(list, item)", {}, [](A args) { return appended(args, args.all().subspan(1)); }},
        {".extend(list, items)",
         {},
         [](A args) { return appended(args, itemsOf(args.context, args["items"])); }},
        {".pop(list)", {}, lastTaken},
        {".copy(items)", {}, copied},
        {".keys(dict)",
         {},
         [](A args) -> Object {
             return args.context.heap.list(itemsOf(args.context, &dictArgument(args)));
         }},
        {".values(dict)",
         {},
         [](A args) -> Object { return args.context.heap.list(dictArgument(args).items.copy()); }},
        {".items(dict)", {}, dictItems},
        {".get(dict, key, default=None)",
         {},
         [](A args) {
             const Object* item = dictArgument(args).find(args.text("key"));
             return item ? *item : args["default"];
         }},
    };
    return declarations;
}

} // namespace tapewalk::language
