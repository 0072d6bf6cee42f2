#include "ui/panels/arithmetic_line.h"

#include "ui/panels/wording.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QPainter>
#include <QTextBrowser>
#include <QToolButton>

#include <algorithm>

namespace tapewalk::ui {
namespace {

constexpr std::size_t mostEquations = 24;

QTextBrowser* passiveBrowser(const QString& name) {
    auto* browser = new QTextBrowser;
    browser->setAccessibleName(name);
    browser->setFocusPolicy(Qt::NoFocus);
    browser->document()->setDocumentMargin(2);
    return browser;
}

QString equationCell(const QString& html) {
    return "<td style='padding-right:12px'>" + html + "</td>";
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
    layout->addWidget(m_words, 2);
    layout->addWidget(m_equations, 3);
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
    const Explanation explanation =
        explain(*walk(), cursor, pipeline().values().get(), debugger().element());
    for (const NodeId node : explanation.missing)
        pipeline().fetch(node);
    m_kind = debugger().currentEvent().kind;
    m_words->setHtml(wordsOf(explanation));
    m_equations->setHtml(equationsOf(explanation));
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

void ArithmeticLine::fitToFont() {
    const double scale = font().pointSizeF() / textFont().pointSizeF();
    m_words->setFont(mathFont(scale));
    m_equations->setFont(mathFont(1.25 * scale));
    setFixedHeight(3 * (m_equations->fontMetrics().lineSpacing() + 3) + 14);
}

bool ArithmeticLine::touchesHidden() const {
    const Hidden& hidden = debugger().hidden();
    const NodeId node = debugger().currentNode();
    if (!node)
        return !hidden.values.empty();
    const bool derivatives = m_kind == Event::Kind::Backward || m_kind == Event::Kind::Seed ||
                             walk()->joint().mode == Mode::Forward;
    const auto isHidden = [&](NodeId each) {
        return hidden.values.contains(each) || (derivatives && hidden.derivatives.contains(each));
    };
    return isHidden(node) || std::ranges::any_of(walk()->graph()[node].inputs, isHidden);
}

QString ArithmeticLine::wordsOf(const Explanation& explanation) const {
    QString html = "<b>" + plainTip(qs(explanation.headline)) + "</b>";
    if (!explanation.remark.empty() && !debugger().hidden().states)
        html += "<br>" + coloured(qs(explanation.remark), theme().mutedText);
    return html;
}

QString ArithmeticLine::equationsOf(const Explanation& explanation) const {
    const bool masked = touchesHidden();
    const QString equals = coloured(QStringLiteral("=  "), theme().faintText);
    QString html = "<table cellspacing='0' cellpadding='1' style='white-space:pre'>";
    const std::span all(explanation.equations);
    for (const Equation& equation : all.first(std::min(all.size(), mostEquations))) {
        const QString numbers = masked ? QString() : qs(equation.numbers);
        const QString result = masked ? QStringLiteral("?") : qs(equation.result);
        QString note = qs(equation.shapes);
        if (!equation.element.empty())
            note = tr("at %1   %2").arg(qs(equation.element), note);
        html += "<tr>" + equationCell(plainTip(qs(equation.symbols)));
        html +=
            equationCell(numbers.isEmpty() || numbers == result ? "" : equals + plainTip(numbers));
        html += equationCell(
            result.isEmpty() ? "" : equals + "<b>" + coloured(result, theme().of(m_kind)) + "</b>");
        html += "<td valign='middle' style='white-space:normal'><small>" +
                coloured(note, theme().mutedText) + "</small></td></tr>";
    }
    html += "</table>";
    if (all.size() > mostEquations)
        html += coloured(tr("and %1 more").arg(all.size() - mostEquations), theme().mutedText);
    return html;
}

} // namespace tapewalk::ui
