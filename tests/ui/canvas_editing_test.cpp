#include "tests/ui/canvas_support.h"
#include "tests/ui/window_support.h"

#include <QSignalSpy>
#include <QTemporaryDir>
#include <QTest>
#include <QTextDocument>
#include <QToolButton>

#include <random>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

constexpr auto commented = "# Two inputs.\n"
                           "x = input(2.0)   # the first\n"
                           "y = input(3.0)\n"
                           "\n"
                           "a = x * y  # their product\n"
                           "b = sin(a) + x\n"
                           "c = b - 2 * y\n"
                           "output(c)\n"
                           "#: break backward a\n";

/// In the widget: the middle of a part of a node's box.
QPointF middleOf(Canvas& canvas, NodeId node, QRectF Form::* part) {
    const Scene& scene = *canvas.drawing()->scene;
    const Box& box = scene[scene.boxOf(node)];
    const QRectF place = canvas.drawing()->formOf(box, Lettering()).*part;
    return canvas.camera().toView(place.translated(box.rect.topLeft())).center();
}

std::vector<double> gradientsAtTheEnd(Debugger& debugger) {
    debugger.goToEnd();
    std::vector<double> gradients;
    for (const Input& input : debugger.walk()->graph().inputs) {
        const Tensor gradient = debugger.snapshot().read(input.node, Facet::Derivative).tensor;
        gradients.push_back(gradient ? gradient.at(0) : 0);
    }
    return gradients;
}

void undoAll(Document& document) {
    while (document.textDocument()->isUndoAvailable())
        document.textDocument()->undo();
}

void editAtRandom(CanvasRig& rig, std::mt19937& random) {
    const std::vector<Box> boxes = rig.canvas.drawing()->scene->boxes;
    const unsigned kind = boxes.empty() ? 0 : random() % 7;
    if (kind <= 1) {
        const char* ops[] = {"input", "add", "mul", "tanh", "exp"};
        rig.canvas.openPalette({}, kind == 1 ? boxes[random() % boxes.size()].node : NodeId());
        return rig.type(ops[kind + random() % 4]);
    }
    const BoxId box(random() % boxes.size());
    const NodeId node = boxes[box.index()].node;
    const ComputeNode& subject = rig.debugger.walk()->graph()[node];
    rig.canvas.camera().fit();
    if (kind == 2) {
        rig.trigger(box, "Rename");
        rig.type(QString("n%1").arg(random() % 5));
    } else if (kind == 3) {
        rig.trigger(box, "Delete");
    } else if (kind == 4) {
        rig.trigger(box, "Make It the Output");
    } else if (subject.isInput()) {
        rig.trigger(box, "Set the Value");
        rig.type(QString::number(random() % 40 / 8.0));
    } else if (!subject.isLeaf()) {
        const NodeId source = boxes[random() % boxes.size()].node;
        rig.drag(rig.exitOf(source), rig.socketOf(node, random() % subject.inputs.size()));
    }
}

} // namespace

class CanvasEditingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theMouseAloneBuildsAGraph() {
        const QTemporaryDir folder;
        Window window;
        window.resize(1600, 900);
        Workbench& workbench = window.workbench();
        auto& canvas = *qobject_cast<Canvas*>(window.panel("graph"));
        CanvasHand hand(workbench, canvas);
        workbench.document.openText({});
        QVERIFY(hand.settle());

        // An input starts at 1, and moves by a tenth for every four pixels.
        for (const double value : {-2.0, 5.0, -4.0}) {
            QTest::mouseClick(canvas.findChild<QToolButton*>("add-node"), Qt::LeftButton);
            hand.choose("input");
            QVERIFY2(workbench.debugger.selection(), qPrintable(canvas.notice()));
            const QPointF start = middleOf(canvas, workbench.debugger.selection(), &Form::value);
            hand.drag(start, start + QPointF((value - 1) * 40, 0));
        }
        NodeId last = hand.node("x");
        for (const auto& [op, operand] : {std::pair("add", "y"), std::pair("mul", "z")}) {
            hand.drag(hand.exitOf(last), {canvas.width() - 20.0, 60});
            hand.choose(op);
            QVERIFY2(workbench.debugger.selection(), qPrintable(canvas.notice()));
            const std::string added =
                workbench.debugger.walk()->names().path(workbench.debugger.selection());
            hand.drag(hand.exitOf(hand.node(operand)), hand.socketOf(hand.node(added), 1));
            last = hand.node(added);
        }
        hand.trigger(canvas.drawing()->scene->boxOf(last), "Make It the Output");
        QCOMPARE(canvas.drawing()->scene->boxes.size(), 5U);
        QCOMPARE(gradientsAtTheEnd(workbench.debugger), (std::vector{-4.0, -4.0, 3.0}));

        const QString path = folder.filePath("built.tape");
        workbench.document.save(path);
        Workbench reopened;
        reopened.document.open(path);
        QVERIFY(settle(reopened));
        QCOMPARE(gradientsAtTheEnd(reopened.debugger), (std::vector{-4.0, -4.0, 3.0}));

        undoAll(workbench.document);
        QVERIFY(hand.settle());
        QCOMPARE(workbench.document.text(), "");
        QVERIFY(canvas.drawing()->scene->boxes.empty());
    }

    void aBadDropIsRefusedBeforehand_data() {
        QTest::addColumn<std::string>("source");
        QTest::addColumn<QString>("reason");
        QTest::newRow("cycle") << std::string("c") << "cycle";
        QTest::newRow("shapes") << std::string("w") << "[3]";
    }
    void aBadDropIsRefusedBeforehand() {
        QFETCH(std::string, source);
        QFETCH(QString, reason);
        const std::string text = "u = input([1.0, 2.0])\nv = input([3.0, 4.0])\n"
                                 "w = input([1.0, 2.0, 3.0])\nb = u + v\nc = sum(b)\noutput(c)\n";
        CanvasRig rig;
        QVERIFY(rig.open(text));
        const QPointF socket = rig.socketOf(rig.node("b"), 1);
        rig.press(rig.exitOf(rig.node(source)));
        rig.moveTo(socket);
        QVERIFY2(rig.canvas.notice().contains(reason), qPrintable(rig.canvas.notice()));
        rig.release(socket);
        QCOMPARE(rig.document.text(), text);
        QVERIFY(rig.canvas.notice().contains(reason));
    }

    void aDropThatConnectsNothingSaysWhy() {
        CanvasRig rig;
        QVERIFY(rig.open(commented));
        rig.drag(rig.exitOf(rig.node("a")), rig.rectOf("x").center());
        QVERIFY(rig.canvas.notice().contains("has no operands"));
        rig.drag(rig.exitOf(rig.node("a")), rig.rectOf("a").center());
        QVERIFY(rig.canvas.notice().contains("its own operand"));
        QCOMPARE(rig.document.text(), commented);
    }

    void aWireIsPickedUpAtItsEnd() {
        CanvasRig rig;
        QVERIFY(rig.open(commented));
        rig.drag(rig.socketOf(rig.node("a"), 1), rig.rectOf("x").center());
        QVERIFY(rig.document.text().find("a = x * x  # their product\n") != std::string::npos);
    }

    void escapeAbandonsAWire() {
        CanvasRig rig;
        QVERIFY(rig.open(commented));
        rig.press(rig.exitOf(rig.node("x")));
        rig.moveTo(rig.socketOf(rig.node("a"), 1));
        QTest::keyClick(&rig.canvas, Qt::Key_Escape);
        rig.release(rig.socketOf(rig.node("a"), 1));
        QCOMPARE(rig.document.text(), commented);
    }

    void aDragIsOneUndoAndKeepsTheCursor() {
        CanvasRig rig;
        QVERIFY(rig.open(commented));
        rig.goTo(1);
        const QRectF box = rig.rectOf("x");
        const QPointF value = middleOf(rig.canvas, rig.node("x"), &Form::value);
        rig.press(value);
        rig.moveTo(value + QPointF(20, 0));
        QCOMPARE(rig.debugger.snapshot().read(rig.node("a"), Facet::Value).text, "7.5");
        rig.moveTo(value + QPointF(-28, 0));
        rig.release(value + QPointF(-28, 0));
        QVERIFY(rig.document.text().find("x = input(1.3)   # the first\n") != std::string::npos);
        QCOMPARE(rig.debugger.cursor().step, 1U);
        QCOMPARE(rig.rectOf("x"), box);
        rig.document.textDocument()->undo();
        QCOMPARE(rig.document.text(), commented);
    }

    void namesAndValuesAreTyped() {
        CanvasRig rig;
        QVERIFY(rig.open(commented));
        rig.doubleClick(middleOf(rig.canvas, rig.node("y"), &Form::value));
        rig.type("many");
        QVERIFY(rig.canvas.notice().contains("number"));
        QCOMPARE(rig.document.text(), commented);
        rig.doubleClick(middleOf(rig.canvas, rig.node("y"), &Form::value));
        rig.type("-1e-3");
        QCOMPARE(rig.debugger.snapshot().read(rig.node("y"), Facet::Value).text, "-0.001");
        rig.doubleClick(middleOf(rig.canvas, rig.node("a"), &Form::heading));
        rig.type("product");
        QCOMPARE(rig.debugger.selection(), rig.node("product"));
        QVERIFY(rig.debugger.hasBreakpoint(rig.node("product")));
    }

    void aNodeOfALoopSendsTheUserToItsLine() {
        CanvasRig rig;
        const std::string text = "h = input(1.0)\nfor i in range(3):\n    h = sin(h)\noutput(h)\n";
        QVERIFY(rig.open(text));
        const QSignalSpy requests(&rig.workbench, &Workbench::sourceRequested);
        rig.debugger.select(rig.node("h#3"));
        QTest::keyClick(&rig.canvas, Qt::Key_Delete);
        QVERIFY(rig.settle());
        QCOMPARE(requests.size(), 1);
        QCOMPARE(requests[0][0].value<SourceSpan>().line, 3U);
        QCOMPARE(rig.document.text(), text);
    }

    void aBrokenTextIsNotEdited() {
        CanvasRig rig;
        QVERIFY(rig.open(commented));
        const std::string broken = std::string("d = (\n") + commented;
        rig.document.setText(broken);
        QVERIFY(rig.settle());
        rig.trigger(BoxId(0), "Delete");
        QCOMPARE(rig.document.text(), broken);
        QVERIFY(rig.canvas.notice().contains("error"));
    }

    void undoRestoresTheTextAfterRandomEdits() {
        CanvasRig rig;
        rig.canvas.resize(2400, 1400);
        int edits = 0;
        for (unsigned seed = 0; seed < 4; ++seed) {
            std::mt19937 random(seed);
            QVERIFY(rig.open(commented));
            // Once the view has been moved, it no longer glides after each edit.
            rig.canvas.camera().panBy({1, 0});
            std::vector<std::string> texts{commented};
            for (int round = 0; round < 12; ++round) {
                editAtRandom(rig, random);
                QVERIFY2(!rig.workbench.pipeline.error(), rig.document.text().c_str());
                QVERIFY(rig.document.text().starts_with("# Two inputs.\n"));
                if (rig.document.text() != texts.back())
                    texts.push_back(rig.document.text());
            }
            for (texts.pop_back(); !texts.empty(); texts.pop_back(), ++edits) {
                rig.document.textDocument()->undo();
                QCOMPARE(rig.document.text(), texts.back());
            }
            QVERIFY(!rig.document.textDocument()->isUndoAvailable());
        }
        QVERIFY(edits >= 24);
    }
};

QTEST_MAIN(CanvasEditingTest)
#include "canvas_editing_test.moc"
