// Two classic mistakes, which lessons switch on in order to show them. Each is built from the sound
// transforms, so the engine itself has no faulty mode.

#include "engine/language/functions/callbacks.h"
#include "engine/transforms/custom_function.h"

#include <utility>

namespace tapewalk::language {

// With one id for all passes, a value that an outer pass perturbs carries a tangent that the inner
// pass cannot tell from its own. So the inner pass is made to perturb it too.
std::pair<Tree, Tree> confusedJvp(Context& context, const Function& f, const Tree& primals,
                                  const Tree& tangents) {
    const std::vector<Context::Perturbed> outer = context.perturbed;
    std::vector<Tree> allPrimals{primals}, allTangents{tangents};
    Function confused{.name = f.name, .parameters = {f.parameters.front()}};
    for (const Context::Perturbed& each : outer) {
        allPrimals.emplace_back(each.seenAs);
        allTangents.emplace_back(each.tangent);
        confused.parameters.emplace_back("outer");
    }
    confused.call = [&](const Tree& all) {
        const Tree& own = outer.empty() ? all : all[0];
        for (std::size_t i = 0; i < outer.size(); ++i)
            context.perturbed[i].seenAs = all[i + 1].value();
        const std::vector<Value> values = own.leaves(), directions = tangents.leaves();
        for (std::size_t i = 0; i < std::min(values.size(), directions.size()); ++i)
            context.perturbed.push_back({values[i].id(), values[i], directions[i]});
        Tree result = f(own);
        context.perturbed = outer;
        return result;
    };
    return outer.empty() ? jvp(confused, primals, tangents)
                         : jvp(confused, Tree::tuple(allPrimals), Tree::tuple(allTangents));
}

Tree checkpointWithNewMasks(Context& context, const Function& f, const Tree& argument) {
    const auto replay = [&context, f](const Tree& primals, const Tree&, const Tree& cotangents) {
        const Index usual = std::exchange(context.seedOffset, Index{1} << 30);
        const Function pullback = vjp(f, primals).second;
        context.seedOffset = usual;
        return pullback(cotangents);
    };
    return CustomFunction(f).withVjp(replay)(argument);
}

} // namespace tapewalk::language
