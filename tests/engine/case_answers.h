#pragma once

#include "engine/execution/gradients.h"

#include <QJsonObject>

#include <filesystem>

namespace tapewalk::testing {

/// One of `run --json`'s tensors, in f64.
Tensor tensorFromJson(const QJsonValue& json);

/// Where `results` depart from the answers recorded beside a case, beyond 1e-9 × (1 + |expected|),
/// or 1e-5 in f32. Empty if they do not. Every typed case has the answers of core/baydin.
std::string departureFromAnswers(const Results& results, const std::filesystem::path& tape);

/// Adds a row to the running test for each case in some folders, with its path in the column
/// "file".
void addCaseRows(std::initializer_list<const char*> folders);

} // namespace tapewalk::testing
