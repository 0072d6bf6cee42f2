// A loaded model, as a function of the language.

#include "engine/formats/file_cache.h"
#include "engine/language/functions/documents.h"
#include "engine/language/runtime/conversions.h"
#include "engine/language/syntax/messages.h"

#include <algorithm>

namespace tapewalk::language {
namespace {

std::string inputsOf(const Model& model) {
    std::string list;
    for (const ModelPort& port : model.inputs())
        list += fmt::format("{}{}: {}", list.empty() ? "" : ", ", port.name, toString(port));
    return list;
}

std::map<std::string, Value> weightsFrom(Context& context, const Object& object) {
    const Collection* dict = object.dict();
    if (!dict)
        fail("a model's weights must be a dict, and are {}", describe(object));
    std::map<std::string, Value> weights;
    for (std::size_t i = 0; i < dict->items.size(); ++i)
        weights[dict->labelOf(i)] = toTensor(context, dict->items[i], "a weight");
    return weights;
}

Object callModel(Context& context, ModelFunction& function, const Invocation& call) {
    const std::vector<ModelPort>& ports = function.model().inputs();
    std::vector<Value> inputs;
    inputs.reserve(ports.size());
    for (const Object& argument : call.positional)
        inputs.push_back(toTensor(context, argument, "a model's input"));
    inputs.resize(std::max(inputs.size(), ports.size()));
    std::map<std::string, Value> weights;
    for (const auto& [keyword, value] : call.keywords) {
        const auto port = std::ranges::find(ports, keyword, &ModelPort::name);
        if (port != ports.end() && !inputs[port - ports.begin()])
            inputs[port - ports.begin()] = toTensor(context, value, "a model's input");
        else if (keyword == "weights")
            weights = weightsFrom(context, value);
        else
            fail("'{}' is no input of the model that is still open; it takes ({})", keyword,
                 inputsOf(function.model()));
    }
    if (inputs.size() != ports.size() || !std::ranges::all_of(inputs, &Value::operator bool))
        fail("the model takes {}: ({})", counted(ports.size(), "input"),
             inputsOf(function.model()));

    context.steps.spend(100);
    context.recorder.builder();
    const ModelFunction::Result result = function(inputs, weights);
    for (const std::string& notice : result.notices)
        context.notify(notice);
    if (!result.cannotRun.empty())
        context.cannotRun = result.cannotRun;
    if (result.recording && !context.recorder.insideTransform()) {
        context.recording = result.recording;
        context.tracked = result.tracked;
        context.shown = result.shown;
    }
    if (result.outputs.size() == 1)
        return result.outputs[0];
    return context.heap.tuple({result.outputs.begin(), result.outputs.end()});
}

} // namespace

Object loadModel(Context& context, const std::filesystem::path& file) {
    if (context.recorder.insideTransform())
        fail("load a model outside any transformed function, since its weights are inputs");
    const std::shared_ptr<ModelFunction> function =
        loadedFiles().model(file)->instantiate(context.recorder.builder(), context.options.inputs);
    Collection* weights = context.heap.dict();
    for (const auto& [name, value] : function->weights())
        weights->put(context.heap.text(name), value);
    Collection* attributes = context.heap.dict();
    attributes->put(context.heap.text("weights"), weights);
    return context.heap.callable(
        {.name = "model",
         .made = [&context,
                  function](Invocation& call) { return callModel(context, *function, call); },
         .attributes = attributes});
}

} // namespace tapewalk::language
