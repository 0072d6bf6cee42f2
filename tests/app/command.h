#pragma once

#include <QJsonObject>
#include <QStringList>

namespace tapewalk::testing {

struct Outcome {
    int status = -1;
    QString out;
    QString errors;

    QJsonObject json() const;
};

/// Runs the built program with no display and under a German locale.
Outcome runTapewalk(const QStringList& arguments);

/// The path of a file under tests/data.
QString dataFile(const char* relative);

} // namespace tapewalk::testing
