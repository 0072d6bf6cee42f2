#pragma once

#include "ui/canvas/camera.h"
#include "ui/layout/scene.h"

#include <QPixmap>
#include <QWidget>

namespace tapewalk::ui {

/// The whole scene in small, with the view and the current step on it. A click or a drag moves the
/// view.
class Minimap : public QWidget {
    Q_OBJECT

public:
    Minimap(Camera& camera, QWidget* parent);

    static constexpr int fixedHeight = 48;

    /// Takes the scene's proportions, as far as it can.
    void setScene(std::shared_ptr<const Scene> scene);
    void setCurrent(BoxId box);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QTransform fromScene() const;
    void paintBackground();

    Camera& m_camera;
    std::shared_ptr<const Scene> m_scene;
    BoxId m_current;
    QPixmap m_background;
};

} // namespace tapewalk::ui
