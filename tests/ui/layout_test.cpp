#include "engine/formats/files.h"
#include "tests/engine/test_data.h"
#include "tests/ui/canvas_support.h"
#include "ui/layout/cutting.h"
#include "ui/layout/dot_format.h"

#include <QFile>
#include <QTemporaryDir>
#include <QTest>

#include <thread>

using namespace tapewalk;
using namespace tapewalk::testing;
using namespace tapewalk::ui;
using namespace std::chrono_literals;

namespace {

std::string caseText(const char* relative) {
    return readFile(dataPath("cases") / relative, maxTapeBytes);
}

std::shared_ptr<const Drawing> draw(const std::string& text, const Arrangement& arrangement = {}) {
    Graphviz graphviz;
    return makeDrawing(walkOfText(text), arrangement, graphviz);
}

QStringList foldedLabels(const Drawing& drawing) {
    QStringList labels;
    for (const Box& box : drawing.scene->boxes)
        if (box.folded)
            labels << QString::fromStdString((*drawing.outline)[box.folded].label);
    return labels;
}

std::vector<QRectF> rectsOf(const Drawing& drawing) {
    std::vector<QRectF> rects;
    for (const Box& box : drawing.scene->boxes)
        rects.push_back(box.rect);
    return rects;
}

void checkBoxes(const Drawing& drawing) {
    const Scene& scene = *drawing.scene;
    for (const ComputeNode& node : drawing.walk->graph().nodes) {
        const bool drawn = drawing.walk->joint().primal[node.id.index()] && !node.isLiteral();
        QCOMPARE(bool(scene.boxOf(node.id)), drawn);
    }
    std::vector<QRectF> rects = rectsOf(drawing);
    for (std::size_t box = 0; box < rects.size(); ++box) {
        QVERIFY(scene.bounds.contains(rects[box]));
        QCOMPARE(scene.boxAt(rects[box].center()).index(), box);
    }
    for (const Tag& tag : scene.tags)
        rects.push_back(tag.rect);
    std::ranges::sort(rects, {}, &QRectF::left);
    for (auto rect = rects.begin(); rect != rects.end(); ++rect)
        for (auto other = rect + 1; other != rects.end() && other->left() < rect->right(); ++other)
            QVERIFY(!rect->intersects(*other));
}

/// Every operand has a wire from its box, or from a tag, to its reader's, and none crosses a box.
void checkWires(const Drawing& drawing) {
    const Scene& scene = *drawing.scene;
    for (const ComputeNode& node : drawing.walk->graph().nodes) {
        for (std::size_t position = 0; scene.boxOf(node.id) && position < node.inputs.size();
             ++position) {
            const BoxId from = scene.boxOf(node.inputs[position]);
            const WireId wire = scene.wireOf(node.id, position);
            QCOMPARE(bool(wire), from && from != scene.boxOf(node.id));
            QVERIFY(!wire || (scene[wire].from == from && scene[wire].to == scene.boxOf(node.id)));
        }
    }
    for (const Wire& wire : scene.wires) {
        const std::span<const QPointF> corners = scene.cornersOf(wire);
        QCOMPARE(scene.boxAt(corners.back() + scene.flow()), wire.to);
        if (wire.stub)
            QVERIFY(scene.tagAt(corners.front() - scene.flow()));
        else
            QCOMPARE(corners.front(), scene.exitOf(scene[wire.from].rect));
        for (std::size_t end = 1; end < corners.size(); ++end)
            for (const double share : {0.1, 0.3, 0.5, 0.7, 0.9})
                QVERIFY(!scene.boxAt(QLineF(corners[end - 1], corners[end]).pointAt(share)));
    }
}

/// A box lies in a frame of each open group around it, and touches no other frame.
void checkFrames(const Drawing& drawing) {
    const Outline& outline = *drawing.outline;
    for (const Box& box : drawing.scene->boxes) {
        const GroupId parent = box.folded ? outline[box.folded].parent : outline[box.node];
        std::set<GroupId> expected;
        for (GroupId group = parent; group != Outline::root; group = outline[group].parent)
            if (outline[group].depth <= drawing.scene->deepestFrame)
                expected.insert(group);
        std::set<GroupId> found;
        for (const GroupFrame* frame : drawing.scene->framesIn(box.rect)) {
            QVERIFY(frame->rect.contains(box.rect));
            found.insert(frame->group);
        }
        QVERIFY(found == expected);
    }
}

void checkScene(const Drawing& drawing) {
    checkBoxes(drawing);
    checkWires(drawing);
    checkFrames(drawing);
    for (const Tile& tile : drawing.scene->tiles)
        QVERIFY(tile.boxes.end - tile.boxes.begin <= 2 * largestWhole);
}

/// A script that stands in for dot.
QString fakeDot(const QTemporaryDir& folder, const QByteArray& body) {
    QFile script(folder.filePath("dot"));
    if (script.open(QIODevice::WriteOnly))
        script.write("#!/bin/sh\n" + body + '\n');
    script.setPermissions(script.permissions() | QFile::ExeOwner);
    return script.fileName();
}

} // namespace

class LayoutTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void seededGraphsAreSound_data() {
        QTest::addColumn<unsigned>("seed");
        for (unsigned seed = 0; seed < 24; ++seed)
            QTest::addRow("seed %u", seed) << seed;
    }
    void seededGraphsAreSound() {
        QFETCH(unsigned, seed);
        const auto walk = walkOfText(programWithScopes(seed));
        const Outline outline(walk->joint());
        Folding mixed(Folding::Rule::Open);
        for (std::size_t group = 1 + seed % 3; group < outline.groups.size(); group += 4)
            mixed.set(outline.groups[group], true);
        const auto orientation = seed % 2 == 0 ? Orientation::LeftToRight : Orientation::TopDown;
        Graphviz graphviz;
        for (const Folding& folding : {Folding(), Folding(Folding::Rule::Open), mixed})
            checkScene(*makeDrawing(walk, {folding, orientation}, graphviz));
    }

    void hardShapesAreSound_data() {
        QTest::addColumn<std::string>("text");
        for (const auto& [topology, name] : topologies)
            QTest::newRow(name) << programShaped(topology, 700);
        for (const char* folder : {"core", "transforms", "custom"})
            for (const auto& file : casesIn(folder))
                QTest::newRow(toUtf8(file.stem()).c_str()) << readFile(file, maxTapeBytes);
    }
    void hardShapesAreSound() {
        QFETCH(std::string, text);
        checkScene(*draw(text, {Folding(Folding::Rule::Open)}));
    }

    void aClassroomGraphIsOpenAndWired() {
        const auto drawing =
            draw("def f(a):\n    return a * a + 2\nx = input(3.0)\noutput(f(x))\n");
        const Scene& scene = *drawing->scene;
        QCOMPARE(scene.boxes.size(), 3U);
        QCOMPARE(scene.frames.size(), 1U);
        QVERIFY(scene.tags.empty());
        const auto twice = scene.wiresInto(BoxId(1));
        QCOMPARE(twice.size(), 2U);
        QVERIFY(scene.cornersOf(twice[0]).back() != scene.cornersOf(twice[1]).back());
    }

    void aTransformerIsAFewBlocks() {
        const auto drawing = draw(caseText("speed/gpt_plan_only.tape"));
        QCOMPARE(foldedLabels(*drawing), QStringList{"block ×96"});
        QVERIFY(drawing->scene->boxes.size() < 20);
    }

    void blocksThatDifferAreNoRun() {
        const auto drawing = draw("def f(v, n):\n"
                                  "    for i in range(20):\n"
                                  "        v = sin(v) if n else cos(v)\n"
                                  "    return v\n"
                                  "v = input(1.0)\n"
                                  "for n in [1, 1, 1, 0, 1]:\n"
                                  "    v = f(v, n)\n",
                                  {Folding(Folding::Rule::Folded)});
        QCOMPARE(foldedLabels(*drawing), (QStringList{"f ×3", "f#4", "f#5"}));
    }

    void aMuchUsedWeightIsStubbed() {
        const auto drawing = draw(programShaped(Topology::SharedWeight, 300));
        const Scene& scene = *drawing->scene;
        QCOMPARE(scene[scene.boxOf(drawing->walk->names().find("w"))].stubs, 99U);
        QCOMPARE(scene.tags.size(), 99U);
    }

    void eachDistinctTileIsLaidOutOnce() {
        Graphviz graphviz;
        const auto drawing = makeDrawing(walkOfText(caseText("speed/gpt_plan_only.tape")),
                                         {Folding(Folding::Rule::Open)}, graphviz);
        QVERIFY(drawing->scene->tiles.size() > 40);
        QVERIFY(graphviz.piecesSent() < 10);
    }

    void otherValuesKeepTheLayout() {
        Graphviz graphviz;
        const auto drawWith = [&](const std::string& value) {
            return makeDrawing(walkOfText("x = input(" + value + ")\noutput(sin(x) * x)\n"), {},
                               graphviz);
        };
        const auto first = drawWith("1.0");
        QVERIFY(rectsOf(*first) == rectsOf(*drawWith("-123456.789e100")));
        QCOMPARE(graphviz.piecesSent(), 1U);
    }

    void aFoldSurvivesAnEditElsewhere() {
        const std::string functions = "def f(a):\n    return sin(cos(a))\n"
                                      "def g(a):\n    return exp(-a)\nx = input(1.0)\n";
        const Outline before(walkOfText(functions + "output(f(x))\n")->joint());
        Folding folding;
        folding.set(before.groups[1], true);
        QCOMPARE(foldedLabels(*draw(functions + "output(f(g(x)))\n", {folding})), QStringList{"f"});
    }

    void foldedBoxesSumTheirNodes() {
        const auto problem = walkOfText(caseText("speed/gpt_small.tape"))->problem();
        const auto walk = std::make_shared<const Walk>(
            problem, makePlan(problem->workload, {CheckpointingStrategy::Sqrt}));
        Graphviz graphviz;
        const auto drawing = makeDrawing(walk, {Folding(Folding::Rule::Folded)}, graphviz);
        std::uint32_t recomputesSeen = 0;
        for (std::size_t step = 0; step <= walk->timeline().lastStep(); step += 7) {
            std::map<BoxId, FoldTotal> sums;
            for (const Task& task : walk->workload().tasks) {
                const BoxId box = drawing->scene->boxOf(task.node);
                if (box && (*drawing->scene)[box].folded && !task.view) {
                    const NodeState state = walk->timeline().state(task.node, {step});
                    sums[box].bytes += state.resident() ? task.bytes : 0;
                    sums[box].recomputes += state.recomputes;
                }
            }
            for (const auto& [box, sum] : sums) {
                QCOMPARE(drawing->totals.at(box, step).bytes, sum.bytes);
                QCOMPARE(drawing->totals.at(box, step).recomputes, sum.recomputes);
                recomputesSeen += sum.recomputes;
            }
        }
        QVERIFY(recomputesSeen > 0);
    }

    void numbersIgnoreTheLocale() {
        QLocale::setDefault(QLocale(QLocale::German));
        const QByteArray dot = toDot({.vertices = {{QSize(36, 18)}}});
        QLocale::setDefault(QLocale::c());
        QVERIFY(dot.contains("0[width=0.2500,height=0.5000]"));
    }

    void aFailingDotIsNamed_data() {
        QTest::addColumn<QByteArray>("script");
        QTest::addColumn<QString>("words");
        QTest::newRow("missing") << QByteArray() << "could not be started";
#ifdef Q_OS_UNIX
        QTest::newRow("killed") << QByteArray("kill -9 $$") << "ended before";
        QTest::newRow("hung") << QByteArray("exec sleep 60") << "did not answer";
        QTest::newRow("cut short") << QByteArray("echo graph 1 1 1; echo stop") << "incomplete";
#endif
    }
    void aFailingDotIsNamed() {
        QFETCH(QByteArray, script);
        QFETCH(QString, words);
        const QTemporaryDir folder;
        Graphviz graphviz(script.isEmpty() ? folder.filePath("absent") : fakeDot(folder, script),
                          script.contains("sleep") ? 50ms : 60s);
        QString message;
        try {
            makeDrawing(walkOfText("output(sin(input(1.0)))"), {}, graphviz);
        } catch (const Error& error) {
            message = error.what();
        }
        QVERIFY2(message.contains(words), qPrintable(message));
    }

#ifdef Q_OS_UNIX
    void aStopEndsDot() {
        const QTemporaryDir folder;
        const QString started = folder.filePath("started");
        Graphviz graphviz(fakeDot(folder, "touch '" + started.toUtf8() + "'; exec sleep 600"), 1h);
        std::stop_source stop;
        const std::jthread stopper([&](const std::stop_token& done) {
            while (!QFile::exists(started) && !done.stop_requested())
                std::this_thread::yield();
            stop.request_stop();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, makeDrawing(walkOfText("output(sin(input(1.0)))"), {},
                                                        graphviz, nullptr, stop.get_token()));
    }
#endif
};

QTEST_MAIN(LayoutTest)
#include "layout_test.moc"
