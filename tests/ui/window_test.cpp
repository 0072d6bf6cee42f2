// Walking a graph in the real window.

#include "tests/ui/window_support.h"
#include "ui/panels/keys/keys_panel.h"
#include "ui/panels/source/editor.h"
#include "ui/panels/tape_model.h"
#include "ui/panels/timeline_bar.h"
#include "ui/theme/theme.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QSignalSpy>
#include <QTableView>
#include <QTest>
#include <QTextBrowser>
#include <QTreeWidget>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

constexpr auto doubledRule =
    R"(grow = custom_function(lambda x: exp(x)).with_vjp(lambda x, y, ct: 2 * y * ct)
x = input(0.0)
y = grow(x)
output(y)
)";

QString shown(Window& window) {
    QString all = window.arithmetic();
    const auto* model = window.findChild<TapeModel*>();
    for (int row = 0; row < model->rowCount(); ++row)
        for (int column = 0; column < model->columnCount(); ++column)
            all += '|' + model->index(row, column).data().toString();
    return all;
}

/// What the box of a key says. Empty if there is none.
QString keyValue(Window& window, const QString& name) {
    const auto& chips = window.raised("keys")->findChild<KeyChart*>()->figure().chips();
    const auto found = std::ranges::find(chips, name, &KeyFigure::Chip::name);
    return found == chips.end() ? QString() : found->value;
}

QString inspected(Window& window) {
    return window.raised("node")->findChild<QTextBrowser*>()->toPlainText();
}

void goTo(Window& window, const std::string& path, Event::Kind kind) {
    const Timeline& timeline = window.walk().timeline();
    for (const std::uint32_t step : timeline.stepsOf(nodeAt(window.workbench(), path)))
        if (timeline.events()[step].kind == kind)
            window.debugger().setCursor({step});
    settle(window.workbench());
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { QSettings().clear(); }

    void stepsToTheEndAndBack() {
        Window window;
        const QAbstractItemModelTester tester(window.findChild<TapeModel*>());
        QVERIFY(window.open(casePath("core/baydin.tape")) && settle(window.workbench()));
        VERIFY_SAYS(window.windowTitle(), "baydin.tape");
        QCOMPARE(window.tapeCell("v2", TapeModel::State), "not run");
        QStringList moments;
        while (window.step() < window.walk().timeline().lastStep() && moments.size() < 99) {
            moments << shown(window);
            window.press(moments.size() % 2 == 0 ? Qt::Key_Right : Qt::Key_PageDown);
        }
        QCOMPARE(moments.size(), 11);
        QCOMPARE(window.tapeCell("y", TapeModel::Value), "11.6521");
        QCOMPARE(window.tapeCell("x1", TapeModel::Derivative), "5.5");
        QCOMPARE(window.tapeCell("x2", TapeModel::Derivative), "1.71634");
        QCOMPARE(window.tapeCell("v1", TapeModel::State), "freed");
        while (!moments.isEmpty()) {
            window.press(Qt::Key_Left);
            QCOMPARE(shown(window), moments.takeLast());
        }
        goTo(window, "v2", Event::Kind::Backward);
        VERIFY_SAYS(window.arithmetic(), "∂y/∂x1 += ∂y/∂v2 = 1 × ∂v2/∂x1 = x2 = 5 = 5");
        VERIFY_SAYS(window.arithmetic(), "-0.2837 + 2 = 1.716");
        QCOMPARE(window.findChild<SourceEditor*>()->marks().currentLine, 5);
    }

    void theStrategyMovesTheRecomputeMarks() {
        Window window;
        QVERIFY(openCase(window.workbench(), "checkpointing/balanced.tape"));
        const auto* timeline = window.findChild<TimelineBar*>();
        QVERIFY(timeline->recomputeMarks().empty());
        goTo(window, "loss", Event::Kind::Forward);
        QCOMPARE(window.tapeCell("s", TapeModel::State), "stored");
        const auto problem = window.walk().problem();

        window.choose("strategy", "Balanced");
        QCOMPARE(window.walk().problem(), problem);
        QCOMPARE(window.debugger().currentNode(), nodeAt(window.workbench(), "loss"));
        QCOMPARE(window.tapeCell("m", TapeModel::State), "stored");
        QCOMPARE(window.tapeCell("s", TapeModel::State), "to recompute");
        std::vector<std::string> marked;
        for (const std::size_t step : timeline->recomputeMarks())
            marked.push_back(
                window.walk().names().label(window.walk().timeline().events()[step].node));
        QCOMPARE(marked, (std::vector<std::string>{"s", "p", "q"}));
        VERIFY_SAYS(timeline->summary(), "3 recomputations");

        const std::size_t first = timeline->recomputeMarks().front();
        QTest::mouseClick(window.panel("timeline"), Qt::LeftButton, {},
                          {qRound(timeline->positionOf(first)), 20});
        settle(window.workbench());
        QCOMPARE(window.step(), first);
        QCOMPARE(window.tapeCell("s", TapeModel::State), "recomputed ×1");
        window.choose("strategy", "None");
        QVERIFY(timeline->recomputeMarks().empty());
    }

    void anErrorLeavesTheLastGoodGraph() {
        Window window;
        QVERIFY(openCase(window.workbench(), "core/baydin.tape"));
        goTo(window, "v2", Event::Kind::Backward);
        const auto good = window.pipeline().walk();
        auto* editor = window.findChild<SourceEditor*>();
        QTest::keyClicks(editor, "w = 2 * sinn(1.0");
        QTest::keyClick(editor, Qt::Key_ParenRight);
        QTest::keyClick(editor, Qt::Key_Return);
        settle(window.workbench());
        VERIFY_SAYS(window.banner("sourceFault"), "Line 1");
        VERIFY_SAYS(window.banner("sourceFault"), "sinn");
        QCOMPARE(window.walk().graph().size(), good->graph().size());
        QCOMPARE(editor->extraSelections().back().cursor.selectedText(), "sinn");

        QVERIFY(editor->find("sinn(1.0)", QTextDocument::FindBackward));
        editor->insertPlainText("input(1.0)");
        settle(window.workbench());
        QCOMPARE(window.banner("sourceFault"), "");
        QCOMPARE(window.debugger().currentNode(), nodeAt(window.workbench(), "v2"));
        QCOMPARE(window.debugger().snapshot().event().kind, Event::Kind::Backward);

        QVERIFY(!openText(window.workbench(), "y = )"));
        VERIFY_SAYS(window.banner("unread"), "open before");
    }

    void onlyTheNewestTextIsShown() {
        Workbench workbench;
        const QSignalSpy walks(&workbench.pipeline, &Pipeline::walkChanged);
        workbench.document.openText("x = input(1.0)\nfor i in range(300000):\n    x = sin(x)\n");
        workbench.document.setText("x = input(1.0)\ny = cos(x)\n");
        QVERIFY(settle(workbench));
        QCOMPARE(walks.size(), 1);
        QVERIFY(nodeAt(workbench, "y"));
    }

    void aChoiceFromAnEarlierGraphIsIgnored() {
        Workbench workbench;
        for (const char* text : {"", "y = sin(array(1.0))\n#: mode forward\n"}) {
            QVERIFY(openText(workbench, text));
            workbench.pipeline.chooseSubject("gone");
            QCOMPARE(workbench.document.text(), text);
        }
    }

    void aGraphTooLargeToRunIsStillWalked() {
        Window window;
        QVERIFY(openText(window.workbench(),
                         "w = input(randn([1000000, 1000000], seed=1))\ny = sum(sin(w))\n"));
        VERIFY_SAYS(window.banner("notRun"), "Only shapes");
        window.press(Qt::Key_End);
        QCOMPARE(window.tapeCell("w", TapeModel::Shape), "[1000000×1000000]");
    }

    void oneSelectionIsSharedByAll() {
        Window window;
        QVERIFY(openCase(window.workbench(), "core/baydin.tape"));
        auto* table = window.raised("tape")->findChild<QTableView*>();
        const int row = window.findChild<TapeModel*>()->rowOf(nodeAt(window.workbench(), "v3"));
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualRect(table->model()->index(row, 1)).center());
        VERIFY_SAYS(inspected(window), "v3 = sin(x2)");
        auto* editor = window.findChild<SourceEditor*>();
        QCOMPARE(editor->extraSelections().back().cursor.selectedText(), "sin(x2)");
        QTest::mouseClick(editor->viewport(), Qt::LeftButton, {},
                          editor->cursorRect(editor->document()->find("x1 *")).center());
        QCOMPARE(window.debugger().selection(), nodeAt(window.workbench(), "v2"));
    }

    void theTapeSortsAndFilters() {
        Window window;
        QVERIFY(openCase(window.workbench(), "core/baydin.tape"));
        window.press(Qt::Key_End);
        auto* table = window.raised("tape")->findChild<QTableView*>();
        const auto names = [table] {
            QStringList all;
            for (int row = 0; row < table->model()->rowCount(); ++row)
                all << table->model()->index(row, TapeModel::Node).data().toString();
            return all.join(' ');
        };
        table->sortByColumn(TapeModel::Value, Qt::DescendingOrder);
        QCOMPARE(names(), "y v4 v2 x2 x1 v1 v3");
        window.panel("tape")->findChild<QCheckBox*>()->click();
        QCOMPARE(names(), "y x2 x1");
        QTest::keyClicks(window.panel("tape")->findChild<QLineEdit*>(), "X");
        QCOMPARE(names(), "x2 x1");
    }

    void playStopsAtTheEnd() {
        Window window;
        QVERIFY(openCase(window.workbench(), "core/baydin.tape"));
        window.trigger("Fastest");
        window.press(Qt::Key_Space);
        QTRY_VERIFY(!window.debugger().isPlaying());
        QCOMPARE(window.step(), window.walk().timeline().lastStep());
    }

    void aHiddenNumberShowsNowhere() {
        Window window;
        QVERIFY(openCase(window.workbench(), "core/baydin.tape"));
        const NodeId x1 = nodeAt(window.workbench(), "x1");
        window.press(Qt::Key_End);
        window.debugger().select(x1);
        window.debugger().setHidden({.derivatives = {x1}});
        QCOMPARE(window.tapeCell("x1", TapeModel::Derivative), "?");
        QVERIFY(!(shown(window) + inspected(window)).contains("5.5"));
        QCOMPARE(keyValue(window, "T(x1, 1)"), "?");
        window.raised("why");
        VERIFY_SAYS(window.labels("why"), "Hidden until");
        window.debugger().setHidden({});
        VERIFY_SAYS(inspected(window), "5.5");
    }

    void forwardModeFollowsTheChosenDirection() {
        Window window;
        QVERIFY(openCase(window.workbench(), "core/baydin.tape"));
        window.raised("tape");
        window.choose("mode", "Forward");
        window.press(Qt::Key_End);
        QCOMPARE(window.findChild<TapeModel*>()->headerData(TapeModel::Derivative, Qt::Horizontal,
                                                            Qt::DisplayRole),
                 "∂node/∂x1");
        QCOMPARE(window.tapeCell("y", TapeModel::Derivative), "5.5");
        QCOMPARE(window.tapeCell("v3", TapeModel::Derivative), "—");
        window.choose("subject", "x2");
        QCOMPARE(window.tapeCell("y", TapeModel::Derivative), "1.71634");
    }

    void theOutputAndTheSeedCanBeChosen() {
        Window window;
        QVERIFY(openText(window.workbench(), "x = input([1.0, 2.0])\noutput(a=sum(x), b=x * x)\n"));
        window.choose("subject", "b");
        VERIFY_SAYS(window.findChild<QLabel*>("objective")->text(), "sum of b");
        onNextDialog([](QDialog& dialog) {
            for (const char* typed : {"1 2 3", "[0, −3]"}) {
                dialog.findChild<QLineEdit*>()->setText(typed);
                dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)->click();
            }
        });
        window.trigger("Choose Seed…");
        window.press(Qt::Key_End);
        QCOMPARE(window.debugger()
                     .snapshot()
                     .read(nodeAt(window.workbench(), "x"), Facet::Derivative)
                     .tensor.toDoubles(),
                 (std::vector{0.0, -12.0}));
    }

    void differentiatingAgainGivesSiblingKeys() {
        Window window;
        QVERIFY(openText(window.workbench(), "x = input(2.0)\ny = x * x * x\n"));
        window.trigger("In Reverse Mode");
        window.debugger().setCursor({window.walk().timeline().forwardEnd()});
        QCOMPARE(keyValue(window, "T(x, 1)"), "12");
        QCOMPARE(keyValue(window, "T(x, 2)"), "");
        window.press(Qt::Key_Right);
        QCOMPARE(keyValue(window, "T(x, 2)"), "not yet");
        window.press(Qt::Key_End);
        QCOMPARE(keyValue(window, "T(x, 2)"), "12");
        window.debugger().select(window.walk().joint().outputs[0].node);
        VERIFY_SAYS(inspected(window), "Made by");
        window.trigger("Take Back a Pass");
        QVERIFY(keyValue(window, "T(x, 2)").isEmpty() && !window.document().isModified());
    }

    void aTangentOfATangentIsAChain() {
        Window window;
        QVERIFY(openCase(window.workbench(), "transforms/tangent_of_tangent.tape"));
        QCOMPARE(keyValue(window, "T(T(x, 1), 2)"), "");
        window.press(Qt::Key_End);
        QCOMPARE(keyValue(window, "T(T(x, 1), 2)"), "5");
    }

    void stepsIntoACustomRule() {
        Window window;
        QVERIFY(openText(window.workbench(), doubledRule));
        goTo(window, "y", Event::Kind::Backward);
        const std::size_t rule = window.step();
        VERIFY_SAYS(window.arithmetic(), "your vjp rule");
        window.press(Qt::Key_Left);
        window.press(Qt::Key_F11);
        QCOMPARE(window.debugger().cursor(), (Cursor{rule, 0}));
        VERIFY_SAYS(window.findChild<QLabel*>("position")->text(), "operation 1 of");
        VERIFY_SAYS(window.arithmetic(), "2 × 1");
        window.press(Qt::Key_F11);
        window.press(Qt::Key_F11, Qt::ControlModifier);
        QCOMPARE(window.debugger().cursor(), (Cursor{rule, 0}));
        window.press(Qt::Key_F11, Qt::ShiftModifier);
        QCOMPARE(window.debugger().cursor(), Cursor{rule});
        QCOMPARE(window.tapeCell("x", TapeModel::Derivative), "2");
    }

    void steppingBackRetracesSteppingOn() {
        Workbench workbench;
        QVERIFY(openText(
            workbench,
            "def f(t):\n    return sin(t) * cos(t)\nx = input(1.0)\ny = f(f(x) + 1) * x\n"));
        Debugger& debugger = workbench.debugger;
        debugger.setFoldedBox([&](NodeId node) {
            const ScopeId scope = debugger.walk()->graph()[node].origin.scope;
            return scope.index() == 0 ? ScopeId() : scope;
        });
        std::vector<std::size_t> lengths;
        for (const auto move : {&Debugger::stepOver, &Debugger::stepInto}) {
            std::vector<Cursor> path;
            while (path.empty() || path.back() != debugger.cursor()) {
                path.push_back(debugger.cursor());
                (debugger.*move)(Direction::Forwards);
            }
            lengths.push_back(path.size());
            for (; !path.empty(); path.pop_back(), (debugger.*move)(Direction::Backwards))
                QCOMPARE(debugger.cursor(), path.back());
        }
        QCOMPARE(lengths[0], 10U);
        QVERIFY(lengths[1] > debugger.walk()->timeline().events().size());
    }

    void themeAndPanelsPersist() {
        {
            Window window;
            window.trigger("Dark Theme");
            window.trigger("Source");
            QVERIFY(window.close());
        }
        applyTheme(Theme::light());
        Window window;
        QVERIFY(theme().isDark && !window.panel("source")->isVisible());
        window.trigger("Reset Layout");
        QVERIFY(window.panel("source")->isVisible() && !window.panel("tape")->isVisible());
        applyTheme(Theme::light());
    }

    void aDocumentsPanelsLastOnlyAsLongAsIt() {
        Window window;
        window.raised("tape");
        QVERIFY(openText(window.workbench(), "y = sin(input(1.0))\n#: panels keys\n"));
        QVERIFY(window.panel("keys")->isVisible() && !window.panel("source")->isVisible());
        QVERIFY(openText(window.workbench(), "y = sin(input(1.0))\n"));
        QVERIFY(window.panel("tape")->isVisible() && window.panel("source")->isVisible());
        QVERIFY(!window.panel("keys")->isVisible());
    }

    void vmapsAxisIsMarked() {
        Window window;
        QVERIFY(openText(window.workbench(), "def f(row):\n    s = sin(row)\n    return sum(s)\n"
                                             "y = vmap(f)(input(ones([4, 3])))\n"));
        window.press(Qt::Key_End);
        QCOMPARE(window.tapeCell("s", TapeModel::Shape), "[4ᵇ×3]");
    }

    void noShortcutIsTakenTwice() {
        const Window window;
        std::map<QString, QString> owners;
        for (const QAction* action : window.findChildren<QAction*>())
            for (const QKeySequence& keys : action->shortcuts())
                QCOMPARE(owners.emplace(keys.toString(), action->text()).first->second,
                         action->text());
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
