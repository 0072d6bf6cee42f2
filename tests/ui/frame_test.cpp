#include "tests/ui/window_support.h"
#include "ui/panels/source/editor.h"
#include "ui/panels/tape_model.h"
#include "ui/panels/timeline_bar.h"
#include "ui/shell/features.h"
#include "ui/theme/notation.h"

#include <QComboBox>
#include <QImage>
#include <QTest>
#include <QTextBlock>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

Q_DECLARE_METATYPE(Ideas)

namespace {

const std::string scalars = "x = input(2.0)\ny = x * sin(x)\n";
const std::string tensors = "x = input([3.0, 4.0])\nh = x * x\ny = sum(h)\n";
const std::string aNote = "#: note start: Hello.\n";

} // namespace

class FrameTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aDocumentShowsTheIdeasThatItHasReached_data() {
        using enum Idea;
        QTest::addColumn<QString>("text");
        QTest::addColumn<Ideas>("ideas");
        const auto row = [](const char* name, const std::string& text, const Ideas& ideas) {
            QTest::newRow(name) << QString::fromStdString(text) << ideas;
        };
        row("first lesson", scalars + aNote, {});
        row("tensor lesson", tensors + aNote, {});
        row("tape lesson", tensors + aNote + "#: panels tape\n", {Memory});
        row("question", tensors + "#: ask stored: Which?\n", {Memory});
        row("strategy", tensors + aNote + "#: strategy sqrt\n", {Memory, Strategies});
        row("checkpoint", "y = checkpoint(sin)(input(1.0))\n" + aNote, {Memory, Strategies});
        row("forward", scalars + aNote + "#: mode forward\n", {Modes});
        row("own scalars", scalars, {Modes, Debugging});
        row("own tensors", tensors, {Modes, Memory, Strategies, Debugging});
    }
    void aDocumentShowsTheIdeasThatItHasReached() {
        QFETCH(QString, text);
        QFETCH(Ideas, ideas);
        Window window;
        QVERIFY(openText(window.workbench(), text.toStdString()));
        QCOMPARE(window.debugger().ideas(), ideas);
        QTRY_COMPARE(window.findChild<QComboBox*>("mode")->isVisible(),
                     ideas.contains(Idea::Modes));
        QCOMPARE(window.findChild<QComboBox*>("strategy")->isVisible(),
                 ideas.contains(Idea::Strategies));
        QCOMPARE(window.panel("timeline")->findChild<QAbstractButton*>()->isVisible(),
                 ideas.contains(Idea::Memory));
    }

    void anIdeaStaysUntilItIsHidden() {
        Window window;
        QVERIFY(
            openText(window.workbench(), scalars + aNote + "#: mode forward\n#: panels source\n"));
        window.choose("mode", "Reverse");
        QVERIFY(window.debugger().shows(Idea::Modes));
        window.raised("tape");
        QVERIFY(window.debugger().shows(Idea::Memory));
        window.trigger("Checkpointing Strategies");
        QTRY_VERIFY(window.findChild<QComboBox*>("strategy")->isVisible());
        window.trigger("Memory: Stored and Freed Values");
        QCOMPARE(window.debugger().ideas(), Ideas{Idea::Modes});
        QVERIFY(openText(window.workbench(), scalars + aNote + "#: panels source\n"));
        QCOMPARE(window.debugger().ideas(), Ideas{});
    }

    void noPanelLeavesTheCanvasASlit() {
        Window window;
        window.resize(1280, 720);
        QVERIFY(openText(window.workbench(), tensors));
        const int height = window.panel("graph")->height();
        QVERIFY(height >= 400);
        for (const PanelRow& row : panelRows()) {
            QVERIFY(window.raised(row.id)->isVisible());
            QVERIFY2(window.panel("graph")->width() >= 500, qPrintable(row.id));
            QCOMPARE(window.panel("graph")->height(), height);
        }
        Q_EMIT window.workbench().message("Some news.");
        QCOMPARE(window.banner("message"), "Some news.");
        QCOMPARE(window.panel("graph")->height(), height);
    }

    void codeNeverWraps() {
        Window window;
        window.resize(1280, 720);
        const auto* editor = window.findChild<SourceEditor*>();
        const auto linesOf = [&](int block) {
            return editor->document()->findBlockByNumber(block).layout()->lineCount();
        };
        std::string sum = "y = x", comment = "#";
        for (int i = 0; i < 40; ++i)
            comment += " word";
        for (const int terms : {12, 60}) {
            for (int i = 0; i < terms; ++i)
                sum += " + x";
            QVERIFY(
                openText(window.workbench(),
                         std::string("x = input(1.0)\n").append(sum).append("\n").append(comment)));
            QTRY_COMPARE(linesOf(2) > 1, terms == 12);
            QTRY_COMPARE(linesOf(1), 1);
        }
        window.trigger("Wrap Long Lines");
        QTRY_VERIFY(linesOf(1) > 1);
    }

    void theMemoryCurveSinksWithTheBudget() {
        Window window;
        QVERIFY(openText(window.workbench(), "h = input(ones([64]))\nfor i in range(16):\n"
                                             "    h = sin(h)\ny = sum(h)\n#: budget 80%\n"
                                             "#: strategy auto\n"));
        const auto* timeline = window.findChild<TimelineBar*>();
        QTRY_VERIFY(timeline->fullScale() > 0);
        const Index scale = timeline->fullScale();
        const Index peak = window.walk().plan().peakBytes;
        window.document().setSetting("budget", "50%");
        QVERIFY(settle(window.workbench()) && window.walk().plan().peakBytes < peak);
        QCOMPARE(timeline->fullScale(), scale);
        window.choose("strategy", "None");
        QCOMPARE(timeline->fullScale(), scale);
        const int thin = timeline->height();
        window.press(Qt::Key_M, Qt::ControlModifier);
        QVERIFY(thin < 32 && timeline->height() > 3 * thin);
    }

    void theTapeGivesShapeNormAndPicture() {
        Window window;
        QVERIFY(openText(window.workbench(), tensors));
        window.press(Qt::Key_End);
        QCOMPARE(window.tapeCell("x", TapeModel::Shape), "[2]");
        QCOMPARE(window.tapeCell("x", TapeModel::Value), "norm 5");
        QCOMPARE(window.tapeCell("x", TapeModel::Derivative), "norm 10");
        VERIFY_SAYS(window.labels("tape"), "2 values in memory (24 B)");
        const auto* model = window.findChild<TapeModel*>();
        QVERIFY(
            !model->index(0, TapeModel::Value).data(Qt::DecorationRole).value<QImage>().isNull());
        const auto heading = [&] {
            return model->headerData(TapeModel::Derivative, Qt::Horizontal, Qt::DisplayRole);
        };
        QCOMPARE(heading(), "∂y/∂node");
        const MathStyle usual = mathStyle();
        applyMathStyle({MathStyle::Derivatives::Grad});
        QCOMPARE(heading(), ".grad");
        applyMathStyle(usual);
    }

    void theTapesNamesCanBeToldApart() {
        Window window;
        QVERIFY(openText(window.workbench(), R"(def weight():
    return {"weight": input(1.0)}
m = {"model": {"layers": [{"first": {"proj": weight()}, "second": {"proj": weight()},
                           "attention": {"query": weight()}} for i in range(2)]}}
def block(p, x):
    inner = x * p["first"]["proj"]["weight"]
    return sin(inner) * p["second"]["proj"]["weight"] * p["attention"]["query"]["weight"]
y = 1.0
for p in m["model"]["layers"]:
    y = block(p, y)
output(y)
)"));
        const auto* model = window.raised("tape")->findChild<TapeModel*>();
        QStringList names;
        for (int row = 0; row < model->rowCount(); ++row)
            names << model->index(row, TapeModel::Node).data().toString();
        for (const char* name : {"…1…query.weight", "…0.first.proj.weight", "block#2/inner"})
            QVERIFY2(names.contains(name), qPrintable(names.join(" | ")));
        QCOMPARE(names.removeDuplicates(), 0);
    }
};

QTEST_MAIN(FrameTest)
#include "frame_test.moc"
