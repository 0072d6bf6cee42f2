#include "ui/panels/arithmetic_line.h"

#include "ui/document/wording.h"
#include "ui/theme/icons.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QPainter>
#include <QTextBrowser>
#include <QToolButton>

#include <algorithm>

namespace tapewalk::ui {
namespace {

constexpr double equationScale = 1.25;

QTextBrowser* passiveBrowser(const QString& name) {
    auto* browser = new QTextBrowser;
    browser->setAccessibleName(name);
    browser->setFocusPolicy(Qt::NoFocus);
    browser->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    browser->document()->setDocumentMargin(2);
    return browser;
}

} // namespace

ArithmeticLine::ArithmeticLine(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Selection | Change::Values | Change::Theme),
      m_words(passiveBrowser(tr("What this step does"))),
      m_equations(passiveBrowser(tr("This step's arithmetic"))), m_inside(new QToolButton) {
    m_inside->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    m_inside->setFocusPolicy(Qt::TabFocus);
    QSizePolicy policy = m_inside->sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    m_inside->setSizePolicy(policy);
    connect(m_inside, &QToolButton::clicked, this, [this] {
        const Cursor cursor = debugger().cursor();
        debugger().setCursor({cursor.step, cursor.op < 0 ? 0 : -1});
    });
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 4, 8, 3);
    layout->setSpacing(14);
    layout->addWidget(m_words, 1);
    layout->addWidget(m_equations, 2);
    layout->addWidget(m_inside);
    fitToFont();
}

QString ArithmeticLine::text() const {
    return (m_words->toPlainText() + ' ' + m_equations->toPlainText()).simplified();
}

void ArithmeticLine::refresh(Changes) {
    const Cursor cursor = debugger().cursor();
    m_inside->setVisible(walk() && debugger().hasInside(cursor.step));
    update();
    if (!walk())
        return;
    const Explanation explanation = snapshot().explain(mathStyle(), debugger().element());
    m_kind = snapshot().event().kind;
    m_words->setHtml(wordsOf(explanation));
    showEquations(explanation);
    m_inside->setIcon(icon(cursor.op < 0 ? "step-into" : "step-out"));
    m_inside->setText(cursor.op < 0 ? tr("Open rule") : tr("Close rule"));
    m_inside->setToolTip(
        tr("A step's rule is made of ordinary ops, which can be stepped through."));
}

void ArithmeticLine::changeEvent(QEvent* event) {
    Panel::changeEvent(event);
    if (event->type() == QEvent::FontChange)
        fitToFont();
}

void ArithmeticLine::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().base);
    painter.fillRect(0, 0, width(), 1, theme().border);
    painter.fillRect(0, 1, 5, height(), theme().of(m_kind));
}

void ArithmeticLine::resizeEvent(QResizeEvent* event) {
    Panel::resizeEvent(event);
    invalidate(Change::Cursor);
}

double ArithmeticLine::scale() const {
    return font().pointSizeF() / textFont().pointSizeF();
}

void ArithmeticLine::fitToFont() {
    m_words->setFont(mathFont(1.05 * scale()));
    setFixedHeight(3 * (QFontMetrics(mathFont(equationScale * scale())).lineSpacing() + 3) + 14);
}

void ArithmeticLine::showEquations(const Explanation& explanation) {
    m_equations->setHidden(explanation.equations.empty());
    layout()->activate();
    m_equations->document()->setDefaultFont(mathFont(equationScale * scale()));
    m_equations->setHtml(equationsOf(explanation, true));
    const QSizeF needed = m_equations->document()->size();
    if (needed.width() <= m_equations->width() && needed.height() <= m_equations->height())
        return;
    m_equations->document()->setDefaultFont(mathFont(1.08 * scale()));
    m_equations->setHtml(equationsOf(explanation, false));
}

QString ArithmeticLine::wordsOf(const Explanation& explanation) const {
    QString html = "<b>" + plainTip(qs(explanation.headline)) + "</b>";
    if (!explanation.remark.empty())
        html += "<br>" + richFormula(explanation.remark, theme().mutedText);
    return html;
}

QString ArithmeticLine::equationsOf(const Explanation& explanation, bool columns) const {
    const QString equals = coloured(QStringLiteral("=\u00a0\u00a0"), theme().faintText);
    QString html;
    for (const Equation& equation : explanation.equations) {
        const QString numbers = qs(equation.numbers);
        const QString result = qs(equation.result);
        const QString note = equation.element.empty()
                                 ? qs(equation.shapes)
                                 : tr("at %1;  %2").arg(qs(equation.element), qs(equation.shapes));
        const QStringList parts{
            richFormula(equation.symbols, theme().text),
            numbers.isEmpty() || numbers == result ? QString() : equals + plainTip(numbers),
            result.isEmpty() ? result
                             : equals + "<b>" + coloured(result, theme().of(m_kind)) + "</b>",
            "<small>" + coloured(note, theme().mutedText) + "</small>"};
        const QString cell = "<td valign='middle' style='padding-right:12px; white-space:pre'>";
        html += columns ? "<tr>" + cell + parts.join("</td>" + cell) + "</td></tr>"
                        : "<div style='margin-top:3px'>" + parts.join("&nbsp; ") + "</div>";
    }
    return columns ? "<table cellspacing='0' cellpadding='1'>" + html + "</table>" : html;
}

} // namespace tapewalk::ui
