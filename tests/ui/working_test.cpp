#include "tests/ui/window_support.h"
#include "ui/theme/notation.h"
#include "ui/working/working_view.h"

#include <QDir>
#include <QFile>
#include <QPainter>
#include <QTest>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

constexpr auto product =
    "W = input([[1.0, 0.0], [2.0, -3.0]])\n"
    "X = input([[0.0, 4.0, 1.0], [5.0, 6.0, 2.0]])\nZ = W @ X\nL = sum(Z * Z)\n";

/// What is wrong with a board's text, or nothing.
QString faultOf(const WorkingBoard& shown, QSizeF size) {
    const std::vector<Board::Label>& labels = shown.board().labels();
    for (auto label = labels.begin(); label != labels.end(); ++label) {
        const QRectF rect = label->rect().adjusted(0.5, 0.5, -0.5, -0.5);
        if (label->text.pixels < shown.board().smallest())
            return "too small: " + label->text.plain;
        if (!QRectF({}, size).contains(rect))
            return "clipped: " + label->text.plain;
        for (auto other = labels.begin(); other != label; ++other)
            if (other->rect().intersects(rect))
                return label->text.plain + " overlaps " + other->text.plain;
    }
    return {};
}

WorkingView& viewIn(Window& window, const char* text, std::size_t step) {
    if (!openText(window.workbench(), text))
        qFatal("the text has an error");
    window.debugger().setCursor({step});
    settle(window.workbench());
    return *window.findChild<WorkingView*>();
}

QPoint centreOf(const WorkingView& view, std::size_t sheet, Index row, Index column) {
    return view.board()->grids()[sheet].rectOf(row, column).center().toPoint();
}

} // namespace

class WorkingViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void noTextIsClippedOrOverlaps_data() {
        QTest::addColumn<QString>("text");
        for (const QString& folder :
             {QString(":/lessons"), QString(":/examples"), casePath("ops"), casePath("custom")})
            for (const QFileInfo& info : QDir(folder).entryInfoList({"*.tape"})) {
                QFile file(info.filePath());
                QVERIFY(file.open(QIODevice::ReadOnly));
                QTest::newRow(qPrintable(info.dir().dirName() + '/' + info.fileName()))
                    << QString::fromUtf8(file.readAll());
            }
        QTest::newRow("integers and masks")
            << "i = stack([arange(4)[::-1], arange(4)])\nx = input(randn([4, 3], seed=1))\n"
               "h = where(x > 0, x, 0)[i]\ny = sum(h) * argmax(x) + sum(one_hot(i[0], 4) @ x)";
        const QString name(90, u'w');
        QTest::newRow("long names")
            << QString("%1 = input(-1.23456e-120)\n%1b = input([[1e200, -123456.7]])\n"
                       "%1c = sin(%1) * %1\n%1d = sum(%1b * %1c)")
                   .arg(name);
        QTest::newRow("odd shapes")
            << "a = input(zeros([0, 3]))\nb = input(ones([2, 2, 3, 2, 2, 2]))\n"
               "c = stack([sum(b) * i for i in range(12)])\ny = sum(a * 2) + sum(log(c))";
    }
    void noTextIsClippedOrOverlaps() {
        QFETCH(QString, text);
        constexpr std::size_t mostSteps = 60;
        Workbench workbench;
        QVERIFY(openText(workbench, text.toStdString()));
        for (const Mode mode : {Mode::Reverse, Mode::Forward}) {
            workbench.pipeline.chooseMode(mode);
            QVERIFY(settle(workbench));
            const Snapshot start = workbench.debugger.snapshot().waiting();
            const std::size_t last = start.walk().timeline().lastStep();
            for (std::size_t step = 0; step <= last; step += 1 + last / mostSteps) {
                const Working working(start.at({step}), mathStyle());
                for (std::size_t page = 0;
                     page < std::min<std::size_t>(3, WorkingBoard::pages(working)); ++page)
                    for (const int smallest : {12, 18}) {
                        const QSizeF size(768, WorkingBoard::heightFor(smallest));
                        const WorkingBoard shown =
                            WorkingBoard::page({Theme::light(), smallest}, size, working, page);
                        const QString fault = faultOf(shown, size);
                        QVERIFY2(
                            fault.isEmpty(),
                            qPrintable(QString("step %1, %2 pixels: ").arg(step).arg(smallest) +
                                       fault));
                    }
            }
        }
    }

    void pointingLightsARowAndAColumn() {
        Window window;
        WorkingView& view = viewIn(window, product, 1);
        VERIFY_SAYS(view.text(), "Z[0, 0] = 1 × 0 + 0 × 5 = 0");
        const QRectF place = view.board()->grids()[0].rect();
        QTest::mouseMove(&view, centreOf(view, 0, 1, 1));
        QTRY_VERIFY(view.text().contains("Z[1, 1] = 2 × 4 + (-3) × 6 = -10"));
        QCOMPARE(view.calculation()->lit[2][1].cell, 4);
        QTest::mouseMove(&view, centreOf(view, 1, 1, 0));
        QTRY_COMPARE(view.calculation()->lit[0].size(), 3U);
        QCOMPARE(view.board()->grids()[0].rect(), place);
    }

    void theKeysWalkTheCellsUntilEscape() {
        Window window;
        WorkingView& view = viewIn(window, product, 1);
        QTest::mouseClick(&view, Qt::LeftButton, {}, centreOf(view, 0, 0, 0));
        window.press(Qt::Key_Right);
        window.press(Qt::Key_Down);
        VERIFY_SAYS(view.text(), "Z[1, 1] =");
        QCOMPARE(window.debugger().element(), 4);
        QCOMPARE(window.step(), 1U);
        window.press(Qt::Key_Space);
        QTRY_VERIFY(view.text().contains("Z[1, 2] ="));
        window.press(Qt::Key_Escape);
        window.press(Qt::Key_Right);
        QCOMPARE(window.step(), 2U);
    }

    void eachGradientHasATabAndTheSizeStays() {
        Window window;
        WorkingView& view = viewIn(window, product, 0);
        const QSize size = view.size();
        window.press(Qt::Key_End);
        VERIFY_SAYS(view.text(), "Xᵀ");
        QTest::mouseClick(&view, Qt::LeftButton, {},
                          view.board()->tabs().front().rect.center().toPoint());
        VERIFY_SAYS(view.text(), "Wᵀ");
        QCOMPARE(view.size(), size);
        window.trigger("x.grad, as in PyTorch");
        QTRY_VERIFY(view.text().contains("X.grad[0, 0] ="));
        window.trigger("∂f/∂x, as in calculus");
    }

    void aSliderChoosesThePlane() {
        Window window;
        WorkingView& view = viewIn(window, "x = input(randn([3, 2, 2], seed=1))\ny = x * x", 1);
        const QRectF slider = view.board()->grids()[0].sliders.at(0).rect;
        QTest::mouseClick(&view, Qt::LeftButton, {},
                          QPointF(slider.center().x(), slider.bottom() - 2).toPoint());
        VERIFY_SAYS(view.text(), "y[2, 0, 0] =");
        QCOMPARE(view.board()->grids()[1].origin[0], 2);
    }

    void aLargeTensorShowsThePartAroundTheCell() {
        Window window;
        WorkingView& view = viewIn(window, "A = input(ones([300, 300]))\nZ = A @ A\nL = sum(Z)", 1);
        window.debugger().select(nodeAt(window.workbench(), "Z"), 200 * 300 + 150);
        QTRY_VERIFY(view.text().contains("Z[200, 150] = 1 × 1 + "));
        QVERIFY(view.board()->grids()[1].placeOf(200 * 300) &&
                view.board()->grids()[2].placeOf(150));
        QCOMPARE(faultOf(*view.board(), view.size()), "");
        // This one is worked out in the background.
        window.debugger().setCursor({2});
        QTRY_VERIFY(view.text().contains("L = 300 + 300 + "));
    }
};

QTEST_MAIN(WorkingViewTest)
#include "working_test.moc"
