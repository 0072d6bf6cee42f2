#pragma once

#include "ui/document/panel.h"
#include "ui/panels/chart.h"
#include "ui/panels/checkpointing/lab.h"

namespace tapewalk::ui {

/// Every strategy's memory, overlaid. Time is counted in first runs, so the curves line up.
class CurvesChart : public Chart {
    Q_OBJECT

public:
    CurvesChart();

    /// `turn` is the share of the first runs that the forward pass takes.
    void setResults(Lab::Results results, CheckpointingStrategy current, double turn);

protected:
    ChartLegend legend() const override;
    void paintBody(QPainter& painter, const QSizeF& size) const override;

private:
    Lab::Results m_results;
    CheckpointingStrategy m_current = CheckpointingStrategy::None;
    double m_turn = 1;
};

/// Extra work against peak memory: each strategy, Auto's frontier, and the bound below which no
/// plan can be. A click chooses a strategy, or a budget for Auto.
class TradeOffChart : public Chart {
    Q_OBJECT

public:
    TradeOffChart();

    /// The frontier may be empty.
    void setResults(Lab::Results results, CheckpointingStrategy current,
                    std::vector<FrontierPoint> frontier);
    /// Where a strategy that has a plan is marked.
    QPointF pointOf(CheckpointingStrategy strategy) const;

Q_SIGNALS:
    void strategyClicked(tapewalk::CheckpointingStrategy strategy);
    void budgetClicked(tapewalk::Index bytes);

protected:
    ChartLegend legend() const override;
    void paintBody(QPainter& painter, const QSizeF& size) const override;
    QString tipAt(const QPointF& point) const override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct Axes {
        QRectF plot;
        ChartScale bytes;
        ChartScale percent;
        double percentPerFlop = 0;

        /// Held within the plot.
        QPointF operator()(Index peakBytes, Index flops) const;
    };

    Axes axesFor(const QSizeF& size) const;
    const Lab::Entry* entryAt(const QPointF& point) const;
    void paintFrontier(QPainter& painter, const Axes& axes) const;
    void paintStrategies(QPainter& painter, const Axes& axes) const;

    /// Only the entries that have a plan.
    Lab::Results m_results;
    CheckpointingStrategy m_current = CheckpointingStrategy::None;
    std::vector<FrontierPoint> m_frontier;
};

class ComparisonPanel : public Panel {
    Q_OBJECT

public:
    explicit ComparisonPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    CurvesChart* m_curves;
    TradeOffChart* m_tradeOff;
};

} // namespace tapewalk::ui
