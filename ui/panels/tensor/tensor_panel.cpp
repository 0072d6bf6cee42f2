#include "ui/panels/tensor/tensor_panel.h"

#include "engine/debugger/explanation.h"
#include "engine/debugger/local_rule.h"
#include "engine/tensor/number_text.h"
#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/panels/number_grid.h"
#include "ui/panels/tensor/digest_views.h"
#include "ui/theme/icons.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <QClipboard>
#include <QComboBox>
#include <QFormLayout>
#include <QGuiApplication>
#include <QLabel>
#include <QSlider>
#include <QStackedWidget>
#include <QToolButton>

namespace tapewalk::ui {

TensorPanel::TensorPanel(Workbench& workbench)
    : Panel(workbench,
            Change::Cursor | Change::Selection | Change::Values | Change::Error | Change::Theme),
      m_facet(new QComboBox), m_style(new QComboBox), m_name(plainLabel({}, "heading")),
      m_axes(new QFormLayout), m_views(new QStackedWidget), m_grid(new NumberGrid(tr("Elements"))),
      m_heat(new TensorHeatView), m_histogram(new TensorHistogram), m_caption(captionLabel()) {
    m_facet->addItems({tr("Value"), Wording::derivative(Mode::Reverse)});
    m_facet->setAccessibleName(tr("Value or derivative"));
    m_style->addItems({tr("Numbers"), tr("Heat map")});
    m_style->setAccessibleName(tr("Numbers or heat map"));
    m_name->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* copier = new QToolButton;
    copier->setIcon(icon("copy"));
    copier->setText(tr("Copy"));
    copier->setToolTip(
        tr("Copies these numbers with all their digits, to paste into a spreadsheet."));
    m_histogram->hide();
    m_views->addWidget(m_grid);
    m_views->addWidget(m_heat);
    m_axes->setContentsMargins(8, 0, 8, 3);
    m_axes->setVerticalSpacing(2);
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(controlRow({m_name, copier}, m_name));
    column->addWidget(controlRow({m_facet, m_style}));
    column->addLayout(m_axes);
    column->addWidget(m_views, 1);
    column->addWidget(m_histogram);
    column->addWidget(m_caption);
    setFocusProxy(m_facet);

    connect(m_facet, &QComboBox::currentIndexChanged, this,
            [this] { invalidate(Change::Selection); });
    connect(m_style, &QComboBox::currentIndexChanged, m_views, &QStackedWidget::setCurrentIndex);
    connect(copier, &QToolButton::clicked, this, &TensorPanel::copy);
    connect(m_grid, &NumberGrid::picked, this,
            [this](Index row, Index at) { debugger().setElement(m_slice.position(row, at)); });
    connect(m_heat, &TensorHeatView::picked, this, [this](Index position) {
        if (position < m_slice.size())
            debugger().setElement(m_slice.offset + position);
    });
}

void TensorPanel::refresh(Changes changes) {
    const NodeId node = debugger().subject();
    const Facet facet = m_facet->currentIndex() == 0 ? Facet::Value : Facet::Derivative;
    const Reading reading = node ? snapshot().read(node, facet, true) : Reading();
    m_name->setText(node ? Wording::label(*walk(), node) + "  " +
                               qs(typeLabel(walk()->graph()[node]))
                         : QString());
    m_name->setToolTip(plainTip(m_name->text()));
    if (node != m_kinksOf || changes & (Change::Values | Change::Error))
        findKinks(node);
    if (walk())
        m_facet->setItemText(1, Wording::derivative(walk()->joint().mode));
    if (reading.kind != Reading::Kind::Known || !reading.tensor || reading.tensor.size() == 0) {
        showSlice({}, {});
        fitSliders({}, 0);
        m_caption->setText(
            node ? tr("%1: %2").arg(m_facet->currentText(), Wording::contents(reading, facet))
                 : tr("Select a node, or take a step."));
        return;
    }
    const Tensor& tensor = reading.tensor;
    const Index element = debugger().element() % tensor.size();
    showSlice(TensorSlice::around(tensor, element), reading.statistics);
    fitSliders(tensor.shape(), element);
    const Index within = element - m_slice.offset;
    m_grid->setCurrent(NumberGrid::Cell{within / m_slice.columns, within % m_slice.columns});
    m_heat->setCurrent(within);
    m_caption->setText(
        tr("%1 = %2%3")
            .arg(facet == Facet::Value ? qs(valueName(walk()->joint(), node, element).text)
                                       : derivativeText(walk()->joint(), node, element),
                 qs(formatExact(tensor, element)),
                 (tensor.size() > 1 ? '\n' + Wording::spread(reading.statistics) : QString()) +
                     (m_kinks && m_kinks.at(element) != 0
                          ? tr("\nThe function has no derivative at this element, so a convention "
                               "is used.")
                          : QString())));
}

void TensorPanel::findKinks(NodeId node) {
    m_kinksOf = node;
    m_kinks = {};
    m_kinkFinder.cancel();
    if (!node || !walk()->graph()[node].op->kinks || !pipeline().values() || pipeline().busy())
        return;
    m_kinkFinder.start([values = pipeline().values(), node](
                           const std::stop_token& stop) { return kinkMask(*values, node, stop); },
                       [this, shape = walk()->graph()[node].type.shape](const Tensor& mask) {
                           m_kinks = mask && mask.shape() == shape ? mask : Tensor();
                           m_grid->viewport()->update();
                           invalidate(Change::Selection);
                       });
}

void TensorPanel::showSlice(TensorSlice slice, const Statistics& statistics) {
    if (slice.tensor.data() == m_slice.tensor.data() && slice.offset == m_slice.offset &&
        slice.tensor.type() == m_slice.tensor.type())
        return;
    m_slice = std::move(slice);
    m_histogram->setVisible(m_slice.tensor && m_slice.tensor.size() > 1);
    const double limit = std::max(std::abs(statistics.min), std::abs(statistics.max));
    m_grid->setContent({m_slice.rows,
                        m_slice.columns,
                        [this](Index row, Index column) {
                            return m_slice.tensor.at(m_slice.position(row, column));
                        },
                        limit,
                        {},
                        {},
                        [this](Index row, Index column) {
                            return m_kinks && m_kinks.at(m_slice.position(row, column)) != 0;
                        }});
    const auto present = [=, this](TensorDigest digest) {
        m_histogram->setDigest(digest, statistics);
        m_heat->setDigest(std::move(digest), limit);
    };
    m_worker.cancel();
    const bool large = m_slice.tensor.size() > 100'000;
    present(large ? TensorDigest() : digestOf(m_slice, statistics));
    if (large)
        m_worker.start(
            [slice = m_slice, statistics](const std::stop_token& stop) {
                return digestOf(slice, statistics, stop);
            },
            present);
}

void TensorPanel::fitSliders(const Shape& shape, Index element) {
    const std::size_t further = std::max<std::size_t>(shape.size(), 2) - 2;
    for (; m_sliders.size() > further; m_sliders.pop_back())
        m_axes->removeRow(m_sliders.back());
    for (std::size_t axis = m_sliders.size(); axis < further; ++axis) {
        QSlider* slider = m_sliders.emplace_back(new QSlider(Qt::Horizontal));
        slider->setAccessibleName(tr("Axis %1").arg(axis));
        m_axes->addRow(plainLabel({}, "muted"), slider);
        connect(slider, &QSlider::valueChanged, this,
                [this, axis](int coordinate) { moveAlong(axis, coordinate); });
    }
    const std::vector<Index> coordinates = coordinatesOf(element, shape);
    for (std::size_t axis = 0; axis < further; ++axis) {
        const QSignalBlocker quiet(m_sliders[axis]);
        m_sliders[axis]->setMaximum(static_cast<int>(shape[axis] - 1));
        m_sliders[axis]->setValue(static_cast<int>(coordinates[axis]));
        auto* label = static_cast<QLabel*>(m_axes->labelForField(m_sliders[axis]));
        const QString pattern = tr("Axis %1 at %2").arg(axis);
        label->setText(pattern.arg(coordinates[axis]));
        label->setMinimumWidth(fontMetrics().horizontalAdvance(pattern.arg(shape[axis] * 10)));
    }
}

void TensorPanel::moveAlong(std::size_t axis, Index coordinate) {
    const Shape& shape = m_slice.tensor.shape();
    const Index element = debugger().element() % m_slice.tensor.size();
    debugger().setElement(element + (coordinate - coordinatesOf(element, shape)[axis]) *
                                        denseStrides(shape)[axis]);
}

void TensorPanel::copy() {
    constexpr Index mostCopied = 250'000;
    if (m_slice.size() == 0 || m_slice.size() > mostCopied) {
        emit workbench().message(
            tr("You can copy from 1 to %1 numbers. For more, use “tapewalk run --save”.")
                .arg(mostCopied));
        return;
    }
    std::string text;
    for (Index at = 0; at < m_slice.size(); ++at) {
        text += formatExact(m_slice.tensor, m_slice.offset + at);
        text += (at + 1) % m_slice.columns == 0 ? '\n' : '\t';
    }
    QGuiApplication::clipboard()->setText(qs(text));
    emit workbench().message(tr("Copied %1 × %2 numbers.").arg(m_slice.rows).arg(m_slice.columns));
}

} // namespace tapewalk::ui
