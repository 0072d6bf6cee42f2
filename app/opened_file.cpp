#include "app/opened_file.h"

#include "engine/execution/evaluate.h"
#include "engine/formats/files.h"
#include "engine/formats/npy.h"
#include "engine/language/plan_request.h"

#include <fmt/format.h>

#include <charconv>
#include <fstream>

namespace tapewalk::app {
namespace {

std::pair<std::string, std::string> splitAssignment(const std::string& typed,
                                                    std::string_view form) {
    const std::size_t sign = typed.find('=');
    if (sign == std::string::npos || sign == 0 || sign + 1 == typed.size())
        throw Error(fmt::format("found \"{}\"; expected {}", typed, form));
    return {typed.substr(0, sign), typed.substr(sign + 1)};
}

/// A value is whatever `input(…)` takes in a file.
Tensor readInputValue(const std::string& name, const std::string& typed) {
    if (lowerCaseExtension(pathFromUtf8(typed)) == ".npy")
        return readNpy(pathFromUtf8(typed));
    try {
        const Program program = readTape(fmt::format("x = input({})\noutput(x)", typed));
        return valueOf(program.outputs.at(0).value);
    } catch (const Error& error) {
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
T settingOr(const std::optional<Stated<T>>& setting, T otherwise) {
    return setting ? setting->value : otherwise;
}

/// The line and a row of marks under the place, both cut to a width that a terminal can show.
std::string excerpt(std::string_view line, SourceSpan place) {
    constexpr std::uint32_t margin = 80;
    const std::uint32_t first = place.column > margin ? place.column - margin : 1;
    const std::uint32_t end = place.endLine == place.line
                                  ? std::max(place.endColumn, place.column + 1)
                                  : place.column + 1;
    std::string shown, marks;
    std::uint32_t column = 0;
    for (const char byte : line) {
        const bool starts = (byte & 0xC0) != 0x80;
        column += starts ? 1 : 0;
        if (column < first || column >= first + 2 * margin || byte == '\r')
            continue;
        shown += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
        if (starts && column < end)
            marks += column < place.column ? ' ' : '^';
    }
    return fmt::format("    {}\n    {}{}\n", shown, marks, marks.ends_with('^') ? "" : "^");
}

} // namespace

OpenedFile::OpenedFile(const Options& options)
    : m_options(options), m_reading(readOptionsOf(options)) {
    auto [program, text] = readProgramFile(pathFromUtf8(options.file), m_reading);
    m_unused = std::move(program);
    m_annotations = readAnnotations(text);
    if (!options.cotangent.empty())
        m_cotangent = readNpy(pathFromUtf8(options.cotangent));
    m_request.mode = options.mode.empty()        ? settingOr(m_annotations.mode, Mode::Reverse)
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
    for (const std::string& notice : joint.notices)
        printDiagnostic(m_options.file, "note", Error(notice));
    for (const auto& warnings : {m_annotations.problems, missingNodes(m_annotations, joint.names),
                                 idlePins(m_annotations, joint, problem->workload)})
        for (const Error& warning : warnings)
            printDiagnostic(m_options.file, "warning", warning);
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

void printDiagnostic(const std::string& file, std::string_view severity, const Error& error) {
    const SourceSpan place = error.place();
    if (!place)
        return fmt::print(stderr, "{}: {}: {}\n", file, severity, error.what());
    fmt::print(stderr, "{}:{}:{}: {}: {}\n", file, place.line, place.column, severity,
               error.what());
    std::ifstream text(pathFromUtf8(file), std::ios::binary);
    std::string line;
    for (std::uint32_t number = 0; number < place.line && text; ++number)
        std::getline(text, line);
    if (text)
        fmt::print(stderr, "{}", excerpt(line, place));
}

} // namespace tapewalk::app
