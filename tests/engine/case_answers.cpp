#include "tests/engine/case_answers.h"

#include "engine/formats/files.h"
#include "tests/engine/numeric_checks.h"
#include "tests/engine/test_data.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

namespace tapewalk::testing {

Tensor tensorFromJson(const QJsonValue& json) {
    Shape shape;
    for (const auto size : json["shape"].toArray())
        shape.push_back(size.toInteger());
    std::vector<double> data;
    for (const auto x : json["data"].toArray())
        data.push_back(x.isString() ? x.toString().toDouble() : x.toDouble());
    return {{DType::F64, shape}, data};
}

QJsonObject readJson(const std::filesystem::path& file) {
    return QJsonDocument::fromJson(readFile(file, 1 << 24).c_str()).object();
}

std::string departureFromJson(const Results& results, const QJsonObject& json, double tolerance) {
    for (const auto& [part, found] :
         {std::pair("outputs", results.outputs), {"gradients", results.gradients}}) {
        const QJsonObject expected = json[part].toObject();
        if (expected.size() != std::ssize(found))
            return std::string("a different number of ") + part;
        for (const auto& [name, value] : found) {
            if (!expected.contains(name.c_str()))
                return "an unexpected " + name;
            if (auto fault = differenceOf(value, tensorFromJson(expected[name.c_str()]), tolerance);
                !fault.empty())
                return fault.insert(0, name + ": ");
        }
    }
    return {};
}

std::string departureFromAnswers(const Results& results, const std::filesystem::path& tape) {
    auto answers =
        tape.parent_path().filename() == "typed" ? dataPath("cases/core/baydin.tape") : tape;
    const bool single = readFile(tape, 1 << 20).find("\"f32\"") != std::string::npos;
    return departureFromJson(results, readJson(answers.replace_extension(".json")),
                             single ? 1e-5 : 1e-9);
}

void addCaseRows(std::initializer_list<const char*> folders) {
    QTest::addColumn<QString>("file");
    for (const char* folder : folders)
        for (const std::filesystem::path& file : casesIn(folder))
            QTest::addRow("%s/%s", folder, toUtf8(file.stem()).c_str())
                << QString::fromStdString(toUtf8(file));
}

} // namespace tapewalk::testing
