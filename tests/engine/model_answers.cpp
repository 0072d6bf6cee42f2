#include "tests/engine/model_answers.h"

#include "engine/execution/evaluate.h"
#include "engine/formats/files.h"
#include "engine/formats/npy.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>
#include <cmath>

namespace tapewalk::testing {

namespace {

QString departureOfTensor(const Tensor& found, const QJsonObject& expected) {
    Shape shape;
    for (const QJsonValue size : expected["shape"].toArray())
        shape.push_back(size.toInteger());
    if (!found || found.shape() != shape)
        return QString::fromStdString("is " + (found ? toString(found.shape()) : "missing"));
    Index position = 0;
    for (const QJsonValue element : expected["data"].toArray()) {
        const double want = element.isString() ? element.toString().toDouble() : element.toDouble();
        const double got = found.at(position++);
        const bool close = std::isfinite(want)
                               ? std::abs(got - want) <= 2e-4 * (1 + std::abs(want))
                               : got == want || (std::isnan(got) && std::isnan(want));
        if (!close)
            return QString("has %1 at %2, not %3").arg(got).arg(position - 1).arg(want);
    }
    return {};
}

QString departureOfTensors(std::map<std::string, Tensor>& found, const QJsonObject& expected) {
    for (const QString& name : expected.keys())
        if (const QString how =
                departureOfTensor(found[name.toStdString()], expected[name].toObject());
            !how.isEmpty())
            return name + ' ' + how;
    return {};
}

} // namespace

ModelResults resultsOf(Program program, const DerivativeRequest& request) {
    if (!program.cannotRun.empty())
        throw Error(program.cannotRun);
    const JointGraph joint = differentiate(std::move(program), request);
    const std::vector<NodeId> nodes = joint.results();
    const std::vector<Tensor> tensors = evaluate(joint.graph, nodes, Bindings(joint.graph));
    const auto valueOf = [&](NodeId node) {
        return tensors.at(std::ranges::find(nodes, node) - nodes.begin());
    };
    ModelResults results;
    for (const JointGraph::Output& output : joint.outputs)
        results.outputs[output.name] = valueOf(output.node);
    for (const Input& input : joint.graph.inputs) {
        const NodeId gradient = joint.derivative[input.node.index()];
        if (const TensorType& type = joint.graph[input.node].type; isFloat(type.dtype))
            results.gradients[joint.names.label(input.node)] =
                gradient ? valueOf(gradient) : Tensor::full(type, 0);
    }
    return results;
}

QString departureOfModel(const std::filesystem::path& folder) try {
    const OnnxModel model = OnnxModel::read(folder / "model.onnx");
    OnnxModel::Options options;
    for (const ModelPort& port : model.inputs())
        options.inputs[port.name] = readNpy(folder / (port.name + ".npy"));
    DerivativeRequest request;
    if (std::filesystem::exists(folder / "cotangent.npy"))
        request.seed = readNpy(folder / "cotangent.npy");
    ModelResults found = resultsOf(model.toProgram(options), request);

    const QJsonDocument expected = QJsonDocument::fromJson(
        QByteArray::fromStdString(readFile(folder / "expected.json", 1 << 24)));
    if (expected["outputs"].toObject().isEmpty())
        return "expected.json has no outputs";
    return departureOfTensors(found.outputs, expected["outputs"].toObject()) +
           departureOfTensors(found.gradients, expected["gradients"].toObject());
} catch (const Error& error) {
    return QString::fromUtf8(error.what());
}

} // namespace tapewalk::testing
