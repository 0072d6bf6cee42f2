#pragma once

#include "ui/canvas/lettering.h"
#include "ui/theme/theme.h"

#include <QImage>

namespace tapewalk::ui {

/// A word on a box's border, or a number on a wire.
struct Badge {
    QString text;
    QColor colour;
    bool filled = false;
    /// What it says where there is no room for `text`. If empty, it is then left out.
    QString brief;
};

/// How a box's state is shown. Each differs from the others by more than colour.
struct Look {
    Theme::Swatch swatch;
    Qt::PenStyle line = Qt::SolidLine;
    double lineWidth = 1.2;

    static Look of(NodeState::Status status, const Theme& colours);
};

/// One shape, text or image of the picture. The screen, the pictures and the web page all draw
/// these, so what goes where is decided once.
struct Mark {
    enum class Kind : std::uint8_t { Plate, Text, Image };

    Kind kind = Kind::Plate;
    /// A text that is wider than this is condensed to fit.
    QRectF rect;
    /// A plate's fill and border, either of which may be invalid, or the colour of a text.
    Look look;
    double radius = 0;
    QString text;
    Lettering::Style style = Lettering::Formula;
    QImage image;
};
using Marks = std::vector<Mark>;

/// Writes marks, each within the place that it is given.
struct Scribe {
    static constexpr double badgeHeight = 15;
    static constexpr double foldSignRoom = 16;

    const Theme& colours;
    const Lettering& lettering;
    Marks marks;

    void plate(const QRectF& rect, const Look& look, double radius);
    void fill(const QRectF& rect, const QColor& colour, double radius = 0);
    /// Where a number will be, or where one is still growing.
    void slot(const QRectF& rect, const QColor& colour);
    void image(const QRectF& rect, const QImage& image);
    /// Gives the width that it took.
    double text(const QRectF& place, const QString& text, Lettering::Style style,
                const QColor& colour, Qt::AlignmentFlag side = Qt::AlignLeft);
    /// With up to `digits` digits: as many as there is room for.
    QString numberWithin(double value, int digits, Lettering::Style style, double room) const;
    /// The title, with its middle left out if need be, and the first of `asides` that then fits.
    void heading(const QRectF& line, const QString& title, Lettering::Style style,
                 const QStringList& asides, const QColor& colour);
    /// At the start of `line`: the sign that a group folds or unfolds.
    void foldSign(const QRectF& line, bool folded);

    double widthOfBadge(const QString& text) const;
    void badge(const QRectF& rect, const Badge& badge);
    /// Side by side in `line`. The first have first claim on the room.
    void badges(const QRectF& line, std::vector<Badge> badges, Qt::AlignmentFlag side);
};

} // namespace tapewalk::ui
