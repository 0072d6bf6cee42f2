// How quickly the whole window answers: steps with their repaint, keystrokes, a long tape, and a
// tensor of ten million elements. Set QT_QPA_PLATFORM=offscreen to run it without a display.

#include "tests/ui/window_support.h"
#include "ui/canvas/canvas.h"
#include "ui/panels/checkpointing/recompute_chart.h"
#include "ui/panels/comparing/pair_chart.h"
#include "ui/panels/tape_model.h"
#include "ui/panels/tensor/digest_views.h"
#include "ui/shell/features.h"
#include "ui/shell/file_commands.h"
#include "ui/theme/theme.h"
#include "ui/working/working_view.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QPlainTextEdit>
#include <QTableView>
#include <QTest>

#include <algorithm>
#include <cstdio>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

void awaitPicture(Window& window) {
    const auto* canvas = qobject_cast<Canvas*>(window.panel("graph"));
    while (window.pipeline().busy() || !canvas->isCurrent() || canvas->isBusy())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// Times `action` together with the refreshes and the painting that it brings about.
void report(const char* name, int repeats, double target, const std::function<void(int)>& action) {
    std::vector<double> times;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        QElapsedTimer timer;
        timer.start();
        action(repeat);
        QCoreApplication::processEvents();
        QCoreApplication::processEvents();
        times.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    }
    std::ranges::sort(times);
    std::printf("%-46s median %6.1f ms   p99 %6.1f ms   target %3.0f ms\n", name,
                times[times.size() / 2], times[times.size() * 99 / 100], target);
}

void reportSteps(const char* name, Window& window) {
    awaitPicture(window);
    report(name, 220, 16, [&](int repeat) {
        // Not stepOver(), which would cross a folded graph in a few strides and then stand still.
        const std::size_t step = window.debugger().cursor().step;
        window.debugger().setCursor({repeat / 11 % 2 == 0 ? step + 1 : step - 1});
    });
}

void reportPointing(const char* name, Window& window, std::size_t step) {
    window.debugger().setCursor({step});
    settle(window.workbench());
    auto* view = window.findChild<WorkingView*>();
    report(name, 120, 16, [&](int repeat) {
        const SheetGrid& grid = view->board()->grids().at(repeat % 3);
        QTest::mouseMove(
            view, grid.rectOf(repeat % grid.rows, repeat / 7 % grid.columns).center().toPoint());
    });
}

/// The key chains, the recompute map and two walks, on the graph that is open.
void reportFigures(Window& window) {
    window.raised("keys");
    reportSteps("A step, with the key chains", window);
    auto* map = window.raised("recompute")->findChild<RecomputeChart*>();
    while (!map->hasPicture())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    reportSteps("A step, with the recompute map", window);
    report("Previewing a strategy", 40, 16, [&](int repeat) {
        QTest::keyClick(map, repeat / 5 % 2 == 0 ? Qt::Key_Down : Qt::Key_Up);
    });
    window.showOnlyPanels({});
    window.trigger("Beside Sqrt");
    while (!window.findChild<PairChart*>()->painter())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    reportSteps("A step of two walks", window);
    window.trigger("One Walk Only");
}

std::string chainOf(int nodes) {
    return "x = input(0.5)\nh = x\nfor i in range(" + std::to_string(nodes / 2) +
           "):\n    h = sin(h) + x\n";
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    std::optional<Window> made;
    report("A new window with its first lesson", 1, 500, [&](int) {
        made.emplace().open(startingDocument());
        awaitPicture(*made);
    });
    Window& window = *made;
    openCase(window.workbench(), "core/baydin.tape");
    reportSteps("A step, 7 nodes", window);

    openText(window.workbench(), chainOf(200));
    awaitPicture(window);
    window.debugger().goToEnd();
    auto* editor = window.findChild<QPlainTextEdit*>();
    editor->find("0.5");
    QTest::keyClick(editor, Qt::Key_Right);
    report("A keystroke to new values, 200 nodes", 100, 50, [&](int repeat) {
        QTest::keyClick(editor, repeat % 2 == 0 ? Qt::Key_7 : Qt::Key_Backspace);
        awaitPicture(window);
    });

    openText(window.workbench(), chainOf(100'000));
    window.debugger().setCursor({window.walk().timeline().forwardEnd() - 5});
    reportSteps("A step, 100,000 nodes", window);
    const std::size_t steps = window.walk().timeline().lastStep();
    report("A jump, 100,000 nodes", 100, 50,
           [&](int repeat) { window.debugger().setCursor({repeat * 7919 % steps}); });
    report("Sorting the tape by adjoint, 100,000 rows", 6, 100, [&](int repeat) {
        window.panel("tape")->findChild<QTableView*>()->sortByColumn(TapeModel::Derivative,
                                                                     Qt::SortOrder(repeat % 2));
    });
    reportFigures(window);

    openText(window.workbench(), "A = input(randn([1024, 1024], seed=1))\n"
                                 "B = input(randn([1024, 1024], seed=2))\ny = sum(A @ B)\n");
    awaitPicture(window);
    const std::size_t last = window.walk().timeline().lastStep();
    report("A step, 1024×1024 product", 100, 16,
           [&](int repeat) { window.debugger().setCursor({1 + repeat % last}); });
    reportPointing("Pointing at a cell, 1024×1024 product", window, 1);
    reportPointing("Pointing at a cell, its gradient", window, last);
    openText(window.workbench(),
             chainOf(100'000) + "W = input(randn([4, 4], seed=1))\ny = (h * W) @ W\n");
    awaitPicture(window);
    reportPointing("Pointing at a cell, 100,000 nodes", window,
                   window.walk().timeline().forwardEnd());

    openText(window.workbench(), "w = input(randn([2500, 4000], seed=1))\ny = sum(w)\n");
    awaitPicture(window);
    const auto* heat = window.raised("tensor")->findChild<TensorHeatView*>();
    report("A heat map of 10,000,000 elements", 1, 300, [&](int) {
        window.debugger().select(nodeAt(window.workbench(), "w"));
        while (heat->digest().rows != 2500)
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    });
    report("Moving among them", 100, 16,
           [&](int repeat) { window.debugger().setElement(repeat * 99'991); });

    openText(window.workbench(), "xs = [input(i / 9999) for i in range(20000)]\nh = xs[0]\n"
                                 "for x in xs:\n    h = tanh(h * x + x) * 0.5 + x\n");
    awaitPicture(window);
    window.debugger().goToEnd();
    for (const PanelRow& row : panelRows())
        report(qPrintable("Opening " + row.title + ", 20,000 inputs"), 1, 100,
               [&](int) { window.showOnlyPanels({row.id}); });
    report("A change of theme, after those", 4, 100,
           [](int) { applyTheme(theme().isDark ? Theme::light() : Theme::dark()); });
}
