#include "ui/panels/comparing/cost_card.h"

#include "engine/checkpointing/plan_analysis.h"
#include "engine/tensor/number_text.h"
#include "ui/document/wording.h"
#include "ui/theme/text.h"

#include <algorithm>

namespace tapewalk::ui {

struct CostCard::Meter {
    QString name;
    QString text;
    /// The parts of the bar, from the left.
    std::vector<std::pair<Index, QColor>> parts;
    /// How far this walk's bar will ever reach, and the further of the two.
    Index reach = 0;
    Index scale = 0;
};

CostCard::CostCard(const WalkPair& pair, std::size_t side, const Snapshot& snapshot,
                   const QFont& font, double width, const Theme& colours)
    : Figure(font) {
    const double margin = 0.7 * em();
    const double inner = width - 2 * margin;
    double y = 0.4 * em();
    const QRectF heading = write(title(pair, side), {margin, y + line() / 2}, colours.text,
                                 Qt::AlignLeft, QFont::DemiBold);
    const Event& event = snapshot.event();
    QString step = Wording::kind(event.kind).toLower();
    if (snapshot.cursor().step == snapshot.walk().timeline().lastStep())
        step = tr("finished");
    else if (event.node)
        step += ' ' + Wording::label(snapshot.walk(), event.node);
    if (const double room = inner - heading.width() - em(); room > 4 * em())
        write(elided(step, room), {width - margin, heading.center().y()}, colours.of(event.kind),
              Qt::AlignRight);
    y += line() + 0.2 * em();

    const RunningCost now = pair.costAt(snapshot).value_or(RunningCost());
    const RunningCost &whole = pair.wholeCost(side), &other = pair.wholeCost(1 - side);
    const Meter meters[] = {{tr("work"),
                             tr("%1 FLOPs").arg(qs(formatCount(static_cast<double>(now.work())))),
                             {{now.values, colours.forward},
                              {now.derivatives, colours.backward},
                              {now.recomputes, colours.recompute}},
                             whole.work(),
                             std::max(whole.work(), other.work())},
                            {tr("memory"),
                             qs(formatBytes(now.bytes)),
                             {{now.bytes, colours.activations},
                              {now.peakBytes - now.bytes, colours.tint(colours.activations, 0.3)}},
                             whole.peakBytes,
                             std::max(whole.peakBytes, other.peakBytes)}};
    const bool abreast = inner > 50 * em();
    const double meterWidth = abreast ? inner / 2 - em() : inner;
    const double nameWidth = std::max(widthOf(meters[0].name), widthOf(meters[1].name));
    drawMeter(meters[0], {margin, y, meterWidth, line()}, nameWidth, colours);
    y += abreast ? 0 : line() + 0.1 * em();
    drawMeter(meters[1], {width - margin - meterWidth, y, meterWidth, line()}, nameWidth, colours);
    y += line() + 0.2 * em();
    m_height = writeWrapped(summary(pair, side), {margin, y}, inner, colours.mutedText).bottom() +
               0.4 * em();
}

void CostCard::drawMeter(const Meter& meter, const QRectF& line, double nameWidth,
                         const Theme& colours) {
    const double y = line.center().y();
    write(meter.name, {line.left(), y}, colours.mutedText);
    const double numberRight =
        line.left() + nameWidth + widthOf(tr("%1 FLOPs").arg("888 M")) + 0.5 * em();
    write(meter.text, {numberRight, y}, colours.text, Qt::AlignRight);
    const double left = numberRight + 0.5 * em();
    const double room = line.right() - left;
    if (room <= 0)
        return;
    const auto lengthOf = [&](Index amount) {
        return room * static_cast<double>(amount) /
               static_cast<double>(std::max<Index>(meter.scale, 1));
    };
    const double height = 0.75 * em();
    double x = left;
    for (const auto& [amount, colour] : meter.parts) {
        drawBox({x, y - height / 2, lengthOf(amount), height}, 0, colour);
        x += lengthOf(amount);
    }
    drawBox({left, y - height / 2, lengthOf(meter.reach), height}, 1, Qt::NoBrush,
            QPen(colours.edge, 1));
}

QString CostCard::title(const WalkPair& pair, std::size_t side) {
    const Walk& walk = *pair.walk(side);
    if (pair.differInMode())
        return walk.joint().mode == Mode::Forward ? tr("Forward mode") : tr("Reverse mode");
    return tr("Strategy: %1").arg(qs(rowOf(walk.plan().strategy).label));
}

QString CostCard::summary(const WalkPair& pair, std::size_t side) {
    const Walk& walk = *pair.walk(side);
    const Plan& plan = walk.plan();
    if (!pair.differInMode()) {
        const QString peak = qs(formatBytes(plan.peakBytes));
        return plan.recomputeCount == 0
                   ? tr("Peak %1, no extra work.").arg(peak)
                   : tr("Peak %1, %2 extra work.")
                         .arg(peak, qs(formatShare(plan.recomputeFlops, plan.forwardFlops)));
    }
    const Index numbers = pair.inputNumbers();
    if (numbers <= 1)
        return tr("One pass gives the derivative.");
    return walk.joint().mode == Mode::Forward
               ? tr("The gradient takes %1 such passes, one for each input number.").arg(numbers)
               : tr("One pass gives the gradient for all %1 input numbers.").arg(numbers);
}

} // namespace tapewalk::ui
