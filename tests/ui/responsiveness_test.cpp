// The window never blocks: work goes to workers, and no dialog runs an event loop of its own.

#include "tests/ui/window_support.h"
#include "ui/document/worker.h"

#include <QApplication>
#include <QDialog>
#include <QTest>
#include <QThread>

#include <algorithm>
#include <atomic>
#include <deque>
#include <latch>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

void waitUntilStopped(const std::stop_token& stop) {
    std::latch stopped(1);
    const std::stop_callback release(stop, [&] { stopped.count_down(); });
    stopped.wait();
}

} // namespace

class ResponsivenessTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void longJobsHoldUpNoOtherAndEndWithTheirWorkers() {
        const int count = 2 * QThread::idealThreadCount() + 8;
        std::atomic<int> running = 0;
        bool delivered = false;
        {
            std::deque<Worker> busy(count);
            for (Worker& worker : busy)
                worker.start(
                    [&](const std::stop_token& stop) {
                        ++running;
                        waitUntilStopped(stop);
                        return --running;
                    },
                    [&](int) { delivered = true; });
            QTRY_COMPARE(running.load(), count);
            Worker quick;
            int answer = 0;
            quick.start([](const std::stop_token&) { return 42; }, [&](int got) { answer = got; });
            QTRY_COMPARE(answer, 42);
        }
        QCOMPARE(running.load(), 0);
        QCoreApplication::processEvents();
        QVERIFY(!delivered);
    }

    void aWorkersJobsRunInTurnAndOnlyTheLastCounts() {
        std::vector<int> ran;
        std::vector<int> delivered;
        Worker worker;
        for (int job = 0; job < 500; ++job)
            worker.start([&ran, job](const std::stop_token&) { return ran.emplace_back(job); },
                         [&](int got) { delivered.push_back(got); });
        QTRY_VERIFY(!worker.busy());
        QCOMPARE(delivered, std::vector{499});
        QVERIFY(std::ranges::is_sorted(ran));
    }

    void parallelWorkCoversEachIndexOrThrows() {
        std::vector<int> visits(1000);
        forEachInParallel(visits.size(), [&](std::size_t index) { ++visits[index]; });
        QCOMPARE(visits, std::vector(1000, 1));
        QVERIFY_THROWS_EXCEPTION(Error,
                                 forEachInParallel(9, [](std::size_t) { throw Error("no"); }));
    }

    void aCommandReturnsWhileItsDialogIsOpen_data() {
        QTest::addColumn<QString>("command");
        for (const char* command :
             {"New", "New from Formula…", "Open…", "Save", "Save As…", "Quit", "About Tapewalk",
              "Choose Seed…", "A Magnitude Above…", "Note at This Step…", "Ask at This Step…",
              "Picture of the Graph…", "Slides…"})
            QTest::newRow(command) << command;
    }
    void aCommandReturnsWhileItsDialogIsOpen() {
        QFETCH(QString, command);
        {
            Window window;
            window.document().setText("x = input(3.0)\ny = x * x\n");
            QVERIFY(settle(window.workbench()));
            window.trigger(command);
            QVERIFY(qobject_cast<QDialog*>(QApplication::activeModalWidget()));
        }
        // The window has gone with its question unanswered.
        QVERIFY(!QApplication::activeModalWidget());
    }
};

QTEST_MAIN(ResponsivenessTest)
#include "responsiveness_test.moc"
