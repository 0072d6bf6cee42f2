#include "tests/ui/canvas_support.h"
#include "tests/ui/workbench_support.h"
#include "ui/canvas/box_tip.h"
#include "ui/canvas/minimap.h"
#include "ui/canvas/rule_view.h"
#include "ui/export/picture.h"

#include <QLineEdit>
#include <QMenu>
#include <QSvgRenderer>
#include <QTemporaryDir>
#include <QTest>
#include <QWheelEvent>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

#include "ui/document/text_file.h"

namespace {

constexpr auto productOfSum = "x = input(-2.0)\ny = input(5.0)\nz = input(-4.0)\n"
                              "q = x + y\nf = q * z\noutput(f)\n";
constexpr auto threeBlocks = "def block(v):\n    a = sin(v)\n    b = a * v\n    return b + a\n"
                             "x = input(0.5)\nh = x\nfor i in range(3):\n    h = block(h)\n"
                             "y = exp(h)\noutput(y)\n";

/// All that the canvas's painter writes, as it would export it.
QStringList textsOf(const CanvasRig& rig) {
    return textsOfSvg(toSvg(graphPicture(rig.canvas.drawing(), rig.canvas.moment())));
}

QStringList arrowLabels(const CanvasRig& rig) {
    QStringList labels;
    for (const StepArrow& arrow : arrowsOfStep(*rig.canvas.drawing(), rig.canvas.moment()))
        labels << (arrow.reversed ? "back " : "on ") + QString::number(arrow.number.value_or(NAN));
    labels.sort();
    return labels;
}

} // namespace

class CanvasTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachStepShowsWhatItSends() {
        CanvasRig rig;
        QVERIFY(rig.open(productOfSum));
        QVERIFY(!textsOf(rig).contains("−12"));
        rig.goTo(2);
        QCOMPARE(arrowLabels(rig), (QStringList{"on -4", "on 3"}));
        QVERIFY(textsOf(rig).contains("−12"));
        rig.goTo(4);
        QCOMPARE(arrowLabels(rig), (QStringList{"back -4", "back 3"}));
    }

    void goingBackRestoresEveryPixel() {
        CanvasRig rig;
        QVERIFY(rig.open(productOfSum));
        std::vector<QImage> frames;
        for (std::size_t step = 0; step <= rig.debugger.walk()->timeline().lastStep(); ++step) {
            rig.goTo(step);
            frames.push_back(rig.canvas.grab().toImage());
            QVERIFY(step == 0 || frames[step] != frames[step - 1]);
        }
        for (std::size_t step = frames.size(); step-- > 0;) {
            rig.goTo(step);
            QCOMPARE(rig.canvas.grab().toImage(), frames[step]);
        }
    }

    void nodesStayPutUnderANewStrategyOrValue() {
        CanvasRig rig;
        QVERIFY(rig.open(threeBlocks));
        const auto scene = rig.canvas.drawing()->scene;
        const QRectF before = rig.rectOf("y");
        rig.document.setSetting("strategy", "balanced");
        QVERIFY(rig.settle());
        QCOMPARE(rig.canvas.drawing()->scene, scene);
        rig.document.edit(
            [](std::string text) { return text.replace(text.find("0.5"), 3, "-1234.5"); });
        QVERIFY(rig.settle());
        QCOMPARE(rig.rectOf("y"), before);
        rig.debugger.goToEnd();
        QVERIFY(rig.settle());
        QVERIFY(!textsOf(rig).filter("↻1").isEmpty());
    }

    void theCurrentNodeStaysInView() {
        CanvasRig rig;
        QVERIFY(rig.open(programShaped(Topology::LongSkips, 400)));
        for (const std::size_t step : {1, 9, 150, 390, 420, 700}) {
            rig.goTo(step);
            QVERIFY(
                QRectF(rig.canvas.rect()).contains(rig.canvas.rectOf(rig.debugger.currentNode())));
        }
    }

    void mouseSelectsPansAndZooms() {
        CanvasRig rig;
        QVERIFY(rig.open(productOfSum));
        const QRectF fitted = rig.rectOf("q");
        rig.click(fitted.center());
        QCOMPARE(rig.debugger.selection(), rig.node("q"));
        rig.drag({5, 60}, {45, 90});
        QCOMPARE(rig.rectOf("q"), fitted.translated(40, 30));
        QCOMPARE(rig.debugger.selection(), rig.node("q"));

        const QPointF pivot = rig.rectOf("q").center();
        QWheelEvent wheel(pivot, pivot, {}, {0, 360}, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(&rig.canvas, &wheel);
        QVERIFY(rig.rectOf("q").width() > 1.5 * fitted.width());
        QVERIFY(QLineF(rig.rectOf("q").center(), pivot).length() < 1);

        auto* minimap = rig.canvas.findChild<Minimap*>();
        QVERIFY(minimap->isVisible());
        QTest::mouseClick(minimap, Qt::LeftButton, {},
                          {minimap->width() - 12, minimap->height() / 2});
        QVERIFY(rig.rectOf("f").center().x() < rig.canvas.width() * 0.75);

        rig.canvas.fit();
        QVERIFY(rig.settle());
        QCOMPARE(rig.rectOf("q"), fitted);
        QVERIFY(!minimap->isVisible());
    }

    void keysMoveTheSelectionAndFold() {
        CanvasRig rig;
        QVERIFY(rig.open(threeBlocks));
        rig.debugger.select(rig.node("x"));
        QTest::keyClick(&rig.canvas, Qt::Key_Right, Qt::ControlModifier);
        QCOMPARE(rig.debugger.selection(), rig.node("block/a"));
        QTest::keyClick(&rig.canvas, Qt::Key_Backspace);
        QVERIFY(rig.settle());
        QCOMPARE(rig.rectOf("block/a"), rig.rectOf("block/b"));
        QTest::keyClick(&rig.canvas, Qt::Key_Return);
        QVERIFY(rig.settle());
        QVERIFY(rig.rectOf("block/a") != rig.rectOf("block/b"));
        QTest::keyClick(&rig.canvas, Qt::Key_Escape);
        QVERIFY(!rig.debugger.selection());
    }

    void aBoxUnfoldsInPlace() {
        CanvasRig rig;
        QVERIFY(rig.open(threeBlocks));
        rig.canvas.setFolding(Folding(Folding::Rule::Folded));
        QVERIFY(rig.settle());
        rig.canvas.camera().zoomBy(0.8);
        const QRectF folded = rig.rectOf("block/a");
        const GroupId run =
            (*rig.canvas.drawing()->outline)[(*rig.canvas.drawing()->outline)[rig.node("block/a")]]
                .parent;
        rig.doubleClick(folded.center());
        QVERIFY(rig.rectOf("block/a") != rig.rectOf("block#2/a"));
        const QRectF frame = rig.canvas.camera().toView(rig.canvas.drawing()->rectOf(run));
        QVERIFY(QLineF(frame.topLeft(), folded.topLeft()).length() < 1);
    }

    void stepsGoOverOrIntoAFoldedBox() {
        CanvasRig rig;
        QVERIFY(rig.open(threeBlocks));
        rig.canvas.setFolding(Folding(Folding::Rule::Folded));
        QVERIFY(rig.settle());
        rig.debugger.stepOver();
        QCOMPARE(rig.debugger.cursor().step, 9U);
        rig.goTo(0);
        rig.debugger.stepInto();
        QVERIFY(rig.settle());
        QCOMPARE(rig.debugger.cursor().step, 1U);
        QVERIFY(rig.rectOf("block/a") != rig.rectOf("block#2/a"));
    }

    void searchOpensTheWayToANode() {
        CanvasRig rig;
        rig.document.open(casePath("speed/gpt_plan_only.tape"));
        QVERIFY(rig.settle());
        rig.canvas.findNode();
        rig.type("block#70/attention/SCORES");
        const NodeId found = rig.node("block#70/attention/scores");
        QCOMPARE(rig.debugger.selection(), found);
        const Scene& scene = *rig.canvas.drawing()->scene;
        QVERIFY(!scene[scene.boxOf(found)].folded);
        QVERIFY(QRectF(rig.canvas.rect()).contains(rig.canvas.rectOf(found)));
    }

    void aRuleShowsItsOps() {
        CanvasRig rig;
        QVERIFY(rig.open("x = input(0.0)\ny = sin(x)\noutput(y)\n"));
        rig.goTo(2);
        rig.debugger.stepInto();
        QVERIFY(rig.settle());
        QVERIFY(textsOf(rig).contains("Inside y"));
        QVERIFY(textsOf(rig).contains("= cos(x)"));
    }

    void marksFollowTheDocument() {
        CanvasRig rig;
        QVERIFY(rig.open("x = input([0.0, 1.0])\na = relu(x)\nb = abs(x + 1)\nc = sin(a * b)\n"
                         "output(sum(c))\n#: drop a\n"));
        const auto boxOf = [&](const char* path) {
            return rig.canvas.drawing()->scene->boxOf(rig.node(path));
        };
        QVERIFY(rig.canvas.moment().kinks == std::set{boxOf("a")});
        QVERIFY(!rig.canvas.moment().pins.at(boxOf("a")));

        rig.trigger(boxOf("c"), "Breakpoint");
        QVERIFY(rig.canvas.moment().breakpoints.contains(boxOf("c")));
        rig.debugger.setHighlighted({rig.node("b")});
        rig.canvas.setColouredByNorm(true);
        QVERIFY(rig.settle());
        QCOMPARE(std::ranges::count(rig.canvas.moment().lit, true), 1);
        QVERIFY(rig.canvas.moment().norms->least < rig.canvas.moment().norms->greatest);
    }

    void aGraphWithoutValuesShowsEachShapeOnce() {
        Graphviz graphviz;
        const auto drawing =
            makeDrawing(walkOfText("output(sum(input(ones([30]))))"), {}, graphviz);
        const Picture picture = graphPicture(drawing, {Snapshot(drawing->walk, nullptr, {3})});
        QCOMPARE(textsOfSvg(toSvg(picture)).count("length 30"), 1);
    }

    void aQuestionHidesItsAnswer() {
        CanvasRig rig;
        QVERIFY(rig.open(productOfSum));
        rig.goTo(4);
        QVERIFY(textsOf(rig).contains("3"));
        rig.debugger.setHidden(
            {.values = {rig.node("q")}, .derivatives = {rig.node("z")}, .states = true});
        QVERIFY(rig.settle());
        QVERIFY(!textsOf(rig).contains("3"));
        QVERIFY(!textsOf(rig).contains("freed") && !textsOf(rig).contains("stored"));
        const auto drawing = rig.canvas.drawing();
        QVERIFY(!BoxTip::of(*drawing, rig.canvas.moment(), drawing->scene->boxOf(rig.node("z")))
                     .contains('3'));
    }

    void aBadTextLeavesThePicture() {
        CanvasRig rig;
        QVERIFY(rig.open(productOfSum));
        const auto drawing = rig.canvas.drawing();
        rig.document.setText(rig.document.text() + "oops(\n");
        QVERIFY(rig.settle());
        QCOMPARE(rig.canvas.drawing(), drawing);
    }

    void withoutDotTheRestWorks() {
        const QTemporaryDir folder;
        CanvasRig rig(folder.filePath("dot"));
        QVERIFY(!rig.open(productOfSum));
        QVERIFY(rig.canvas.placeholder().contains("Graphviz"));
        rig.debugger.stepOver();
        QCOMPARE(rig.debugger.snapshot().read(rig.node("q"), Facet::Value).text, "3");
        rig.click({50, 50});
        QVERIFY(!rig.canvas.grab().isNull());
    }

    void picturesAreWrittenWithoutAWidget() {
        const auto walk = walkOfText("x = input(2.0, name='<b>&\"\\\\n')\noutput(x * x)\n");
        const auto values = std::make_shared<ValueCache>(walk);
        values->fill();
        Graphviz graphviz;
        const auto drawing = makeDrawing(walk, {}, graphviz);
        const Picture picture = graphPicture(drawing, {Snapshot(drawing->walk, values, {1})});
        QVERIFY(textsOfSvg(toSvg(picture)).contains("<b>&\"\\n"));
        QVERIFY(textsOfSvg(toSvg(picture)).contains("4"));

        const QTemporaryDir folder;
        for (const char* name : {"a.svg", "a.PNG", "a.pdf"})
            writeBytes(folder.filePath(name), pictureBytes(picture, name));
        QVERIFY(QSvgRenderer(folder.filePath("a.svg")).isValid());
        QCOMPARE(QImage(folder.filePath("a.PNG"), "PNG").size(), (2 * picture.size).toSize());
        QFile pdf(folder.filePath("a.pdf"));
        QVERIFY(pdf.open(QIODevice::ReadOnly));
        const QByteArray bytes = pdf.readAll();
        QVERIFY(bytes.startsWith("%PDF") && bytes.contains("%%EOF"));
        QVERIFY_THROWS_EXCEPTION(Error, pictureBytes(picture, "a.gif"));
        QVERIFY_THROWS_EXCEPTION(Error, writeBytes(folder.filePath("absent/a.png"), ""));
    }
};

QTEST_MAIN(CanvasTest)
#include "canvas_test.moc"
