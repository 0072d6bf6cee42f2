#include "ui/canvas/minimap.h"

#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>

namespace tapewalk::ui {
namespace {

constexpr int mapBorder = 4;
constexpr QSizeF largestMap(140, Minimap::fixedHeight - 2 * mapBorder);
constexpr int narrowestMap = 48;

} // namespace

Minimap::Minimap(Camera& camera, QWidget* parent) : QWidget(parent), m_camera(camera) {
    setAccessibleName(tr("Minimap"));
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_NoMousePropagation);
    hide();
}

void Minimap::setScene(std::shared_ptr<const Scene> scene) {
    if (scene == m_scene)
        return;
    m_scene = std::move(scene);
    m_current = {};
    m_background = {};
    if (m_scene && !m_scene->bounds.isEmpty()) {
        const QSize inside =
            m_scene->bounds.size().scaled(largestMap, Qt::KeepAspectRatio).toSize();
        resize(std::max(inside.width(), narrowestMap) + 2 * mapBorder, fixedHeight);
    }
}

void Minimap::setCurrent(BoxId box) {
    m_current = box;
    update();
}

QTransform Minimap::fromScene() const {
    const QRectF& bounds = m_scene->bounds;
    // A scene that is long and thin is stretched, but only so far that its boxes stay boxes.
    const QSizeF room = QSizeF(size()) - QSizeF(2 * mapBorder, 2 * mapBorder);
    const QSizeF exact = bounds.size().scaled(room, Qt::KeepAspectRatio);
    QRectF inside({}, (2 * exact).expandedTo({16, 16}).boundedTo(room));
    inside.moveCenter(QRectF(rect()).center());
    return QTransform::fromTranslate(inside.left(), inside.top())
        .scale(inside.width() / bounds.width(), inside.height() / bounds.height())
        .translate(-bounds.left(), -bounds.top());
}

void Minimap::paintBackground() {
    constexpr std::size_t mostBoxes = 3000;
    m_background = QPixmap(size() * devicePixelRatio());
    m_background.setDevicePixelRatio(devicePixelRatio());
    m_background.fill(Qt::transparent);
    QPainter painter(&m_background);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().border);
    painter.setBrush(withAlpha(theme().base, 0.94));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
    painter.setTransform(fromScene());
    if (m_scene->boxes.size() <= mostBoxes)
        for (const Box& box : m_scene->boxes)
            painter.fillRect(box.rect, theme().edge);
    else
        for (const Tile& tile : m_scene->tiles)
            painter.fillRect(tile.body, withAlpha(theme().edge, 0.6));
}

void Minimap::paintEvent(QPaintEvent*) {
    if (m_background.size() != size() * devicePixelRatio())
        paintBackground();
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_background);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().accent);
    painter.setBrush(withAlpha(theme().accent, 0.12));
    const QRectF view = fromScene().mapRect(m_camera.visibleArea()).adjusted(-1, -1, 1, 1);
    painter.drawRect(view & QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5));
    if (m_current) {
        painter.setPen(theme().base);
        painter.setBrush(theme().cursor);
        painter.drawEllipse(fromScene().map((*m_scene)[m_current].rect.center()), 3.5, 3.5);
    }
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() & Qt::LeftButton)
        m_camera.panTo(fromScene().inverted().map(event->position()));
}

void Minimap::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        m_background = {};
}

} // namespace tapewalk::ui
