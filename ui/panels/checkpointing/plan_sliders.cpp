#include "ui/panels/checkpointing/plan_sliders.h"

#include "engine/tensor/number_text.h"
#include "ui/panels/checkpointing/plan_edits.h"
#include "ui/theme/text.h"

#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {

PlanSliders::PlanSliders(Workbench& workbench)
    : m_workbench(workbench), m_budget(new QSlider(Qt::Horizontal)),
      m_slots(new QSlider(Qt::Horizontal)), m_budgetText(new QLineEdit),
      m_slotsText(new QLineEdit) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(8, 6, 8, 2);
    grid->setVerticalSpacing(3);
    const auto addRow = [&](int row, const QString& name, const QString& tip, QSlider* slider,
                            QLineEdit* text) {
        QWidget* const cells[] = {plainLabel(name), slider, text};
        for (int column = 0; column < 3; ++column) {
            cells[column]->setToolTip(plainTip(tip));
            grid->addWidget(cells[column], row, column);
        }
        slider->setAccessibleName(name);
        text->setAccessibleName(tr("%1, as text").arg(name));
        text->setAlignment(Qt::AlignRight);

        connect(slider, &QSlider::valueChanged, this, [this, slider] { moved(slider); });
        connect(slider, &QSlider::sliderReleased, this, [this, slider] { commit(slider); });
    };
    addRow(0, tr("Budget"),
           tr("The most memory that auto and dtr may use. Type bytes, a size such as 64MiB, or a "
              "share such as 40%."),
           m_budget, m_budgetText);
    addRow(1, tr("Slots"),
           tr("How many checkpoints revolve may hold at once. Each fills one slot, and so do the "
              "inputs."),
           m_slots, m_slotsText);
    connect(m_budgetText, &QLineEdit::editingFinished, this, &PlanSliders::takeTypedBudget);
    connect(m_slotsText, &QLineEdit::editingFinished, this, &PlanSliders::takeTypedSlots);
    connect(
        &workbench.pipeline, &Pipeline::errorChanged, this,
        [this] {
            m_previewing = false;
            sendPreview();
        },
        Qt::QueuedConnection);
}

void PlanSliders::refresh() {
    for (QLineEdit* text : {m_budgetText, m_slotsText})
        text->setFixedWidth(fontMetrics().horizontalAdvance(QStringLiteral("8888.8 MiB")) + 14);
    Lab& lab = Lab::of(m_workbench);
    const std::optional<Lab::Ranges>& ranges = lab.ranges();
    const std::optional<Lab::Results>& results = lab.results();
    setEnabled(ranges.has_value());
    if (!ranges || m_budget->isSliderDown() || m_slots->isSliderDown() ||
        !m_workbench.pipeline.isCurrent())
        return;
    m_ranges = *ranges;
    const PlanRequest& request = m_workbench.pipeline.planRequest();
    const Index plain = m_ranges.plan.plainPeakBytes;
    const Index span = plain - m_ranges.leastPeakBytes;
    Index budget =
        results ? results->of(CheckpointingStrategy::Auto).budgetBytes.value_or(plain) : plain;
    if (request.budget)
        budget = request.budget->resolve(plain);
    const Index slots = request.slots.value_or(m_ranges.plan.defaultSlots);

    const QSignalBlocker quietBudget(m_budget);
    const QSignalBlocker quietSlots(m_slots);
    const auto positions = static_cast<int>(std::min<Index>(span, 400));
    m_budget->setRange(0, positions);
    m_budget->setSingleStep(std::max(1, positions / 50));
    m_budget->setPageStep(std::max(1, positions / 10));
    m_budget->setEnabled(span > 0);
    const double share = static_cast<double>(budget - m_ranges.leastPeakBytes) /
                         static_cast<double>(std::max<Index>(span, 1));
    m_budget->setValue(qRound(std::clamp(share, 0.0, 1.0) * positions));
    m_slots->setRange(
        1, static_cast<int>(std::min(m_ranges.plan.stages, std::max<Index>(slots, 100))));
    m_slots->setPageStep(1);
    m_slots->setValue(static_cast<int>(std::min<Index>(slots, m_slots->maximum())));
    m_slots->setEnabled(m_ranges.plan.stages > 1);
    if (!m_budgetText->isModified())
        m_budgetText->setText(qs(formatBytes(budget)));
    if (!m_slotsText->isModified())
        m_slotsText->setText(QString::number(slots));
}

Index PlanSliders::budgetAt(int position) const {
    const Index span = m_ranges.plan.plainPeakBytes - m_ranges.leastPeakBytes;
    const double share = static_cast<double>(position) / std::max(1, m_budget->maximum());
    return m_ranges.leastPeakBytes + std::llround(share * static_cast<double>(span));
}

PlanRequest PlanSliders::requestAt(const QSlider* slider) const {
    PlanRequest request = m_workbench.pipeline.planRequest();
    if (slider == m_budget) {
        request.strategy = budgetedStrategy(m_workbench);
        request.budget = Budget{static_cast<double>(budgetAt(slider->value()))};
    } else {
        request.strategy = strategyTaking(StrategyRow::Setting::Slots, request.strategy);
        request.slots = slider->value();
    }
    return request;
}

void PlanSliders::showNumbers(const QSlider* slider) {
    if (slider == m_budget)
        m_budgetText->setText(qs(formatBytes(budgetAt(slider->value()))));
    else
        m_slotsText->setText(QString::number(slider->value()));
}

void PlanSliders::moved(QSlider* slider) {
    showNumbers(slider);
    if (!slider->isSliderDown())
        return commit(slider);
    m_waiting = requestAt(slider);
    sendPreview();
}

void PlanSliders::sendPreview() {
    if (m_previewing || !m_waiting || !m_workbench.pipeline.isCurrent())
        return;
    m_previewing = true;
    m_workbench.pipeline.previewPlan(*std::exchange(m_waiting, {}));
}

void PlanSliders::commit(QSlider* slider) {
    m_waiting.reset();
    const PlanRequest request = requestAt(slider);
    const std::string before = m_workbench.document.text();
    if (slider == m_budget)
        chooseBudget(m_workbench, request.strategy, request.budget);
    else
        chooseSlots(m_workbench, *request.slots);
    // A drag that ends where it began edits nothing, and its last preview must still give way.
    if (m_workbench.document.text() == before)
        m_workbench.pipeline.previewPlan(request);
}

void PlanSliders::takeTypedBudget() {
    if (!m_budgetText->isModified())
        return;
    m_budgetText->setModified(false);
    const std::string text = plainNumber(m_budgetText->text()).toStdString();
    try {
        chooseBudget(m_workbench, budgetedStrategy(m_workbench),
                     text.empty() ? std::optional<Budget>() : Budget::parse(text));
    } catch (const Error& error) {
        Q_EMIT m_workbench.message(qs(error.what()));
    }
    refresh();
}

void PlanSliders::takeTypedSlots() {
    if (!m_slotsText->isModified())
        return;
    m_slotsText->setModified(false);
    if (const int slots = m_slotsText->text().toInt(); slots >= 1)
        chooseSlots(m_workbench, slots);
    else
        Q_EMIT m_workbench.message(tr("The number of slots must be a whole number, 1 or more."));
    refresh();
}

} // namespace tapewalk::ui
