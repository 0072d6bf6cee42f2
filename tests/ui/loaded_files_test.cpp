// Save As and the exports leave a document, and the files that it loads, as they were.

#include "engine/formats/npy.h"
#include "tests/engine/test_data.h"
#include "tests/ui/window_support.h"
#include "ui/canvas/canvas.h"
#include "ui/document/text_file.h"
#include "ui/panels/banner.h"

#include <QDeadlineTimer>
#include <QFileDialog>
#include <QLineEdit>
#include <QListView>
#include <QMessageBox>
#include <QPushButton>
#include <QTemporaryDir>
#include <QTest>
#include <QThread>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

constexpr auto loadsW = "w = input(load('w.npy'))\ny = w * w\n";

QByteArray arrayOf(double value) {
    return QByteArray::fromStdString(encodeNpy(Tensor::full({DType::F64, {}}, value)));
}

/// Gives a file dialog its path, as someone who agrees to replace what is there.
void choosePath(QDialog& dialog, const QString& path) {
    dynamic_cast<QFileDialog&>(dialog).setOption(QFileDialog::DontConfirmOverwrite);
    dialog.findChild<QListView*>("listView")->clearSelection();
    dialog.findChild<QLineEdit*>("fileNameEdit")->setText(path);
    dialog.accept();
}

/// Runs a command that asks for a path and then shows a message box, and returns what that said.
QString answerCommand(Window& window, const QString& command, const QString& path,
                      QMessageBox::StandardButton answer) {
    const auto said = std::make_shared<QString>();
    onNextDialog([path](QDialog& dialog) { choosePath(dialog, path); });
    answerNextBox(answer, said.get());
    window.trigger(command);
    if (!QTest::qWaitFor([&] { return !said->isEmpty(); }, 60'000))
        qFatal("Nothing was asked or said");
    return *said;
}

} // namespace

class LoadedFilesTest : public QObject {
    Q_OBJECT

    std::optional<QTemporaryDir> m_folder;

    QString at(const QString& name) const { return m_folder->filePath(name); }
    QStringList filesIn(const QString& folder) const {
        return QDir(at(folder)).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
    }
    bool openWith(Window& window, const QByteArray& text, const QString& name = "old/a.tape") {
        writeBytes(at(name), text);
        return window.open(at(name)) && settle(window.workbench());
    }

private Q_SLOTS:
    void init() {
        const QDir root(m_folder.emplace().path());
        QVERIFY(root.mkpath("old/data") && root.mkpath("new"));
        for (const char* name : {"old/w.npy", "old/w1.npy", "old/data/w.npy"})
            writeBytes(at(name), arrayOf(3));
        for (const char* name : {"model.onnx", "model.onnx.data"})
            std::filesystem::copy(dataPath("models/mlp_dynamo") / name,
                                  at("old/data").toStdU16String());
    }

    void saveAsTakesTheLoadedFilesAlong_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QStringList>("copied");
        QTest::newRow("array") << loadsW << QStringList{"w.npy"};
        QTest::newRow("in a folder")
            << "y = sin(input(load('data/w.npy')))" << QStringList{"data/w.npy"};
        QTest::newRow("computed name")
            << "y = sin(input(load(f'w{1}.npy')))" << QStringList{"w1.npy"};
        QTest::newRow("broken text") << "y = (\nload('w.npy')" << QStringList{"w.npy"};
        QTest::newRow("model") << "model = load('data/model.onnx')\ny = sin(input(1.0))"
                               << QStringList{"data/model.onnx", "data/model.onnx.data"};
    }
    void saveAsTakesTheLoadedFilesAlong() {
        QFETCH(QString, text);
        QFETCH(QStringList, copied);
        Window window;
        QVERIFY(openWith(window, text.toUtf8()));
        const bool sound = !window.pipeline().error();
        VERIFY_SAYS(answerCommand(window, "Save As…", at("new/b.tape"), QMessageBox::Cancel),
                    copied.join('\n'));
        QCOMPARE(filesIn("new"), QStringList());
        answerCommand(window, "Save As…", at("new/b.tape"), QMessageBox::Save);
        QTRY_COMPARE(window.document().filePath(), at("new/b.tape"));
        for (const QString& name : copied)
            QCOMPARE(readBytes(at("new/" + name)), readBytes(at("old/" + name)));
        QVERIFY(settle(window.workbench()));
        QCOMPARE(!window.pipeline().error(), sound);
    }

    void saveAsAcceptsEqualFilesOnly() {
        Window window;
        QVERIFY(openWith(window, loadsW));
        writeBytes(at("new/w.npy"), arrayOf(4));
        VERIFY_SAYS(answerCommand(window, "Save As…", at("new/b.tape"), QMessageBox::Ok),
                    "a different file");
        QCOMPARE(filesIn("new"), QStringList{"w.npy"});
        QCOMPARE(readBytes(at("new/w.npy")), arrayOf(4));

        writeBytes(at("new/w.npy"), arrayOf(3));
        onNextDialog([this](QDialog& dialog) { choosePath(dialog, at("new/b.tape")); });
        window.trigger("Save As…");
        QTRY_COMPARE(window.document().filePath(), at("new/b.tape"));
    }

    void aSourceIsNeverReplaced_data() {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("linkedTo");
        QTest::newRow("script") << "PyTorch Script…" << "mine.py" << "";
        QTest::newRow("link to the text") << "Trace Table…" << "a.csv" << "mine.py";
        QTest::newRow("link to an array") << "Picture of the Graph…" << "a.svg" << "w.npy";
        QTest::newRow("Save As") << "Save As…" << "w.npy" << "";
    }
    void aSourceIsNeverReplaced() {
        QFETCH(QString, command);
        QFETCH(QString, name);
        QFETCH(QString, linkedTo);
        Window window;
        QVERIFY(openWith(window, loadsW, "old/mine.py"));
        QTRY_VERIFY(qobject_cast<Canvas*>(window.panel("graph"))->isCurrent());
        QVERIFY(linkedTo.isEmpty() || QFile::link(at("old/" + linkedTo), at("old/" + name)));
        VERIFY_SAYS(answerCommand(window, command, at("old/" + name), QMessageBox::Ok),
                    "that would replace");
        QCOMPARE(readBytes(at("old/mine.py")), loadsW);
        QCOMPARE(readBytes(at("old/w.npy")), arrayOf(3));
    }

    void anExportCancelledAtTheLastMomentWritesNothing_data() {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("name");
        QTest::newRow("picture") << "Picture of the Graph…" << "a.png";
        QTest::newRow("table") << "Trace Table…" << "a.csv";
    }
    void anExportCancelledAtTheLastMomentWritesNothing() {
        QFETCH(QString, command);
        QFETCH(QString, name);
        Window window;
        QVERIFY(openWith(window, loadsW));
        QTRY_VERIFY(qobject_cast<Canvas*>(window.panel("graph"))->isCurrent());
        writeBytes(at("new/" + name), "before");
        bool drafted = false;
        onNextDialog([&](QDialog& dialog) {
            choosePath(dialog, at("new/" + name));
            // Without events, so that the worker gets as far as it can alone.
            for (const QDeadlineTimer limit(60'000); !drafted && !limit.hasExpired();
                 QThread::yieldCurrentThread())
                drafted = filesIn("new").size() == 2;
            window.findChild<Banner*>("exporting")->findChild<QPushButton*>()->click();
        });
        window.trigger(command);
        QVERIFY(drafted);
        QTRY_COMPARE(filesIn("new"), QStringList{name});
        QCOMPARE(readBytes(at("new/" + name)), "before");
    }
};

QTEST_MAIN(LoadedFilesTest)
#include "loaded_files_test.moc"
