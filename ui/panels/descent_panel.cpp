#include "ui/panels/descent_panel.h"

#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/panels/plot.h"
#include "ui/theme/text.h"

#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QVBoxLayout>

#include <cmath>

namespace tapewalk::ui {
namespace {

constexpr int manyUpdates = 20;

} // namespace

DescentPanel::DescentPanel(Workbench& workbench)
    : Panel(workbench, Change::Values | Change::Error), m_rate(new QLineEdit("0.1")),
      m_once(new QPushButton(tr("Update"))),
      m_many(new QPushButton(tr("%1 Updates").arg(manyUpdates))), m_plot(new Plot(tr("Loss"))),
      m_caption(captionLabel()) {
    m_rate->setAccessibleName(tr("Learning rate"));
    m_rate->setToolTip(tr("An update subtracts the gradient, times this number, from each input."));
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(controlRow({plainLabel(tr("Learning rate"), "muted"), m_rate}, m_rate));
    column->addWidget(controlRow({m_once, m_many}));
    column->addWidget(m_plot, 1);
    column->addWidget(m_caption);
    setFocusProxy(m_once);
    connect(m_once, &QPushButton::clicked, this, [this] { descend(1); });
    connect(m_rate, &QLineEdit::returnPressed, m_once, &QPushButton::click);
    connect(m_many, &QPushButton::clicked, this, [this] { descend(manyUpdates); });
    connect(&workbench.document, &Document::opened, this, [this] {
        stop({});
        m_history = {};
        m_recorded.reset();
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
    const std::vector<double>& losses = m_history.losses();
    const std::size_t at = m_history.position();
    if (losses.empty())
        return;
    Plot::Curve curve{qs(walk()->joint().objective)};
    curve.dots = true;
    for (const double loss : losses)
        curve.points.emplace_back(static_cast<double>(curve.points.size()), loss);
    m_plot->setContent({.curves = {curve}, .xTitle = tr("updates"), .wholeX = true, .marker = at});
    m_caption->setText(at == 0
                           ? tr("The output is %1. An update changes every input so as to lower "
                                "it, and writes the new values into the source.")
                                 .arg(numberText(losses[0], 9))
                           : tr("Update %1 changed the output from %2 to %3. Undo takes it back.")
                                 .arg(QString::number(at), numberText(losses[at - 1], 9),
                                      numberText(losses[at], 9)));
    makeUpdate();
}

QString DescentPanel::obstacle() const {
    if (QString lack = Wording::lackOfNumbers(snapshot()); !lack.isEmpty())
        return lack;
    if (pipeline().error())
        return tr("Fix the error in the source first.");
    return qs(descentObstacle(*walk(), pipeline().source()));
}

void DescentPanel::recordLoss() {
    const std::optional<double> loss = lossOf(snapshot());
    if (!loss)
        return;
    if (m_recorded.lock() == walk()->problem())
        m_history.amend(pipeline().source().text);
    else if (!m_history.visit(pipeline().source().text, *loss))
        m_updatesLeft = 0;
    m_recorded = walk()->problem();
}

void DescentPanel::descend(int updates) {
    m_updatesLeft = updates;
    m_merge = false;
    makeUpdate();
}

void DescentPanel::makeUpdate() {
    if (m_updatesLeft == 0 || m_worker.busy() || !pipeline().isCurrent() ||
        m_recorded.lock() != walk()->problem())
        return;
    const double rate = plainNumber(m_rate->text()).toDouble();
    if (!std::isfinite(rate) || rate <= 0)
        return stop(tr("The learning rate must be a number above zero, such as 0.1."));
    --m_updatesLeft;
    m_worker.start(
        [values = pipeline().values(), source = pipeline().source(),
         rate](const std::stop_token& cancel) {
            return textAfterDescent(*values, source, rate, cancel);
        },
        [this, before = document().text()](const std::string& text) {
            if (document().text() != before)
                return stop(tr("The source was edited, so the update was not made."));
            if (text == before)
                return stop(tr("The gradient is zero here, so an update changes nothing."));
            m_history.expect(text);
            document().setText(text, std::exchange(m_merge, true));
        },
        [this](const Error& error) { stop(qs(error.what())); });
}

void DescentPanel::stop(const QString& reason) {
    m_worker.cancel();
    m_updatesLeft = 0;
    m_caption->setText(reason);
}

} // namespace tapewalk::ui
