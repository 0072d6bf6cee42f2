#pragma once

#include "engine/session/walk_pair.h"
#include "ui/panels/figure.h"
#include "ui/theme/theme.h"

#include <QCoreApplication>

namespace tapewalk::ui {

/// What stands under one of two walks: its name, its step, and its running count of work and
/// memory. The bars of both walks have one scale, and the height is the same at every step.
class CostCard : public Figure {
    Q_DECLARE_TR_FUNCTIONS(CostCard)

public:
    /// `snapshot` is of the pair's walk on `side`, and must not hide its plan.
    CostCard(const WalkPair& pair, std::size_t side, const Snapshot& snapshot, const QFont& font,
             double width, const Theme& colours);

    double height() const { return m_height; }

private:
    struct Meter;

    static QString title(const WalkPair& pair, std::size_t side);
    static QString summary(const WalkPair& pair, std::size_t side);
    void drawMeter(const Meter& meter, const QRectF& line, double nameWidth, const Theme& colours);

    double m_height = 0;
};

} // namespace tapewalk::ui
