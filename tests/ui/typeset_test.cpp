#include "engine/language/reader.h"
#include "ui/theme/markdown.h"
#include "ui/theme/math_font.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"
#include "ui/theme/typeset.h"

#include <QBuffer>
#include <QFontInfo>
#include <QPainter>
#include <QRandomGenerator>
#include <QSvgGenerator>
#include <QTest>
#include <QTextBlock>

using namespace tapewalk;
using namespace tapewalk::ui;

namespace {

QRect inkOf(const Typeset& formula, QPointF baseline) {
    QImage image(900, 200, QImage::Format_ARGB32);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    formula.paint(painter, baseline, Qt::black);
    QRect ink;
    for (int y = 0; y < image.height(); ++y)
        for (int x = 0; x < image.width(); ++x)
            if (qAlpha(image.pixel(x, y)) > 60)
                ink |= QRect(x, y, 1, 1);
    return ink;
}

} // namespace

class TypesetTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void punctuationStaysWithItsFormula() {
        QTextDocument document;
        ui::setMarkdown(document, "$x + y$.");
        document.setTextWidth(1);
        QVERIFY(document.size().height() > 0);
        QCOMPARE(document.begin().layout()->lineCount(), 1);
        QCOMPARE(ui::plainTextOf(document), "x + y.");
    }

    void theFontIsBundled() { QVERIFY(QFontInfo(formulaFont(20)).family().contains("Schola")); }

    void theExtentHoldsTheInk_data() {
        QTest::addColumn<QString>("tex");
        for (const char* tex :
             {R"(\frac{\partial f}{\partial x_1} \mathrel{+}= -2.5 \cdot 10^{-9})",
              R"(\sqrt{x^2 + \frac{1}{y}})",
              R"(\bar{x}_1 + \dot{W} + \hat y + \overline{\mathrm{loss}})",
              R"(\sum_{i=1}^n (\frac{a}{b})^\top \lVert \theta \rVert)",
              R"(f'(x) \text{ if } x \le 0)", R"(\mathbf{0.25} \unknown \left\{ \frac12 \right.)"})
            QTest::newRow(tex) << tex;
    }
    void theExtentHoldsTheInk() {
        QFETCH(QString, tex);
        const Typeset formula(tex, 24);
        const QRectF extent = formula.rectAt({20, 100}), ink = inkOf(formula, {20, 100});
        QVERIFY(extent.adjusted(-2, -2, 2, 2).contains(ink));
        QVERIFY(ink.adjusted(-6, -3, 6, 3).contains(extent));
    }

    void partsStandWhereTheyBelong() {
        const Typeset x("x", 20), fraction("\\frac{x}{x}", 20);
        QVERIFY(Typeset("x^2", 20).ascent() > x.ascent() + 5);
        QVERIFY(Typeset("x_2", 20).descent() > x.descent() + 2);
        QVERIFY(Typeset("x_2^2", 20).width() < Typeset("x22", 20).width() - 10);
        QVERIFY(fraction.height() > 2 * x.height());
        QVERIFY(Typeset("x-x", 20).width() > Typeset("x{-x}", 20).width() + 6);
        QCOMPARE(Typeset("\\alpha", 20).width(), Typeset("α", 20).width());
    }

    void aNameStaysText() {
        for (const char* name : {"a_b", "\\frac{a}{b}", "a^b", "}{"})
            QVERIFY2(Typeset(qs(Formula::name(name).tex), 20).height() < 24, name);
    }

    void anyTextCanBeSet() {
        const QStringList pieces = QString(R"({ } ^ _ \frac \sqrt \left \right ( ) [ \ x 1 \text )"
                                           R"(\textcolor \bar 𝑥 中 \mathrm - ')")
                                       .split(' ');
        QRandomGenerator random(1);
        for (int round = 0; round < 2000; ++round) {
            QString tex;
            for (int n = random.bounded(12); n > 0; --n)
                tex += pieces[random.bounded(pieces.size())];
            QVERIFY2(std::isfinite(Typeset(tex, 16).height()), qPrintable(tex));
        }
        for (const QString& piece : pieces)
            QVERIFY(Typeset(piece.repeated(5000), 16).width() >= 0);
    }

    void svgNeedsNoFont() {
        QBuffer svg;
        QSvgGenerator generator;
        generator.setOutputDevice(&svg);
        QPainter painter(&generator);
        Typeset("x^2", 20).paint(painter, {0, 20}, Qt::black);
        painter.end();
        QVERIFY(svg.data().contains("<path") && !svg.data().contains("<text"));
    }

    void markdownHoldsFormulas_data() {
        QTest::addColumn<QString>("markdown");
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("formulas");
        QTest::newRow("math") << "**So** $a_1 * b_1 * c$ and $$x$$." << "So a_1 * b_1 * c and x."
                              << 2;
        QTest::newRow("money") << "$5 and $6, \\$x\\$" << "$5 and $6, $x$" << 0;
        QTest::newRow("code") << "`$x$`" << "$x$" << 0;
        QTest::newRow("html") << "a <b>b</b>" << "a <b>b</b>" << 0;
        QTest::newRow("picture") << "![cat](cat.png)" << "!cat" << 0;
        QTest::newRow("escaped") << markdownEscaped("*a* $b$ <c> \\") << "*a* $b$ <c> \\" << 0;
    }
    void markdownHoldsFormulas() {
        QFETCH(QString, markdown);
        QTextDocument document;
        setMarkdown(document, markdown);
        QTEST(plainTextOf(document), "text");
        QTEST(int(document.toPlainText().count(QChar::ObjectReplacementCharacter)), "formulas");
        QVERIFY(!document.toHtml().contains("href"));
    }

    void derivativesHaveThreeNames() {
        const auto names = [](const char* text, Mode mode, const char* node) {
            const JointGraph joint = differentiate(readTape(text), {.mode = mode});
            QStringList all;
            using enum MathStyle::Derivatives;
            for (const auto choice : {Partial, Bar, Grad})
                all << qs(derivativeName(joint, joint.names.find(node), {choice}, 1).text);
            return all.join(' ');
        };
        const char *scalar = "x = input(2.0)\nf = sin(x)",
                   *tensor = "x = input([1.0, 2.0])\nf = sin(x)";
        QCOMPARE(names(scalar, Mode::Reverse, "x"), "∂f/∂x x\u0304 x.grad");
        QCOMPARE(names(scalar, Mode::Forward, "f"), "∂f/∂x f\u0307 f.tangent");
        QCOMPARE(names(tensor, Mode::Reverse, "x"), "∂ℓ/∂x[1] x\u0304[1] x.grad[1]");
        QCOMPARE(names(tensor, Mode::Forward, "f"), "∂f[1]/∂τ f\u0307[1] f.tangent[1]");
    }
};

QTEST_MAIN(TypesetTest)
#include "typeset_test.moc"
