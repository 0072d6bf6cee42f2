#include "engine/debugger/check.h"
#include "engine/language/plan_request.h"
#include "engine/session/questions.h"
#include "tests/engine/tape_results.h"
#include "tests/engine/test_data.h"

#include <QTest>

#include <cmath>
#include <cstring>
#include <numeric>

using namespace tapewalk;
using namespace tapewalk::testing;

namespace {

std::vector<std::filesystem::path> filesIn(const char* folder) {
    return casesIn(sourceFolder() / "resources" / folder);
}

/// A lesson's text, with the changes that it asks the student to make.
std::string lesson(int number,
                   std::initializer_list<std::pair<const char*, const char*>> changes = {}) {
    std::string text = sourceFile(filesIn("lessons").at(number - 1));
    for (const auto& [old, replacement] : changes)
        text.replace(text.find(old), std::strlen(old), replacement);
    return text;
}

std::unique_ptr<Walk> walkOf(const std::string& text) {
    const Annotations annotations = readAnnotations(text);
    auto problem = std::make_shared<const Problem>(differentiate(
        readTape(text), {.mode = annotations.mode ? annotations.mode->value : Mode::Reverse}));
    Plan plan =
        makePlan(problem->workload, planRequestFor(annotations, problem->joint, problem->workload));
    return std::make_unique<Walk>(std::move(problem), std::move(plan));
}

QStringList answerToTheQuestion(const std::string& text) {
    const auto walk = walkOf(text);
    const Answer answer = answerTo(readAnnotations(text).questions.at(0), *walk).value();
    QStringList names;
    for (const NodeId node : answer.nodes)
        names << walk->names().label(node).c_str();
    return names;
}

} // namespace

class LessonsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyNoteAndQuestionFindsItsStep_data() {
        QTest::addColumn<int>("number");
        QCOMPARE(filesIn("lessons").size(), 16U);
        for (int number = 1; number <= 16; ++number)
            QTest::addRow("%d", number) << number;
    }
    void everyNoteAndQuestionFindsItsStep() {
        QFETCH(int, number);
        const std::string text = lesson(number);
        const Annotations annotations = readAnnotations(text);
        QVERIFY(annotations.problems.empty() && annotations.title && annotations.panels);
        QVERIFY(annotations.notes.size() >= 3 && !annotations.questions.empty());
        const auto walk = walkOf(text), reverse = walkOf(withSetting(text, "mode", ""));
        for (const Annotations::Note& note : annotations.notes)
            QVERIFY2(stepOf(note, *walk) || stepOf(note, *reverse), note.text.c_str());
        std::size_t previous = 0;
        for (const Annotations::Question& question : annotations.questions) {
            const std::optional<Answer> answer = answerTo(question, *walk);
            QVERIFY2(answer && answer->step > previous, question.text.c_str());
            previous = answer->step;
        }
    }

    void hasItsPublishedNumbers_data() {
        QTest::addColumn<int>("number");
        QTest::addColumn<QString>("name");
        QTest::addColumn<Numbers>("expected");
        QTest::addColumn<double>("tolerance");
        // A name that begins with "d " is a gradient's.
        const auto row = [](int number, const char* name, const Numbers& expected,
                            double tolerance = 1e-8) {
            QTest::addRow("%d %s", number, name) << number << name << expected << tolerance;
        };
        row(1, "f", {-12}), row(1, "d x", {-4}), row(1, "d y", {-4}), row(1, "d z", {3});
        row(2, "f", {-20}), row(2, "d x", {-8}), row(2, "d y", {6}), row(2, "d z", {2}),
            row(2, "d w", {0});
        row(3, "d a", {4});
        row(4, "y", {11.652}, 1e-4), row(4, "d x1", {5.5}), row(4, "d x2", {1.716}, 2e-4);
        row(5, "d x", {9.0660864});
        row(6, "loss", {0.298371109});
        row(7, "loss", {0.407606}, 1e-6), row(7, "d b", {0});
        row(7, "d W", {0.090031, 0.180061, 0.244728, 0.489457, -0.334759, -0.669518}, 1e-6);
        row(9, "f", {-23}), row(9, "d x", {NAN, NAN, 0.125});
        row(10, "d x", {NAN});
        row(11, "first", {0.07065082}), row(11, "second", {-0.13621869}),
            row(11, "d x", {0.25265407});
        row(11, "by_jvp", {-0.25, 1}), row(11, "by_grad", {-0.25, 1});
        row(12, "slope", {1});
        row(13, "each", {2, 0, 0, -4, -8, -4}), row(13, "slopes", {3, 3, 3}),
            row(13, "d t", {3, 3, 3});
        row(16, "loss", {std::log(64)}, 0.007);
    }
    void hasItsPublishedNumbers() {
        QFETCH(int, number);
        QFETCH(QString, name);
        QFETCH(Numbers, expected);
        QFETCH(double, tolerance);
        TapeResults results(lesson(number));
        VERIFY_NEAR(name.startsWith("d ") ? results.gradients[name.mid(2).toStdString()]
                                          : results.outputs[name.toStdString()],
                    expected, tolerance);
    }

    void doesWhatItPromisesTheStudent() {
        VERIFY_NEAR(TapeResults(lesson(2, {{"input(-1.0)", "input(2.5)"}})).gradients["w"], {2});
        for (const auto& [digits, error] : {std::pair(2, "7e-02"), {6, "6e-10"}, {14, "7e-03"}})
            QCOMPARE(
                QString::number(TapeResults(lesson(5), {.inputs = {{"k", Tensor::scalar(digits)}}})
                                    .outputs["error"]
                                    .at(0),
                                'e', 0),
                error);
        VERIFY_NEAR({0.40 - 0.5 * TapeResults(lesson(6)).gradients["W2"].at(0)}, {0.35891648},
                    1e-8);
        VERIFY_NEAR(
            TapeResults(lesson(9, {{"sqrt(x)", "sqrt(where(positive, x, 1.0))"}})).gradients["x"],
            {3, 3, 0.125});
        VERIFY_NEAR(TapeResults(lesson(10, {{"# smooth =", "smooth ="}})).gradients["x"], {1});
    }

    void plansAsItSays() {
        QCOMPARE(answerToTheQuestion(lesson(8)), QStringList({"h", "p"}));
        QCOMPARE(answerToTheQuestion(lesson(14)), QStringList({"s", "p", "q"}));
        QCOMPARE(walkOf(lesson(15))->plan().recomputeCount, 6);
        QCOMPARE(answerToTheQuestion(lesson(15)).size(), 3);
        const auto peak = [](const std::string& text, const char* strategy) {
            return walkOf(withSetting(withSetting(text, "budget", ""), "strategy", strategy))
                ->plan()
                .peakBytes;
        };
        const std::string whole =
            lesson(16, {{"@checkpoint\n", ""}, {"def model", "@checkpoint\ndef model"}});
        QVERIFY(peak(lesson(16), "manual") < 0.85 * peak(lesson(16), "none"));
        QVERIFY(peak(whole, "manual") > 0.95 * peak(whole, "none"));
    }

    void faultsAreOnlyInTheirLessons() {
        VERIFY_NEAR(TapeResults(lesson(12), {.faults = true}).outputs["slope"], {2});
        VERIFY_NEAR(
            TapeResults(withSetting(lesson(12), "switch", ""), {.faults = true}).outputs["slope"],
            {1});
        TapeResults sound(lesson(16)), faulty(lesson(16), {.faults = true});
        VERIFY_NEAR(faulty.outputs["loss"], sound.outputs["loss"], 0);
        QVERIFY(!difference(faulty.gradients["layers.0.up"], sound.gradients["layers.0.up"], 1e-4)
                     .isEmpty());
    }

    void checkCatchesWhatTheLessonsSayItDoes() {
        const auto passes = [](const std::string& text, bool faults = false) {
            return checkDerivatives([&] { return readTape(text, {.faults = faults}); }).passed();
        };
        QVERIFY(passes(lesson(10, {{"# smooth =", "smooth ="}, {"100.0", "3.0"}})));
        QVERIFY(!passes(
            lesson(10, {{"# smooth =", "smooth ="}, {"100.0", "3.0"}, {"sigmoid", "tanh"}})));
        const std::string small =
            lesson(16, {{"8, 16, 32, 4, 4, 64", "2, 4, 8, 2, 1, 8"}, {"0.02", "0.5"}});
        QVERIFY(passes(small) && !passes(small, true));
    }

    void examplesHaveFiniteGradients() {
        QCOMPARE(filesIn("examples").size(), 5U);
        for (const auto& file : filesIn("examples"))
            for (const auto& [name, gradient] : TapeResults(sourceFile(file)).gradients) {
                const double size =
                    std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0);
                QVERIFY2(size > 0 && std::isfinite(size), (file.string() + ": " + name).c_str());
            }
    }
};

QTEST_GUILESS_MAIN(LessonsTest)
#include "lessons_test.moc"
