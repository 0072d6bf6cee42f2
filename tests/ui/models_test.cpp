#include "engine/formats/file_cache.h"
#include "tests/engine/test_data.h"
#include "tests/ui/window_support.h"
#include "ui/document/text_file.h"
#include "ui/export/model_setup_dialog.h"
#include "ui/panels/plot.h"
#include "ui/panels/source/places.h"

#include <QLineEdit>
#include <QMessageBox>
#include <QTemporaryDir>
#include <QTest>
#include <QTextBrowser>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

class ModelsTest : public QObject {
    Q_OBJECT

    static QString sample(const char* name) {
        return QString::fromStdU16String((dataPath("onnx") / name).u16string());
    }
    QString copy(const char* name) const {
        QFile::copy(sample(name), m_folder->filePath(name));
        return m_folder->filePath(name);
    }

    std::optional<QTemporaryDir> m_folder;

private Q_SLOTS:
    void init() { m_folder.emplace(); }

    void openingParsesOnceAndASweepNotAtAll() {
        Window window;
        const Index before = loadedFiles().parseCount();
        window.document().open(copy("merged_new_exporter.onnx"));
        QVERIFY(window.document().isOpening());
        QVERIFY(settle(window.workbench()));
        QTRY_VERIFY(window.banner("modelStrip").contains("random"));
        QCOMPARE(loadedFiles().parseCount() - before, 1);
        const QList<Plot*> plots = window.raised("slope")->findChildren<Plot*>();
        QTRY_COMPARE(plots[0]->content().curves.size(), 2U);
        QCOMPARE(loadedFiles().parseCount() - before, 1);
    }

    void aModelThatCannotBeOpenedLeavesTheDocument() {
        Document document;
        document.openText("x = input(1.0)\n");
        int failures = 0;
        connect(&document, &Document::openFailed, this, [&] { ++failures; });
        writeBytes(m_folder->filePath("bad.onnx"), "nonsense");
        document.open(m_folder->filePath("bad.onnx"));
        QTRY_COMPARE(failures, 1);
        QCOMPARE(document.text(), "x = input(1.0)\n");

        document.open(copy("pow_const.onnx"));
        document.setText("x = input(2.0)\n");
        QTRY_COMPARE(failures, 2);
        QCOMPARE(document.text(), "x = input(2.0)\n");
    }

    void aLineOfTheModelsSourceIsNoLineOfTheDocument() {
        copy("pow_const.onnx");
        writeBytes(m_folder->filePath("a.tape"), "x = input([1.0, 2.0])\n"
                                                 "y = load('pow_const.onnx')(x)\n\n\n\n\n\n"
                                                 "z = sum(y)\n");
        Window window;
        window.document().open(m_folder->filePath("a.tape"));
        QVERIFY(settle(window.workbench()));
        const NodeId y = nodeAt(window.workbench(), "y");
        QCOMPARE(nodeOfLine(window.walk(), 2, 0), y);
        QVERIFY(!nodeOfLine(window.walk(), 7, 0));
        window.debugger().select(y);
        const auto* page = window.raised("node")->findChild<QTextBrowser*>();
        QTRY_VERIFY(page->toPlainText().contains("line 7 of mini.py"));
        VERIFY_SAYS(page->toPlainText(), "y · line 2");
    }

    void anArrayFromElsewhereIsCopiedBesideTheModel() {
        Window window;
        window.document().open(copy("question_dims.onnx"));
        QTRY_VERIFY(window.banner("modelStrip").contains("random"));
        window.click("Set Up…", &window);
        auto* dialog = window.findChild<ModelSetupDialog*>();
        dialog->findChild<QLineEdit*>("input x")->setText(sample("question_dims.x.npy"));
        dialog->accept();
        dialog->findChild<QMessageBox*>()->button(QMessageBox::Yes)->click();
        QTRY_VERIFY(window.document().text().find("load(\"question_dims.x.npy\")") !=
                    std::string::npos);
        QVERIFY(settle(window.workbench()) && !window.pipeline().error());
    }
};

QTEST_MAIN(ModelsTest)
#include "models_test.moc"
