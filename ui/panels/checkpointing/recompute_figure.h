#pragma once

#include "ui/panels/checkpointing/lab.h"
#include "ui/panels/checkpointing/map_columns.h"
#include "ui/panels/figure.h"
#include "ui/theme/theme.h"

#include <QCoreApplication>

namespace tapewalk::ui {

/// The picture of the recompute map: a row for each strategy, a column for each value, and each
/// strategy's peak and extra work. It needs no widget.
class RecomputeFigure : public Figure {
    Q_DECLARE_TR_FUNCTIONS(RecomputeFigure)

public:
    struct Subject {
        std::shared_ptr<const Walk> walk;
        Lab::Results results;
        /// May be null.
        std::shared_ptr<const Outline> outline;
        std::vector<ValueBand> bands;

        /// The band that holds a position.
        const ValueBand& bandAt(std::size_t position) const;
    };
    struct Row {
        QRectF rect;
        /// The part of it that the values take.
        QRectF cells;
    };
    /// The name of a group, which folds or opens it.
    struct Heading {
        QRectF rect;
        GroupId group;
        bool folded = false;
    };

    RecomputeFigure() = default;
    RecomputeFigure(const Subject& subject, const QFont& font, QSizeF size,
                    const Theme& colours = theme());

    /// In the order of allStrategies().
    const std::vector<Row>& rows() const { return m_rows; }
    const MapColumns& columns() const { return m_columns; }
    const std::vector<Heading>& headings() const { return m_headings; }
    QRectF cell(std::size_t row, std::size_t column) const;

private:
    class Composer;

    std::vector<Row> m_rows;
    MapColumns m_columns;
    std::vector<Heading> m_headings;
    QSizeF m_size;
};

} // namespace tapewalk::ui
