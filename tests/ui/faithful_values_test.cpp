// The window shows the values that count, and shows them whole.

#include "tests/ui/window_support.h"
#include "ui/panels/banner.h"
#include "ui/panels/controls.h"
#include "ui/theme/number_fitting.h"

#include <QPlainTextEdit>
#include <QTableView>
#include <QTest>
#include <QTreeWidget>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

class FaithfulValuesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void typingBeatsAnUntiedInputLine() {
        const std::string text = "w = input(randn([]))\nb = input(1)\ny = w + b\n"
                                 "#: input w: 0.25\n#: input b: 0.5\n";
        Window window;
        const auto output = [&] {
            settle(window.workbench());
            window.debugger().goToEnd();
            return window.debugger()
                .snapshot()
                .read(nodeAt(window.workbench(), "y"), Facet::Value)
                .statistics.mean;
        };
        const auto said = [&] {
            QString all;
            for (const Banner* banner : window.findChildren<Banner*>())
                all += banner->isVisible() ? banner->text() : QString();
            return all;
        };
        QVERIFY(openText(window.workbench(), text));
        QCOMPARE(output(), 0.75);
        QCOMPARE(window.document().text(), text);
        VERIFY_SAYS(said(), "overrides the value that the code gives b and w");

        auto* editor = window.raised("source")->findChild<QPlainTextEdit*>();
        QVERIFY(editor->find("input(1"));
        QTest::keyClick(editor, Qt::Key_Right);
        QTest::keyClicks(editor, "00");
        QTRY_COMPARE(output(), 100.25);
        VERIFY_SAYS(said(), "The code of b has been edited");

        for (int step = 0; step < 3; ++step) {
            window.document().textDocument()->undo();
            settle(window.workbench());
        }
        QCOMPARE(window.document().text(), text);
        QCOMPARE(output(), 0.75);
    }

    void aNumberLosesOnlyDigits() {
        const QFontMetrics metrics((QFont()));
        const auto within = [&](const char* text, const char* room) {
            return fittedText(text, metrics, metrics.horizontalAdvance(room));
        };
        QCOMPARE(within("-6.14417e-06", "-6.14417e-06"), "-6.14417e-06");
        QCOMPARE(within("-6.14417e-06", "-6.144e-6"), "-6.144e-6");
        QCOMPARE(within("[1.23456, 2.5e+10]", "[1.2, 2.5e10]"), "[1.2, 2.5e10]");
        QCOMPARE(within("h#123456 = 0.123456", "h#123456 = 0.12"), "h#123456 = 0.12");
        for (const char* text : {"-6.14417e-06", "1.23457e+100", "-123456", "0.000123456"})
            for (int width = 0; width < 120; ++width)
                if (const QString shown = fittedText(text, metrics, width); shown != "…") {
                    QVERIFY(metrics.horizontalAdvance(shown) <= width);
                    QVERIFY2(qAbs(shown.toDouble() / QString(text).toDouble() - 1) < 0.2,
                             qPrintable(shown));
                }
    }

    void everyTableFitsItsNumbers() {
        const std::unique_ptr<QAbstractItemView> table(compactTable("")), tree(compactTree("", {}));
        QVERIFY(dynamic_cast<NumberFittingDelegate*>(table->itemDelegate()));
        QVERIFY(dynamic_cast<NumberFittingDelegate*>(tree->itemDelegate()));
    }
};

QTEST_MAIN(FaithfulValuesTest)
#include "faithful_values_test.moc"
