// A seeded monkey works the real window, without waiting for layout, planning or runs to finish.
// TAPEWALK_MONKEY_ACTIONS and TAPEWALK_MONKEY_SEED give it more to do.

#include "tests/engine/test_data.h"
#include "tests/ui/window_support.h"
#include "ui/canvas/canvas.h"
#include "ui/shell/features.h"

#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QPlainTextEdit>
#include <QRandomGenerator>
#include <QRegularExpression>
#include <QSemaphore>
#include <QTest>

#ifdef __GLIBC__
#include <malloc.h>
#endif

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

class Monkey {
public:
    Monkey(Window& window, quint32 seed) : m_window(window), m_random(seed) {
        for (const char* folder :
             {"core", "checkpointing", "custom", "non_finite", "transforms", "typed"})
            for (const auto& file : casesIn(folder))
                m_files << QString::fromStdU16String(file.u16string());
        for (const QFileInfo& lesson : QDir(":/lessons").entryInfoList({"*.tape"}))
            m_files << lesson.filePath();
        // It never saves, since its documents are the tests' own data.
        static const QRegularExpression spared("^(Save|Quit)");
        for (QAction* action : window.findChildren<QAction*>())
            if (!action->text().isEmpty() && !action->text().remove('&').contains(spared))
                m_actions << action;
        QObject::connect(&m_dismisser, &QTimer::timeout, &window, [] {
            if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget()))
                dialog->reject();
            else if (QWidget* popup = QApplication::activePopupWidget())
                popup->close();
        });
        m_dismisser.start(2);
        open();
    }

    void act() {
        static constexpr std::pair<int, void (Monkey::*)()> habits[] = {
            {22, &Monkey::step},  {14, &Monkey::type},  {12, &Monkey::undo}, {18, &Monkey::command},
            {8, &Monkey::choose}, {16, &Monkey::click}, {6, &Monkey::raise}, {4, &Monkey::open}};
        int roll = m_random.bounded(100);
        for (const auto& [share, habit] : habits)
            if (std::exchange(roll, roll - share) >= 0 && roll < 0)
                (this->*habit)();
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }

private:
    template <typename T>
    T anyOf(const QList<T>& items) {
        return items[m_random.bounded(items.size())];
    }

    void open() { m_window.document().open(anyOf(m_files)); }
    void undo() { m_window.document().textDocument()->undo(); }
    void raise() {
        emit m_window.workbench().panelRequested(
            panelRows()[m_random.bounded(int(panelRows().size()))].id);
    }

    void step() {
        const Qt::Key key = anyOf<Qt::Key>({Qt::Key_Right, Qt::Key_Right, Qt::Key_Left, Qt::Key_End,
                                            Qt::Key_Home, Qt::Key_F5, Qt::Key_F9, Qt::Key_F11});
        m_window.activateWindow();
        m_window.panel("graph")->setFocus();
        QTest::keyClick(
            m_window.panel("graph"), key,
            anyOf<Qt::KeyboardModifier>({{}, {}, {}, Qt::ControlModifier, Qt::ShiftModifier}));
    }

    void type() {
        auto* editor = m_window.panel("source")->findChild<QPlainTextEdit*>();
        QTextCursor cursor(editor->document());
        cursor.setPosition(m_random.bounded(editor->document()->characterCount()));
        if (m_random.bounded(3) > 0)
            cursor.movePosition(QTextCursor::EndOfBlock);
        editor->setTextCursor(cursor);
        QTest::keyClicks(editor, anyOf<QString>({" * 2", " + 0.5", " / 0", " # a", "(", " si", "\b",
                                                 "\r", "\rq = input(1.0)"}));
    }

    void command() {
        const QPointer<QAction> action = anyOf(m_actions);
        // Each pass can triple the graph.
        if (m_window.pipeline().options().innerPasses.size() > 2)
            m_window.pipeline().setOptions({});
        else if (action)
            action->trigger();
    }

    void choose() {
        auto* picker = m_window.findChild<QComboBox*>(
            anyOf<QString>({"mode", "subject", "strategy", "strategy"}));
        QTest::keyClick(picker, anyOf<Qt::Key>({Qt::Key_Up, Qt::Key_Down, Qt::Key_Down}));
    }

    void click() {
        // Below the menus, through which it could save.
        const QPoint point(m_random.bounded(m_window.width()),
                           m_random.bounded(30, m_window.height()));
        if (QWidget* widget = m_window.childAt(point))
            QTest::mouseClick(widget, Qt::LeftButton, {}, widget->mapFrom(&m_window, point));
    }

    Window& m_window;
    QRandomGenerator m_random;
    QStringList m_files;
    QList<QPointer<QAction>> m_actions;
    QTimer m_dismisser;
};

struct Footprint {
    /// What the allocator has handed out and not got back, where it tells.
    std::size_t liveBytes = 0;
    qsizetype widgets = 0;
};

/// With the same document each time, so that only what has piled up can differ.
Footprint footprintOf(Window& window) {
    window.document().open(casePath("core/baydin.tape"));
    settle(window.workbench());
    const auto* canvas = qobject_cast<Canvas*>(window.panel("graph"));
    std::ignore = QTest::qWaitFor([&] { return canvas->isCurrent(); });
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    QGuiApplication::clipboard()->clear();
    // What is discarded is freed in order.
    QSemaphore freed;
    discard(std::shared_ptr<const void>(&freed, [](QSemaphore* last) { last->release(); }));
    freed.acquire();
    Footprint footprint{.widgets = QApplication::allWidgets().size()};
#ifdef __GLIBC__
    const auto heap = mallinfo2();
    footprint.liveBytes = heap.uordblks + heap.hblkhd;
#endif
    return footprint;
}

/// Whether the picture is the one that a fresh layout and a fresh painter give.
bool isFresh(Canvas& canvas) {
    const auto picture = [&canvas] {
        QCoreApplication::processEvents();
        std::ignore = QTest::qWaitFor([&] { return !canvas.isBusy(); }, 60'000);
        QEvent leave(QEvent::Leave);
        QCoreApplication::sendEvent(&canvas, &leave);
        canvas.flush();
        QImage image(canvas.size(), QImage::Format_RGB32);
        canvas.render(&image, {}, {}, {});
        return image;
    };
    const QImage shown = picture();
    canvas.layOutAgain();
    return shown == picture();
}

} // namespace

class MonkeyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void leavesTheWindowSoundAndCurrent() {
        // The offscreen platform warns of each thing that it has no screen for.
        QTest::failOnWarning(QRegularExpression("^(?!This plugin does not support)"));
        const int actions = qEnvironmentVariable("TAPEWALK_MONKEY_ACTIONS", "300").toInt();
        Window window;
        Monkey monkey(window, qEnvironmentVariable("TAPEWALK_MONKEY_SEED", "1").toUInt());
        auto* canvas = qobject_cast<Canvas*>(window.panel("graph"));
        // These are made when they are first asked for, and then kept.
        window.trigger("Welcome Page");
        window.press(Qt::Key_F1);
        Footprint halfway;
        for (int done = 1; done <= actions; ++done) {
            monkey.act();
            if (done == actions / 2)
                halfway = footprintOf(window);
            if (done % 25 != 0)
                continue;
            window.showPage(nullptr);
            window.debugger().setPlaying(false);
            QVERIFY(settle(window.workbench()));
            QTRY_VERIFY_WITH_TIMEOUT(window.pipeline().error() || window.pipeline().isCurrent(),
                                     60'000);
            QCOMPARE(window.debugger().walk(), window.pipeline().walk());
            if (!window.pipeline().walk())
                continue;
            QVERIFY(window.step() <= window.walk().timeline().lastStep());
            QTRY_VERIFY_WITH_TIMEOUT(canvas->isCurrent(), 60'000);
            QVERIFY2(isFresh(*canvas), qPrintable(QString("after %1 actions").arg(done)));
            QCOMPARE(canvas->moment().snapshot.cursor(), window.debugger().cursor());
        }
        const Footprint last = footprintOf(window);
        qInfo("Live halfway and at the end: %zu and %zu KiB, %lld and %lld widgets",
              halfway.liveBytes >> 10, last.liveBytes >> 10, halfway.widgets, last.widgets);
        // Room for what is bounded: glyphs, layouts, and the pixels of charts and of a wider
        // window.
        QVERIFY(last.liveBytes <= halfway.liveBytes + (12 << 20));
        QVERIFY(last.widgets <= halfway.widgets + 20);
    }
};

QTEST_MAIN(MonkeyTest)
#include "monkey_test.moc"
