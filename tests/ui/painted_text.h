#pragma once

#include <QRectF>
#include <QString>

#include <vector>

class QWidget;

namespace tapewalk::testing {

/// A run of letters that a widget really painted, in the coordinates of its window.
struct PaintedText {
    QWidget* widget = nullptr;
    QString text;
    QRectF ink;
    /// What the painter's clip, the widget and the widgets around it let through.
    QRectF clip;
    /// The size of its type on the screen.
    double pixels = 0;
};

/// All that `window` and the visible widgets within it paint, except what is clipped away whole.
std::vector<PaintedText> paintedTexts(QWidget& window);

} // namespace tapewalk::testing
