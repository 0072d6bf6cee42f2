// How quick and how good Auto is, whether checkpointing lowers the memory of a real process, and
// how the lab's panels bear a long walk.

#include "engine/checkpointing/comparison.h"
#include "engine/debugger/walk.h"
#include "engine/execution/reverse_tape.h"
#include "engine/formats/files.h"
#include "engine/language/reader.h"
#include "tests/engine/synthetic_workloads.h"
#include "tests/engine/test_data.h"
#include "tests/ui/workbench_support.h"
#include "ui/panels/checkpointing/checkpointing_panel.h"
#include "ui/panels/checkpointing/memory_panel.h"
#include "ui/panels/checkpointing/schedule_chart.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QProcess>
#include <fmt/format.h>

#include <ctime>

#ifdef Q_OS_WIN
#include <windows.h>

#include <psapi.h>
#else
#include <sys/resource.h>
#endif

using namespace tapewalk;
using namespace tapewalk::testing;
using enum CheckpointingStrategy;

namespace {

bool allMet = true;

void report(const std::string& what, double figure, std::string_view unit, double atMost) {
    allMet = allMet && figure <= atMost;
    fmt::print("{:<68}{:>9.2f} {:<3} target {:>6g}  {}\n", what, figure, unit, atMost,
               figure <= atMost ? "met" : "MISSED");
}

template <typename Work>
double milliseconds(Work work) {
    const std::clock_t start = std::clock();
    work();
    return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double percent(Index part, Index whole) {
    return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string speedCase(const std::string& name) {
    return readFile(dataPath("cases/speed/" + name + ".tape"), 1 << 20);
}

Workload workloadOf(const std::string& text) {
    return makeWorkload(differentiate(readTape(text)));
}

/// A transformer whose activations outweigh its gradients, so that a quarter of its peak will do.
Workload transformer(int layers) {
    std::string text = speedCase("gpt_plan_only");
    const std::string sizes = "1, 2048, 12288, 96, 96, 50257";
    return workloadOf(text.replace(text.find(sizes), sizes.size(),
                                   fmt::format("8, 512, 256, 4, {}, 1000", layers)));
}

Workload scalarLoop(int rounds) {
    return workloadOf(
        fmt::format("y = x = input(0.3)\nfor i in range({}):\n    y = sin(y) * x + y\n", rounds));
}

void planAtShares(std::string_view name, const Workload& workload, double timeTarget, bool bound) {
    const Plan none = makePlan(workload);
    for (const Index share : {25, 50}) {
        const Index budget = none.pinnedBytes + (none.peakBytes - none.pinnedBytes) * share / 100;
        const std::string what = fmt::format("{}, {} nodes, {}% of the unpinned peak", name,
                                             workload.tasks.size(), share);
        Plan plan;
        report(what, milliseconds([&] {
                   plan = makePlan(workload, {Auto, Budget{static_cast<double>(budget)}});
               }),
               "ms", timeTarget);
        if (bound) {
            report("    above the lower bound, of a forward pass",
                   percent(plan.recomputeFlops - *plan.lowerBoundFlops, plan.forwardFlops), "%", 2);
        }
    }
}

void compareWithSqrt(const std::string& name, const Workload& workload) {
    const Plan bySqrt = makePlan(workload, {Sqrt});
    const Plan best = makePlan(workload, {Auto, Budget{static_cast<double>(bySqrt.peakBytes)}});
    const double share = percent(best.recomputeFlops, bySqrt.recomputeFlops);
    const double bound = percent(*best.lowerBoundFlops, bySqrt.recomputeFlops);
    const std::string what = name + ": auto's FLOPs at sqrt's peak, of sqrt's";
    if (bound > 50)
        fmt::print("{:<68}{:>9.2f} %   no plan can go below {:.0f}\n", what, share, bound);
    else
        report(what, share, "%", 50);
}

/// By the clock, since the lab's workers also spend this process's time.
template <typename LabPanel>
void paintLongWalk(const std::string& name, ui::Workbench& workbench) {
    LabPanel panel(workbench);
    panel.resize(1200, 400);
    QElapsedTimer timer;
    timer.start();
    panel.flush();
    panel.grab();
    const std::size_t steps = workbench.debugger.walk()->timeline().lastStep();
    report(fmt::format("{}, {} steps: first picture", name, steps),
           static_cast<double>(timer.restart()), "ms", 100);
    constexpr std::size_t jumps = 50;
    for (std::size_t jump = 0; jump < jumps; ++jump) {
        workbench.debugger.setCursor({steps * jump / jumps});
        panel.flush();
        panel.grab();
    }
    report("    a move of the cursor", static_cast<double>(timer.elapsed()) / jumps, "ms", 16);
}

void paintPanels() {
    ui::Workbench workbench;
    if (!openText(workbench,
                  "h = input(1.0)\nfor i in range(20000):\n    h = sin(h)\n#: strategy revolve\n"))
        throw Error("the long walk did not open");
    paintLongWalk<ui::SchedulePanel>("schedule chart", workbench);
    paintLongWalk<ui::MemoryPanel>("memory chart", workbench);
    paintLongWalk<ui::CheckpointingPanel>("checkpointing panel", workbench);
}

/// In a unit that differs between systems.
Index processPeak() {
#ifdef Q_OS_WIN
    PROCESS_MEMORY_COUNTERS counters{};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return static_cast<Index>(counters.PeakWorkingSetSize);
#else
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
#endif
}

void runSines(CheckpointingStrategy strategy) {
    const Problem problem(differentiate(readTape("h = input(linspace(0.1, 1.0, 500000))\n"
                                                 "for i in range(256):\n"
                                                 "    h = sin(h)\n"
                                                 "output(sum(h))\n")));
    const Executable executable(problem.joint.graph, problem.workload,
                                makePlan(problem.workload, {strategy}).schedule);
    const Bindings bindings(problem.joint.graph);
    ReverseTape tape;
    tape.load(executable, bindings);
    tape.run();
    fmt::print("{}", processPeak());
}

/// A process's peak never falls, so each strategy gets a process of its own.
Index peakOfSines(const QString& strategy) {
    QProcess process;
    process.start(QCoreApplication::applicationFilePath(), {strategy});
    process.waitForFinished(-1);
    const Index peak = process.readAllStandardOutput().toLongLong();
    if (peak == 0)
        throw Error("the run of the sines failed");
    return peak;
}

void measure() {
    report("256 sines of 500,000 doubles: process peak under sqrt, of none's",
           percent(peakOfSines("sqrt"), peakOfSines("none")), "%", 25);
    planAtShares("short skips", randomWorkload(1, {.forwardOps = 2150}), 1000, true);
    planAtShares("with weights", randomWorkload(2, {.forwardOps = 1900, .weights = true}), 1000,
                 true);
    planAtShares("long skips", randomWorkload(3, {.forwardOps = 2150, .longestSkip = 40}), 1000,
                 true);
    planAtShares("transformer", transformer(63), 1000, true);
    planAtShares("scalar loop", scalarLoop(560), 1000, true);
    planAtShares("short skips", randomWorkload(4, {.forwardOps = 130}), 50, false);
    planAtShares("scalar loop", scalarLoop(33), 50, false);
    for (const std::string name : {"gpt_small", "gpt_medium", "gpt_plan_only"})
        compareWithSqrt(name, workloadOf(speedCase(name)));

    compareWithSqrt("12 layers, large batch", transformer(12));

    const Workload huge = workloadOf(speedCase("gpt_plan_only"));
    report("gpt_plan_only, all seven strategies",
           milliseconds([&] { compareStrategies(huge, {}); }), "ms", 1000);
    const Workload chain = sineChain(333'333);
    report("none, 1,000,000 nodes", milliseconds([&] { makePlan(chain); }), "ms", 200);
    paintPanels();
}

} // namespace

int main(int argc, char** argv) try {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    if (argc > 1)
        runSines(parseStrategy(argv[1]));
    else
        measure();
    return allMet ? 0 : 1;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
