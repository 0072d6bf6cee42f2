// Files that version 0.1.0 wrote, and files as other editors encode them.

#include "engine/language/annotations.h"
#include "engine/language/encoding.h"
#include "engine/language/reader.h"
#include "engine/transforms/joint_graph.h"
#include "tests/engine/tape_results.h"
#include "tests/engine/test_data.h"

#include <QStringEncoder>
#include <QTest>

#undef slots // Qt's word, and a member of the engine's requests

using namespace tapewalk;
using namespace tapewalk::testing;

class SavedFilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    // The numbers are those that version 0.1.0 prints.
    void format1OpensWhole() {
        const std::string text = readTextFile(dataPath("format1/reverse.tape"));
        const Annotations read = readAnnotations(text);
        QVERIFY(read.problems.empty());
        QVERIFY(missingNodes(read, differentiate(readTape(text)).names).empty());
        QCOMPARE(read.title->value, "Every line, in reverse mode");
        QCOMPARE(read.panels->value, (std::vector<std::string>{"source", "tape"}));
        QVERIFY(read.strategy->value == CheckpointingStrategy::Auto);
        QVERIFY(read.budget->value == Budget::parse("100%"));
        QCOMPARE(read.output->value, "loss");
        QCOMPARE(read.switches.size(), 2U);

        std::string items;
        const auto write = [&](const auto& list) {
            for (const auto& item : list)
                items = addAnnotation(items, toString(item));
        };
        write(read.pins);
        write(read.inputs);
        write(read.breakpoints);
        write(read.notes);
        write(read.questions);
        const std::size_t first = text.find("#: keep");
        QCOMPARE(QString::fromStdString(items),
                 QString::fromStdString(text.substr(first, text.find("#: switch") - first))
                     .remove("\n#:  "));

        TapeResults results(text);
        VERIFY_NEAR(results.outputs["h"], {-0.03357519641477226, -0.07450757503604444});
        VERIFY_NEAR(results.outputs["loss"], {6.555519658379236});
    }

    void format1OpensWholeInForwardMode() {
        const std::string text = readTextFile(dataPath("format1/forward.tape"));
        const Annotations read = readAnnotations(text);
        QVERIFY(read.problems.empty());
        QVERIFY(read.mode->value == Mode::Forward);
        QCOMPARE(read.direction->value, "y");
        QVERIFY(read.strategy->value == CheckpointingStrategy::Revolve);
        QCOMPARE(read.slots->value, 3);
        VERIFY_NEAR(TapeResults(text).gradients["y"], {1.9510676490203924});
    }

    void everyUnicodeEncodingGivesTheSameText() {
        const QString typed = QStringLiteral("θ = input(1)  # 𝜕\r\ny = θ\ry\n");
        for (const auto encoding :
             {QStringConverter::Utf8, QStringConverter::Utf16LE, QStringConverter::Utf16BE,
              QStringConverter::Utf32LE, QStringConverter::Utf32BE}) {
            const QByteArray bytes =
                QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(typed);
            QCOMPARE(decodeText(bytes.toStdString()), "θ = input(1)  # 𝜕\ny = θ\ny\n");
        }
    }

    void damagedTextIsRefused() {
        for (const char* bytes : {"\xFF\xFE\x41", "\xFF\xFE\x01\xD8\x41\x41", "caf\xE9"})
            QVERIFY_THROWS_EXCEPTION(Error, decodeText(bytes));
    }
};

QTEST_GUILESS_MAIN(SavedFilesTest)
#include "saved_files_test.moc"
