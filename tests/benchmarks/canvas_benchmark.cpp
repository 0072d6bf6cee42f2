// The picture's speed: layout against plain dot, frames at 100,000 nodes, typing and dragging. It
// paints into memory at 1920×1080, so it needs no display. Name parts on the command line to run
// only those: step, layout, open, frames, edit.

#include "tests/ui/canvas_support.h"
#include "tests/ui/workbench_support.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QProcess>
#include <QTest>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <random>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

/// In milliseconds. On a busy machine, this process's CPU time is the steadier guide.
struct Time {
    double wall = 0;
    double cpu = 0;
};

template <typename Action>
Time timeOf(const Action& action) {
    QElapsedTimer timer;
    timer.start();
    const std::clock_t start = std::clock();
    action();
    return {timer.nsecsElapsed() / 1e6, 1e3 * (std::clock() - start) / CLOCKS_PER_SEC};
}

template <typename Action>
Time percentile99(int count, const Action& action) {
    std::vector<Time> times(count);
    for (int round = 0; round < count; ++round)
        times[round] = timeOf([&] { action(round); });
    const auto percentile = [&](double Time::* clock) {
        std::ranges::sort(times, {}, clock);
        return times[count * 99 / 100].*clock;
    };
    return {percentile(&Time::wall), percentile(&Time::cpu)};
}

void report(const std::string& what, double figure, double target, const std::string& unit) {
    fmt::print("{:<56}{:>9.1f} {:<18} target {:>5}{}\n", what, figure, unit, target,
               figure > target ? "  MISSED" : "");
    std::fflush(stdout);
}

void report(const std::string& what, Time time, double target) {
    report(what, time.wall, target, fmt::format("ms (CPU {:.1f})", time.cpu));
}

/// A canvas on show, and the longest time for which its thread has been held.
class Stage : public QObject {
public:
    Stage() {
        canvas.resize(1920, 1080);
        canvas.show();
        m_sinceTick.start();
        startTimer(1, Qt::PreciseTimer);
    }

    /// Until the document's graph has been painted, whether or not its values are ready.
    template <typename Change>
    Time timeToShow(const Change& change) {
        const auto before = workbench.pipeline.walk();
        m_sinceTick.start();
        return timeOf([&] {
            change();
            while (!workbench.pipeline.error() &&
                   (workbench.pipeline.walk() == before || !canvas.isCurrent()))
                QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
            canvas.repaint();
        });
    }

    void frame() {
        canvas.flush();
        canvas.repaint();
    }

    Workbench workbench;
    Canvas canvas{workbench};
    double longestHold = 0;

protected:
    void timerEvent(QTimerEvent*) override {
        longestHold = std::max<double>(longestHold, m_sinceTick.restart());
    }

private:
    QElapsedTimer m_sinceTick;
};

void measureSteps() {
    for (const char* name :
         {"core/baydin", "core/two_two_two", "speed/gpt_small", "speed/scalar_1k"}) {
        Stage stage;
        stage.workbench.document.open(casePath(QString(name) + ".tape"));
        settle(stage.workbench, stage.canvas);
        stage.canvas.setFolding(Folding(Folding::Rule::Open));
        settle(stage.workbench, stage.canvas);
        const std::size_t steps = stage.workbench.debugger.walk()->timeline().lastStep() + 1;
        report(fmt::format("{}: step and repaint, p99", name),
               percentile99(600,
                            [&](int round) {
                                stage.workbench.debugger.setCursor({round % steps});
                                stage.frame();
                            }),
               16);
    }
}

/// How long dot takes over the whole forward graph, or `limit` if it takes longer.
double plainDotMilliseconds(const Walk& walk, int limit) {
    std::string text =
        "digraph{rankdir=LR;node[shape=box,fixedsize=true,width=1.8,height=1,label=\"\"];";
    for (const ComputeNode& node : walk.graph().nodes)
        for (const NodeId input : node.inputs)
            if (walk.joint().primal[node.id.index()] && !walk.graph()[input].isLiteral())
                text += fmt::format("{}->{};", input.index(), node.id.index());
    QProcess dot;
    dot.setStandardOutputFile(QProcess::nullDevice());
    const Time time = timeOf([&] {
        dot.start("dot", {"-Tplain"});
        dot.write(QByteArray::fromStdString(text + '}'));
        dot.closeWriteChannel();
        dot.waitForFinished(limit);
    });
    dot.kill();
    dot.waitForFinished();
    return time.wall;
}

void measureLayout() {
    constexpr int targetRatio = 20;
    for (const auto& [topology, name] : topologies) {
        const auto layOut = [](const std::shared_ptr<const Walk>& walk) {
            Graphviz graphviz;
            return timeOf([&] { makeDrawing(walk, {}, graphviz); }).wall;
        };
        const auto small = walkOfText(programShaped(topology, 10'000));
        const double time = layOut(small);
        report(fmt::format("{}: layout of 10,000 nodes", name), time, 2000, "ms");
        const int limit = std::max(10'000, static_cast<int>(time * targetRatio * 1.2));
        const double plain = plainDotMilliseconds(*small, limit);
        report(fmt::format("  as a share of plain dot's {}{:.1f} s", plain < limit ? "" : "over ",
                           plain / 1000),
               100 * time / plain, 100.0 / targetRatio, "%");
        report("  100,000 nodes against 10,000",
               layOut(walkOfText(programShaped(topology, 100'000))) / time, 12, "×");
    }
}

void measureOpening() {
    for (const char* name : {"speed/rnn", "speed/gpt_plan_only"}) {
        Stage stage;
        report(fmt::format("{}: from the file to the screen", name), stage.timeToShow([&] {
            stage.workbench.document.open(casePath(QString(name) + ".tape"));
        }),
               1000);
    }
}

void measureFrames() {
    for (const auto& [topology, name] : topologies) {
        Stage stage;
        Debugger& debugger = stage.workbench.debugger;
        Camera& camera = stage.canvas.camera();
        stage.workbench.document.openText(programShaped(topology, 100'000));
        stage.timeToShow([] {});
        settle(stage.workbench, stage.canvas);
        report(fmt::format("{}, 100,000 nodes: longest hold", name), stage.longestHold, 100, "ms");

        const Timeline& timeline = debugger.walk()->timeline();
        std::mt19937 random(1);
        const auto measure = [&](const char* what, double target, const auto& action) {
            report(fmt::format("  {}, p99", what),
                   percentile99(300,
                                [&](int round) {
                                    action(round);
                                    stage.frame();
                                }),
                   target);
        };
        measure("jump", 50, [&](int) { debugger.setCursor({random() % timeline.lastStep()}); });
        debugger.setCursor({timeline.forwardEnd() * 3 / 2});
        measure("step", 16, [&](int) { debugger.stepOver(); });
        measure("pan", 16, [&](int) { camera.panBy({-23, 9}); });
        // From reading size out to the whole graph, and back.
        const double factor = std::pow(camera.fittingZoom() / camera.zoom(), 1 / 150.0);
        measure("zoom", 16, [&](int round) { camera.zoomBy(round < 150 ? factor : 1 / factor); });
    }
}

void measureEditing() {
    Stage stage;
    Document& document = stage.workbench.document;
    const std::string text = programShaped(Topology::Residual, 200);
    document.openText(text);
    settle(stage.workbench, stage.canvas);
    const auto retyped = [&](const std::string& old, const std::string& typed) {
        return stage.timeToShow([&] {
            document.setText(std::string(text).replace(text.find(old), old.size(), typed));
        });
    };
    report("200 nodes: a keystroke in a value to the screen, p99",
           percentile99(200, [&](int round) { retyped("0.3", fmt::format("0.3{}1", round)); }), 50);
    report("200 nodes: a keystroke that adds a node to the screen",
           retyped("tanh(v100)", "-tanh(v100)"), 50);

    GraphEditor& editor = stage.canvas.editor();
    editor.beginValue(nodeAt(stage.workbench, "v0"), 0);
    report(
        "200 nodes: a frame of dragging a value, p99",
        percentile99(
            300, [&](int round) { stage.timeToShow([&] { editor.setValue(1 + round / 100.0); }); }),
        16.7);
}

} // namespace

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const QStringList wanted = QApplication::arguments().mid(1);
    const std::pair<const char*, void (*)()> parts[] = {
        {"step", measureSteps},    {"layout", measureLayout}, {"open", measureOpening},
        {"frames", measureFrames}, {"edit", measureEditing},
    };
    for (const auto& [name, measure] : parts)
        if (wanted.isEmpty() || wanted.contains(name))
            measure();
}
