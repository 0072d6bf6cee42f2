#include "tests/engine/test_data.h"
#include "tests/ui/workbench_support.h"
#include "ui/panels/agreement_banner.h"
#include "ui/panels/parameters_panel.h"
#include "ui/panels/python_offer.h"
#include "ui/panels/source/editor.h"
#include "ui/panels/source/source_panel.h"

#include <QLabel>
#include <QTabBar>
#include <QTest>
#include <QTextBlock>
#include <QTreeWidget>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

class RecordingTest : public QObject {
    Q_OBJECT

    static bool openSample(Workbench& workbench) {
        workbench.document.open(
            QString::fromStdU16String(dataPath("recordings/version1.tapez").u16string()));
        return QTest::qWaitFor(
                   [&] {
                       return workbench.debugger.walk() &&
                              workbench.debugger.walk()->joint().recording;
                   },
                   60'000) &&
               settle(workbench);
    }

private Q_SLOTS:
    void followsTheUsersOwnFile() {
        Workbench workbench;
        SourcePanel panel(workbench);
        panel.show();
        QVERIFY(openSample(workbench));
        auto* viewer = panel.findChild<SourceEditor*>("recordedSource");
        QTRY_VERIFY(viewer->isVisible());

        const NodeId features = nodeAt(workbench, "model/features");
        workbench.debugger.setCursor({*workbench.debugger.walk()->timeline().firstStep(features)});
        QTRY_COMPARE(viewer->marks().currentLine, 25);
        QVERIFY(viewer->document()->findBlockByNumber(24).text().contains("max_pool2d"));
        QCOMPARE(panel.findChild<QLabel*>("recordedCalls")->text(),
                 "model (line 36) › max_pool2d (line 25)");

        emit viewer->gutterClicked(25);
        QVERIFY(settle(workbench));
        QCOMPARE(workbench.document.annotations().breakpoints.at(0).path, "model/features");
        QTRY_COMPARE(viewer->marks().breakpointLines, std::set{25});

        const QString before = viewer->toPlainText();
        QTest::keyClick(viewer, Qt::Key_Return);
        QCOMPARE(viewer->toPlainText(), before);

        QVERIFY(openText(workbench, "x = input(2.0)\ny = x * x\n"));
        QTRY_VERIFY(!viewer->isVisible() && !panel.findChild<QTabBar*>()->isVisible());
    }

    void saysThatTheNumbersAgree() {
        Workbench workbench;
        const AgreementBanner banner(workbench);
        QVERIFY(openSample(workbench));
        QTRY_VERIFY(
            banner.text().startsWith("The recorded loss and gradients agree with PyTorch's"));
        QVERIFY(openText(workbench, "x = input(2.0)\ny = x * x\n"));
        QCOMPARE(banner.text(), "");
    }

    void listsEachParametersGradient() {
        Workbench workbench;
        ParametersPanel panel(workbench);
        panel.show();
        QVERIFY(
            openText(workbench, "w = input([3.0, -4.0])\nb = input(0.0)\ny = 10 * sum(relu(w))\n"));
        auto* tree = panel.findChild<QTreeWidget*>();
        QTRY_COMPARE(tree->topLevelItemCount(), 2);
        const auto row = [&](int at) {
            const QTreeWidgetItem& item = *tree->topLevelItem(at);
            return QStringList{item.text(0), item.text(1), item.text(2), item.text(3)};
        };
        QCOMPARE(row(0), (QStringList{"w", "10", "50%", "2"}));
        QCOMPARE(row(1), (QStringList{"b", "0", "100%", "—"}));
        tree->setCurrentItem(tree->topLevelItem(1));
        QCOMPARE(workbench.debugger.selection(), nodeAt(workbench, "b"));
    }

    void offersPythonOnlyForCodeThatIsRefused() {
        Workbench workbench;
        const PythonOffer offer(workbench);
        QVERIFY(!openText(workbench, "y = 1 +\n"));
        QCOMPARE(offer.text(), "");
        QVERIFY(!openText(workbench, "import torch\nclass Net(torch.nn.Module): pass\n"));
        QVERIFY(offer.text().contains("Your own Python"));
    }
};

QTEST_MAIN(RecordingTest)
#include "recording_test.moc"
