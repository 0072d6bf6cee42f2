#pragma once

#include "ui/document/panel.h"
#include "ui/panels/chart.h"
#include "ui/panels/keys/key_figure.h"

class QCheckBox;
class QLabel;
class QScrollArea;

namespace tapewalk::ui {

/// Shows a KeyFigure. A click, or the keys Up and Down, choose one of its keys.
class KeyChart : public Chart {
    Q_OBJECT

public:
    KeyChart();

    const KeyFigure& figure() const { return m_figure; }
    void setFigure(KeyFigure figure);
    /// Null if none is chosen, or if it is no longer drawn.
    const KeyFigure::Chip* chosen() const;
    /// Null chooses none.
    void choose(const KeyFigure::Chip* chip);

Q_SIGNALS:
    void choiceChanged();

protected:
    void paintBody(QPainter& painter, const QSizeF& size) const override;
    void paintOverlay(QPainter& painter, const QSizeF& size) const override;
    QString tipAt(const QPointF& point) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    const KeyFigure::Chip* chipAt(QPointF point) const;

    KeyFigure m_figure;
    std::optional<std::size_t> m_entry;
};

/// The chains of tangent keys at the cursor, and the node there written out in its perturbations.
/// Choosing a key lights the nodes that depend on it.
class KeysPanel : public Panel {
    Q_OBJECT

public:
    explicit KeysPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;
    void hideEvent(QHideEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    KeyFigure::Subject subject() const;
    void showChoice();

    std::optional<Perturbations> m_passes;
    std::optional<KeyFinder> m_finder;
    KeyChart* m_chart;
    QScrollArea* m_scroller;
    QLabel* m_meaning;
    QCheckBox* m_all;
};

} // namespace tapewalk::ui
