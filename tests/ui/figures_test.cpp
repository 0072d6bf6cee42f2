#include "tests/ui/window_support.h"
#include "ui/canvas/graph_view.h"
#include "ui/panels/checkpointing/recompute_chart.h"
#include "ui/panels/comparing/pair_chart.h"
#include "ui/panels/comparing/two_walks.h"
#include "ui/panels/keys/keys_panel.h"

#include <QCheckBox>
#include <QDir>
#include <QFile>
#include <QTest>

#include <utility>

using namespace tapewalk;
using namespace tapewalk::ui;
using namespace tapewalk::testing;

namespace {

/// The text of a lesson, without its story.
std::string lessonCode(const QString& ending) {
    QFile file(":/lessons/" + QDir(":/lessons").entryList({'*' + ending + ".tape"}).value(0));
    return file.open(QIODevice::ReadOnly) ? withoutAnnotations(file.readAll().toStdString()) : "";
}

QFont fontOfSize(int pixels) {
    QFont font;
    font.setPixelSize(pixels);
    return font;
}

/// The first text that is cut off or lies over another.
QString flawIn(const Figure& figure, QSizeF size) {
    const auto& texts = figure.texts();
    for (std::size_t i = 0; i < texts.size(); ++i) {
        const QRectF rect = texts[i].rect.adjusted(0.6, 0.6, -0.6, -0.6);
        if (!QRectF(QPointF(), size).contains(rect))
            return texts[i].text + " is cut off";
        for (std::size_t j = 0; j < i; ++j)
            if (texts[j].rect.intersects(rect))
                return texts[i].text + " lies over " + texts[j].text;
    }
    return {};
}

QString wordsOf(const Figure& figure) {
    QStringList words;
    for (const Figure::Text& text : figure.texts())
        words << text.text;
    return words.join('|');
}

RecomputeChart* openMap(Window& window, const std::string& text) {
    auto* chart = window.raised("recompute")->findChild<RecomputeChart*>();
    auto* graph = window.findChild<GraphView*>();
    const bool ready =
        openText(window.workbench(), text) &&
        QTest::qWaitFor(
            [&] { return graph->isCurrent() && Lab::of(window.workbench()).isCurrent(); }, 60'000);
    window.raised("recompute");
    return ready && settle(window.workbench()) && chart->hasPicture() ? chart : nullptr;
}

void addRooms(const QStringList& lessons, QSize desk) {
    QTest::addColumn<QString>("lesson");
    QTest::addColumn<int>("pixels");
    QTest::addColumn<QSize>("size");
    for (const QString& lesson : lessons) {
        QTest::addRow("%s on a desk", qPrintable(lesson)) << lesson << 13 << desk;
        QTest::addRow("%s in a hall", qPrintable(lesson)) << lesson << 18 << QSize(490, 430);
    }
}

} // namespace

class FiguresTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void keysFitTheirPanelAtEveryStep_data() {
        addRooms({"higher_order", "hessian_times_vector", "tangent_keys", "confusion"}, {420, 380});
    }
    void keysFitTheirPanelAtEveryStep() {
        QFETCH(QString, lesson);
        QFETCH(int, pixels);
        QFETCH(QSize, size);
        Workbench workbench;
        KeysPanel panel(workbench);
        panel.setFont(fontOfSize(pixels));
        panel.setFixedSize(size);
        panel.show();
        QVERIFY(openText(workbench, lessonCode(lesson)));
        for (std::size_t step = 0; step <= workbench.debugger.walk()->timeline().lastStep();
             ++step) {
            workbench.debugger.setCursor({step});
            panel.flush();
            const KeyFigure& figure = panel.findChild<KeyChart*>()->figure();
            QVERIFY2(!figure.chips().empty(), qPrintable(wordsOf(figure)));
            QVERIFY(figure.em() >= pixels);
            QCOMPARE(flawIn(figure, {static_cast<double>(size.width()), figure.size().height()}),
                     "");
        }
    }

    void keysSayWhatEachPassIsAndNeverShowAShape() {
        Window window;
        QVERIFY(openText(window.workbench(), "w = input([2.0, 5.0])\n"
                                             "def f(u):\n    return sum(u * u * u)\n"
                                             "h = jvp(grad(f), (w,), (array([1.0, 0.0]),))[1]\n"));
        auto* chart = window.raised("keys")->findChild<KeyChart*>();
        window.debugger().setCursor({window.walk().timeline().forwardEnd()});
        QVERIFY(settle(window.workbench()));
        for (const char* words : {"[2.0, 5.0]", "[1.0, 0.0]", "the outer jvp, line 4"})
            VERIFY_SAYS(wordsOf(chart->figure()), words);
        window.panel("keys")->findChild<QCheckBox*>()->click();
        QTRY_VERIFY(wordsOf(chart->figure()).contains("seed of ε₁"));
        VERIFY_SAYS(wordsOf(chart->figure()), "the inner grad, line 4");
        for (const char* name : {"w", "T(w, 1)", "T(w, 2)"}) {
            QTest::keyClick(chart, Qt::Key_Down);
            QCOMPARE(chart->chosen()->name, name);
        }
        QVERIFY(!window.debugger().highlighted().empty());
        QTest::mouseClick(chart, Qt::LeftButton, {}, chart->chosen()->rect.center().toPoint());
        QVERIFY(window.debugger().highlighted().empty());
    }

    void everyPassHasAColourOfItsOwn() {
        for (const Theme* colours : {&Theme::light(), &Theme::dark()}) {
            std::set<QRgb> seen;
            for (std::size_t pass = 1; pass <= 40; ++pass)
                QVERIFY(seen.insert(colours->of(DiffPassId(pass)).rgb()).second);
        }
    }

    void theMapIsWhole_data() { addRooms({"revolve", "transformer"}, {440, 410}); }
    void theMapIsWhole() {
        QFETCH(QString, lesson);
        QFETCH(int, pixels);
        QFETCH(QSize, size);
        Window window;
        QVERIFY(openMap(window, lessonCode(lesson)));
        const auto drawing = window.findChild<GraphView*>()->drawing();
        const Lab::Results results = Lab::of(window.workbench()).results().value_or(Lab::Results());
        for (const Folding::Rule rule :
             {Folding::Rule::Automatic, Folding::Rule::Open, Folding::Rule::Folded})
            for (const QSize room : {size, QSize(700, size.height()), QSize(1280, 300)}) {
                const RecomputeFigure figure(
                    {drawing->walk, results, drawing->outline,
                     valueBands(*results.map, drawing->outline.get(), Folding(rule))},
                    fontOfSize(pixels), room);
                QCOMPARE(flawIn(figure, room), "");
                std::size_t next = 0;
                for (const MapColumns::Column& column : figure.columns().columns)
                    QCOMPARE(column.begin, std::exchange(next, column.end));
                QCOMPARE(next, results.map->values().size());
            }
    }

    void aHugeGraphHasNoMoreColumnsThanCanBeSeen() {
        std::vector<ValueBand> bands(100'000);
        for (std::size_t at = 0; at < bands.size(); ++at)
            bands[at] = {at, at + 1};
        const MapColumns across(bands, 0, 600, 13);
        QCOMPARE(across.columns.size(), 200U);
        QCOMPARE(across.holding(99'999), 199U);
    }

    void theMapPreviewsAndChooses() {
        Window window;
        RecomputeChart* chart = openMap(window, lessonCode("revolve"));
        QVERIFY(chart);
        QTest::keyClick(chart, Qt::Key_Down);
        QTest::keyClick(chart, Qt::Key_Down);
        QCOMPARE(window.debugger().highlighted().size(), 9U);
        QVERIFY(!window.document().isModified());
        QTest::keyClick(chart, Qt::Key_Right);
        QTest::keyClick(chart, Qt::Key_Return);
        QVERIFY(settle(window.workbench()));
        QVERIFY(window.walk().plan().strategy == CheckpointingStrategy::Balanced);
        QCOMPARE(window.debugger().selection(), nodeAt(window.workbench(), "h1"));

        QTest::mouseClick(chart, Qt::LeftButton, {}, chart->figure().cell(3, 4).center().toPoint());
        QVERIFY(settle(window.workbench()));
        QVERIFY(window.walk().plan().strategy == CheckpointingStrategy::Sqrt);
        QCOMPARE(window.debugger().selection(), nodeAt(window.workbench(), "h5"));
        window.debugger().setHidden({.states = true});
        QTRY_VERIFY(!chart->hasPicture());
        QVERIFY(window.debugger().highlighted().empty());
    }

    void theMapFoldsWithTheGraph() {
        Window window;
        RecomputeChart* chart = openMap(window, lessonCode("transformer"));
        QVERIFY(chart);
        const auto& headings = chart->figure().headings();
        const auto folded = std::ranges::find(headings, true, &RecomputeFigure::Heading::folded);
        QVERIFY(folded != headings.end());
        const GroupId group = folded->group;
        const QString before = wordsOf(chart->figure());
        QTest::mouseClick(chart, Qt::LeftButton, {}, folded->rect.center().toPoint());
        QTRY_VERIFY_WITH_TIMEOUT(!window.findChild<GraphView*>()->drawing()->boxOf(group), 60'000);
        QTRY_VERIFY(wordsOf(chart->figure()) != before);
    }

    void twoWalksShareOneLayoutAndOneCursor_data() {
        QTest::addColumn<QString>("lesson");
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("title");
        QTest::addRow("modes") << "forward_and_reverse" << "Beside Forward Mode"
                               << "Forward mode";
        QTest::addRow("strategies") << "revolve" << "Beside Revolve" << "Revolve";
    }
    void twoWalksShareOneLayoutAndOneCursor() {
        QFETCH(QString, lesson);
        QFETCH(QString, command);
        QFETCH(QString, title);
        Window window;
        QVERIFY(openText(window.workbench(), lessonCode(lesson)));
        window.trigger(command);
        auto* chart = window.findChild<PairChart*>();
        QTRY_VERIFY_WITH_TIMEOUT(chart->isVisible() && chart->painter() &&
                                     !window.findChild<TwoWalks*>()->isBusy(),
                                 60'000);
        const auto boxesOf = [&](std::size_t side) {
            std::vector<QRectF> rects;
            for (const Box& box : chart->painter()->graph(side).drawing()->scene->boxes)
                rects.push_back(box.rect);
            return rects;
        };
        QCOMPARE(boxesOf(0), boxesOf(1));
        while (window.step() < window.walk().timeline().lastStep()) {
            window.press(Qt::Key_Right);
            const PairPainter& painter = *chart->painter();
            if (window.step() <= window.walk().timeline().forwardEnd())
                QCOMPARE(painter.graph(0).currentBox(), painter.graph(1).currentBox());
            for (const std::size_t side : {0, 1}) {
                const QSizeF room = chart->panes().cards[side].size();
                QCOMPARE(flawIn(painter.card(side, room.width()), room), "");
            }
        }
        VERIFY_SAYS(wordsOf(chart->painter()->card(1, 400)), title + "|finished");

        window.debugger().setHidden({.values = {window.walk().joint().outputs[0].node}});
        QVERIFY(settle(window.workbench()));
        QVERIFY(!chart->painter()->graph(1).moment().snapshot.allValues());
        window.debugger().setHidden({.states = true});
        QTRY_VERIFY(!chart->hasPicture());
        window.trigger("One Walk Only");
        QVERIFY(!chart->isVisible());
    }
};

QTEST_MAIN(FiguresTest)
#include "figures_test.moc"
