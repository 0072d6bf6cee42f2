#pragma once

#include "ui/document/panel.h"
#include "ui/panels/tensor/digest.h"

class QComboBox;
class QFormLayout;
class QLabel;
class QSlider;
class QStackedWidget;

namespace tapewalk::ui {

class NumberGrid;
class TensorHeatView;
class TensorHistogram;

/// The elements of the selected node's value or derivative. The slice that it shows is the one that
/// holds the debugger's element, so its sliders move that.
class TensorPanel : public Panel {
    Q_OBJECT

public:
    explicit TensorPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    void showSlice(TensorSlice slice, const Statistics& statistics);
    void findKinks(NodeId node);
    void fitSliders(const Shape& shape, Index element);
    void moveAlong(std::size_t axis, Index coordinate);
    void copy();

    QComboBox* m_facet;
    QComboBox* m_style;
    QLabel* m_name;
    QFormLayout* m_axes;
    std::vector<QSlider*> m_sliders;
    QStackedWidget* m_views;
    NumberGrid* m_grid;
    TensorHeatView* m_heat;
    TensorHistogram* m_histogram;
    QLabel* m_caption;
    TensorSlice m_slice;
    /// Which elements of the node sit on a kink. No tensor if none is known to.
    Tensor m_kinks;
    NodeId m_kinksOf;
    Worker m_worker;
    Worker m_kinkFinder;
};

} // namespace tapewalk::ui
