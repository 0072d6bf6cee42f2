#include "app/opened_file.h"

#include "app/diagnostics.h"
#include "engine/formats/files.h"
#include "engine/formats/model_formats.h"
#include "engine/formats/npy.h"
#include "engine/language/plan_request.h"
#include "engine/language/syntax/source_text.h"
#include "engine/language/value_text.h"

#include <fmt/format.h>

#include <charconv>

namespace tapewalk::app {
namespace {

std::pair<std::string, std::string> splitAssignment(const std::string& typed,
                                                    std::string_view form) {
    const std::size_t sign = typed.find('=');
    if (sign == std::string::npos || sign == 0 || sign + 1 == typed.size())
        throw Error(fmt::format("found \"{}\"; expected {}", typed, form));
    const std::string_view whole = typed;
    return {std::string(language::trimmed(whole.substr(0, sign))),
            std::string(language::trimmed(whole.substr(sign + 1)))};
}

Tensor readInputValue(const std::string& name, const std::string& typed) {
    if (lowerCaseExtension(pathFromUtf8(typed)) == ".npy")
        return readNpy(pathFromUtf8(typed));
    try {
        return readValue(typed);
    } catch (const Error& error) {
        if (std::error_code ignored; std::filesystem::exists(pathFromUtf8(typed), ignored))
            throw Error(fmt::format(
                "--input {}: '{}' is no .npy file; save the array with numpy.save", name, typed));
        throw Error(
            fmt::format("--input {}: cannot read \"{}\" as a number, a list or a .npy file: {}",
                        name, typed, error.what()));
    }
}

ReadOptions readOptionsOf(const Options& options) {
    ReadOptions reading;
    for (const std::string& typed : options.inputs) {
        const auto [name, value] = splitAssignment(typed, "--input NAME=VALUE or NAME=FILE.npy");
        reading.inputs[name] = readInputValue(name, value);
    }
    if (!options.dimensions.empty() && !isModelFile(pathFromUtf8(options.file)))
        throw Error("--dim goes with a model; in a .tape file, change the size in the text");
    for (const std::string& typed : options.dimensions) {
        const auto [name, value] = splitAssignment(typed, "--dim NAME=SIZE");
        const char* end = value.data() + value.size();
        Index& size = reading.dimensions[name] = -1;
        if (std::from_chars(value.data(), end, size).ptr != end || size < 0)
            throw Error(
                fmt::format("--dim {}: found \"{}\"; expected a whole number", name, value));
    }
    return reading;
}

template <typename T>
T settingOr(const std::optional<Stated<T>>& setting, const T& otherwise) {
    return setting ? setting->value : otherwise;
}

} // namespace

OpenedFile::OpenedFile(const Options& options)
    : m_options(options), m_reading(readOptionsOf(options)) {
    auto [program, text] = readProgramFile(pathFromUtf8(options.file), m_reading);
    m_unused = std::move(program);
    m_annotations = readAnnotations(text);
    if (!options.cotangent.empty())
        m_cotangent = readNpy(pathFromUtf8(options.cotangent));
    // A direction, given alone, asks for the mode that takes it.
    const Mode unstated =
        options.direction.empty() ? settingOr(m_annotations.mode, Mode::Reverse) : Mode::Forward;
    m_request.mode = options.mode.empty()        ? unstated
                     : options.mode == "forward" ? Mode::Forward
                                                 : Mode::Reverse;
    m_request.output =
        options.output.empty() ? settingOr(m_annotations.output, {}) : options.output;
    m_request.direction =
        options.direction.empty() ? settingOr(m_annotations.direction, {}) : options.direction;
    if (m_request.mode == Mode::Reverse)
        m_request.seed = m_cotangent;
}

Program OpenedFile::program() {
    return m_unused ? *std::exchange(m_unused, std::nullopt)
                    : readProgramFile(pathFromUtf8(m_options.file), m_reading).program;
}

std::shared_ptr<const Problem> OpenedFile::problem(const DerivativeRequest& request) {
    auto problem = std::make_shared<const Problem>(differentiate(program(), request));
    const JointGraph& joint = problem->joint;
    joint.requireOutputs();
    if (std::exchange(m_reported, true))
        return problem;
    Diagnostics diagnostics(m_options.file);
    for (const std::string& notice : joint.notices)
        diagnostics.print("note", Error(notice));
    for (const auto& warnings : {m_annotations.problems, missingNodes(m_annotations, joint.names),
                                 idlePins(m_annotations, joint, problem->workload)})
        for (const Error& warning : warnings)
            diagnostics.print("warning", warning);
    return problem;
}

PlanRequest OpenedFile::planRequest(const Problem& problem) const {
    PlanRequest request = planRequestFor(m_annotations, problem.joint, problem.workload);
    if (!m_options.strategy.empty())
        request.strategy = parseStrategy(m_options.strategy);
    if (!m_options.budget.empty())
        request.budget = Budget::parse(m_options.budget);
    if (m_options.slotCount)
        request.slots = m_options.slotCount;
    // A budget or a number of slots, given alone, asks for the strategy that takes it.
    if (m_options.strategy.empty() && !m_annotations.strategy &&
        (m_options.slotCount || !m_options.budget.empty()))
        request.strategy =
            m_options.slotCount ? CheckpointingStrategy::Revolve : CheckpointingStrategy::Auto;
    return request;
}

std::shared_ptr<const Walk> OpenedFile::walk() {
    const auto shared = problem();
    return std::make_shared<const Walk>(shared, makePlan(shared->workload, planRequest(*shared)));
}

} // namespace tapewalk::app
