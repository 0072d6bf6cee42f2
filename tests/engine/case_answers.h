#pragma once

#include "engine/execution/gradients.h"

#include <QJsonObject>

#include <filesystem>

namespace tapewalk::testing {

/// One of `run --json`'s tensors, in f64.
Tensor tensorFromJson(const QJsonValue& json);

QJsonObject readJson(const std::filesystem::path& file);

/// Where `results` depart from the answers in `json`, beyond `tolerance` × (1 + |expected|). Empty
/// if they do not.
std::string departureFromJson(const Results& results, const QJsonObject& json, double tolerance);
/// The same for the answers beside a case, within 1e-9, or 1e-5 in f32. Every typed case has those
/// of core/baydin.
std::string departureFromAnswers(const Results& results, const std::filesystem::path& tape);

/// Adds a row to the running test for each case in some folders, with its path in the column
/// "file".
void addCaseRows(std::initializer_list<const char*> folders);

} // namespace tapewalk::testing
