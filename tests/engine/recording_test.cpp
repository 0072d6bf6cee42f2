#include "engine/formats/files.h"
#include "engine/formats/recording/agreement.h"
#include "engine/formats/recording/op_table.h"
#include "tests/engine/test_data.h"

#include <QTest>

using namespace tapewalk;
using namespace tapewalk::testing;

class RecordingTest : public QObject {
    Q_OBJECT

    static Recording sample() {
        return Recording(ZipArchive::open(dataPath("recordings/version1.tapez")));
    }

private Q_SLOTS:
    void theRecorderKnowsWhichOpsAreLowered() {
        QStringList lowered;
        for (const std::string& name : recording::loweredOps())
            if (name.starts_with("aten."))
                lowered << QString::fromStdString(name);
        const std::string listed =
            readFile(sourceFolder() / "app/python/tapewalk/_torch/native_ops.txt", 1 << 20);
        QCOMPARE(QString::fromStdString(listed).simplified().split(' '), lowered);
    }

    void agreesWithPyTorch() {
        const recording::Agreement agreement = recording::compareWithFramework(sample().file());
        QVERIFY2(agreement.agrees, agreement.text.c_str());
    }

    void noticesAGradientThatDiffers() {
        auto file = std::make_shared<recording::File>(*sample().file());
        const auto bias =
            std::ranges::find(file->values, "head.bias", &recording::RecordedValue::name);
        bias->gradient = bias->array;
        const recording::Agreement agreement = recording::compareWithFramework(file);
        QVERIFY(!agreement.agrees);
        QCOMPARE(agreement.node, "head.bias");
    }

    void keepsWhatHappenedAroundThePass() {
        const auto file = sample().file();
        QCOMPARE(file->optimisers.at(0).name, "optimiser");
        QCOMPARE(file->optimisers[0].holds.size(), 6U);
        QCOMPARE(file->events.at(1).kind, recording::Event::Kind::Step);
        QCOMPARE(sample().sourceLine(file->events[1].place), "    optimiser.step()");
    }
};

QTEST_GUILESS_MAIN(RecordingTest)
#include "recording_test.moc"
