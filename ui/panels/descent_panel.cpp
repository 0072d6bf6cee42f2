#include "ui/panels/descent_panel.h"

#include "engine/language/edits.h"
#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/panels/plot.h"
#include "ui/theme/text.h"

#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QVBoxLayout>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

/// Each one is written into the text.
constexpr Index mostTrainedElements = 50'000;
constexpr int manySteps = 20;

std::string textAfterDescent(ValueCache& values, const Pipeline::Source& source, double rate,
                             const std::stop_token& stop) {
    const JointGraph& joint = values.walk().joint();
    std::vector<NodeId> pairs;
    for (const Input& input : joint.graph.inputs)
        if (const std::size_t at = input.node.index(); joint.primal[at] && joint.derivative[at])
            pairs.insert(pairs.end(), {input.node, joint.derivative[at]});
    const std::vector<Tensor> tensors = values.fetch(pairs, stop);
    std::vector<InputValue> moved;
    for (std::size_t pair = 0; pair < pairs.size(); pair += 2) {
        Tensor next(tensors[pair].type());
        for (Index at = 0; at < next.size(); ++at)
            next.set(at, tensors[pair].at(at) - rate * tensors[pair + 1].at(at));
        if (!statisticsOf(next).finite())
            throw Error(
                DescentPanel::tr("The step was not taken: it would make %1 NaN or infinite.")
                    .arg(Wording::label(values.walk(), pairs[pair]))
                    .toStdString());
        moved.push_back({pairs[pair], next});
    }
    const Edit edit =
        setInputValues({source.text, joint.graph, joint.names, {.folder = source.folder}}, moved);
    if (!edit)
        throw Error(edit.refusal);
    return edit.text;
}

} // namespace

DescentPanel::DescentPanel(Workbench& workbench)
    : Panel(workbench, Change::Values | Change::Error), m_rate(new QLineEdit("0.1")),
      m_once(new QPushButton(tr("Descend"))),
      m_many(new QPushButton(tr("%1 Steps").arg(manySteps))), m_plot(new Plot(tr("Loss"))),
      m_caption(captionLabel()) {
    m_rate->setAccessibleName(tr("Rate"));
    m_rate->setToolTip(tr("Each input moves by the rate times its gradient, downhill."));
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(
        controlRow({plainLabel(tr("Rate"), "muted"), m_rate, m_once, m_many}, m_rate));
    column->addWidget(m_plot, 1);
    column->addWidget(m_caption);
    setFocusProxy(m_once);
    connect(m_once, &QPushButton::clicked, this, [this] { descend(1); });
    connect(m_rate, &QLineEdit::returnPressed, m_once, &QPushButton::click);
    connect(m_many, &QPushButton::clicked, this, [this] { descend(manySteps); });
    connect(&workbench.document, &Document::opened, this, [this] {
        stop({});
        m_visits.clear();
    });
}

void DescentPanel::refresh(Changes) {
    const QString why = obstacle();
    m_once->setEnabled(why.isEmpty());
    m_many->setEnabled(why.isEmpty());
    if (!why.isEmpty()) {
        m_plot->setContent({});
        return stop(why);
    }
    recordLoss();
    if (m_visits.empty())
        return;
    Plot::Curve curve{qs(walk()->joint().objective)};
    curve.dots = true;
    for (const Visit& visit : m_visits)
        curve.points.emplace_back(static_cast<double>(curve.points.size()), visit.loss);
    m_plot->setContent({.curves = {curve}, .xTitle = tr("step"), .wholeX = true, .marker = m_at});
    m_caption->setText(m_at == 0
                           ? tr("The output is %1. A step moves every input against its gradient, "
                                "and writes the new values into the text.")
                                 .arg(numberText(m_visits[0].loss, 9))
                           : tr("Step %1: the output went from %2 to %3. Undo takes steps back.")
                                 .arg(QString::number(m_at), numberText(m_visits[m_at - 1].loss, 9),
                                      numberText(m_visits[m_at].loss, 9)));
    takeStep();
}

QString DescentPanel::obstacle() const {
    if (QString lack = Wording::lackOfNumbers(workbench()); !lack.isEmpty())
        return lack;
    if (pipeline().error())
        return tr("Mend the text's error first.");
    const Pipeline::Options& options = pipeline().source().options;
    if (walk()->joint().mode != Mode::Reverse || options.seed || !options.innerPasses.empty())
        return tr("Descent needs the gradient of the text's own output: reverse mode, with a seed "
                  "of ones.");
    Index elements = 0;
    for (const Input& input : walk()->graph().inputs)
        elements += walk()->graph()[input.node].type.size();
    if (elements > mostTrainedElements)
        return tr("Descent writes every input into the text, which it does for up to %1 numbers. "
                  "These inputs have %2.")
            .arg(mostTrainedElements)
            .arg(elements);
    return {};
}

void DescentPanel::recordLoss() {
    const JointGraph& joint = walk()->joint();
    const NodeId output = joint.outputs[joint.chosen].node;
    const Reading reading = debugger().readHolder(output);
    if (reading.kind != Reading::Kind::Known)
        return;
    const double sum =
        reading.statistics.mean * static_cast<double>(joint.graph[output].type.size());
    const Visit visit{std::hash<std::string>()(pipeline().source().text),
                      reading.statistics.finite() ? sum : NAN};
    const auto known = std::ranges::find(m_visits, visit.textHash, &Visit::textHash);
    if (m_recorded.lock() == walk()->problem() && !m_visits.empty()) {
        m_visits[m_at] = visit;
        return;
    }
    if (std::exchange(m_awaited, {}) == visit.textHash) {
        m_visits.resize(++m_at);
        m_visits.push_back(visit);
    } else {
        m_stepsLeft = 0;
        m_at = known == m_visits.end() ? 0 : known - m_visits.begin();
        if (known == m_visits.end())
            m_visits = {visit};
    }
    m_recorded = walk()->problem();
}

void DescentPanel::descend(int steps) {
    m_stepsLeft = steps;
    m_merge = false;
    takeStep();
}

void DescentPanel::takeStep() {
    if (m_stepsLeft == 0 || m_worker.busy() || !pipeline().isCurrent() ||
        m_recorded.lock() != walk()->problem())
        return;
    const double rate = plainNumber(m_rate->text()).toDouble();
    if (!std::isfinite(rate) || rate <= 0)
        return stop(tr("The rate must be a number above zero, such as 0.1."));
    --m_stepsLeft;
    m_worker.start(
        [values = pipeline().values(), source = pipeline().source(),
         rate](const std::stop_token& cancel) {
            return textAfterDescent(*values, source, rate, cancel);
        },
        [this, before = document().text()](const std::string& text) {
            if (document().text() != before)
                return stop(tr("The text was edited, so the step was not taken."));
            if (text == before)
                return stop(tr("The gradient is zero here, so a step changes nothing."));
            m_awaited = std::hash<std::string>()(text);
            document().setText(text, std::exchange(m_merge, true));
        },
        [this](const Error& error) { stop(qs(error.what())); });
}

void DescentPanel::stop(const QString& reason) {
    m_worker.cancel();
    m_stepsLeft = 0;
    m_caption->setText(reason);
}

} // namespace tapewalk::ui
