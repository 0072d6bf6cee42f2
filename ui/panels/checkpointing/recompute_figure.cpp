#include "ui/panels/checkpointing/recompute_figure.h"

#include "engine/tensor/number_text.h"
#include "ui/theme/text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tapewalk::ui {

const ValueBand& RecomputeFigure::Subject::bandAt(std::size_t position) const {
    return *std::ranges::upper_bound(bands, position, {}, &ValueBand::end);
}

class RecomputeFigure::Composer {
public:
    Composer(RecomputeFigure& figure, const Subject& subject, const Theme& colours)
        : m_figure(figure), m_subject(subject), m_entries(subject.results.entries),
          m_map(*subject.results.map), m_colours(colours), m_em(figure.em()), m_line(figure.line()),
          m_margin(0.6 * m_em) {}

    void compose() {
        measure();
        placeRows();
        writeTitles();
        for (std::size_t row = 0; row < m_entries.size(); ++row)
            drawRow(row);
        nameOpenGroups(0.25 * m_em);
        nameBands(0.4 * m_em + m_line);
        drawLegend(m_figure.m_rows.back().rect.bottom() + 0.4 * m_em);
    }

private:
    using Tally = RecomputeMap::Tally;
    using Column = MapColumns::Column;

    /// A figure of each strategy, as a number above a bar.
    struct Measure {
        /// In two lines.
        QStringList title;
        std::vector<QString> texts;
        std::vector<double> amounts;
        double right = 0;
        double width = 0;
    };
    struct Key {
        QString text;
        Tally tally;
        QPointF at;
    };

    double right() const { return m_figure.m_size.width() - m_margin; }
    QString nameOf(const Lab::Entry& entry) const { return qs(toString(entry.strategy)); }

    void measure() {
        m_peak.title = tr("peak\nmemory").split('\n');
        m_work.title = tr("extra\nwork").split('\n');
        for (const Lab::Entry& entry : m_entries) {
            const bool planned = entry.error.isEmpty();
            m_peak.texts.push_back(planned ? qs(formatBytes(entry.peakBytes)) : QString());
            m_peak.amounts.push_back(static_cast<double>(entry.peakBytes));
            m_work.texts.push_back(
                planned ? shareText(entry.recomputeFlops, m_subject.results.forwardFlops)
                        : QString());
            m_work.amounts.push_back(static_cast<double>(entry.recomputeFlops));
            m_namesRight = std::max(m_namesRight, m_figure.widthOf(nameOf(entry), QFont::DemiBold));
        }
        m_namesRight += m_margin + 1.7 * m_em;
        const double extra = std::clamp(right() / 10 - 5 * m_em, 0.0, 4 * m_em);
        for (Measure* each : {&m_peak, &m_work}) {
            for (const QString& text : each->texts)
                each->width = std::max(each->width, m_figure.widthOf(text));
            for (const QString& text : std::as_const(each->title))
                each->width = std::max(each->width, m_figure.widthOf(text));
            each->width += extra;
        }
        const double figures = m_peak.width + m_work.width + 1.6 * m_em;
        m_figure.m_size.setWidth(
            std::max(m_figure.m_size.width(), m_namesRight + 3 * m_em + figures + m_margin));
        m_work.right = right();
        m_peak.right = m_work.right - m_work.width - 0.8 * m_em;
        m_cellsRight = right() - figures;
        m_figure.m_columns = MapColumns(m_subject.bands, m_namesRight, m_cellsRight, m_em);
    }

    /// Gives the legend's height.
    double placeKeys() {
        m_keys = {{tr("stored"), {.stored = 1}}, {tr("recomputed"), {0, 1, 1}}};
        for (std::size_t row = 0; row < m_entries.size() && m_keys.size() == 2; ++row)
            if (const Tally all = m_map.tally(row, 0, m_map.values().size());
                all.reruns > all.recomputed)
                m_keys.push_back(
                    {m_figure.m_columns.roomy ? tr("twice") : tr("repeatedly"), {0, 1, 2}});
        m_keys.push_back({tr("not needed"), {}});
        const double mark = m_figure.m_columns.roomy ? 1.5 * m_em : 1.2 * m_em;
        QPointF at(m_margin, 0);
        for (Key& key : m_keys) {
            const double width = mark + m_figure.widthOf(key.text);
            if (at.x() + width > right())
                at = {m_margin, at.y() + m_line};
            key.at = at;
            at.rx() += width + 0.7 * m_em;
        }
        return at.y() + m_line;
    }

    void placeRows() {
        const double top = 0.8 * m_em + 2 * m_line;
        const double below = placeKeys() + 0.7 * m_em;
        const auto count = static_cast<double>(m_entries.size());
        const double pitch =
            std::clamp(std::floor((m_figure.m_size.height() - top - below) / count),
                       m_line + 0.4 * m_em, 3.6 * m_em);
        const double padding = std::max(2.0, (pitch - 2 * m_em) / 2);
        for (std::size_t row = 0; row < m_entries.size(); ++row) {
            const QRectF rect(0, std::round(top + pitch * static_cast<double>(row)),
                              m_figure.m_size.width(), pitch);
            m_figure.m_rows.push_back(
                {rect, QRectF(QPointF(m_namesRight, rect.top() + padding),
                              QPointF(m_cellsRight, rect.bottom() - padding))});
        }
    }

    void writeTitles() {
        const double y = 0.4 * m_em + 1.5 * m_line;
        m_figure.write(tr("strategy"), {m_margin, y}, m_colours.mutedText);
        for (const Measure* each : {&m_peak, &m_work})
            for (const int line : {0, 1})
                m_figure.write(each->title.value(line), {each->right, y - (1 - line) * m_line},
                               m_colours.mutedText, Qt::AlignRight);
    }

    void drawRow(std::size_t index) {
        const Row& row = m_figure.m_rows[index];
        const Lab::Entry& entry = m_entries[index];
        const bool walked = entry.strategy == m_subject.walk->plan().strategy;
        if (walked)
            m_figure.drawBox(row.rect, 0, m_colours.tint(m_colours.accent, 0.08));
        m_figure.drawBox({0, row.rect.top(), row.rect.width(), 1}, 0, m_colours.grid);
        const double y = row.rect.center().y();
        const QPointF button(m_margin + 0.45 * m_em, y);
        m_figure.drawBox(squareAt(button, 0.85 * m_em), m_em, m_colours.base,
                         QPen(walked ? m_colours.accent : m_colours.faintText, 1.2));
        if (walked)
            m_figure.drawBox(squareAt(button, 0.45 * m_em), m_em, m_colours.accent);
        m_figure.write(nameOf(entry), {m_margin + 1.3 * m_em, y}, m_colours.text, Qt::AlignLeft,
                       walked ? QFont::DemiBold : QFont::Normal);
        if (!entry.error.isEmpty()) {
            m_figure.write(tr("no plan"), {m_namesRight, y}, m_colours.mutedText);
            return;
        }
        for (const Measure* each : {&m_peak, &m_work})
            drawMeasure(*each, index, y);
        const std::vector<Column>& columns = m_figure.m_columns.columns;
        for (std::size_t column = 0; column < columns.size(); ++column)
            drawCell(m_figure.cell(index, column),
                     m_map.tally(index, columns[column].begin, columns[column].end),
                     columns[column].end - columns[column].begin);
    }

    void drawMeasure(const Measure& measure, std::size_t row, double y) {
        const QRectF text = m_figure.write(measure.texts[row], {measure.right, y - 0.15 * m_em},
                                           m_colours.text, Qt::AlignRight);
        QRectF bar(measure.right - measure.width, text.bottom(), measure.width, 0.3 * m_em);
        m_figure.drawBox(bar, 2, m_colours.grid);
        if (measure.amounts[row] > 0) {
            bar.setWidth(std::max(2.0, bar.width() * measure.amounts[row] /
                                           std::ranges::max(measure.amounts)));
            m_figure.drawBox(bar, 2, m_colours.edge);
        }
    }

    static QRectF squareAt(QPointF centre, double side) {
        return {centre.x() - side / 2, centre.y() - side / 2, side, side};
    }

    void drawCell(const QRectF& cell, const Tally& tally, std::size_t values) {
        if (m_figure.m_columns.roomy)
            drawSymbol(cell, tally);
        else
            drawBars(cell, tally, static_cast<double>(values));
    }

    /// A square, a turning arrow, a count or a dot.
    void drawSymbol(const QRectF& cell, const Tally& tally) {
        const double side = std::min({cell.width() - 2, cell.height(), 1.4 * m_em});
        const QPointF centre = cell.center();
        if (tally.stored > 0) {
            m_figure.drawBox(squareAt(centre, 0.8 * side), 0.15 * side, m_colours.forward);
        } else if (tally.reruns == 0) {
            m_figure.drawBox(squareAt(centre, 0.25 * m_em), m_em, m_colours.faintText);
        } else if (tally.reruns == 1) {
            const QRectF circle = squareAt(centre, 0.7 * side);
            QPainterPath arc;
            arc.arcMoveTo(circle, 10);
            arc.arcTo(circle, 10, -280);
            m_figure.draw(arc, QPen(m_colours.recompute, side / 8, Qt::SolidLine, Qt::RoundCap));
            m_figure.drawArrowhead({centre.x() + 0.3 * side, circle.top() + 0.03 * side},
                                   {0.98, 0.2}, 0.36 * side, m_colours.recompute);
        } else {
            QString count = QString::number(tally.reruns);
            if (m_figure.widthOf(count, QFont::DemiBold) > cell.width() - 2)
                count = QStringLiteral("+");
            const double height = std::max(side, 0.9 * m_em);
            const double width = std::max(side, m_figure.widthOf(count, QFont::DemiBold) + 2);
            m_figure.drawBox({centre.x() - width / 2, centre.y() - height / 2, width, height},
                             height / 2, m_colours.recompute);
            m_figure.write(count, centre, inkOn(m_colours.recompute), Qt::AlignHCenter,
                           QFont::DemiBold);
        }
    }

    /// What is stored hangs below a line, and what is recomputed stands on it: higher, if that
    /// happens repeatedly.
    void drawBars(const QRectF& cell, const Tally& tally, double values) {
        const double left = std::round(cell.left());
        const double width = std::round(cell.right()) - left;
        const double lane = std::floor(0.36 * cell.height());
        const double line = std::round(cell.bottom() - lane) - 1;
        m_figure.drawBox({left, line, width, 1}, 0, m_colours.faintText);
        const double bar = width - (cell.width() >= 5 ? 1 : 0);
        const auto heightOf = [&](std::uint32_t count, double full) {
            return std::ceil(full * count / values);
        };
        if (tally.stored > 0)
            m_figure.drawBox({left, line + 1, bar, heightOf(tally.stored, lane)}, 0,
                             m_colours.forward);
        if (tally.recomputed > 0) {
            const bool repeatedly = tally.reruns > tally.recomputed;
            const double height = heightOf(tally.recomputed, repeatedly ? line - cell.top() : lane);
            m_figure.drawBox({left, line - height, bar, height}, 0, m_colours.recompute);
        }
    }

    /// From the left of the band's first column to the right of its last.
    std::pair<double, double> extentOf(std::size_t begin, std::size_t end) const {
        const MapColumns& all = m_figure.m_columns;
        return {all.columns[all.holding(begin)].left, all.columns[all.holding(end - 1)].right};
    }

    /// Names what there is room for: first the groups, then the values that have a name.
    void nameBands(double top) {
        const NodeNames& names = m_subject.walk->names();
        std::vector<QRectF> taken;
        for (const int rank : {0, 1, 2}) {
            const ValueBand* last = nullptr;
            for (const Column& column : m_figure.m_columns.columns) {
                const ValueBand& band = m_subject.bandAt(column.begin);
                const NodeId node = m_map.values()[band.begin];
                if (std::exchange(last, &band) == &band || rank != (band.named            ? 0
                                                                    : names.isNamed(node) ? 1
                                                                                          : 2))
                    continue;
                const auto [from, to] = extentOf(band.begin, band.end);
                const QString name = m_figure.elided(
                    qs(band.named ? (*m_subject.outline)[band.named].label : names.label(node)),
                    std::max(to - from - m_em, 7 * m_em));
                // The sign that a group opens is left out where it would crowd out the next name.
                const double sign =
                    band.named && m_figure.widthOf(name) + 1.2 * m_em <= to - from ? 0.8 * m_em : 0;
                const double width = m_figure.widthOf(name) + sign;
                const double left =
                    std::max(std::min((from + to - width) / 2, m_cellsRight + 0.4 * m_em - width),
                             m_namesRight - m_em);
                const QRectF rect(left, top, width, m_line);
                const QRectF spaced = rect.adjusted(-0.3 * m_em, 0, 0.3 * m_em, 0);
                if (rect.right() > m_cellsRight + 0.5 * m_em ||
                    std::ranges::any_of(taken,
                                        [&](const QRectF& r) { return r.intersects(spaced); }))
                    continue;
                taken.push_back(rect);
                const double tick = std::round((from + to) / 2);
                const double below = std::round(rect.bottom());
                m_figure.drawBox(band.named ? QRectF(from, below + 1, to - from, 2)
                                            : QRectF(tick, below, 1, 4),
                                 0, m_colours.faintText);
                if (band.named)
                    writeHeading(name, {rect, band.folded, true});
                else
                    m_figure.write(name, rect.center(), m_colours.text, Qt::AlignHCenter);
            }
        }
    }

    void nameOpenGroups(double top) {
        const std::vector<Column>& columns = m_figure.m_columns.columns;
        const auto groupAt = [&](const Column& column) {
            return m_subject.bandAt(column.begin).open;
        };
        for (auto first = columns.begin(); first != columns.end();) {
            const GroupId group = groupAt(*first);
            const auto end = std::find_if(
                first, columns.end(), [&](const Column& next) { return groupAt(next) != group; });
            const double from = std::exchange(first, end)->left;
            const double room = std::prev(end)->right - from;
            if (!group || room < 3.5 * m_em)
                continue;
            const QString name =
                m_figure.elided(qs((*m_subject.outline)[group].label), room - 1.2 * m_em);
            const double width = m_figure.widthOf(name) + 0.8 * m_em;
            m_figure.drawBox({from + 1, top, room - 2, m_line}, 3, m_colours.grid);
            writeHeading(name, {{from + (room - width) / 2, top, width, m_line}, group, false});
        }
    }

    void writeHeading(const QString& name, const Heading& heading) {
        const QPointF centre(heading.rect.right() - 0.25 * m_em, heading.rect.center().y());
        const QPointF towards = heading.folded ? QPointF(1, 0) : QPointF(0, 1);
        m_figure.write(name, {heading.rect.left(), centre.y()}, m_colours.text);
        if (heading.rect.width() > m_figure.widthOf(name) + 1)
            m_figure.drawArrowhead(centre + towards * 0.22 * m_em, towards, 0.45 * m_em,
                                   m_colours.mutedText);
        m_figure.m_headings.push_back(heading);
    }

    void drawLegend(double top) {
        const double mark = m_figure.m_columns.roomy ? 1.25 * m_em : 0.95 * m_em;
        for (const Key& key : m_keys) {
            const QRectF cell(key.at + QPointF(0, top), QSizeF(mark, m_line));
            if (m_figure.m_columns.roomy) {
                drawSymbol(cell, key.tally);
            } else {
                drawBars(cell, {}, 1);
                drawBars(cell.adjusted(mark / 4, 0, -mark / 4, 0), key.tally, 1);
            }
            m_figure.write(key.text, {cell.right() + 0.25 * m_em, cell.center().y()},
                           m_colours.mutedText);
        }
    }

    RecomputeFigure& m_figure;
    const Subject& m_subject;
    const std::vector<Lab::Entry>& m_entries;
    const RecomputeMap& m_map;
    const Theme& m_colours;
    const double m_em;
    const double m_line;
    const double m_margin;
    Measure m_peak;
    Measure m_work;
    std::vector<Key> m_keys;
    double m_namesRight = 0;
    double m_cellsRight = 0;
};

RecomputeFigure::RecomputeFigure(const Subject& subject, const QFont& font, QSizeF size,
                                 const Theme& colours)
    : Figure(font), m_size(size) {
    Composer(*this, subject, colours).compose();
}

QRectF RecomputeFigure::cell(std::size_t row, std::size_t column) const {
    const MapColumns::Column& across = m_columns.columns[column];
    const QRectF& cells = m_rows[row].cells;
    return {across.left, cells.top(), across.right - across.left, cells.height()};
}

} // namespace tapewalk::ui
