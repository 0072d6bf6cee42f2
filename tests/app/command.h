#pragma once

#include <QJsonObject>
#include <QStringList>

#include <optional>

namespace tapewalk::testing {

struct Outcome {
    int status = -1;
    QString out;
    QString errors;

    QJsonObject json() const;
};

/// Runs the built program with no display and under a German locale. With `room`, writing to a file
/// fails past that many bytes, as on a full disk; Windows has no such limit. Each of `variables`
/// is NAME=VALUE.
Outcome runTapewalk(const QStringList& arguments, std::optional<int> room = {},
                    const QStringList& variables = {});

/// The path of a file under tests/data.
QString dataFile(const char* relative);

} // namespace tapewalk::testing
