#include "ui/panels/keys/key_figure.h"

#include "ui/panels/keys/key_wording.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tapewalk::ui {
namespace {

QString epsilonTex(DiffPassId pass) {
    return QStringLiteral("\\varepsilon_{%1}").arg(pass.index());
}

/// Leaves and arrives level.
void curveTo(QPainterPath& path, QPointF to) {
    const QPointF from = path.currentPosition();
    const double middle = (from.x() + to.x()) / 2;
    path.cubicTo({middle, from.y()}, {middle, to.y()}, to);
}

} // namespace

/// Places the parts from the top down.
class KeyFigure::Composer {
public:
    Composer(KeyFigure& figure, const Perturbations& passes, const Subject& subject, double width,
             const Theme& colours)
        : m_figure(figure), m_passes(passes), m_subject(subject), m_colours(colours),
          m_entries(passes.walk().graph().keys.entries), m_em(figure.em()), m_margin(0.8 * m_em),
          m_right(width - m_margin), m_y(0.7 * m_em) {}

    void compose() {
        measurePills();
        placeChips();
        drawArrows();
        drawChips();
        if (m_subject.chains.cut)
            say(tr("There are more keys than are drawn here."));
        for (const DiffPassId pass : m_subject.chains.passes)
            describePass(pass);
        if (m_subject.chains.passes.empty())
            say(tr("No derivative is being taken here yet. When a pass of differentiation begins, "
                   "it gives its inputs a tangent key, with an ε of its own."));
        else if (m_subject.node)
            writeExpansion();
        double right = m_right;
        for (const Text& text : m_figure.texts())
            right = std::max(right, text.rect.right());
        for (const Chip& chip : m_figure.m_chips)
            right = std::max(right, chip.rect.right());
        m_figure.m_size = {right + m_margin, m_y + 0.2 * m_em};
    }

private:
    using Link = KeyChains::Link;
    using Term = Expansion::Term;

    const std::vector<Link>& links() const { return m_subject.chains.links; }
    const TensorInputKey& keyOf(std::size_t link) const {
        return m_entries[links()[link].entry].key;
    }
    QPen strokeOf(DiffPassId pass) const { return {m_colours.of(pass), m_em / 8}; }

    void say(const QString& text, const QColor& colour = {}) {
        m_y = m_figure
                  .writeWrapped(text, {m_margin, m_y}, m_right - m_margin,
                                colour.isValid() ? colour : m_colours.mutedText)
                  .bottom() +
              0.4 * m_em;
    }

    void measurePills() {
        const std::vector<DiffPassId>& passes = m_subject.chains.passes;
        const Typeset widest =
            m_figure.typeset(epsilonTex(passes.empty() ? DiffPassId(1) : passes.back()));
        m_pill = {widest.width() + 0.9 * m_em, 1.5 * m_em};
    }

    void drawPill(DiffPassId pass, QPointF centre) {
        const QColor colour = m_colours.of(pass);
        const Typeset symbol = m_figure.typeset(epsilonTex(pass));
        m_figure.drawBox({centre - QPointF(m_pill.width(), m_pill.height()) / 2, m_pill},
                         m_pill.height() / 2, colour);
        m_figure.writeFormula(epsilonTex(pass),
                              centre +
                                  QPointF(-symbol.width(), symbol.ascent() - symbol.descent()) / 2,
                              inkOn(colour));
    }

    /// A column for each depth. A key's first tangent is level with it, and the others lie below.
    void placeChips() {
        std::vector<double> widths;
        for (const auto& link : links()) {
            const KeyTable::Entry& entry = m_entries[link.entry];
            const Chip& chip = m_figure.m_chips.emplace_back(Chip{
                link.entry, m_figure.elided(KeyWording::name(m_passes.walk(), entry), 12 * m_em),
                KeyWording::numbers(m_subject.snapshot, link.reading),
                KeyWording::meaning(m_passes, entry)});
            const std::size_t depth = entry.key.passes().size();
            widths.resize(std::max(widths.size(), depth + 1), 2.4 * m_em);
            // The room for a number does not shrink when the number comes.
            widths[depth] =
                std::max({widths[depth], m_figure.widthOf(chip.name, QFont::DemiBold) + 0.9 * m_em,
                          m_figure.widthOf(chip.value) + 0.9 * m_em, depth > 0 ? 4.8 * m_em : 0});
        }
        double spare = m_right - m_margin;
        for (const double width : widths)
            spare -= width;
        m_gap = std::clamp(spare / std::max(1.0, static_cast<double>(widths.size()) - 1),
                           m_pill.width() + 1.3 * m_em, m_pill.width() + 5 * m_em);
        std::vector<double> lefts{m_margin};
        lefts.reserve(widths.size() + 1);
        for (const double width : widths)
            lefts.push_back(lefts.back() + width + m_gap);
        const double height = 2 * m_figure.line() + 0.4 * m_em;
        m_pitch = height + 0.55 * m_em;
        for (std::size_t link = 0; link < links().size(); ++link) {
            if (link > 0 && links()[link].parent != link - 1)
                m_y += m_pitch;
            const std::size_t depth = keyOf(link).passes().size();
            m_figure.m_chips[link].rect = {lefts[depth], m_y, widths[depth], height};
        }
        m_y += links().empty() ? 0 : m_pitch + 0.15 * m_em;
    }

    /// Each arrow runs through the ε of its pass. Passes that share an id have one ε between them.
    void drawArrows() {
        std::map<std::pair<DiffPassId, std::size_t>, std::vector<std::size_t>> merged;
        std::vector<std::vector<std::size_t>> bundles;
        for (std::size_t link = 0; link < links().size(); ++link) {
            const TensorInputKey& key = keyOf(link);
            if (key.isTangent() && m_passes.sharing(key.pass()).size() > 1)
                merged[{key.pass(), key.passes().size()}].push_back(link);
            else if (key.isTangent())
                bundles.push_back({link});
        }
        for (auto& [where, bundle] : merged)
            bundles.push_back(std::move(bundle));
        std::vector<std::pair<DiffPassId, QPointF>> pills;
        pills.reserve(bundles.size());
        for (const std::vector<std::size_t>& bundle : bundles)
            pills.emplace_back(keyOf(bundle.front()).pass(), drawBundle(bundle));
        for (const auto& [pass, centre] : pills)
            drawPill(pass, centre);
    }

    /// Gives the place for its ε.
    QPointF drawBundle(const std::vector<std::size_t>& bundle) {
        const std::vector<Chip>& chips = m_figure.m_chips;
        const DiffPassId pass = keyOf(bundle.front()).pass();
        const QRectF first = chips[bundle.front()].rect;
        const double head = 0.5 * m_em;
        const QPointF pill(first.left() - m_gap / 2 - (bundle.size() > 1 ? head / 2 : 0),
                           first.center().y() + (bundle.size() > 1 ? m_pitch / 2 : 0));
        const QPointF half(m_pill.width() / 2, 0);
        for (const std::size_t link : bundle) {
            const QRectF from = chips[links()[link].parent.value_or(link)].rect;
            const QPointF tip(chips[link].rect.left(), chips[link].rect.center().y());
            QPainterPath path;
            if (bundle.size() == 1 && pill.y() > from.bottom()) {
                const double x = from.center().x();
                path.moveTo(x, from.bottom());
                path.lineTo(x, pill.y() - 0.6 * m_em);
                path.quadTo({x, pill.y()}, {x + 0.6 * m_em, pill.y()});
            } else {
                path.moveTo(from.right(), from.center().y());
            }
            curveTo(path, pill - half);
            path.lineTo(pill + half);
            curveTo(path, tip - QPointF(head / 2, 0));
            m_figure.draw(path, strokeOf(pass));
            m_figure.drawArrowhead(tip, {1, 0}, head, m_colours.of(pass));
        }
        return pill;
    }

    void drawChips() {
        for (std::size_t link = 0; link < links().size(); ++link) {
            const Chip& chip = m_figure.m_chips[link];
            const Reading::Kind kind = links()[link].reading.kind;
            const bool empty = kind == Reading::Kind::NotYet || kind == Reading::Kind::NoDependency;
            const QColor colour =
                keyOf(link).isTangent() ? m_colours.of(keyOf(link).pass()) : m_colours.edge;
            m_figure.drawBox(chip.rect, 0.45 * m_em,
                             empty ? m_colours.base : m_colours.tint(colour, 0.12),
                             QPen(colour, m_em / 11, empty ? Qt::DashLine : Qt::SolidLine));
            const QPointF half(0, m_figure.line() / 2);
            m_figure.write(chip.name, chip.rect.center() - half, m_colours.text, Qt::AlignHCenter,
                           QFont::DemiBold);
            m_figure.write(chip.value, chip.rect.center() + half,
                           empty ? m_colours.mutedText : m_colours.text, Qt::AlignHCenter);
        }
    }

    void describePass(DiffPassId id) {
        const std::vector<DiffPassId> sharing = m_passes.sharing(id);
        const bool shared = sharing.size() > 1;
        const double pillRight = m_margin + m_pill.width();
        const double left = pillRight + (shared ? 2.6 : 0.55) * m_em;
        const double padding = (m_pill.height() - m_figure.line()) / 2;
        const double top = m_y;
        std::vector<double> middles;
        middles.reserve(sharing.size());
        for (const DiffPassId pass : sharing) {
            middles.push_back(m_y + m_pill.height() / 2);
            m_y = m_figure
                      .writeWrapped(KeyWording::pass(m_passes, pass), {left, m_y + padding},
                                    m_right - left, m_colours.text)
                      .bottom() +
                  padding + 0.2 * m_em;
        }
        const double y = shared ? (top + m_y - 0.2 * m_em) / 2 : middles.front();
        if (shared) {
            for (const double middle : middles) {
                QPainterPath path({left - 0.3 * m_em, middle});
                curveTo(path, {pillRight + 0.4 * m_em, y});
                m_figure.draw(path, strokeOf(id));
            }
            m_figure.drawArrowhead({pillRight, y}, {-1, 0}, 0.5 * m_em, m_colours.of(id));
        }
        drawPill(id, {m_margin + m_pill.width() / 2, y});
        if (shared)
            say(tr("They share one ε, so their tangents get mixed up."), m_colours.error);
    }

    /// With its sign, unless it is `first` and positive.
    QString coefficientTex(const Reading& reading, bool first) const {
        const QString plus = first ? QString() : QStringLiteral("{}+");
        if (reading.kind == Reading::Kind::NotYet)
            return plus + texColoured(QStringLiteral("□"), m_colours.mutedText);
        if (reading.tensor && reading.tensor.shape().empty()) {
            const double value = reading.tensor.at(0);
            const QString sign = value >= 0 || std::isnan(value) ? plus
                                 : first                         ? QStringLiteral("-")
                                                                 : QStringLiteral("{}-");
            return sign + qs(Formula::number(std::abs(value), mathStyle().digits).tex);
        }
        const QString words = KeyWording::numbers(m_subject.snapshot, reading);
        return plus + (words.size() == 1 || words.startsWith('[') ? QStringLiteral("\\text{%1}")
                                                                  : QStringLiteral("(\\text{%1})"))
                          .arg(words);
    }

    /// A part of the sum, and what is written under it.
    struct Column {
        QString top;
        QString below;
        bool current = false;
    };

    std::vector<Column> columns() const {
        const Expansion& expansion = m_subject.expansion;
        const auto words = [](const QString& text) {
            return QStringLiteral("\\text{%1}").arg(text);
        };
        std::vector<Column> made{{qs(expansion.terms.front().name.tex).append(u"={}")}};
        made.reserve(expansion.terms.size() + 2);
        for (const Term& term : expansion.terms) {
            QString top = coefficientTex(term.reading, term.passes.empty());
            for (const DiffPassId pass : term.passes)
                top.append(u"\\,").append(texColoured(epsilonTex(pass), m_colours.of(pass)));
            const QString name = term.passes.empty() ? words(tr("value")) : qs(term.name.tex);
            const bool alone = expansion.terms.size() == 1 && expansion.complete;
            made.push_back(
                {top, alone ? QString() : name, term.holder == m_subject.node && !alone});
        }
        if (!expansion.complete)
            made.push_back({QStringLiteral("{}+\\cdots"), words(tr("not computed"))});
        return made;
    }

    void drawBrace(double left, double right, double y) {
        const double bend = std::min(0.22 * m_em, (right - left) / 4);
        const double middle = (left + right) / 2;
        QPainterPath brace;
        for (const auto& [end, inwards] : {std::pair(left, bend), std::pair(right, -bend)}) {
            brace.moveTo(end, y - bend);
            brace.quadTo(end, y, end + inwards, y);
            brace.lineTo(middle - inwards, y);
            brace.quadTo(middle, y, middle, y + bend);
        }
        m_figure.draw(brace, QPen(m_colours.faintText, m_em / 13));
    }

    /// As many columns as fit, from `first` on. Gives the next.
    std::size_t writeRow(const std::vector<Column>& all, std::size_t first) {
        const double padding = 0.3 * m_em;
        std::vector<std::pair<Typeset, Typeset>> row;
        double ascent = 0, descent = 0, namesAscent = 0, namesDescent = 0;
        const double left =
            m_margin + (first > 0 ? std::min(m_figure.typeset(all[0].top).width(), 3 * m_em) : 0);
        double x = left;
        for (std::size_t at = first; at < all.size(); ++at) {
            const Typeset top = m_figure.typeset(all[at].top);
            const Typeset below = m_figure.typeset(all[at].below);
            x += std::max(top.width(), below.width()) + 2 * padding;
            if (x > m_right && at > std::max<std::size_t>(first, 1))
                break;
            ascent = std::max(ascent, top.ascent());
            descent = std::max(descent, top.descent());
            namesAscent = std::max(namesAscent, below.ascent());
            namesDescent = std::max(namesDescent, below.descent());
            row.emplace_back(top, below);
        }
        const double baseline = m_y + padding + ascent;
        const double rule = baseline + descent + padding;
        const double names = rule + 1.4 * padding + namesAscent;
        const double bottom = namesAscent > 0 ? names + namesDescent + padding : rule;
        x = left;
        for (const auto& [top, below] : row) {
            const Column& column = all[first++];
            const bool named = !column.below.isEmpty();
            const double width = std::max(top.width(), below.width()) + (named ? 2 * padding : 0);
            if (column.current)
                m_figure.drawBox({x, m_y, width, bottom - m_y}, padding,
                                 m_colours.tint(m_colours.cursor, 0.14),
                                 QPen(m_colours.cursor, m_em / 11));
            m_figure.writeFormula(column.top, {x + (width - top.width()) / 2, baseline},
                                  m_colours.text);
            if (named) {
                drawBrace(x + padding, x + width - padding, rule);
                m_figure.writeFormula(column.below, {x + (width - below.width()) / 2, names},
                                      m_colours.mutedText);
            }
            x += width;
        }
        m_y = bottom + padding;
        return first;
    }

    void writeExpansion() {
        const Expansion& expansion = m_subject.expansion;
        m_y += 0.3 * m_em;
        m_figure.drawLine({m_margin, std::round(m_y) + 0.5}, {m_right, std::round(m_y) + 0.5},
                          QPen(m_colours.border, 1));
        m_y += 0.6 * m_em;
        const std::vector<Column> all = columns();
        for (std::size_t next = 0; next < all.size();)
            next = writeRow(all, next);
        for (const Term& gradient : expansion.gradients)
            writeGradient(gradient);
    }

    void writeGradient(const Term& gradient) {
        const QString tex = qs(gradient.name.tex) + '=' + coefficientTex(gradient.reading, true);
        const Typeset formula = m_figure.typeset(tex);
        const double height = std::max(formula.height(), m_pill.height());
        const double y = m_y + height / 2;
        drawPill(gradient.passes.front(), {m_margin + m_pill.width() / 2, y});
        const QRectF words = m_figure.write(
            tr("sends back"), {m_margin + m_pill.width() + 0.55 * m_em, y}, m_colours.text);
        m_figure.writeFormula(
            tex, {words.right() + 0.6 * m_em, y + (formula.ascent() - formula.descent()) / 2},
            m_colours.text);
        m_y += height + 0.4 * m_em;
    }

    KeyFigure& m_figure;
    const Perturbations& m_passes;
    const Subject& m_subject;
    const Theme& m_colours;
    const std::vector<KeyTable::Entry>& m_entries;
    const double m_em;
    const double m_margin;
    const double m_right;
    /// The top of what is placed next.
    double m_y;
    QSizeF m_pill;
    /// Between the columns of the chains, and from one row to the next.
    double m_gap = 0;
    double m_pitch = 0;
};

KeyFigure::KeyFigure(const Perturbations& passes, const Subject& subject, const QFont& font,
                     double width, const Theme& colours)
    : Figure(font) {
    Composer(*this, passes, subject, width, colours).compose();
}

} // namespace tapewalk::ui
