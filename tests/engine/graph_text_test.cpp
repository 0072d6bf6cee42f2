// A graph as text, and as Python. tests/python/test_scripts.py runs the scripts.

#include "engine/formats/files.h"
#include "engine/formats/python/python_script.h"
#include "engine/graph/graph_text.h"
#include "engine/language/reader.h"
#include "engine/ops/catalog.h"
#include "tests/engine/test_data.h"

#include <QTest>

#include <set>

using namespace tapewalk;
using namespace tapewalk::testing;

namespace {

QString textOf(const std::string& program) {
    return QString::fromStdString(graphText(differentiate(readTape(program)).graph));
}

/// Only the search for kinks makes it, so it is in no file's graph.
constexpr std::string_view neverExported = "max_pool_ties";

} // namespace

class GraphTextTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void hasALineForEachNode() {
        const QString text = textOf("x = input([1.0, 2.0])\ny = sin(x) * 0.1\noutput(sum(y))");
        QVERIFY2(text.startsWith("%0: f64[2] = input()  # x\n"
                                 "%1: f64[2] = sin(%0)\n"
                                 "%3: f64[2] = mul(%1, 0.1)  # y\n"
                                 "%4: f64[] = sum(%3, axes=[-1], keepdims=false)"),
                 qPrintable(text));
        QVERIFY2(text.contains("= cos(%0)  # from %1\n"), qPrintable(text));
    }

    void namesAttributes_data() {
        QTest::addColumn<QString>("expression");
        QTest::addColumn<QString>("attributes");
        const auto row = [](const char* expression, const char* attributes) {
            QTest::newRow(expression) << expression << attributes;
        };
        row("max(x, axis=(2, 0), keepdims=True)", "axes=[-4, -2], keepdims=true)");
        row("layer_norm(x, eps=0.25)", "axes=[-1], eps=0.25)");
        row("cumsum(x, axis=1)", "axes=[-3], reversed=true)");
        row("conv2d(x, ones([2, 1, 3, 3]), stride=2, padding=1, groups=2)",
            "size=[3, 3], stride=[2, 2], dilation=[1, 1], pad_before=[1, 1], pad_after=[0, 1], "
            "groups=2)");
        row("x[0, :, ::-2]", "whole=[1, 2, 4, 5], start=[0, 0, 3, 0], count=[1, 2, 2, 5], "
                             "step=[1, 1, -2, 1], drop=[1, 0, 0, 0])");
        row("x[:, array([1, 1])]", "axis=1, batch_axes=0)");
        row("dropout(x, 0.5, seed=7)", "p=0.5, seed=7, period=40)");
    }
    void namesAttributes() {
        QFETCH(QString, expression);
        QFETCH(QString, attributes);
        const QString text =
            textOf("x = input(randn([1, 2, 4, 5]))\noutput(" + expression.toStdString() + ")");
        QVERIFY2(text.contains(attributes), qPrintable(text));
    }

    void theScriptsThatAreRunHoldEveryOp() {
        std::set<const Op*> written;
        for (const auto& file : casesIn("../scripts")) {
            const JointGraph joint = differentiate(readTape(readFile(file, 1 << 20)));
            for (const ComputeNode& node : joint.graph.nodes)
                if (joint.primal[node.id.index()])
                    written.insert(node.op);
        }
        QStringList missing;
        for (const Op* op : ops::catalog())
            if (op->name != neverExported && !(hasPythonForm(*op) && written.contains(op)))
                missing << QString::fromStdString(std::string(op->name));
        QCOMPARE(missing.join(' '), "");
    }
};

QTEST_GUILESS_MAIN(GraphTextTest)
#include "graph_text_test.moc"
