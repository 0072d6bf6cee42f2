#include "ui/panels/node_panel.h"

#include "engine/debugger/explanation.h"
#include "engine/graph/op.h"
#include "engine/tensor/number_text.h"
#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QScrollBar>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace tapewalk::ui {
namespace {

constexpr std::size_t mostLinks = 12;

QString factRow(const QString& name, const QString& html) {
    if (html.isEmpty())
        return {};
    return "<tr><td style='padding-right:10px; white-space:pre'>" +
           coloured(name, theme().mutedText) + "</td><td>" + html + "</td></tr>";
}

QString aside(const QString& text) {
    return "<br>" + coloured(text, theme().mutedText);
}

} // namespace

NodePanel::NodePanel(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Selection | Change::Values | Change::Theme),
      m_page(linkedPage(tr("Node"))) {
    connect(m_page, &QTextBrowser::anchorClicked, this, &NodePanel::follow);
    panelColumn(this)->addWidget(m_page);
    setFocusProxy(m_page);
}

void NodePanel::refresh(Changes) {
    const NodeId node = debugger().subject();
    if (!node) {
        m_page->setHtml(coloured(tr("Select a node, or take a step."), theme().mutedText));
        return;
    }
    const int scrolled = m_page->verticalScrollBar()->value();
    m_page->setHtml(headingOf(node) +
                    "<table cellspacing='0' cellpadding='3' style='margin-top:8px'>" +
                    numbersOf(node) + storageOf(node) + originOf(node) + "</table>");
    m_page->verticalScrollBar()->setValue(scrolled);
}

QString NodePanel::headingOf(NodeId node) const {
    QString html = "<big><b>" + plainTip(qs(definitionOf(walk()->joint(), node))) + "</b></big>";
    if (const std::string_view help = walk()->graph()[node].op->help; !help.empty())
        html += aside(qs(help));
    return html;
}

QString NodePanel::numbersOf(NodeId node) const {
    const Mode mode = walk()->joint().mode;
    const Shape& shape = walk()->graph()[node].type.shape;
    const auto cell = [&](Facet facet, const QColor& colour) {
        const Reading reading = snapshot().read(node, facet, true);
        if (reading.kind != Reading::Kind::Known)
            return coloured(Wording::absence(reading, facet), theme().mutedText);
        QString html = coloured(Wording::contents(reading, facet), colour);
        if (reading.tensor && reading.tensor.size() > 1) {
            const Index element = debugger().element() % reading.tensor.size();
            html += aside(tr("at %1: %2")
                              .arg(qs(formatElement(element, shape)),
                                   numberText(reading.tensor.at(element)))) +
                    " · " + linkTo("panel:tensor", tr("See all elements"));
        }
        return html;
    };
    QString derivative = plainTip(derivativeText(walk()->joint(), node)) + ": " +
                         cell(Facet::Derivative, theme().backward);
    const NodeState::Derivative progress = snapshot().state(node).derivative;
    if (progress == NodeState::Derivative::Partial)
        derivative += aside(tr("This is the sum so far. Later steps will add to it."));
    derivative += aside(Wording::derivativeTip(mode));
    if (progress >= NodeState::Derivative::Partial)
        derivative += "<br>" + linkTo("panel:why", tr("Why this number?"));
    return factRow(tr("Value"), cell(Facet::Value, theme().forward)) +
           factRow(Wording::derivative(mode), derivative);
}

QString NodePanel::storageOf(NodeId node) const {
    const ComputeNode& about = walk()->graph()[node];
    const NodeId base = walk()->workload().placements[node.index()].base;
    const QString bytes = base && base != node
                              ? tr("shares the memory of %1").arg(Wording::label(*walk(), base))
                              : qs(formatBytes(about.type.bytes()));
    const QString type = factRow(tr("Type"), plainTip(qs(typeLabel(about)) + " · " + bytes));
    const NodeState state = snapshot().state(node);
    const QString readers = Wording::readers(snapshot(), node, mostLinks);
    return type +
           factRow(tr("State"),
                   plainTip(Wording::status(state)) + aside(Wording::statusTip(state.status))) +
           factRow(tr("Needed by"), readers.isEmpty() ? readers : plainTip(readers));
}

QString NodePanel::originOf(NodeId node) const {
    const ComputeNode& about = walk()->graph()[node];
    const auto linkToNode = [&](NodeId other) {
        const QString name = Wording::label(*walk(), other);
        return walk()->graph()[other].isLiteral()
                   ? plainTip(name)
                   : linkTo("node:" + QString::number(other.index()), name);
    };
    QStringList operands;
    for (const NodeId operand :
         std::span(about.inputs).first(std::min(mostLinks, about.inputs.size())))
        operands << linkToNode(operand);
    if (about.inputs.size() > mostLinks)
        operands << QStringLiteral("…");
    QString html = factRow(tr("Operands"), operands.join(", "));

    if (const std::string made = provenanceOf(walk()->joint(), node); !made.empty()) {
        QString text = plainTip(qs(made));
        if (about.origin.pass)
            text.prepend("<b>" +
                         coloured(passSymbol(about.origin.pass), theme().of(about.origin.pass)) +
                         "</b> ");
        if (about.origin.source && walk()->joint().primal[about.origin.source.index()])
            text += "<br>" + tr("Go to %1").arg(linkToNode(about.origin.source));
        html += factRow(tr("Made by"), text);
    }
    for (const std::uint32_t step : walk()->timeline().stepsOf(node))
        if (const Event& event = walk()->timeline().events()[step];
            event.step >= 0 && event.kind != Event::Kind::Recompute) {
            html +=
                factRow(tr("Rule"), plainTip(qs(describe(walk()->joint().steps[event.step].rule))));
            break;
        }
    QString place = plainTip(qs(walk()->names().path(node)));
    if (const SourceSpan own = about.origin.placeInDocument())
        place += " · " + linkTo("source:here", tr("line %1").arg(own.line));
    html += factRow(tr("Path"), place);
    if (about.origin.place.file)
        html += factRow(tr("Written on"), plainTip(qs(toString(about.origin.place))));
    return html;
}

void NodePanel::follow(const QUrl& link) {
    const NodeId node = debugger().subject();
    if (link.scheme() == "node")
        debugger().select(NodeId(link.path().toUInt()));
    else if (link.scheme() == "panel")
        emit workbench().panelRequested(link.path());
    else if (node)
        emit workbench().sourceRequested(walk() -> graph()[node].origin.placeInDocument());
}

} // namespace tapewalk::ui
