#pragma once

// CustomFunction over C++ types: a Value, or any nesting of std::tuple, std::vector and
// std::map<std::string, …> around Values.

#include "engine/transforms/custom_function.h"

#include <tuple>

namespace tapewalk {

template <typename T>
struct TreeOf;

template <typename T>
Tree toTree(const T& value) {
    return TreeOf<T>::pack(value);
}

template <typename T>
T fromTree(const Tree& tree) {
    return TreeOf<T>::unpack(tree);
}

template <>
struct TreeOf<Value> {
    static Tree pack(Value value) { return value; }
    static Value unpack(const Tree& tree) { return tree.value(); }
};

template <typename T>
struct TreeOf<std::vector<T>> {
    static Tree pack(const std::vector<T>& items) {
        std::vector<Tree> children;
        children.reserve(items.size());
        for (const T& item : items)
            children.push_back(toTree(item));
        return Tree::list(std::move(children));
    }
    static std::vector<T> unpack(const Tree& tree) {
        std::vector<T> items;
        for (const Tree& child : tree.children())
            items.push_back(fromTree<T>(child));
        return items;
    }
};

template <typename T>
struct TreeOf<std::map<std::string, T>> {
    static Tree pack(const std::map<std::string, T>& items) {
        std::map<std::string, Tree> children;
        for (const auto& [key, item] : items)
            children.emplace(key, toTree(item));
        return Tree::dict(children);
    }
    static std::map<std::string, T> unpack(const Tree& tree) {
        std::map<std::string, T> items;
        for (std::size_t i = 0; i < tree.keys().size(); ++i)
            items.emplace(tree.keys()[i], fromTree<T>(tree[i]));
        return items;
    }
};

template <typename... T>
struct TreeOf<std::tuple<T...>> {
    static Tree pack(const std::tuple<T...>& items) {
        return std::apply([](const T&... item) { return Tree::tuple({toTree(item)...}); }, items);
    }
    static std::tuple<T...> unpack(const Tree& tree) {
        return [&]<std::size_t... child>(std::index_sequence<child...>) {
            return std::tuple<T...>(fromTree<T>(tree[child])...);
        }(std::index_sequence_for<T...>());
    }
};

/// A CustomFunction from `In` to `Out`, whose rules take and return those types.
template <typename In, typename Out>
class TypedCustomFunction {
public:
    explicit TypedCustomFunction(CustomFunction function) : m_function(std::move(function)) {}

    /// (primals, outputs, cotangents of the outputs) → cotangents of the primals.
    [[nodiscard]] TypedCustomFunction
    withVjp(std::function<In(const In&, const Out&, const Out&)> rule) const {
        return TypedCustomFunction(m_function.withVjp(
            [rule = std::move(rule)](const Tree& x, const Tree& y, const Tree& ct) {
                return toTree(rule(fromTree<In>(x), fromTree<Out>(y), fromTree<Out>(ct)));
            }));
    }
    /// (primals, tangents) → tangents of the outputs.
    [[nodiscard]] TypedCustomFunction withJvp(std::function<Out(const In&, const In&)> rule) const {
        return TypedCustomFunction(
            m_function.withJvp([rule = std::move(rule)](const Tree& x, const Tree& dx) {
                return toTree(rule(fromTree<In>(x), fromTree<In>(dx)));
            }));
    }
    /// (inputs, an axis or none for each leaf) → (outputs, their common batch axis).
    [[nodiscard]] TypedCustomFunction withVmap(
        std::function<std::pair<Out, Index>(const In&, const std::vector<BatchAxis>&)> rule) const {
        return TypedCustomFunction(m_function.withVmap(
            [rule = std::move(rule)](const Tree& x, const std::vector<BatchAxis>& axes) {
                const auto [outputs, axis] = rule(fromTree<In>(x), axes);
                return std::pair(toTree(outputs), axis);
            }));
    }

    Out operator()(const In& argument) const { return fromTree<Out>(m_function(toTree(argument))); }
    /// For grad, vmap and the other transforms.
    Function untyped() const { return m_function.function(); }

private:
    CustomFunction m_function;
};

template <typename In, typename Out>
TypedCustomFunction<In, Out> customFunction(std::string name, std::function<Out(const In&)> body) {
    return TypedCustomFunction<In, Out>(CustomFunction(
        Function{[body = std::move(body)](const Tree& x) { return toTree(body(fromTree<In>(x))); },
                 std::move(name)}));
}

} // namespace tapewalk
