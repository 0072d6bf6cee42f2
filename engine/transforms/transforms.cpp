#include "engine/transforms/transforms.h"

#include "engine/ops/ops.h"
#include "engine/transforms/batching.h"
#include "engine/transforms/linearization.h"
#include "engine/transforms/markers.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

GraphBuilder& builderOf(const Tree& argument, const std::string& call) {
    const std::vector<Value> leaves = argument.leaves();
    if (leaves.empty() || !std::ranges::all_of(leaves, [](Value leaf) { return bool(leaf); }))
        throw Error(
            fmt::format("{}: found the argument {}; expected tensors", call, argument.describe()));
    return leaves[0].builder();
}

/// A literal is shared by all who use that number, so one that is to bear a key needs a node.
Value ownNode(Value x) {
    return x && x.node().isLiteral() ? ops::full(x.builder(), x.type(), x.node().attributes.real)
                                     : x;
}

Value orZeros(Value derivative, GraphBuilder& builder, const TensorType& type) {
    return derivative ? derivative : ops::uniform(builder, type, 0);
}

/// A function, traced inside the present scope, and the pass that differentiates it.
class Traced {
public:
    Traced(const Function& f, const Tree& argument, Mode mode, const std::string& call)
        : m_builder(builderOf(argument, call)), m_argument(argument) {
        const std::size_t outerPasses = m_builder.keys().passCount();
        const SourceSpan place = m_builder.origin().place;
        const std::vector<std::string> names = leafNames(f, argument);
        std::vector<Value> inputs = argument.leaves();
        std::ranges::transform(inputs, inputs.begin(), ownNode);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            if (!isFloat(inputs[i].dtype()))
                throw Error(fmt::format("{}: {} is {}; only floats have derivatives", call,
                                        names[i], toString(inputs[i].type())));
            inputs[i] = markers::mark(markers::argument, inputs[i]);
            // The argument's key is named here, before an inner pass can name it after its own.
            m_builder.keys().suggestName(m_builder.resolve(inputs[i].id()), names[i]);
        }
        m_result = f(argument.withLeaves(inputs));
        const DiffPassId pass = m_builder.keys().beginPass(mode, call, place);
        m_builder.keys().enclose(pass, outerPasses);
        for (const Value input : inputs)
            m_keys.push_back(m_builder.keys().keysOf(m_builder.resolve(input.id()), outerPasses));
        m_pass.emplace(m_builder, pass, std::move(inputs), tensorLeaves(m_result, f.name));
    }

    GraphBuilder& builder() const { return m_builder; }
    const Tree& argument() const { return m_argument; }
    const Tree& result() const { return m_result; }
    Linearization& pass() { return *m_pass; }

    /// A leaf that starts the pass.
    template <typename Make>
    Value seed(const Make& make) {
        const OriginGuard seeding(
            m_builder,
            {m_builder.origin().place, m_builder.origin().scope, {}, m_pass->pass(), Rule::Seed});
        const auto group = m_builder.share(0);
        const Value leaf = make();
        m_builder.share(group);
        m_builder.name(leaf, "seed");
        return leaf;
    }

    void keySeed(Value cotangent) {
        m_builder.keys().addUser(m_builder.resolve(cotangent.id()), "seed", m_pass->pass());
    }

    /// Gives an input its tangent keys, whose value is `derivative`.
    void keyInput(std::size_t input, Value derivative) {
        for (const TensorInputKey& key : m_keys[input])
            m_builder.keys().addTangent(key.tangentOf(m_pass->pass()),
                                        m_builder.resolve(m_pass->inputs()[input].id()),
                                        derivative ? m_builder.resolve(derivative.id()) : NodeId());
    }

    Tree pull(std::span<const Value> cotangents) {
        for (const Value cotangent : cotangents)
            if (cotangent)
                keySeed(cotangent);
        std::vector<Value> pulled = m_pass->pull(cotangents);
        for (std::size_t i = 0; i < pulled.size(); ++i) {
            keyInput(i, pulled[i]);
            pulled[i] = orZeros(pulled[i], m_builder, m_pass->inputs()[i].type());
        }
        return m_argument.withLeaves(pulled);
    }

private:
    GraphBuilder& m_builder;
    Tree m_argument;
    Tree m_result;
    std::vector<std::vector<TensorInputKey>> m_keys;
    std::optional<Linearization> m_pass;
};

std::string callName(std::string_view transform, const Function& f) {
    return fmt::format("{}({})", transform, f.name);
}

/// The function `transform`(f), which runs `body`(argument, its own name) in a scope of that name.
template <typename Body>
Function transformed(std::string_view transform, const Function& f, Body body) {
    const std::string name = callName(transform, f);
    return {[name, body = std::move(body)](const Tree& argument) {
                const OriginGuard box(builderOf(argument, name),
                                      Scope{name, Scope::Kind::Transform});
                return body(argument, name);
            },
            name, f.parameters};
}

Tree valueWithGradient(const Function& f, const Tree& argument, const std::string& call) {
    Traced traced(f, argument, Mode::Reverse, call);
    const Tree& result = traced.result();
    if (result.kind() != Tree::Kind::Leaf || result.value().rank() != 0)
        throw Error(fmt::format("{}: {} returns {}; expected a scalar, so sum it, or use jacrev",
                                call, f.name, result.describe()));
    const Value one =
        traced.seed([&] { return ops::full(traced.builder(), result.value().type(), 1); });
    return Tree::tuple({result, traced.pull({&one, 1})});
}

/// Sweeps a batch of unit vectors through the pass for each leaf on the side that `mode` starts
/// from.
Tree jacobian(const Function& f, const Tree& argument, Mode mode, const std::string& call) {
    Traced traced(f, argument, mode, call);
    GraphBuilder& builder = traced.builder();
    Linearization& pass = traced.pass();
    const bool forward = mode == Mode::Forward;
    const std::vector<Value>& from = forward ? pass.inputs() : pass.outputs();
    const std::vector<Value>& to = forward ? pass.outputs() : pass.inputs();
    std::vector<std::vector<Value>> blocks(pass.outputs().size(), pass.inputs());
    for (std::size_t i = 0; i < from.size(); ++i) {
        const Index n = from[i].size();
        const DType dtype = isFloat(from[i].dtype()) ? from[i].dtype() : builder.floatType();
        const Value basis = traced.seed([&] {
            return ops::reshape(ops::eye(builder, n, n, dtype), joined({n}, from[i].shape()));
        });
        const auto batching = Batching::start(builder, n);
        std::vector<Value> seeds(from.size());
        seeds[i] = batching->exampleOf(basis);
        forward ? traced.keyInput(i, seeds[i]) : traced.keySeed(basis);
        const std::vector<Value> swept = forward ? pass.push(seeds) : pass.pull(seeds);
        for (std::size_t j = 0; j < to.size(); ++j) {
            const Shape shape = forward ? joined(to[j].shape(), from[i].shape())
                                        : joined(from[i].shape(), to[j].shape());
            Value block = swept[j] ? batching->wholeBatchOf(swept[j]) : Value();
            if (block)
                block = ops::reshape(forward ? ops::moveAxis(block, 0, -1) : block, shape);
            if (!forward)
                traced.keyInput(j, block);
            (forward ? blocks[j][i] : blocks[i][j]) = orZeros(block, builder, {dtype, shape});
        }
    }
    std::vector<Tree> rows(blocks.size());
    std::ranges::transform(blocks, rows.begin(),
                           [&](const auto& row) { return argument.withLeaves(row); });
    return traced.result().withLeaves(rows);
}

std::vector<BatchAxis> axesFor(const BatchAxes& choose, const Tree& tree, const std::string& call) {
    const std::size_t leaves = tree.leaves().size();
    std::vector<BatchAxis> axes = choose ? choose(tree) : std::vector<BatchAxis>(leaves, 0);
    if (axes.size() != leaves)
        throw Error(fmt::format("{}: found {} axes for {}; expected one for each tensor", call,
                                axes.size(), tree.describe()));
    return axes;
}

Tree mapped(const Function& f, const Tree& argument, const BatchAxes& inAxes,
            const BatchAxes& outAxes, const std::string& call) {
    GraphBuilder& builder = builderOf(argument, call);
    const std::vector<Value> given = argument.leaves();
    const std::vector<BatchAxis> axes = axesFor(inAxes, argument, call);
    std::vector<Value> inputs = given;
    std::optional<Index> size;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (!axes[i])
            continue;
        inputs[i] = ops::moveAxis(inputs[i], normalizeAxis(call, *axes[i], inputs[i].rank()), 0);
        if (size && size != inputs[i].shape()[0])
            throw Error(fmt::format("{}: the batch sizes {} and {} of {} must match", call, *size,
                                    inputs[i].shape()[0], argument.describe()));
        size = inputs[i].shape()[0];
    }
    if (!size)
        throw Error(fmt::format("{}: no argument is batched; at least one needs an axis", call));
    const auto batching = Batching::start(builder, *size);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (!axes[i])
            continue;
        inputs[i] = batching->exampleOf(inputs[i]);
        builder.keys().standIn(inputs[i].id(), builder.resolve(given[i].id()));
    }
    const Tree result = f(argument.withLeaves(inputs));
    std::vector<Value> outputs = tensorLeaves(result, f.name);
    const std::vector<BatchAxis> places = axesFor(outAxes, result, call);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (places[i])
            outputs[i] = ops::moveAxis(batching->wholeBatchOf(outputs[i]), 0,
                                       normalizeAxis(call, *places[i], outputs[i].rank() + 1));
        else if (batching->batchOf(outputs[i]))
            throw Error(fmt::format("{}: {} differs across the batch, so its axis cannot be None",
                                    call, result.paths("the result")[i]));
    }
    return result.withLeaves(outputs);
}

} // namespace

std::vector<std::string> leafNames(const Function& f, const Tree& argument) {
    if (f.parameters.size() < 2 || f.parameters.size() != argument.children().size())
        return argument.paths(f.parameters.empty() ? "x" : f.parameters[0]);
    std::vector<std::string> names;
    for (std::size_t i = 0; i < f.parameters.size(); ++i)
        std::ranges::move(argument[i].paths(f.parameters[i]), std::back_inserter(names));
    return names;
}

Function valueAndGrad(const Function& f) {
    return transformed("value_and_grad", f, [f](const Tree& argument, const std::string& call) {
        return valueWithGradient(f, argument, call);
    });
}

Function grad(const Function& f) {
    return transformed("grad", f, [f](const Tree& argument, const std::string& call) {
        return Tree(valueWithGradient(f, argument, call)[1]);
    });
}

Function jacfwd(const Function& f) {
    return transformed("jacfwd", f, [f](const Tree& argument, const std::string& call) {
        return jacobian(f, argument, Mode::Forward, call);
    });
}

Function jacrev(const Function& f) {
    return transformed("jacrev", f, [f](const Tree& argument, const std::string& call) {
        return jacobian(f, argument, Mode::Reverse, call);
    });
}

Function hessian(const Function& f) {
    return transformed("hessian", f,
                       [inner = jacrev(f)](const Tree& argument, const std::string& call) {
                           return jacobian(inner, argument, Mode::Forward, call);
                       });
}

Function vmap(const Function& f, const BatchAxes& inAxes, const BatchAxes& outAxes) {
    return transformed("vmap", f, [=](const Tree& argument, const std::string& call) {
        return mapped(f, argument, inAxes, outAxes, call);
    });
}

std::pair<Tree, Tree> jvp(const Function& f, const Tree& primals, const Tree& tangents) {
    const std::string call = callName("jvp", f);
    GraphBuilder& builder = builderOf(primals, call);
    const OriginGuard box(builder, Scope{call, Scope::Kind::Transform});
    std::vector<Value> seeds = leavesLike(tangents, primals, call + ": the tangent is", "primals");
    std::ranges::transform(seeds, seeds.begin(), ownNode);
    Traced traced(f, primals, Mode::Forward, call);
    for (std::size_t i = 0; i < seeds.size(); ++i)
        traced.keyInput(i, seeds[i]);
    std::vector<Value> pushed = traced.pass().push(seeds);
    for (std::size_t i = 0; i < pushed.size(); ++i)
        pushed[i] = orZeros(pushed[i], builder, traced.pass().outputs()[i].type());
    return {traced.result(), traced.result().withLeaves(pushed)};
}

std::pair<Tree, Function> vjp(const Function& f, const Tree& primals) {
    const std::string call = callName("vjp", f);
    const OriginGuard box(builderOf(primals, call), Scope{call, Scope::Kind::Transform});
    const auto traced = std::make_shared<Traced>(f, primals, Mode::Reverse, call);
    const auto pull = [traced](const Tree& cotangent, const std::string& name) {
        std::vector<Value> seeds =
            leavesLike(cotangent, traced->result(), name + ": the cotangent is", "the result");
        std::ranges::transform(seeds, seeds.begin(), ownNode);
        return traced->pull(seeds);
    };
    return {traced->result(),
            transformed("pullback", {.name = f.name, .parameters = {"cotangent"}}, pull)};
}

} // namespace tapewalk
