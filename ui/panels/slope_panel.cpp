#include "ui/panels/slope_panel.h"

#include "engine/tensor/number_text.h"
#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/panels/plot.h"
#include "ui/theme/text.h"

#include <QComboBox>
#include <QLabel>
#include <QVBoxLayout>

#include <cmath>

namespace tapewalk::ui {

SlopePanel::SlopePanel(Workbench& workbench)
    : Panel(workbench, Change::Values | Change::Selection), m_input(new QComboBox),
      m_reach(new QComboBox), m_outputs(new Plot(tr("Output"))),
      m_slopes(new Plot(tr("Derivative"))), m_caption(captionLabel()) {
    m_input->setAccessibleName(tr("Input to vary"));
    expectManyItems(*m_input);
    m_reach->setAccessibleName(tr("How far to vary it"));
    for (const double reach : {0.01, 0.1, 0.5, 2.0, 10.0, 100.0})
        m_reach->addItem("± " + numberText(reach), reach);
    m_reach->setCurrentIndex(m_reach->findData(2.0));
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(controlRow({plainLabel(tr("Vary"), "muted"), m_input, m_reach}, m_input));
    column->addWidget(m_outputs, 3);
    column->addWidget(m_slopes, 2);
    column->addWidget(m_caption);
    setFocusProxy(m_input);
    for (QComboBox* picker : {m_input, m_reach})
        connect(picker, &QComboBox::activated, this, [this] { invalidate(Change::Values); });
}

void SlopePanel::refresh(Changes changes) {
    if (!walk())
        return;
    if (changes & Change::Document)
        m_swept.clear();
    if (changes & Change::Graph)
        listInputs();
    const NodeId chosen = debugger().selection();
    const bool inputChosen = chosen && walk()->graph()[chosen].isInput();
    if (inputChosen && changes & Change::Selection)
        m_input->setCurrentText(Wording::label(*walk(), chosen));
    if (inputChosen || changes & Change::Values)
        sweep();
}

void SlopePanel::hideEvent(QHideEvent* event) {
    Panel::hideEvent(event);
    if (m_worker.busy())
        invalidate(Change::Values);
    m_worker.cancel();
}

void SlopePanel::listInputs() {
    const QString before = m_input->currentText();
    m_input->clear();
    for (const Input& input : walk()->graph().inputs)
        if (walk()->joint().primal[input.node.index()] &&
            walk()->graph()[input.node].type.size() > 0)
            m_input->addItem(Wording::label(*walk(), input.node), input.node.index());
    m_input->setCurrentText(before);
}

void SlopePanel::sweep() {
    const QString lack = Wording::lackOfNumbers(snapshot());
    const bool possible = lack.isEmpty() && m_input->count() > 0;
    const Tensor value =
        possible ? snapshot().readHolder(NodeId(m_input->currentData().toUInt()), true).tensor
                 : Tensor();
    if (!value) {
        m_worker.cancel();
        m_outputs->setContent({});
        m_slopes->setContent({});
        m_caption->setText(lack);
        return;
    }
    SlopeSweep job{pipeline().source(), m_input->currentText().toStdString(), value,
                   debugger().element() % value.size()};
    const QString name = m_input->currentText() + qs(formatElement(job.element, value.shape()));
    const double now = value.at(job.element);
    const double reach = m_reach->currentData().toDouble();
    if (std::exchange(m_swept, name) != name || std::abs(now - m_centre) > reach)
        m_centre = now;
    const bool costly = !isQuickToRun(*walk());
    const int half = costly ? 8 : 40;
    for (int step = -half; step <= half; ++step)
        job.positions.push_back(m_centre + reach * step / half);
    job.positions.push_back(now);
    if (costly)
        m_caption->setText(tr("Running the graph %1 times…").arg(job.positions.size()));
    m_worker.start(
        [job](const std::stop_token& stop) { return sweepSlope(job, stop); },
        [this, name](const std::vector<SlopeSample>& samples) { present(samples, name); },
        [this](const Error& error) { m_caption->setText(qs(error.what())); });
}

void SlopePanel::present(const std::vector<SlopeSample>& samples, const QString& name) {
    const SlopeSample now = samples.back();
    Plot::Curve output{tr("output"), &Theme::forward};
    Plot::Curve slope{tr("derivative"), &Theme::backward};
    Plot::Curve tangent{.name = tr("tangent line"), .colour = &Theme::backward, .setsRange = false};
    for (const SlopeSample& sample : std::span(samples).first(samples.size() - 1)) {
        output.points.emplace_back(sample.x, sample.output);
        slope.points.emplace_back(sample.x, sample.slope);
        tangent.points.emplace_back(sample.x, now.output + now.slope * (sample.x - now.x));
    }
    m_outputs->setContent({.curves = {output, tangent}, .marker = now.x});
    m_slopes->setContent({.curves = {slope}, .xTitle = name, .marker = now.x});
    m_caption->setText(
        tr("At %1 = %2, the output is %3. The slope of its tangent line is %4, which is the "
           "derivative that the backward pass computes.")
            .arg(name, numberText(now.x), numberText(now.output), numberText(now.slope)));
}

} // namespace tapewalk::ui
