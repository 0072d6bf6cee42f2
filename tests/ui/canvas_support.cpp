#include "tests/ui/canvas_support.h"

#include "tests/ui/workbench_support.h"

#include <QLineEdit>
#include <QMenu>
#include <QTest>
#include <QTreeWidget>
#include <QXmlStreamReader>
#include <fmt/format.h>

#include <random>

namespace tapewalk::testing {
namespace {

/// The expression of value `n`, in terms of the values before it.
std::string shapedExpression(Topology topology, int n, std::mt19937& random) {
    constexpr int width = 100;
    const auto back = [n](int distance) { return fmt::format("v{}", std::max(0, n - distance)); };
    if (topology == Topology::Wide)
        return n < width
                   ? "input(0.5)"
                   : fmt::format("{} * v{}", back(width), n - width - n % width + (n + 1) % width);
    if (topology == Topology::Irregular) {
        const int reach = random() % 10 == 0 ? n : 12;
        const int other = 2 + static_cast<int>(random() % reach);
        return random() % 3 == 0 ? fmt::format("tanh({})", back(1 + static_cast<int>(random() % 2)))
                                 : fmt::format("{} - {}", back(1), back(other));
    }
    if (n % 3 == 1)
        return topology == Topology::SharedWeight ? back(1) + " * w" : back(1) + " * 0.5";
    if (n % 3 == 2)
        return fmt::format("tanh({})", back(1));
    if (topology == Topology::LongSkips)
        return fmt::format("{} - v{}", back(1), n / 2);
    return topology == Topology::Residual ? back(1) + " + " + back(3) : back(1) + " + 0.1";
}

} // namespace

std::string programShaped(Topology topology, int nodes) {
    std::mt19937 random(1);
    std::string text = "w = input(0.9)\nv0 = input(0.3)\n";
    for (int n = 1; n < nodes; ++n)
        text += fmt::format("v{} = {}\n", n, shapedExpression(topology, n, random));
    std::string last = fmt::format("v{}", nodes - 1);
    for (int n = nodes - 100; topology == Topology::Wide && n < nodes - 1; ++n)
        last += fmt::format(", v{}", n);
    return text + fmt::format("y = sum(stack([{}]))\noutput(y)\n", last);
}

std::string programWithScopes(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
    std::string text = "w = input(0.5)\n";
    constexpr int functions = 4;
    for (int function = 0; function < functions; ++function) {
        text += fmt::format("def f{}(v0, v1):\n", function);
        const int count = 3 + below(6);
        for (int n = 2; n <= count; ++n) {
            const std::string a = fmt::format("v{}", n - 1);
            const std::string b = fmt::format("v{}", below(n));
            const int kind = below(function == 0 ? 4 : 7);
            const std::string call = fmt::format("f{}", below(std::max(1, function)));
            const std::string forms[] = {
                fmt::format("{} * {}", a, b),
                fmt::format("sin({}) + {}", a, b),
                fmt::format("{} * w", a),
                fmt::format("{} + input(1.0)", a),
                fmt::format("{}({}, {})", call, a, b),
                fmt::format("{0}({1}, {2}) - {0}({2}, {1})", call, a, b),
                fmt::format("{0}\n    for i in range({1}):\n        v{2} = {3}(v{2}, {4})", a,
                            2 + below(5), n, call, b),
            };
            text += fmt::format("    v{} = {}\n", n, forms[kind]);
        }
        text += fmt::format("    return v{}\n", count);
    }
    return text + fmt::format("x = input(0.1)\noutput(f{}(x, cos(x)))\n", 1 + below(functions - 1));
}

std::shared_ptr<const Walk> walkOfText(const std::string& text) {
    const auto problem = std::make_shared<const Problem>(differentiate(readTape(text)));
    return std::make_shared<const Walk>(problem, makePlan(problem->workload));
}

QStringList textsOfSvg(const QByteArray& svg) {
    QStringList texts;
    QXmlStreamReader reader(svg);
    while (!reader.atEnd())
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
            texts << reader.readElementText();
    return reader.hasError() ? QStringList() : texts;
}

bool settle(ui::Workbench& workbench, ui::Canvas& canvas) {
    return QTest::qWaitFor(
        [&] {
            QCoreApplication::processEvents();
            canvas.flush();
            return !canvas.editor().isBusy() && !workbench.pipeline.busy() && !canvas.isBusy();
        },
        60'000);
}

NodeId CanvasHand::node(const std::string& path) const {
    return nodeAt(m_workbench, path);
}

QPointF CanvasHand::exitOf(NodeId node) const {
    return m_canvas.drawing()->scene->exitOf(m_canvas.rectOf(node));
}

QPointF CanvasHand::socketOf(NodeId node, std::size_t operand) const {
    const auto sockets = socketsOf(*m_canvas.drawing(), m_canvas.drawing()->scene->boxOf(node));
    return m_canvas.camera().transform().map(sockets.at(operand).point);
}

void CanvasHand::goTo(std::size_t step) {
    m_workbench.debugger.setCursor({step});
    QVERIFY(settle());
}

void CanvasHand::click(QPointF point) {
    press(point);
    release(point);
}

void CanvasHand::doubleClick(QPointF point) {
    QTest::mouseDClick(&m_canvas, Qt::LeftButton, {}, point.toPoint());
    QVERIFY(settle());
}

void CanvasHand::press(QPointF point) {
    QTest::mousePress(&m_canvas, Qt::LeftButton, {}, point.toPoint());
}

void CanvasHand::moveTo(QPointF point) {
    QTest::mouseMove(&m_canvas, point.toPoint());
    QVERIFY(settle());
}

void CanvasHand::release(QPointF point) {
    QTest::mouseRelease(&m_canvas, Qt::LeftButton, {}, point.toPoint());
    QVERIFY(settle());
}

void CanvasHand::drag(QPointF from, QPointF to) {
    press(from);
    moveTo((from + to) / 2);
    moveTo(to);
    release(to);
}

void CanvasHand::type(const QString& text) {
    auto* line = m_canvas.findChild<QLineEdit*>();
    QVERIFY(line->isVisible());
    QTest::keyClicks(line, text);
    QTest::keyClick(line, Qt::Key_Return);
    QVERIFY(settle());
}

void CanvasHand::choose(const QString& text) {
    auto* list = m_canvas.findChild<QTreeWidget*>();
    QTreeWidgetItem* item = list->findItems(text, Qt::MatchStartsWith).value(0);
    QVERIFY(item && list->isVisible());
    list->scrollToItem(item);
    QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(item).center());
    QVERIFY(settle());
}

void CanvasHand::trigger(ui::BoxId box, const QString& text) {
    QMenu menu;
    m_canvas.fillMenu(menu, box, {}, {});
    const QList<QAction*> actions = menu.actions();
    const auto action = std::ranges::find_if(
        actions, [&](const QAction* each) { return each->text().remove('&').startsWith(text); });
    QVERIFY(action != actions.end());
    (*action)->trigger();
    QVERIFY(settle());
}

CanvasStage::CanvasStage(const QString& dot)
    : canvas(workbench, std::make_shared<ui::Graphviz>(dot)) {
    canvas.resize(900, 600);
    canvas.show();
    QVERIFY(QTest::qWaitForWindowExposed(&canvas));
}

bool CanvasRig::open(const std::string& text) {
    document.openText(text);
    return settle() && canvas.isCurrent() && !workbench.pipeline.error();
}

} // namespace tapewalk::testing
