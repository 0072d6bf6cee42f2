#pragma once

#include "engine/language/reader.h"

#include <QString>

namespace tapewalk::testing {

using Numbers = std::vector<double>;

/// What a text or a program computes, by name.
struct TapeResults {
    explicit TapeResults(Program program);
    explicit TapeResults(std::string_view text, const ReadOptions& options = {});

    std::string firstOutput;
    std::map<std::string, Numbers> outputs;
    std::map<std::string, Numbers> gradients;
};

/// Empty if each number is within tolerance × (1 + |expected|); otherwise the first difference.
QString difference(const Numbers& found, const Numbers& expected, double tolerance = 1e-9);
/// "LINE:COLUMN: message" for a text that cannot be read or run; otherwise empty.
QString errorIn(std::string_view text, const ReadOptions& options = {});
/// The contents of a file, relative to the source folder.
std::string sourceFile(const std::filesystem::path& relative);

} // namespace tapewalk::testing

#define VERIFY_NEAR(...)                                                                           \
    do {                                                                                           \
        const QString nearMiss = tapewalk::testing::difference(__VA_ARGS__);                       \
        QVERIFY2(nearMiss.isEmpty(), qPrintable(nearMiss));                                        \
    } while (false)
