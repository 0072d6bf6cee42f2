// No command writes over what it reads, and none aborts for want of a display.

#include "engine/formats/files.h"
#include "engine/formats/npy.h"
#include "tests/app/command.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include <map>

using namespace tapewalk;
using namespace tapewalk::testing;

namespace {

namespace fs = std::filesystem;

std::map<fs::path, std::string> everythingHere() {
    std::map<fs::path, std::string> all;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator("."))
        all[entry.path()] = entry.is_regular_file() ? readFile(entry.path(), 1 << 20) : "";
    return all;
}

} // namespace

class AppFilesTest : public QObject {
    Q_OBJECT

    std::optional<QTemporaryDir> m_folder;

private Q_SLOTS:
    void init() {
        QVERIFY(QDir::setCurrent(m_folder.emplace().path()));
        writeFile("mine.py", "x = input(3.0)\ny = x * x\n");
        writeFile("y.npy", encodeNpy(Tensor::full({DType::F64, {}}, 2.0)));
        writeFile("loads.tape", "x = input(load('y.npy'))\ny = x * x\n");
        writeFile("computes.tape", "stem = 'y'\nx = input(load(f'{stem}.npy'))\ny = x * x\n");
        for (const QString name : {"model.onnx", "model.onnx.data"})
            QVERIFY(QFile::copy(dataFile("models/mlp_dynamo/") + '/' + name, name));
        writeFile("model.tape", "model = load('model.onnx')\nx = input(3.0)\ny = x * x\n");
        fs::create_symlink("mine.py", "soft.py");
        fs::create_hard_link("mine.py", "hard.py");
        fs::create_directory_symlink(".", "here");
        fs::create_symlink("y.npy", "array.csv");
        fs::create_symlink("model.onnx.data", "weights.csv");
    }
    void cleanup() { QVERIFY(QDir::setCurrent(QDir::tempPath())); }

    void aSourceIsNeverReplaced_data() {
        QTest::addColumn<QString>("command");
        for (const char* command :
             {"export mine.py -o mine.py", "export mine.py -o ./absent/../mine.py",
              "export mine.py -o soft.py", "export soft.py -o mine.py", "export mine.py -o hard.py",
              "export mine.py -o here/here/mine.py", "export loads.tape -o array.csv",
              "export model.onnx -o weights.csv", "export model.tape -o weights.csv",
              "run loads.tape --save .", "run loads.tape --save here",
              "run loads.tape --save new/..", "run loads.tape --save . --mode forward",
              "run computes.tape --save .", "run mine.py --input x=y.npy --save .",
              "run mine.py --cotangent y.npy --save ."})
            QTest::newRow(command) << command;
    }
    void aSourceIsNeverReplaced() {
        QFETCH(QString, command);
        const auto before = everythingHere();
        const Outcome outcome = runTapewalk(command.split(' '));
        QVERIFY2(outcome.errors.contains("that would replace"), qPrintable(outcome.errors));
        QCOMPARE(outcome.status, 2);
        QVERIFY(everythingHere() == before);
    }

    void otherFilesAreReplaced() {
        QCOMPARE(runTapewalk({"run", "mine.py", "--save", "."}).status, 0);
        QCOMPARE(readNpy("y.npy").toDoubles(), std::vector{9.0});
        fs::create_symlink("later.csv", "link.csv");
        QCOMPARE(runTapewalk({"export", "mine.py", "-o", "link.csv"}).status, 0);
        QVERIFY(fs::is_symlink("link.csv") && fileSize("later.csv") > 0);
    }

#ifdef Q_OS_LINUX
    void aDisplayThatCannotBeUsedIsReported_data() {
        QTest::addColumn<QStringList>("variables");
        QTest::addColumn<QString>("advice");
        QTest::newRow("X") << QStringList{"DISPLAY=nonsense"} << "X display 'nonsense'";
        QTest::newRow("Wayland") << QStringList{"WAYLAND_DISPLAY=absent"} << "XWayland";
        QTest::newRow("Wayland by name") << QStringList{"QT_QPA_PLATFORM=wayland"} << "XWayland";
        QTest::newRow("unknown") << QStringList{"QT_QPA_PLATFORM=other"} << "platform 'other'";
    }
    void aDisplayThatCannotBeUsedIsReported() {
        QFETCH(QStringList, variables);
        QFETCH(QString, advice);
        const Outcome outcome = runTapewalk({"mine.py"}, {}, variables << "XDG_SESSION_TYPE=tty");
        QVERIFY2(outcome.errors.contains(advice), qPrintable(outcome.errors));
        QCOMPARE(outcome.status, 2);
    }
#endif
};

QTEST_GUILESS_MAIN(AppFilesTest)
#include "files_test.moc"
