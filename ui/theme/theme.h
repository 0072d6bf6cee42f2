#pragma once

#include "engine/debugger/timeline.h"

#include <QColor>
#include <QFont>

namespace tapewalk::ui {

/// Colours by meaning. The hues come from Okabe and Ito's palette for colour-blind readers, and no
/// two meanings are told apart by red against green.
struct Theme {
    /// How a node's box, or a badge, is painted.
    struct Swatch {
        QColor fill;
        QColor border;
        QColor text;
    };

    bool isDark = false;
    /// Behind bars and docks; behind editors, tables and charts; behind the graph.
    QColor window, base, canvas;
    QColor text, mutedText, faintText;
    /// Between areas; under a chart; an edge of the graph at rest.
    QColor border, grid, edge;
    /// The selection and the focus; the current step; what a panel has lit.
    QColor accent, cursor, highlight;
    /// The kinds of step. Values are drawn in `forward`, adjoints and tangents in `backward`.
    QColor forward, backward, recompute;
    /// The bands of a memory curve.
    QColor pinned, activations, gradients;
    QColor error, warning, success;
    QColor nan, infinity;
    /// Source text.
    QColor keyword, function, number, string, comment, annotation;

    static const Theme& light();
    static const Theme& dark();

    Swatch swatch(NodeState::Status status) const;
    QColor of(Event::Kind kind) const;
    QColor of(DiffPassId pass) const;
    /// The n-th of several curves.
    QColor series(std::size_t index) const;
    /// A diverging scale, blue through `base` to orange, over [−limit, limit]. NaN and infinity
    /// get their own colours.
    QColor heat(double value, double limit) const;
    /// A sequential scale over [0, 1].
    QColor magnitude(double share) const;
    /// `base` with a share of `colour` in it: a background on which `text` can still be read.
    QColor tint(const QColor& colour, double share = 0.16) const;
};

/// The application's theme. It is light until applyTheme() is called.
const Theme& theme();
/// Takes Theme::light() or Theme::dark(). Every widget then gets a QEvent::PaletteChange.
void applyTheme(const Theme& next);

QColor mix(const QColor& from, const QColor& to, double share);
QColor withAlpha(QColor colour, double alpha);
/// Black or white, whichever can be read on `background`.
QColor inkOn(const QColor& background);

/// For prose and labels; for source text and numbers; for formulas, where bars and dots must sit
/// on their letters. `scale` is relative to the application's font.
QFont textFont(double scale = 1, QFont::Weight weight = QFont::Normal);
QFont codeFont(double scale = 1);
QFont mathFont(double scale = 1);

} // namespace tapewalk::ui
