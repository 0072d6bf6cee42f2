// Every lesson and example, on canvases as small as a projector's window leaves.

#include "tests/ui/canvas_support.h"

#include <QDirIterator>
#include <QTest>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;

namespace {

constexpr auto sigmoidCircuit = "w0 = input(2.0)\nx0 = input(-1.0)\nw1 = input(-3.0)\n"
                                "x1 = input(-2.0)\nw2 = input(-3.0)\n"
                                "a = w0 * x0\nb = w1 * x1\nc = a + b\nd = c + w2\ne = -1 * d\n"
                                "g = exp(e)\nh = g + 1\nf = 1 / h\noutput(f)\n";

/// All that the canvas writes and draws over its wires, and whose each mark is.
struct Page {
    explicit Page(const Canvas& canvas) : graph(canvas.drawing(), canvas.moment(), theme()) {
        const Scene& scene = *graph.drawing()->scene;
        for (std::size_t box = 0; box < scene.boxes.size(); ++box)
            boxes.push_back(graph.faces().of(BoxId(box)));
        onWires = graph.faces().ofWires(graph.arrows());
        for (const Marks& marks : boxes)
            addTexts(marks);
        for (const Tag& tag : scene.tags)
            addTexts(graph.faces().of(tag));
        for (const GroupFrame& frame : scene.frames)
            addTexts(graph.faces().of(frame));
        addTexts(onWires);
    }

    void addTexts(const Marks& marks) {
        std::ranges::copy_if(marks, std::back_inserter(texts),
                             [](const Mark& mark) { return mark.kind == Mark::Kind::Text; });
    }

    QStringList words() const {
        QStringList found;
        for (const Mark& mark : texts)
            found << mark.text;
        return found;
    }

    GraphPainter graph;
    std::vector<Marks> boxes;
    Marks onWires;
    Marks texts;
};

QRectF shrunk(const QRectF& rect) {
    return rect.adjusted(0.3, 0.3, -0.3, -0.3);
}

void checkTexts(const Page& page, Canvas& canvas, double leastPixels) {
    const Lettering& lettering = page.graph.lettering();
    for (const Mark& mark : page.texts) {
        const QByteArray text = mark.text.toUtf8();
        const double pixels = lettering.pixels(mark.style) * canvas.camera().zoom();
        QVERIFY2(pixels >= leastPixels - 1e-6, text + ' ' + QByteArray::number(pixels));
        QVERIFY2(canvas.camera().visibleArea().contains(mark.rect), text);
        QVERIFY2(lettering.width(mark.style, mark.text) <= 1.2 * mark.rect.width(), text);
        for (const Mark& other : page.texts)
            QVERIFY2(&other == &mark || !shrunk(other.rect).intersects(mark.rect),
                     text + " meets " + other.text.toUtf8());
    }
}

void checkWiresAreClear(const Page& page) {
    const Drawing& drawing = *page.graph.drawing();
    std::vector<QRectF> bodies;
    for (const Box& box : drawing.scene->boxes)
        bodies.push_back(
            drawing.formOf(box, page.graph.lettering()).body.translated(box.rect.topLeft()));
    for (const Mark& mark : page.onWires)
        for (const QRectF& body : bodies)
            QVERIFY(!body.intersects(mark.rect));
    for (const Wire& wire : drawing.scene->wires) {
        const QPainterPath curve = drawing.curveOf(wire);
        for (int sample = 1; sample < 40; ++sample) {
            const QPointF point = curve.pointAtPercent(sample / 40.0);
            const BoxId box = drawing.scene->boxAt(point);
            QVERIFY(!box || box == wire.from || box == wire.to);
        }
    }
}

} // namespace

class GraphGeometryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aGraphOpensWholeAndLegible_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QSize>("size");
        QTest::addColumn<double>("magnification");
        std::map<QString, QByteArray> texts{{"sigmoid", sigmoidCircuit}};
        for (QDirIterator files(":/", {"*.tape"}, QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();)
            if (QFile file(files.next()); file.open(QIODevice::ReadOnly))
                texts[files.fileInfo().baseName()] = file.readAll();
        QVERIFY(texts.size() > 20);
        for (const auto& [name, text] : texts) {
            QTest::newRow(qPrintable(name)) << text << QSize(760, 380) << 1.0;
            QTest::newRow(qPrintable(name + "-presented")) << text << QSize(1260, 380) << 1.5;
        }
    }
    void aGraphOpensWholeAndLegible() {
        QFETCH(QByteArray, text);
        QFETCH(QSize, size);
        QFETCH(double, magnification);
        CanvasRig rig;
        rig.canvas.resize(size);
        rig.canvas.setMagnification(magnification);
        QVERIFY(rig.open(text.toStdString()));
        const auto scene = rig.canvas.drawing()->scene;
        const QTransform view = rig.canvas.camera().transform();
        const std::size_t last = rig.debugger.walk()->timeline().lastStep();
        for (std::size_t step = 0; step <= last && !QTest::currentTestFailed();
             step += 1 + last / 40) {
            rig.goTo(step);
            QCOMPARE(rig.canvas.drawing()->scene, scene);
            QCOMPARE(rig.canvas.camera().transform(), view);
            const Page page(rig.canvas);
            checkTexts(page, rig.canvas, magnification > 1 ? 18 : 11);
            checkWiresAreClear(page);
        }
    }

    void aCircuitKeepsItsLocalDerivatives() {
        CanvasRig rig;
        rig.canvas.resize(1260, 380);
        rig.canvas.setMagnification(1.5);
        QVERIFY(rig.open(sigmoidCircuit));
        QVERIFY(rig.canvas.drawing()->style.circuit);
        const auto factors = [&] {
            QStringList found;
            for (const Mark& mark : Page(rig.canvas).onWires)
                if (mark.kind == Mark::Kind::Text)
                    found << mark.text;
            found.sort();
            return found;
        };
        rig.goTo(rig.debugger.walk()->timeline().forwardEnd() + 1);
        QCOMPARE(factors(), QStringList());
        rig.goTo(rig.debugger.walk()->timeline().lastStep());
        QCOMPARE(factors(), (QStringList{"×0.368", "×1", "×1", "×1", "×1", "×1", "×2", "×−0.53",
                                         "×−1", "×−1", "×−2", "×−3"}));
        for (const char* symbol : {"×", "+", "×−1", "exp", "+1", "1/x"})
            QVERIFY2(Page(rig.canvas).words().contains(symbol), symbol);
        rig.canvas.setGraphStyle(Arrangement::Style::Boxes);
        QVERIFY(rig.settle());
        QVERIFY(!rig.canvas.drawing()->style.circuit);
    }

    void aSmallTensorShowsItsNumbersInTheChosenDigits() {
        CanvasRig rig;
        QVERIFY(rig.open("W = input([[1.0, 2.0], [3.0, 4.0]])\nx = input([1.0, 1.0])\n"
                         "y = sum(W @ x / 3)\n"));
        rig.goTo(rig.debugger.walk()->timeline().lastStep());
        for (const char* word : {"W @ x", "7", "2.333", "0.3333", "∂y/∂y"})
            QVERIFY2(Page(rig.canvas).words().contains(word), word);
        const MathStyle usual = mathStyle();
        applyMathStyle({MathStyle::Derivatives::Grad, 6});
        QVERIFY(rig.settle());
        const QStringList words = Page(rig.canvas).words();
        applyMathStyle(usual);
        QVERIFY(words.contains("2.33333") && words.contains("y.grad"));
    }

    void memoryIsShownOnlyOnceItIsReached() {
        CanvasRig rig;
        QVERIFY(rig.open("x = input([1.0, 2.0])\ny = sum(sin(exp(x)))\n"));
        rig.goTo(rig.debugger.walk()->timeline().forwardEnd());
        QVERIFY(Page(rig.canvas).words().contains("stored"));
        rig.debugger.showIdea(Idea::Memory, false);
        QVERIFY(rig.settle());
        const QStringList words = Page(rig.canvas).words();
        QVERIFY(!words.contains("stored") && !words.contains("freed"));
    }

    void aBlockThatWillBeReplayedNeverLooksStored() {
        CanvasRig rig;
        QVERIFY(rig.open("@checkpoint\ndef block(x):\n    return sin(exp(sin(cos(x))))\n"
                         "y = sum(exp(block(input(ones([30])))))\n#: strategy manual\n"));
        rig.canvas.setFolding(Folding(Folding::Rule::Folded));
        for (const std::size_t step : {0, 6}) {
            rig.goTo(step);
            Page page(rig.canvas);
            const Look look =
                page.graph.faces().states().look(page.graph.drawing()->boxOf(GroupId(1)));
            QCOMPARE(look.swatch.border, theme().recompute);
            QCOMPARE(look.line, Qt::DashLine);
            QVERIFY(page.words().contains("to recompute"));
        }
    }

    void anUnfoldedTransformerHasTheShapeOfAScreen() {
        CanvasRig rig;
        QFile file(":/examples/4_transformer.tape");
        QVERIFY(file.open(QIODevice::ReadOnly) && rig.open(file.readAll().toStdString()));
        rig.canvas.setFolding(Folding(Folding::Rule::Open));
        QVERIFY(rig.settle());
        const QSizeF size = rig.canvas.drawing()->scene->bounds.size();
        QVERIFY(size.width() < 3 * size.height() && size.height() < size.width());
    }

    void boxesStayWhileTheUserConnectsThem() {
        CanvasRig rig;
        QVERIFY(rig.open("x = input(1.0)\ny = input(2.0)\na = sin(x)\nb = cos(a)\nc = y * 2\n"
                         "f = b + c\noutput(f)\n"));
        const auto places = [&] {
            std::vector<QPointF> found;
            for (const char* name : {"x", "y", "a", "b", "c", "f"})
                found.push_back(rig.canvas.drawing()->scene->entryOf(rig.rectOf(name)));
            return found;
        };
        const std::vector<QPointF> before = places();
        rig.drag(rig.exitOf(rig.node("b")), rig.socketOf(rig.node("c"), 0));
        QVERIFY(rig.document.text().find("c = b * 2") != std::string::npos);
        QVERIFY(places() == before);
        checkWiresAreClear(Page(rig.canvas));
        rig.canvas.fit();
        QVERIFY(rig.settle());
        QVERIFY(rig.rectOf("c").left() > rig.rectOf("b").right());
    }
};

QTEST_MAIN(GraphGeometryTest)
#include "graph_geometry_test.moc"
