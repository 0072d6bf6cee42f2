#include "ui/panels/keys/keys_panel.h"

#include "ui/panels/controls.h"
#include "ui/theme/notation.h"

#include <QCheckBox>
#include <QFontInfo>
#include <QKeyEvent>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollArea>
#include <QScrollBar>
#include <QVBoxLayout>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tapewalk::ui {
namespace {

constexpr std::size_t mostKeysAround = 8;
constexpr std::size_t mostKeysInAll = 48;

} // namespace

KeyChart::KeyChart() : Chart(tr("Tangent keys")) {
    setFocusPolicy(Qt::StrongFocus);
}

void KeyChart::setFigure(KeyFigure figure) {
    m_figure = std::move(figure);
    setMinimumSize(static_cast<int>(m_figure.size().width()),
                   static_cast<int>(std::ceil(m_figure.size().height())));
    redraw();
    if (!chosen())
        choose(nullptr);
}

const KeyFigure::Chip* KeyChart::chosen() const {
    const auto& chips = m_figure.chips();
    const auto found =
        std::ranges::find(chips, m_entry.value_or(SIZE_MAX), &KeyFigure::Chip::entry);
    return found == chips.end() ? nullptr : &*found;
}

void KeyChart::choose(const KeyFigure::Chip* chip) {
    const std::optional<std::size_t> entry = chip ? std::optional(chip->entry) : std::nullopt;
    if (std::exchange(m_entry, entry) == entry)
        return;
    setAccessibleDescription(chip ? chip->meaning : QString());
    update();
    Q_EMIT choiceChanged();
}

const KeyFigure::Chip* KeyChart::chipAt(QPointF point) const {
    const auto& chips = m_figure.chips();
    const auto found = std::ranges::find_if(
        chips, [&](const KeyFigure::Chip& chip) { return chip.rect.contains(point); });
    return found == chips.end() ? nullptr : &*found;
}

void KeyChart::paintBody(QPainter& painter, const QSizeF&) const {
    m_figure.paint(painter);
}

void KeyChart::paintOverlay(QPainter& painter, const QSizeF&) const {
    if (const KeyFigure::Chip* chip = chosen()) {
        painter.setPen(QPen(theme().accent, 2));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(chip->rect.adjusted(-2, -2, 2, 2), 8, 8);
    }
}

QString KeyChart::tipAt(const QPointF& point) const {
    const KeyFigure::Chip* chip = chipAt(point);
    return chip ? chip->meaning : QString();
}

void KeyChart::mousePressEvent(QMouseEvent* event) {
    const KeyFigure::Chip* chip = chipAt(event->position());
    choose(chip == chosen() ? nullptr : chip);
}

/// Past either end, no key is chosen.
void KeyChart::keyPressEvent(QKeyEvent* event) {
    const bool down = event->key() == Qt::Key_Down;
    if (!down && event->key() != Qt::Key_Up)
        return Chart::keyPressEvent(event);
    const auto& chips = m_figure.chips();
    const std::size_t places = chips.size() + 1;
    const std::size_t now = chosen() ? chosen() - chips.data() : chips.size();
    const std::size_t next = (now + (down ? 1 : places - 1)) % places;
    choose(next < chips.size() ? &chips[next] : nullptr);
}

KeysPanel::KeysPanel(Workbench& workbench)
    : Panel(workbench, Change::Cursor | Change::Selection | Change::Values | Change::Theme),
      m_chart(new KeyChart), m_scroller(new QScrollArea), m_meaning(captionLabel()),
      m_all(new QCheckBox(tr("Show every pass"))) {
    m_scroller->setWidget(m_chart);
    m_scroller->setWidgetResizable(true);
    m_scroller->setFrameShape(QFrame::NoFrame);
    m_scroller->setFocusPolicy(Qt::NoFocus);
    m_scroller->installEventFilter(this);
    m_meaning->hide();
    m_all->setToolTip(tr("Shows all the keys that have been made so far, and not only those of the "
                         "passes that reach the selected node."));
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(m_scroller, 1);
    column->addWidget(m_meaning);
    column->addWidget(controlRow({m_all}));
    setFocusProxy(m_chart);
    connect(m_all, &QCheckBox::toggled, this, [this] { invalidate(Change::Selection); });
    connect(m_chart, &KeyChart::choiceChanged, this, &KeysPanel::showChoice);
}

void KeysPanel::refresh(Changes changes) {
    if (!walk())
        return;
    if (changes & Change::Graph)
        m_chart->choose(nullptr);
    if (changes & Change::Plan)
        m_finder.emplace(m_passes.emplace(walk()));
    if (!m_passes)
        return;
    const KeyFigure::Subject shown = subject();
    const QSize room = m_scroller->maximumViewportSize();
    QFont large = font();
    large.setPixelSize(std::max(QFontInfo(large).pixelSize(), room.width() >= 400 ? 15 : 0));
    KeyFigure figure(*m_passes, shown, large, room.width());
    if (figure.size().height() > room.height())
        figure = KeyFigure(*m_passes, shown, large,
                           room.width() - m_scroller->verticalScrollBar()->sizeHint().width());
    m_chart->setPlaceholder({});
    m_chart->setFigure(std::move(figure));
}

KeyFigure::Subject KeysPanel::subject() const {
    KeyFigure::Subject shown{.snapshot = snapshot(), .node = debugger().subject()};
    if (!m_passes || !m_finder)
        return shown;
    // While a rule is stepped through, the expansion that it is filling in stays in view.
    if (shown.node)
        shown.expansion = m_passes->expand(
            snapshot(), debugger().selection() ? shown.node : m_passes->served(shown.node),
            mathStyle());
    shown.chains =
        m_all->isChecked() || !shown.node
            ? m_finder->all(snapshot(), m_all->isChecked() ? mostKeysInAll : mostKeysAround)
            : m_finder->around(snapshot(), shown.node, shown.expansion, mostKeysAround);
    return shown;
}

void KeysPanel::showChoice() {
    const KeyFigure::Chip* chip = m_chart->chosen();
    m_meaning->setText(chip ? chip->meaning : QString());
    m_meaning->setVisible(chip != nullptr);
    if (chip)
        m_scroller->ensureVisible(qRound(chip->rect.center().x()), qRound(chip->rect.center().y()));
    debugger().setHighlighted(chip && m_finder && !isStale() ? m_finder->nodesOf(chip->entry)
                                                             : std::vector<NodeId>());
}

void KeysPanel::hideEvent(QHideEvent* event) {
    Panel::hideEvent(event);
    m_chart->choose(nullptr);
}

bool KeysPanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Resize)
        invalidate(Change::Theme);
    return Panel::eventFilter(watched, event);
}

} // namespace tapewalk::ui
