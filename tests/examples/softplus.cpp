#include "engine/execution/gradients.h"
#include "engine/ops/ops.h"
#include "engine/transforms/typed_custom_function.h"

#include <iostream>

using namespace tapewalk;

int main() {
    // log(1 + eˣ), with a rule that does not overflow.
    const auto softplus =
        customFunction<Value, Value>("softplus", [](Value x) {
            return ops::log(1 + ops::exp(x));
        }).withVjp([](Value x, Value, Value cotangent) { return cotangent * ops::sigmoid(x); });

    Program program;
    const Value x = program.builder->input(Tensor({DType::F64, {2}}, std::array{0.0, 1000.0}), "x");
    const Value slopes = vmap(grad(softplus.untyped()))(x).value();
    program.outputs = {{"slopes", slopes}};

    const Results results = valueAndGradients(std::move(program));
    const Tensor& first = results.outputs[0].value;
    const Tensor& second = results.gradients[0].value;
    std::cout << first.at(0) << ' ' << first.at(1) << ' ' << second.at(0) << '\n'; // 0.5 1 0.25
}
