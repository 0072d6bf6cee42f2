#pragma once

#include "ui/canvas/graph_painter.h"

#include <QImage>

namespace tapewalk::ui {

/// Anything that can be painted: the graph, or a chart. It needs a QGuiApplication, but no display.
struct Picture {
    /// In pixels at zoom 1.
    QSizeF size;
    /// Fills `size` from the painter's origin, at whatever scale the painter has.
    std::function<void(QPainter&)> paint;
};

/// Less than `scale` if the image would otherwise be too large to make.
QImage toImage(const Picture& picture, double scale = 2);
/// A whole SVG document, whose text stays text.
QByteArray toSvg(const Picture& picture);
QByteArray toPdf(const Picture& picture);
/// As ".svg", ".png" or ".pdf", by the path's ending. Throws an Error.
QByteArray pictureBytes(const Picture& picture, const QString& path);

/// The whole graph at a moment, with its legend, as the canvas paints it. For what the window
/// shows now, give it Canvas::drawing() and Canvas::moment().
Picture graphPicture(std::shared_ptr<const Drawing> drawing, Moment moment,
                     const Theme& colours = Theme::light());
/// A picture with the working of a snapshot's step below it.
Picture withWorking(const Picture& above, const Snapshot& snapshot,
                    const Theme& colours = Theme::light());

} // namespace tapewalk::ui
