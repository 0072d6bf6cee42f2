#include "ui/panels/flow_panel.h"

#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/panels/plot.h"

#include <QLabel>
#include <QVBoxLayout>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {

FlowPanel::FlowPanel(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Selection | Change::Values),
      m_plot(new Plot(tr("Gradient flow"))), m_caption(captionLabel()) {
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(m_plot, 1);
    column->addWidget(m_caption);
    connect(m_plot, &Plot::picked, this, [this](double depth) {
        if (const qint64 at = qRound64(depth); at >= 0 && at < std::ssize(m_largest) && !isStale())
            debugger().select(m_largest[at].node);
    });
}

void FlowPanel::refresh(Changes changes) {
    if (!walk())
        return;
    if (changes & Change::Values) {
        measure();
        Plot::Curve curve{
            tr("largest %1 norm").arg(Wording::derivative(walk()->joint().mode).toLower()),
            &Theme::backward};
        curve.dots = true;
        for (std::size_t depth = 0; depth < m_largest.size(); ++depth)
            if (m_largest[depth].node)
                curve.points.emplace_back(static_cast<double>(depth),
                                          std::log10(m_largest[depth].norm));
        m_plot->setContent({{curve}, tr("depth"), true, true});
        m_caption->setText(verdict());
    }
    const NodeId node = debugger().subject();
    m_plot->setMarker(node ? std::optional<double>(m_depths[node.index()]) : std::nullopt);
}

void FlowPanel::measure() {
    const JointGraph& joint = walk()->joint();
    m_depths.assign(joint.graph.size(), 0);
    m_largest.clear();
    for (const ComputeNode& node : joint.graph.nodes) {
        const std::size_t at = node.id.index();
        if (!joint.primal[at])
            continue;
        for (const NodeId input : node.inputs)
            m_depths[at] = std::max(m_depths[at], m_depths[input.index()] + 1);
        const NodeId holder = joint.derivative[at];
        // Inputs enter at every depth, so they would say nothing of the flow.
        if (node.isLeaf() || !holder || !pipeline().values() || debugger().hides(holder))
            continue;
        const std::optional<Statistics> statistics = pipeline().values()->statistics(holder);
        if (!statistics)
            continue;
        m_largest.resize(std::max<std::size_t>(m_largest.size(), m_depths[at] + 1));
        const double norm = statistics->finite() ? statistics->norm : HUGE_VAL;
        if (Largest& largest = m_largest[m_depths[at]]; !largest.node || norm > largest.norm)
            largest = {node.id, norm};
    }
}

QString FlowPanel::verdict() const {
    const auto first =
        std::ranges::find_if(m_largest, [](const Largest& each) { return bool(each.node); });
    if (first == m_largest.end())
        return tr("There are no derivatives to measure.");
    const bool reverse = walk()->joint().mode == Mode::Reverse;
    const double from = reverse ? m_largest.back().norm : first->norm;
    const double to = reverse ? first->norm : m_largest.back().norm;
    const QString course = tr("Over the whole pass, the norm goes from %1 to %2")
                               .arg(numberText(from, 3), numberText(to, 3));
    const QString advice = tr(" Click the plot to select a node.");
    if (!std::isfinite(to))
        return tr("The derivative stops being finite, which is where the curve ends.") + advice;
    if (to < from * 1e-4)
        return course + tr(": the gradient vanishes.") + advice;
    return course + (to > from * 1e4 ? tr(": the gradient explodes.") : tr(".")) + advice;
}

} // namespace tapewalk::ui
