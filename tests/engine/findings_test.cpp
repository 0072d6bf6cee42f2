#include "engine/checking/check.h"
#include "engine/session/source.h"
#include "tests/engine/case_answers.h"
#include "tests/engine/test_data.h"

#include <QTest>
#include <fmt/format.h>

#include <algorithm>

using namespace tapewalk;
using namespace tapewalk::testing;

namespace {

/// The warnings and failures, each as "kind at line".
QString alarmsOf(const Source& source) {
    QStringList alarms;
    for (const Finding& finding : checkDerivatives(source, source.request()).findings)
        if (finding.verdict >= Finding::Verdict::Warning)
            alarms << QString::fromStdString(
                fmt::format("{} at {}", toString(finding.kind), finding.place.line));
    return alarms.join(", ");
}

} // namespace

class FindingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// A case's first line gives the kind of its one finding, whose line ends with "# here".
    void eachMistakeIsReportedOnceAtItsLine_data() { addCaseRows({"findings"}); }
    void eachMistakeIsReportedOnceAtItsLine() {
        QFETCH(QString, file);
        const Source source = Source::ofFile(file.toStdU16String(), {});
        const QStringList lines = QString::fromStdString(source.text).split('\n');
        const QString kind = lines[0].section(": ", 1);
        const auto marked = std::ranges::find_if(
            lines, [](const QString& line) { return line.endsWith("# here"); });
        QCOMPARE(alarmsOf(source),
                 kind == "none" ? QString()
                                : QString("%1 at %2").arg(kind).arg(marked - lines.begin() + 1));
    }

    void examplesRaiseNoAlarm_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"1_mlp", "2_cnn", "4_transformer", "5_ode"})
            QTest::newRow(name) << name;
    }
    void examplesRaiseNoAlarm() {
        QFETCH(QString, name);
        const auto file = sourceFolder() / "resources/examples" / (name.toStdString() + ".tape");
        QCOMPARE(alarmsOf(Source::ofFile(file, {})), QString());
    }
};

QTEST_APPLESS_MAIN(FindingsTest)
#include "findings_test.moc"
