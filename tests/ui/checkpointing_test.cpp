#include "tests/ui/workbench_support.h"
#include "ui/panels/checkpointing/checkpointing_panel.h"
#include "ui/panels/checkpointing/comparison_charts.h"
#include "ui/panels/checkpointing/memory_chart.h"
#include "ui/panels/checkpointing/memory_panel.h"
#include "ui/panels/checkpointing/plan_edits.h"
#include "ui/panels/checkpointing/schedule_chart.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QBuffer>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QSignalSpy>
#include <QSlider>
#include <QSvgGenerator>
#include <QTest>
#include <QTextDocument>
#include <QTextDocumentFragment>
#include <QTreeWidget>

using namespace tapewalk;
using namespace tapewalk::ui;
using namespace tapewalk::testing;
using enum CheckpointingStrategy;

namespace {

/// The four panels, side by side on one workbench.
struct LabWindow {
    explicit LabWindow(const QString& name) {
        auto* row = new QHBoxLayout(&window);
        row->addWidget(new CheckpointingPanel(workbench), 1);
        row->addWidget(new SchedulePanel(workbench), 1);
        row->addWidget(new MemoryPanel(workbench), 1);
        row->addWidget(new ComparisonPanel(workbench), 2);
        window.resize(2200, 500);
        window.show();
        ready = openCase(workbench, "checkpointing/" + name + ".tape") && QTest::qWaitFor([&] {
                    return Lab::of(workbench).isCurrent() && find<QSlider>("Budget")->isEnabled();
                }) &&
                settle(workbench);
    }

    /// By its accessible name, or its text.
    template <typename T>
    T* find(const QString& name = {}) const {
        for (T* widget : window.findChildren<T*>()) {
            if (name.isEmpty() || widget->accessibleName() == name ||
                widget->property("text") == name)
                return widget;
        }
        qFatal("there is no widget '%s'", qPrintable(name));
    }
    bool click(const QString& button) {
        QTest::mouseClick(find<QAbstractButton>(button), Qt::LeftButton);
        return settle(workbench);
    }
    bool select(const std::string& path) {
        workbench.debugger.select(nodeAt(workbench, path));
        return settle(workbench);
    }
    bool undo() {
        workbench.document.textDocument()->undo();
        return settle(workbench);
    }
    const Plan& plan() const { return workbench.debugger.walk()->plan(); }
    QString text() const { return QString::fromStdString(workbench.document.text()); }
    QString verdict() const { return find<QLabel>("How good this plan is")->text(); }

    Workbench workbench;
    QWidget window;
    bool ready = false;
};

} // namespace

class CheckpointingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theTableComparesAndChooses() {
        LabWindow lab("sine_chain");
        QVERIFY(lab.ready);
        auto* table = lab.find<QTreeWidget>();
        QCOMPARE(table->topLevelItemCount(), 7);
        QVERIFY(!lab.workbench.document.isModified());
        QTreeWidgetItem* revolve = table->topLevelItem(4);
        QCOMPARE(revolve->text(3), "5");
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualItemRect(revolve).center());
        QVERIFY(settle(lab.workbench));
        QVERIFY(lab.plan().strategy == Revolve);
        QCOMPARE(lab.plan().recomputeCount, 5);
        QVERIFY(lab.undo());
        QCOMPARE(table->currentItem()->text(0), "none");
    }

    void theBudgetReplansAsItMovesAndIsOneEdit() {
        LabWindow lab("sine_chain");
        QVERIFY(lab.ready);
        const QString before = lab.text();
        auto* slider = lab.find<QSlider>("Budget");
        slider->setSliderDown(true);
        Index last = -1;
        for (const int position : {slider->maximum(), slider->maximum() / 3, 0}) {
            slider->setSliderPosition(position);
            QTRY_VERIFY(lab.plan().strategy == Auto && lab.plan().recomputeFlops > last);
            last = lab.plan().recomputeFlops;
            QCOMPARE(lab.text(), before);
        }
        slider->setSliderDown(false);
        QVERIFY(settle(lab.workbench));
        QCOMPARE(lab.plan().recomputeCount, 28);
        QVERIFY(lab.text().contains("#: strategy auto") && lab.text().contains("#: budget"));
        QVERIFY(lab.verdict().startsWith("Optimal"));
        QVERIFY(lab.undo());
        QCOMPARE(lab.text(), before);
        QCOMPARE(lab.plan().recomputeCount, 0);
    }

    void theSlotsFollowTheKeys() {
        LabWindow lab("sine_chain");
        QVERIFY(lab.ready);
        auto* slider = lab.find<QSlider>("Slots");
        for (const Index count : {6, 11, 36}) {
            QTest::keyClick(slider, Qt::Key_Down);
            QVERIFY(settle(lab.workbench));
            QCOMPARE(lab.plan().recomputeCount, count);
        }
    }

    void aTypedBudgetIsCheckedAndExplained() {
        LabWindow lab("sine_chain");
        QVERIFY(lab.ready);
        const QSignalSpy messages(&lab.workbench, &Workbench::message);
        const auto type = [&](const QString& text) {
            auto* edit = lab.find<QLineEdit>("Budget, as text");
            edit->selectAll();
            QTest::keyClicks(edit, text);
            QTest::keyClick(edit, Qt::Key_Return);
            return settle(lab.workbench);
        };
        QVERIFY(type("plenty"));
        QCOMPARE(messages.size(), 1);
        QVERIFY(!lab.workbench.document.isModified());
        QVERIFY(type("1%"));
        QVERIFY(lab.verdict().contains("the least peak that was found"));
        QTRY_COMPARE(lab.find<QTreeWidget>()->topLevelItem(6)->text(2), "no plan");
        QVERIFY(type("70%"));
        QVERIFY(lab.plan().recomputeCount > 0);
    }

    void pinsChangeThePlanAndCanBeUndone() {
        LabWindow lab("sine_chain");
        QVERIFY(lab.ready);
        QVERIFY(lab.select("h#9") && lab.click("Drop"));
        QVERIFY(lab.text().contains("#: drop h#9"));
        QVERIFY(lab.find<QAbstractButton>("Drop")->isChecked());
        QVERIFY(lab.find<QLabel>("Why")->text().startsWith("You pinned it to be dropped."));
        QTRY_VERIFY(lab.verdict().contains("does not lower the peak"));
        QVERIFY(lab.click("Drop"));
        QCOMPARE(lab.plan().recomputeCount, 0);

        QVERIFY(lab.select("h#2") && lab.click("Drop"));
        QTRY_VERIFY(lab.verdict().startsWith("As good as the best"));
        QVERIFY(lab.select("h#9") && lab.click("Drop"));
        QTRY_VERIFY(lab.verdict().contains("The best plan found for the same peak"));
        QVERIFY(lab.undo());
        QCOMPARE(lab.plan().recomputeCount, 1);
        QVERIFY(lab.select("x"));
        QVERIFY(!lab.find<QAbstractButton>("Drop")->isEnabled());
    }

    void startsFromAPlan() {
        LabWindow lab("balanced");
        QVERIFY(lab.ready);
        lab.workbench.document.setText(lab.workbench.document.text() +
                                       "#: keep gone\n#: strategy balanced\n");
        QVERIFY(settle(lab.workbench) && lab.select("m"));
        QVERIFY(lab.find<QLabel>("Why")->text().contains("compute-bound"));
        QCOMPARE(QTextDocumentFragment::fromHtml(lab.find<QLabel>("Readers")->text()).toPlainText(),
                 "Read by the backward step of q. Read to recompute s, q.");
        const Plan balanced = lab.plan();
        QVERIFY(lab.click("Start from this plan"));
        QVERIFY(lab.plan().strategy == Manual);
        QVERIFY(lab.plan().schedule == balanced.schedule);
        for (const char* line : {"#: keep m\n", "#: drop s\n", "#: keep gone\n"})
            QVERIFY(lab.text().contains(line));
        QVERIFY(lab.click("Clear 5 pins"));
        QCOMPARE(lab.plan().recomputeCount, 0);
    }

    void chartsMoveTheCursorAndFollowIt() {
        LabWindow lab("sine_chain");
        QVERIFY(lab.ready);
        auto* schedule = lab.find<ScheduleChart>();
        auto* memory = lab.find<MemoryChart>();
        const NodeId node = nodeAt(lab.workbench, "h#4");
        QTest::mouseClick(schedule, Qt::LeftButton, {},
                          QPointF(schedule->xOf(15), schedule->yOf(node)).toPoint());
        QCOMPARE(lab.workbench.debugger.cursor().step, 15);
        QCOMPARE(lab.workbench.debugger.selection(), node);
        QTest::mouseClick(memory, Qt::LeftButton, {},
                          QPoint(qRound(memory->xOf(3)), memory->height() - 40));
        QCOMPARE(lab.workbench.debugger.cursor().step, 3);
        QVERIFY(settle(lab.workbench));
        for (StepChart* chart : lab.window.findChildren<StepChart*>())
            QCOMPARE(chart->grab().toImage().pixelColor(qRound(chart->xOf(3) - 0.5), 100),
                     theme().cursor);
    }

    void thePeakListsWhatMakesIt() {
        LabWindow lab("dropout_replay");
        QVERIFY(lab.ready);
        auto* model = lab.window.findChild<PeakModel*>();
        const QAbstractItemModelTester tester(model);
        QCOMPARE(model->rowCount(), 0);
        auto* chart = lab.find<MemoryChart>();
        QTest::mouseClick(chart, Qt::LeftButton, {}, chart->peakPoint().toPoint());
        QCOMPARE(lab.workbench.debugger.cursor().step,
                 lab.workbench.debugger.walk()->timeline().peakStep());
        for (const CheckpointingStrategy strategy : allStrategies()) {
            chooseStrategy(lab.workbench, strategy);
            QVERIFY(settle(lab.workbench));
            std::vector<Index> sizes(model->rowCount());
            for (int row = 0; row < model->rowCount(); ++row)
                sizes[row] = model->index(row, 0).data(Qt::UserRole).toLongLong();
            QVERIFY(std::ranges::is_sorted(sizes, std::greater()));
            QCOMPARE(std::accumulate(sizes.begin(), sizes.end(), Index{0}), lab.plan().peakBytes);
        }
    }

    void theTradeOffChoosesAStrategy() {
        LabWindow lab("sine_chain");
        QVERIFY(lab.ready);
        auto* chart = lab.find<TradeOffChart>();
        QTest::mouseClick(chart, Qt::LeftButton, {}, chart->pointOf(Balanced).toPoint());
        QVERIFY(settle(lab.workbench));
        QVERIFY(lab.plan().strategy == Balanced);
    }

    void chartsExportAsVectorsAndHideFromQuestions() {
        LabWindow lab("sine_chain");
        QVERIFY(lab.ready);
        const QList<Chart*> charts = lab.window.findChildren<Chart*>();
        QCOMPARE(charts.size(), 4);
        for (const Chart* chart : charts) {
            QBuffer buffer;
            QSvgGenerator svg;
            svg.setOutputDevice(&buffer);
            QPainter painter(&svg);
            chart->paintInto(painter, {0, 0, 640, 360});
            painter.end();
            QVERIFY(buffer.data().contains(" B</text>") || buffer.data().contains("h#2</text>"));
            QVERIFY(!buffer.data().contains("<image"));
        }
        lab.workbench.debugger.setHidden({.states = true});
        QVERIFY(settle(lab.workbench));
        QVERIFY(std::ranges::none_of(charts, &Chart::hasPicture));
        QVERIFY(!lab.find<QTreeWidget>()->isVisible());
    }

    void survivesDocumentsWithNothingToPlan_data() {
        QTest::addColumn<QString>("text");
        QTest::addRow("an input") << "x = input(1.0)\noutput(x)";
        QTest::addRow("no inputs") << "output(sin(array(1.0)))";
        QTest::addRow("a view") << "x = input([1.0, 2.0])\noutput(x[0])";
        QTest::addRow("forward mode") << "x = input(1.0)\noutput(sin(x) * x)\n#: mode forward";
    }
    void survivesDocumentsWithNothingToPlan() {
        QFETCH(QString, text);
        LabWindow lab("balanced");
        QVERIFY(lab.ready && lab.click("List the peak"));
        QVERIFY(openText(lab.workbench, text.toStdString()));
        QTRY_VERIFY(Lab::of(lab.workbench).isCurrent() && Lab::of(lab.workbench).frontier());
        QVERIFY(settle(lab.workbench));
        for (Chart* chart : lab.window.findChildren<Chart*>()) {
            QVERIFY(chart->hasPicture() && !chart->grab().isNull());
            QTest::mouseClick(chart, Qt::LeftButton);
        }
        QVERIFY(settle(lab.workbench) && !lab.workbench.pipeline.error());
    }
};

QTEST_MAIN(CheckpointingTest)
#include "checkpointing_test.moc"
