#pragma once

#include <QRectF>
#include <QTransform>
#include <QVariantAnimation>

namespace tapewalk::ui {

/// Which part of a scene fills a view, and how it gets from one part to another. It never loses
/// sight of the scene altogether.
class Camera : public QObject {
    Q_OBJECT

public:
    enum class Motion : std::uint8_t { Jump, Glide };

    static constexpr double zoomStep = 1.25;
    static constexpr double usualGreatestFit = 1.75;
    /// In the view's pixels, around a fitted scene.
    static constexpr double viewMargin = 6;

    explicit Camera(QObject* parent = nullptr);

    /// Neither moves the picture, unless that has gone out of sight.
    void setView(const QRectF& view);
    void setSceneBounds(const QRectF& bounds);

    double zoom() const { return m_pose.zoom; }
    /// From the scene to the view.
    QTransform transform() const;
    QPointF toScene(QPointF point) const { return (point - m_pose.shift) / m_pose.zoom; }
    QRectF toView(const QRectF& rect) const { return transform().mapRect(rect); }
    QRectF visibleArea() const { return {toScene(m_view.topLeft()), m_view.size() / m_pose.zoom}; }
    /// The zoom at which the whole scene is in view.
    double fittingZoom() const;
    void setGreatestFittingZoom(double zoom) { m_greatestFit = zoom; }
    bool isGliding() const { return m_glide.state() == QAbstractAnimation::Running; }

    // What the user does.
    void panBy(QPointF pixels);
    void panTo(QPointF centre) { panBy(viewCentre() - transform().map(centre)); }
    /// Keeps the point under `pivot` where it is.
    void zoomBy(double factor, QPointF pivot);
    void zoomBy(double factor) { zoomBy(factor, viewCentre()); }

    /// Brings a point of the scene to a point of the view.
    void pin(QPointF point, QPointF to) { moveTo({to - point * zoom(), zoom()}, Motion::Jump); }
    void lookAt(QPointF centre, double zoom, Motion motion = Motion::Jump);
    void fit(Motion motion = Motion::Jump) { lookAt(m_bounds.center(), fittingZoom(), motion); }
    /// Centres `rect` at that zoom, as far as can be done without showing space past the scene.
    void frame(const QRectF& rect, double zoom, Motion motion = Motion::Jump);
    /// The same at the present zoom, along each axis on which `rect` is not in view already.
    void reveal(const QRectF& rect);

Q_SIGNALS:
    void moved();
    /// The user moved it.
    void steered();

private:
    struct Pose {
        QPointF shift;
        double zoom = 1;
    };

    QPointF viewCentre() const { return m_view.center(); }
    QPointF withinScene(QPointF centre, double zoom) const;
    Pose destination() const { return isGliding() ? m_target : m_pose; }
    void moveTo(Pose pose, Motion motion);
    void take(Pose pose);

    QRectF m_view{0, 0, 1, 1};
    QRectF m_bounds;
    double m_greatestFit = usualGreatestFit;
    Pose m_pose;
    Pose m_start;
    Pose m_target;
    QVariantAnimation m_glide;
};

} // namespace tapewalk::ui
