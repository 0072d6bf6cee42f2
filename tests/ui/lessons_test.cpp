#include "tests/ui/window_support.h"
#include "ui/canvas/canvas.h"
#include "ui/canvas/minimap.h"
#include "ui/panels/tape_model.h"
#include "ui/shell/features.h"
#include "ui/shell/lessons/course.h"
#include "ui/shell/lessons/tutor.h"
#include "ui/shell/lessons/welcome_page.h"
#include "ui/theme/text.h"

#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenuBar>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTabWidget>
#include <QTableView>
#include <QTemporaryDir>
#include <QTest>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextDocumentFragment>

using namespace tapewalk;
using namespace tapewalk::testing;
using ui::Tutor;

namespace {

class Classroom : public Window {
public:
    bool begin(int lesson) {
        return open(ui::builtInLessons().at(lesson - 1).path) && settle(workbench());
    }
    Tutor& tutor() { return *findChild<Tutor*>(); }
    QWidget* strip() { return findChild<QWidget*>("story"); }
    QString story() {
        return QTextDocumentFragment::fromHtml(findChild<QLabel*>("storyText")->text())
            .toPlainText();
    }
    bool atEnd() { return step() == walk().timeline().lastStep(); }

    /// A number, or the names of nodes.
    void reply(const QString& answer) {
        QWidget* field = strip()->findChild<QLineEdit*>();
        if (auto* list = strip()->findChild<QListWidget*>(); list->isVisible()) {
            field = list;
            for (int row = 0; row < list->count(); ++row, QTest::keyClick(list, Qt::Key_Right))
                if (answer.split(' ').contains(list->item(row)->text()))
                    QTest::keyClick(list, Qt::Key_Space);
        } else {
            QTest::keyClicks(field, answer);
        }
        QTest::keyClick(field, Qt::Key_Return);
        settle(workbench());
    }
};

/// The words of a panel's labels, pages and tables, with their tooltips.
QString readable(const QWidget& panel) {
    QStringList texts;
    for (const QLabel* label : panel.findChildren<QLabel*>())
        texts << label->text();
    for (const QTextBrowser* page : panel.findChildren<QTextBrowser*>())
        texts << page->toPlainText();
    for (const QAbstractItemView* view : panel.findChildren<QAbstractItemView*>()) {
        const QAbstractItemModel* model = view->model();
        for (QModelIndexList parents{QModelIndex()}; model && !parents.isEmpty();) {
            const QModelIndex parent = parents.takeLast();
            for (int row = 0; row < model->rowCount(parent); ++row) {
                if (view->inherits("QTreeView"))
                    parents << model->index(row, 0, parent);
                for (int column = 0; column < model->columnCount(parent); ++column)
                    for (const int role : {Qt::DisplayRole, Qt::ToolTipRole})
                        texts << model->index(row, column, parent).data(role).toString();
            }
        }
    }
    return texts.join('\n');
}

void typeIntoNextDialog(const QString& text) {
    onNextDialog([text](QDialog& dialog) {
        auto* field = dialog.findChild<QLineEdit*>();
        field->setText(text);
        QTest::keyClick(field, Qt::Key_Return);
    });
}

} // namespace

class LessonsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void playsToTheEnd_data() {
        QTest::addColumn<int>("lesson");
        QTest::addColumn<QString>("answers");
        const char* const answers[] = {
            "-12;-4;-4", "0;-8", "2;4",    "5,5", "1/100", "0.741", "0",        "h p",
            "0",         "inf",  "-0.136", "1",   "3",     "s p q", "h4 h7 h9", "log(64)"};
        for (int lesson = 1; lesson <= 16; ++lesson)
            QTest::addRow("%d", lesson) << lesson << answers[lesson - 1];
    }
    void playsToTheEnd() {
        QFETCH(int, lesson);
        QFETCH(QString, answers);
        Classroom window;
        QVERIFY(window.begin(lesson));
        for (const std::string& panel : window.document().annotations().panels->value)
            QVERIFY2(window.panel(ui::qs(panel)), panel.c_str());
        QStringList due = answers.split(';');
        const int height = window.strip()->height();
        for (;;) {
            QVERIFY(window.strip()->isVisible());
            QCOMPARE(window.strip()->height(), height);
            QTRY_COMPARE(window.strip()->findChild<QScrollArea*>()->verticalScrollBar()->maximum(),
                         0);
            if (const auto note = window.tutor().notes().find(window.step());
                note != window.tutor().notes().end())
                QVERIFY(window.story().contains(QString::fromStdString(note->second)));
            if (window.atEnd())
                break;
            if (!window.tutor().open()) {
                const auto* skip =
                    window.strip()->findChild<QPushButton*>({}, Qt::FindDirectChildrenOnly);
                if (skip->isVisible())
                    window.click("Skip to the Next Note", window.strip());
                else
                    window.press(Qt::Key_PageDown);
                continue;
            }
            const Tutor::Asked asked = *window.tutor().open();
            QVERIFY(window.story().contains(ui::qs(asked.question.text)));
            QVERIFY(asked.isAboutSet()
                        ? !window.debugger().snapshot().plan()
                        : !asked.answer.holder ||
                              window.debugger()
                                      .snapshot()
                                      .read(asked.answer.subject,
                                            asked.question.subject ==
                                                    Annotations::Question::Subject::Value
                                                ? Facet::Value
                                                : Facet::Derivative)
                                      .kind == Reading::Kind::Hidden);
            window.reply("77");
            QVERIFY2(window.story().startsWith("✗"), qPrintable(window.story()));
            QCOMPARE(window.step(), asked.answer.step);
            window.debugger().setCursor({asked.answer.step - 1});
            window.reply(due.takeFirst());
            QVERIFY2(window.story().startsWith("✓"), qPrintable(window.story()));
        }
        QVERIFY(due.empty());
        QVERIFY(!window.debugger().snapshot().hidesAnything());
        QVERIFY(!window.document().isModified());
    }

    void aQuestionStopsTheArrowKeyAndFollowsTheInputs() {
        Classroom window;
        QVERIFY(window.begin(1));
        QVERIFY(window.document().edit(
            [](std::string text) { return text.replace(text.find("5.0"), 3, "7.0"); }));
        QVERIFY(settle(window.workbench()));
        for (int i = 0; i < 4; ++i)
            window.press(Qt::Key_Right);
        QCOMPARE(window.step(), 1U);
        QCOMPARE(
            window.debugger().snapshot().read(nodeAt(window.workbench(), "f"), Facet::Value).text,
            "?");
        const QTextDocument& source = *window.document().textDocument();
        QVERIFY(!source.find("(−4, −4, 3)").block().isVisible() &&
                source.find("output(f)").block().isVisible());
        window.reply("-20");
        QVERIFY2(window.story().startsWith("✓"), qPrintable(window.story()));
        window.press(Qt::Key_Right);
        window.press(Qt::Key_PageDown);
        QVERIFY2(window.story().startsWith("The answer is"), qPrintable(window.story()));
    }

    void noPanelGivesAnAnswerAway() {
        Classroom window;
        QVERIFY(openText(window.workbench(),
                         "x = input(7.0)\nz = input(11.0)\nq = x * 13\nf = q * z\n"
                         "#: ask value f: ?\n#: ask adjoint x: ?\n"));
        for (const auto& [node, answer] : {std::pair("f", "1001"), {"x", "143"}}) {
            while (!window.tutor().open())
                window.press(Qt::Key_PageDown);
            window.debugger().select(nodeAt(window.workbench(), node));
            for (const ui::PanelRow& row : ui::panelRows()) {
                const QString text = readable(*window.raised(row.id)) + window.arithmetic();
                QVERIFY2(!text.contains(answer), qPrintable(row.id + ": " + text));
            }
            window.reply(answer);
            window.debugger().select(nodeAt(window.workbench(), node));
            for (const char* id : {"tape", "node"})
                VERIFY_SAYS(readable(*window.raised(id)), answer);
        }
    }

    void fitsASmallScreen_data() {
        QTest::addColumn<int>("lesson");
        for (const int lesson : {8, 13, 14})
            QTest::addRow("%d", lesson) << lesson;
    }
    void fitsASmallScreen() {
        QFETCH(int, lesson);
        Classroom window;
        QVERIFY(window.begin(lesson));
        auto* canvas = qobject_cast<ui::Canvas*>(window.panel("graph"));
        QTRY_VERIFY(canvas->isCurrent());
        QVERIFY(canvas->camera().zoom() > 0.65);
        const QRectF graph = canvas->camera().toView(canvas->camera().visibleArea());
        const auto* minimap = canvas->findChild<ui::Minimap*>();
        QVERIFY(minimap->isHidden() || minimap->y() >= qRound(graph.bottom()));
        QVERIFY(window.findChild<QLabel*>("storyText")->font().pointSizeF() >
                window.font().pointSizeF());
        const auto* tape = window.raised("tape")->findChild<QTableView*>();
        QTRY_COMPARE(tape->horizontalScrollBar()->maximum(), 0);
        QVERIFY(!tape->isColumnHidden(ui::TapeModel::NeededBy));
    }

    void anInnerPassNamesItsSeed() {
        Classroom window;
        QVERIFY(window.begin(11));
        QVERIFY(nodeAt(window.workbench(), "grad(tanh)/seed"));
        QVERIFY(openCase(window.workbench(), "core/baydin.tape"));
        window.trigger("Show the Derivative as a Graph");
        QVERIFY(nodeAt(window.workbench(), "grad(y)/seed"));
    }

    void quizzesOnAnyGraph() {
        Classroom window;
        QVERIFY(openCase(window.workbench(), "core/baydin.tape"));
        QVERIFY(!window.strip()->isVisible());
        window.trigger("Quiz Me");
        const std::size_t questions = window.tutor().questions().size();
        QCOMPARE(questions, 6U);
        for (std::size_t i = 0; i < questions; ++i) {
            if (!window.tutor().open())
                window.click("Next Question", window.strip());
            QVERIFY(window.tutor().isHiding(*window.tutor().open()));
            const NodeId holder = window.tutor().open()->answer.holder;
            window.reply(holder ? QString::number(window.pipeline().values()->fetch(holder).at(0))
                                : "v1");
        }
        QVERIFY2(window.story().contains("You got 5 of 6") ||
                     window.story().contains("You got 6 of 6"),
                 qPrintable(window.story()));
        window.click("End the Quiz", window.strip());
        QVERIFY(!window.strip()->isVisible());
    }

    void aLecturerWritesALesson() {
        Classroom window;
        QVERIFY(openText(window.workbench(), "a = input(2.0)\nb = a * a\nc = sin(b)\n"));
        window.press(Qt::Key_Right);
        typeIntoNextDialog("<b>Squares</b> grow.");
        window.trigger("Note at This Step…");
        typeIntoNextDialog("And now?");
        window.trigger("Ask at This Step…");
        QVERIFY(window.document().text().ends_with(
            "#: note forward b: <b>Squares</b> grow.\n#: ask value c: And now?\n"));

        QVERIFY(window.document().edit(
            [](std::string text) { return text.insert(text.find("b ="), "z = -a\na = z\n"); }));
        const QTemporaryDir folder;
        window.document().save(folder.filePath("mine.tape"));
        QVERIFY(window.open(folder.filePath("mine.tape")) && settle(window.workbench()));
        window.press(Qt::Key_Right);
        window.press(Qt::Key_Right);
        QCOMPARE(window.story(), "<b>Squares</b> grow.\nAnd now?");
    }

    void aFaultIsNeverSavedAsOn() {
        Classroom window;
        QVERIFY(window.begin(12));
        window.press(Qt::Key_End);
        const auto slope = [&] {
            return QString::fromStdString(
                window.debugger()
                    .snapshot()
                    .read(nodeAt(window.workbench(), "slope"), Facet::Value)
                    .text);
        };
        QCOMPARE(slope(), "1");
        window.click("Switch On", window.findChild<QWidget*>("fault"));
        QVERIFY(window.banner("fault").contains("wrong on purpose"));
        QCOMPARE(slope(), "2");
        for (const KeyTable::Entry& entry : window.walk().graph().keys.entries)
            if (entry.key.isTangent() && entry.key.pass() != window.walk().joint().pass)
                QCOMPARE(entry.key.pass(), DiffPassId(1));
        const QTemporaryDir folder;
        window.document().save(folder.filePath("copy.tape"));
        QVERIFY(settle(window.workbench()));
        QCOMPARE(slope(), "1");
        VERIFY_SAYS(window.banner("fault"), "Only the built-in lesson");
        window.click("Open It", window.findChild<QWidget*>("fault"));
        VERIFY_SAYS(window.banner("fault"), "A fault to try");
    }

    void theTransformerStillPlansWithItsFault() {
        Classroom window;
        QVERIFY(window.begin(16));
        window.click("Switch On", window.findChild<QWidget*>("fault"));
        QVERIFY(window.pipeline().isCurrent() && !window.pipeline().error());
    }

    void presentsWithAClicker() {
        Classroom window;
        QVERIFY(window.begin(6));
        window.trigger("Present");
        QVERIFY(window.isFullScreen() && !window.menuBar()->isVisible());
        QVERIFY(window.panel("descent")->isVisible() && !window.panel("source")->isVisible());
        while (!window.atEnd())
            window.press(Qt::Key_PageDown);
        window.press(Qt::Key_Escape);
        QVERIFY(!window.isFullScreen() && window.menuBar()->isVisible() &&
                window.panel("source")->isVisible());
    }

    void theWelcomePageOpensALesson() {
        Classroom window;
        QVERIFY(window.begin(1));
        window.trigger("Welcome Page");
        auto* page = window.findChild<ui::WelcomePage*>();
        window.press(Qt::Key_Right);
        QCOMPARE(window.step(), 0U);
        window.press(Qt::Key_Return);
        QTRY_VERIFY(window.windowTitle().startsWith("Gates"));
        QVERIFY(!page->isVisible());
    }

    void helpComesFromTheProduct() {
        Classroom window;
        window.press(Qt::Key_F1);
        const auto* tabs = window.findChild<QDialog*>("help")->findChild<QTabWidget*>();
        const char* const expected[] = {"The hyperbolic tangent", "Custom rules", "Adjoint",
                                        "Quiz Me"};
        for (int page = 0; page < 4; ++page) {
            auto* view = qobject_cast<QTextBrowser*>(tabs->widget(page));
            QVERIFY((view ? view : tabs->widget(page)->findChild<QTextBrowser*>())
                        ->toPlainText()
                        .contains(expected[page]));
        }
    }
};

QTEST_MAIN(LessonsTest)
#include "lessons_test.moc"
