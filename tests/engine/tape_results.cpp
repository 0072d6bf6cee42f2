#include "tests/engine/tape_results.h"

#include "engine/execution/gradients.h"
#include "engine/formats/files.h"
#include "tests/engine/numeric_checks.h"
#include "tests/engine/test_data.h"

#include <fmt/format.h>

namespace tapewalk::testing {

TapeResults::TapeResults(Program program) {
    if (program.outputs.empty())
        return;
    const Results results = valueAndGradients(std::move(program));
    firstOutput = results.outputs[0].name;
    for (const auto& [name, value] : results.outputs)
        outputs[name] = value.toDoubles();
    for (const auto& [name, value] : results.gradients)
        gradients[name] = value.toDoubles();
}

TapeResults::TapeResults(std::string_view text, const ReadOptions& options)
    : TapeResults(readTape(text, options)) {}

QString difference(const Numbers& found, const Numbers& expected, double tolerance) {
    const auto tensor = [](const Numbers& numbers) {
        return Tensor({DType::F64, {std::ssize(numbers)}}, numbers);
    };
    return QString::fromStdString(differenceOf(tensor(found), tensor(expected), tolerance));
}

QString errorIn(std::string_view text, const ReadOptions& options) {
    try {
        const TapeResults results(text, options);
        return {};
    } catch (const Error& error) {
        return QString::fromStdString(
            fmt::format("{}:{}: {}", error.place().line, error.place().column, error.what()));
    }
}

std::string sourceFile(const std::filesystem::path& relative) {
    return readFile(sourceFolder() / relative, maxTapeBytes);
}

} // namespace tapewalk::testing
