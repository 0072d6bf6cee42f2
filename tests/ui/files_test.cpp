// Nothing is lost: saving, closing, changes on disk, and crashes.

#include "tests/ui/window_support.h"
#include "ui/document/text_file.h"
#include "ui/panels/banner.h"
#include "ui/shell/file_commands.h"
#include "ui/shell/recovery.h"

#include <QApplication>
#include <QDropEvent>
#include <QFileDialog>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QProcess>
#include <QRandomGenerator>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

constexpr auto square = "x = input(3.0)\ny = x * x\n";
constexpr auto cube = "x = input(3.0)\ny = x * x * x\n";

void typeAtEnd(Window& window, const QString& text) {
    auto* editor = window.raised("source")->findChild<QPlainTextEdit*>();
    editor->moveCursor(QTextCursor::End);
    QTest::keyClicks(editor, text);
}

QStringList recoveryCopies() {
    return Recovery::folder().entryList({"*.json"});
}

} // namespace

class FilesTest : public QObject {
    Q_OBJECT

    std::optional<QTemporaryDir> m_folder;

    QString fileHolding(const QByteArray& bytes, const QString& name = "café graph.tape") {
        writeBytes(m_folder->filePath(name), bytes);
        return m_folder->filePath(name);
    }

private Q_SLOTS:
    void init() {
        m_folder.emplace();
        QSettings().clear();
        Recovery::folder().removeRecursively();
    }

    void savingKeepsTheBytes_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QByteArray>("edited");
        QTest::newRow("plain") << QByteArray("a = 1\n") << QByteArray("a = 1\nb\n");
        QTest::newRow("Windows") << QByteArray("\xEF\xBB\xBFx\r\n")
                                 << QByteArray("\xEF\xBB\xBFx\r\nb\r\n");
        QTest::newRow("mixed endings") << QByteArray("a\r\nc\n") << QByteArray("a\r\nc\r\nb\r\n");
        QTest::newRow("no-break space")
            << QByteArray("a\xC2\xA0= 1\t") << QByteArray("a\xC2\xA0= 1\tb\n");
        QTest::newRow("UTF-16") << QByteArray("\xFF\xFEx\0\n\0", 6) << QByteArray("x\nb\n");
        QTest::newRow("empty") << QByteArray() << QByteArray("b\n");
    }
    void savingKeepsTheBytes() {
        QFETCH(QByteArray, bytes);
        QFETCH(QByteArray, edited);
        const QString path = fileHolding(bytes);
        Document document;
        document.open(path);
        document.save(path);
        QCOMPARE(readBytes(path), bytes);
        document.setText(document.text() + "b\n");
        document.save(path);
        QCOMPARE(readBytes(path), edited);
    }

    void eachEditIsOneStepOfUndo() {
        const QStringList pieces{"a", "é", "𝑥", "𝑦", "\n", " ", "#"};
        QRandomGenerator random(1);
        Document document;
        std::vector<std::string> texts{""};
        while (texts.size() < 300) {
            QString text;
            for (int count = random.bounded(6); count > 0; --count)
                text += pieces[random.bounded(pieces.size())];
            if (text.toStdString() == texts.back())
                continue;
            document.setText(texts.emplace_back(text.toStdString()));
            QCOMPARE(document.text(), texts.back());
        }
        for (texts.pop_back(); !texts.empty(); texts.pop_back()) {
            document.textDocument()->undo();
            QCOMPARE(document.text(), texts.back());
        }
    }

    void aDragIsOneStepOfUndo() {
        Document document;
        document.setText("x = 1");
        document.setText("x = 1");
        document.setText("x = 2", true);
        document.setText("x = 3", true);
        document.textDocument()->undo();
        QCOMPARE(document.text(), "x = 1");
    }

    void unreadableFilesChangeNothing_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("cause");
        QTest::newRow("newer") << QByteArray("#: tapewalk 2\nx = 1\n") << "version";
        QTest::newRow("Latin-1") << QByteArray("x = 1\n# caf\xE9\n") << "line 2 is not UTF-8";
        QTest::newRow("binary") << QByteArray("a\0b", 3) << "not UTF-8";
    }
    void unreadableFilesChangeNothing() {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, cause);
        Window window;
        QVERIFY(openText(window.workbench(), square));
        const QString path = fileHolding(bytes);
        QString said;
        answerNextBox(QMessageBox::Ok, &said);
        QVERIFY(!window.open(path));
        answerDialogs();
        QVERIFY2(said.contains(cause), qPrintable(said));
        QCOMPARE(window.document().text(), square);
        QCOMPARE(readBytes(path), bytes);
    }

    void aFailedSaveKeepsTheDocument() {
        Window window;
        QVERIFY(window.open(fileHolding(square)));
        window.document().setText(cube);
        QVERIFY(m_folder->remove());
        QString said;
        answerNextBox(QMessageBox::Ok, &said);
        window.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY2(said.contains("not saved") && said.contains("café graph.tape"), qPrintable(said));
        QCOMPARE(window.document().text(), cube);
        QVERIFY(window.isWindowModified());
    }

    void saveAsAddsTheEndingAndIsRemembered() {
        Window window;
        window.document().setText(square);
        onNextDialog([this](QDialog& dialog) {
            dialog.findChild<QLineEdit*>("fileNameEdit")->setText(m_folder->filePath("mine"));
            dialog.accept();
        });
        window.press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(readBytes(m_folder->filePath("mine.tape")), square);
        QVERIFY(window.windowTitle().startsWith("mine.tape") && !window.isWindowModified());
        QCOMPARE(startingDocument(), m_folder->filePath("mine.tape"));
    }

    void closingAsks() {
        Window window;
        const QString path = fileHolding(square);
        QVERIFY(window.open(path));
        window.document().setText(cube);
        answerNextBox(QMessageBox::Cancel);
        window.trigger("Quit");
        QVERIFY(window.isVisible());
        QCOMPARE(readBytes(path), square);
        answerNextBox(QMessageBox::Save);
        window.trigger("Quit");
        QVERIFY(!window.isVisible());
        QCOMPARE(readBytes(path), cube);
        QVERIFY(recoveryCopies().isEmpty());
    }

    void tryingAStrategyOnALessonIsNotWork() {
        Document document;
        document.openText(square);
        document.setSetting("strategy", "sqrt");
        QVERIFY(document.isModified() && !document.hasUnsavedWork());
        document.setText(addAnnotation(document.text(), "note start: Mine."));
        QVERIFY(document.hasUnsavedWork());
    }

    void aDroppedFileOpens() {
        Window window;
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(fileHolding(square))});
        QDragEnterEvent enter(QPoint(9, 9), Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&window, &enter);
        QCoreApplication::sendEvent(&window, &drop);
        QTRY_COMPARE(window.document().text(), square);
    }

    void aChangeOnDiskReloadsOrAsks() {
        Window window;
        const QString path = fileHolding(square);
        QVERIFY(window.open(path));
        writeBytes(path, cube);
        QTRY_COMPARE(window.document().text(), cube);
        QVERIFY(!window.isWindowModified());

        typeAtEnd(window, "# mine");
        const std::string mine = window.document().text();
        writeBytes(path, square);
        QTRY_VERIFY(window.banner("fileConflict").contains("edited here too"));
        QCOMPARE(window.document().text(), mine);
        answerNextBox(QMessageBox::Cancel);
        window.press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(readBytes(path), square);

        window.click("Reload", window.findChild<Banner*>("fileConflict"));
        QCOMPARE(window.document().text(), square);
        window.trigger("Undo");
        QCOMPARE(window.document().text(), mine);
    }

    void aDeletedFileIsAskedAbout() {
        Window window;
        const QString path = fileHolding(square);
        QVERIFY(window.open(path) && QFile::remove(path));
        answerNextBox(QMessageBox::Save);
        window.trigger("Quit");
        QVERIFY(!window.isVisible());
        QCOMPARE(readBytes(path), square);
    }

    void restoredWorkReplacesAChangedFileOnlyOnRequest_data() {
        QTest::addColumn<int>("crashes");
        QTest::addColumn<bool>("versionKept");
        QTest::newRow("one crash") << 1 << true;
        QTest::newRow("another after restoring") << 2 << true;
        QTest::newRow("a copy that names no version") << 1 << false;
    }
    void restoredWorkReplacesAChangedFileOnlyOnRequest() {
        QFETCH(int, crashes);
        QFETCH(bool, versionKept);
        const QString path = fileHolding(square);
        const QByteArray theirs = "x = input(4.0)\ny = x + x\n";
        // A window that is destroyed without being closed leaves its copy, as a crash does.
        {
            Window window;
            QVERIFY(window.open(path));
            window.document().setText(cube);
            QTRY_COMPARE(recoveryCopies().size(), 1);
        }
        if (const QString copy = Recovery::folder().filePath(recoveryCopies().first());
            !versionKept) {
            QJsonObject fields = QJsonDocument::fromJson(readBytes(copy)).object();
            fields.remove("version");
            writeBytes(copy, QJsonDocument(fields).toJson());
        }
        writeBytes(path, theirs);
        std::optional<Window> window;
        while (crashes-- > 0) {
            const QStringList left = recoveryCopies();
            window.emplace();
            window->click("Restore", window->findChild<Banner*>("recovery"));
            QTRY_VERIFY(recoveryCopies().size() == 1 && recoveryCopies() != left);
        }
        QCOMPARE(window->document().text(), cube);
        QTRY_VERIFY(window->banner("fileConflict").contains("changed on disk"));
        QString said;
        answerNextBox(QMessageBox::Cancel, &said);
        window->press(Qt::Key_S, Qt::ControlModifier);
        VERIFY_SAYS(said, "changed by another program");
        QCOMPARE(readBytes(path), theirs);
        answerNextBox(QMessageBox::Save);
        window->press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(readBytes(path), cube);
    }

    void workComesBackAfterAKill() {
        const QString path = fileHolding(square);
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert(sharedNameVariable, QCoreApplication::applicationName());
        QProcess victim;
        victim.setProcessEnvironment(environment);
        victim.start(QCoreApplication::applicationFilePath(), {"--edit", path});
        QTRY_COMPARE_WITH_TIMEOUT(recoveryCopies().size(), 1, 60'000);
        QCOMPARE(Window().banner("recovery"), "");
        const QStringList left = recoveryCopies();
        victim.kill();
        QVERIFY(victim.waitForFinished());

        // An offer that is left unanswered is made again.
        QVERIFY(Window().close());
        Window window;
        QVERIFY(window.banner("recovery").contains("café graph.tape"));
        window.click("Restore", window.findChild<Banner*>("recovery"));
        QCOMPARE(window.document().text(), std::string(square) + "z = y + 1");
        QCOMPARE(window.document().filePath(), path);
        QCOMPARE(readBytes(path), square);
        QTRY_VERIFY(recoveryCopies().size() == 1 && recoveryCopies() != left);
        window.press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(readBytes(path), QByteArray(square) + "z = y + 1");
        QTRY_VERIFY(recoveryCopies().isEmpty());
    }
};

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    if (const QStringList arguments = QApplication::arguments(); arguments.value(1) == "--edit") {
        // The process that workComesBackAfterAKill() kills.
        Window window;
        window.open(arguments.value(2));
        typeAtEnd(window, "z = y + 1");
        return QApplication::exec();
    }
    FilesTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "files_test.moc"
