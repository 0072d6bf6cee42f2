#include "engine/session/slope.h"

#include "engine/execution/evaluate.h"

#include <array>
#include <cmath>
#include <numeric>

namespace tapewalk {
namespace {

SlopeSample sampleAt(SlopeSweep& sweep, const DerivativeRequest& request, double x,
                     const std::stop_token& stop) {
    Tensor moved(sweep.value.type(), sweep.value.toDoubles());
    moved.set(sweep.element, x);
    sweep.source.options.inputs[sweep.input] = moved;
    try {
        const JointGraph joint = differentiate(sweep.source.read(stop), request);
        joint.requireOutputs();
        const NodeId output = joint.outputs[joint.chosen].node;
        const NodeId input = joint.names.find(sweep.input);
        const NodeId gradient = input ? joint.derivative[input.index()] : NodeId();
        const std::vector<Tensor> results =
            evaluate(joint.graph, std::array{output, gradient ? gradient : output},
                     Bindings(joint.graph), stop);
        const std::vector<double> outputs = results[0].toDoubles();
        return {x, std::accumulate(outputs.begin(), outputs.end(), 0.0),
                gradient ? results[1].at(sweep.element) : 0};
    } catch (const Error&) {
        return {x, NAN, NAN};
    }
}

} // namespace

std::vector<SlopeSample> sweepSlope(SlopeSweep sweep, const std::stop_token& stop) {
    const DerivativeRequest request = sweep.source.gradientRequest();
    std::vector<SlopeSample> samples;
    samples.reserve(sweep.positions.size());
    for (const double x : sweep.positions) {
        throwIfStopped(stop);
        samples.push_back(sampleAt(sweep, request, x, stop));
    }
    return samples;
}

} // namespace tapewalk
