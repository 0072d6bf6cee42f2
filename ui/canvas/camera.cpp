#include "ui/canvas/camera.h"

#include <QLineF>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

constexpr double greatestZoom = 6;
/// How many of the view's pixels always show a part of the scene.
constexpr double leastInView = 60;

/// `value` within [low, high], or their middle if they have crossed.
double between(double low, double value, double high) {
    return low > high ? (low + high) / 2 : std::clamp(value, low, high);
}

} // namespace

Camera::Camera(QObject* parent) : QObject(parent) {
    m_glide.setStartValue(0.0);
    m_glide.setEndValue(1.0);
    m_glide.setDuration(180);
    m_glide.setEasingCurve(QEasingCurve::OutCubic);
    connect(&m_glide, &QVariantAnimation::valueChanged, this, [this](const QVariant& value) {
        const double share = value.toDouble();
        take({m_start.shift + (m_target.shift - m_start.shift) * share,
              std::lerp(m_start.zoom, m_target.zoom, share)});
    });
}

void Camera::setView(const QRectF& view) {
    m_view = {view.topLeft(), view.size().expandedTo({1, 1})};
    take(m_pose);
}

void Camera::setSceneBounds(const QRectF& bounds) {
    m_bounds = bounds;
    take(m_pose);
}

QTransform Camera::transform() const {
    return {m_pose.zoom, 0, 0, m_pose.zoom, m_pose.shift.x(), m_pose.shift.y()};
}

double Camera::fittingZoom() const {
    if (m_bounds.isEmpty())
        return 1;
    const QSizeF room = (m_view.size() - QSizeF(2 * viewMargin, 2 * viewMargin)).expandedTo({1, 1});
    return std::min(
        {room.width() / m_bounds.width(), room.height() / m_bounds.height(), m_greatestFit});
}

void Camera::panBy(QPointF pixels) {
    moveTo({m_pose.shift + pixels, m_pose.zoom}, Motion::Jump);
    emit steered();
}

void Camera::zoomBy(double factor, QPointF pivot) {
    const double zoom =
        std::clamp(m_pose.zoom * factor, std::min(0.2, fittingZoom() / 2), greatestZoom);
    moveTo({pivot - toScene(pivot) * zoom, zoom}, Motion::Jump);
    emit steered();
}

void Camera::lookAt(QPointF centre, double zoom, Motion motion) {
    moveTo({viewCentre() - centre * zoom, zoom}, motion);
}

QPointF Camera::withinScene(QPointF centre, double zoom) const {
    const QPointF half = (viewCentre() - m_view.topLeft() - QPointF(viewMargin, viewMargin)) / zoom;
    return {between(m_bounds.left() + half.x(), centre.x(), m_bounds.right() - half.x()),
            between(m_bounds.top() + half.y(), centre.y(), m_bounds.bottom() - half.y())};
}

void Camera::frame(const QRectF& rect, double zoom, Motion motion) {
    lookAt(withinScene(rect.center(), zoom), zoom, motion);
}

void Camera::reveal(const QRectF& rect) {
    const Pose pose = destination();
    const double margin = viewMargin / pose.zoom;
    const QRectF view =
        QRectF((m_view.topLeft() - pose.shift) / pose.zoom, m_view.size() / pose.zoom)
            .adjusted(margin, margin, -margin, -margin);
    if (view.contains(rect))
        return;
    const QPointF centred = withinScene(rect.center(), pose.zoom);
    const bool inWidth = view.left() <= rect.left() && rect.right() <= view.right();
    const bool inHeight = view.top() <= rect.top() && rect.bottom() <= view.bottom();
    lookAt({inWidth ? view.center().x() : centred.x(), inHeight ? view.center().y() : centred.y()},
           pose.zoom, Motion::Glide);
}

void Camera::moveTo(Pose pose, Motion motion) {
    // A glide over more than a view's length shows nothing but a blur, and one that is overtaken
    // again and again, as when a key is held, never arrives.
    const double distance =
        QLineF(toScene(viewCentre()), (viewCentre() - pose.shift) / pose.zoom).length() * pose.zoom;
    const bool glides = motion == Motion::Glide && !isGliding() &&
                        distance < std::max(m_view.width(), m_view.height());
    m_glide.stop();
    m_start = m_pose;
    m_target = pose;
    if (glides)
        m_glide.start();
    else
        take(pose);
}

void Camera::take(Pose pose) {
    const QRectF scene(m_bounds.topLeft() * pose.zoom, m_bounds.size() * pose.zoom);
    // Whole pixels keep lines and type looking the same as the picture slides.
    m_pose = {{std::round(between(leastInView - scene.right(), pose.shift.x(),
                                  m_view.width() - leastInView - scene.left())),
               std::round(between(m_view.top() + leastInView - scene.bottom(), pose.shift.y(),
                                  m_view.bottom() - leastInView - scene.top()))},
              pose.zoom};
    emit moved();
}

} // namespace tapewalk::ui
