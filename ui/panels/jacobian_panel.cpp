#include "ui/panels/jacobian_panel.h"

#include "ui/document/wording.h"
#include "ui/panels/controls.h"
#include "ui/panels/number_grid.h"
#include "ui/theme/text.h"

#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

constexpr Index mostJacobianCells = 2'000'000;
constexpr Index mostJacobianSweeps = 512;

} // namespace

JacobianPanel::JacobianPanel(Workbench& workbench)
    : Panel(workbench, Change::Values), m_next(new QPushButton(tr("Next Pass"))),
      m_all(new QPushButton(tr("All Passes"))), m_grid(new NumberGrid(tr("Jacobian"))),
      m_caption(captionLabel()) {
    m_next->setToolTip(tr("Differentiates once more, to fill the next row or column."));
    m_grid->setToolTip(tr("Each cell is the derivative of one output (its row) with respect to one "
                          "input (its column)."));
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(controlRow({m_next, m_all}));
    column->addWidget(m_grid, 1);
    column->addWidget(m_caption);
    setFocusProxy(m_next);
    connect(m_next, &QPushButton::clicked, this,
            [this] { fillTo(std::ssize(m_jacobian.sweeps) + 1); });
    connect(m_all, &QPushButton::clicked, this, [this] { fillTo(mostSweeps()); });
    connect(m_grid, &NumberGrid::picked, this, [this](Index row, Index at) {
        walkSweep(m_jacobian.mode == Mode::Reverse ? row : at);
    });
}

void JacobianPanel::refresh(Changes changes) {
    if (const QString lack = Wording::lackOfNumbers(snapshot()); !lack.isEmpty()) {
        m_worker.cancel();
        present({});
        return m_caption->setText(lack);
    }
    if (changes & Change::Document || walk()->joint().mode != m_jacobian.mode)
        m_wanted = 1;
    if (changes & Change::Graph || m_jacobian.rows.blocks.empty()) {
        m_worker.cancel();
        present(emptyJacobian(walk()->joint()));
        fillTo(m_wanted);
    }
}

Index JacobianPanel::mostSweeps() const {
    const Index length = m_jacobian.found().size;
    return length == 0 ? 0
                       : std::min({m_jacobian.seeded().size, mostJacobianCells / length,
                                   mostJacobianSweeps});
}

void JacobianPanel::fillTo(Index count) {
    m_wanted = std::max<Index>(count, 1);
    if (mostSweeps() == 0)
        return;
    m_worker.start(
        [jacobian = m_jacobian, count = std::min(count, mostSweeps()),
         source = pipeline().source()](const std::stop_token& stop) {
            return withSweeps(
                jacobian, count, [&] { return source.read(stop); }, source.request(), stop);
        },
        [this](Jacobian filled) { present(std::move(filled)); },
        [this](const Error& error) { m_caption->setText(qs(error.what())); });
}

void JacobianPanel::present(Jacobian jacobian) {
    m_jacobian = std::move(jacobian);
    double limit = 0;
    for (const std::vector<double>& sweep : m_jacobian.sweeps)
        for (const double value : sweep)
            limit = std::isfinite(value) ? std::max(limit, std::abs(value)) : limit;
    m_grid->setContent(
        {m_jacobian.rows.size, m_jacobian.columns.size,
         [this](Index row, Index column) { return m_jacobian.at(row, column); }, limit,
         [this](Index row) { return "∂" + qs(m_jacobian.rows.label(row)); },
         [this](Index column) { return "/∂" + qs(m_jacobian.columns.label(column)); }});
    const std::optional<Index> walked = walkedSweep();
    m_grid->setCurrent(!walked                            ? std::optional<NumberGrid::Cell>()
                       : m_jacobian.mode == Mode::Reverse ? NumberGrid::Cell{*walked, -1}
                                                          : NumberGrid::Cell{-1, *walked});
    m_next->setEnabled(std::ssize(m_jacobian.sweeps) < mostSweeps());
    m_all->setEnabled(m_next->isEnabled());
    describeProgress();
}

void JacobianPanel::describeProgress() {
    if (m_jacobian.rows.size == 0 || m_jacobian.columns.size == 0)
        return m_caption->setText(tr("The inputs or the outputs have no elements."));
    QString text =
        (m_jacobian.mode == Mode::Reverse ? tr("Each backward pass fills one row. Done: %1 of %2. "
                                               "Forward mode would need %3, one for each column.")
                                          : tr("Each forward pass fills one column. Done: %1 of "
                                               "%2. Reverse mode would need %3, one for each row."))
            .arg(m_jacobian.sweeps.size())
            .arg(m_jacobian.seeded().size)
            .arg(m_jacobian.found().size);
    if (mostSweeps() < m_jacobian.seeded().size)
        text += tr(" This matrix is large, so at most %1 passes are made.").arg(mostSweeps());
    m_caption->setText(text + tr(" Click a cell to step through its pass."));
}

std::optional<Index> JacobianPanel::walkedSweep() const {
    if (m_jacobian.seeded().size == 0 || isStale() || !walk()->joint().seed)
        return {};
    const JointGraph& joint = walk()->joint();
    const std::string& name = joint.mode == Mode::Reverse ? joint.outputs[joint.chosen].name
                                                          : joint.names.label(joint.direction);
    const auto block =
        std::ranges::find(m_jacobian.seeded().blocks, name, &Jacobian::Axis::Block::name);
    if (block == m_jacobian.seeded().blocks.end())
        return {};
    const Tensor& seed = pipeline().source().options.seed;
    if (!seed)
        return block->type.size() == 1 ? std::optional(block->first) : std::nullopt;
    const std::vector<double> elements = seed.toDoubles();
    const Index sweep = block->first + (std::ranges::max_element(elements) - elements.begin());
    return !elements.empty() && seed.identicalTo(m_jacobian.seedOf(sweep)) ? std::optional(sweep)
                                                                           : std::nullopt;
}

void JacobianPanel::walkSweep(Index sweep) {
    const Jacobian::Axis::Block& block = m_jacobian.seeded().blockAt(sweep);
    m_wanted = std::max(m_wanted, sweep + 1);
    pipeline().chooseSubject(block.name,
                             block.type.size() == 1 ? Tensor() : m_jacobian.seedOf(sweep));
}

} // namespace tapewalk::ui
