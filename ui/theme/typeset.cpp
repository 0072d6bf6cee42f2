// A recursive descent over TeX's math mode. A row is a list of atoms, each with its scripts, and
// the space between two atoms follows from their roles, as it does in TeX.

#include "ui/theme/typeset.h"

#include "ui/theme/math_font.h"

#include <QHash>
#include <QPainter>
#include <QStringList>

#include <algorithm>
#include <cmath>

namespace tapewalk::ui {
namespace {

/// From a list of the form "αalpha βbeta".
QHash<QString, QChar> commandTable(const QString& pairs) {
    QHash<QString, QChar> table;
    for (const QString& pair : pairs.split(' '))
        table[pair.mid(1)] = pair[0];
    return table;
}

const QHash<QString, QChar>& symbolCommands() {
    static const auto table = commandTable(QStringLiteral(
        "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa "
        "λlambda μmu νnu ξxi πpi ρrho σsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma "
        "ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ∂partial ∇nabla ∞infty "
        "ℓell ⊤top ⊤intercal ′prime …ldots …dots ⋯cdots ∑sum ∏prod ∫int ⋅cdot ×times ÷div ±pm ∓mp "
        "⊗otimes ⊙odot ⊕oplus ∘circ ∗ast ⋆star ≤le ≤leq ≥ge ≥geq ≠ne ≠neq ≈approx ≡equiv ∝propto "
        "∈in →to →rightarrow ←gets ←leftarrow ⇒Rightarrow ↦mapsto ∣mid ⟨langle ⟩rangle ⌊lfloor "
        "⌋rfloor ⌈lceil ⌉rceil ‖lVert ‖rVert ‖Vert ‖| |lvert |rvert |vert \\backslash ∧wedge "
        "∧land ∨vee ∨lor ¬neg ¬lnot ∼sim ∀forall ∃exists <lt >gt"));
    return table;
}

const QHash<QString, QChar>& accentCommands() {
    static const auto table = commandTable(
        QStringLiteral("¯bar ¯overline ˙dot ¨ddot ˆhat ˆwidehat ˜tilde ˜widetilde →vec"));
    return table;
}

class TexReader {
public:
    struct Style {
        int pixels = 0;
        bool upright = false, bold = false;
        /// In a script or a name, operators get no space around them.
        bool tight = false;
        /// In \text, spaces count and nothing is an operator.
        bool prose = false;
    };

    TexReader(const QString& tex, int smallest) : m_tex(tex), m_smallest(smallest) {}

    MathBox all(const Style& style) {
        MathBox box = row(style, false);
        while (m_at < m_tex.size()) {
            ++m_at; // A brace that closes nothing.
            box.append(row(style, false));
        }
        return box;
    }

private:
    enum class Role : std::uint8_t { None, Ordinary, Function, Binary, Relation, Comma, Bracketed };
    struct Atom {
        MathBox box;
        Role role = Role::Ordinary;
    };
    static constexpr int deepest = 60;
    static constexpr QStringView openers = u"([⟨⌊⌈", closers = u")]⟩⌋⌉";

    QChar next() const { return m_at < m_tex.size() ? m_tex[m_at] : QChar(); }
    void skipSpaces() {
        while (next().isSpace())
            ++m_at;
    }
    /// The name of the command that begins here, or nothing.
    QStringView commandHere() const {
        if (next() != u'\\')
            return {};
        qsizetype end = m_at + 1;
        while (end < m_tex.size() && m_tex[end].unicode() < 128 && m_tex[end].isLetter())
            ++end;
        return m_tex.mid(m_at + 1, std::max<qsizetype>(end - m_at - 1, 1));
    }
    /// Reads a character, or a command as the character that it stands for.
    QString symbol() {
        if (const QStringView name = commandHere(); !name.isEmpty()) {
            m_at += name.size() + 1;
            const QChar known = symbolCommands().value(name.toString());
            return !known.isNull() ? known : name[0].isLetter() ? '\\' + name.toString() : name[0];
        }
        const QStringView character = m_tex.mid(m_at, next().isHighSurrogate() ? 2 : 1);
        m_at += character.size();
        return character.toString();
    }
    bool atCloser() const {
        const QStringView name = commandHere();
        return name == u"right" ||
               closers.contains(name.isEmpty() ? next() : symbolCommands().value(name.toString()));
    }

    static double gapBetween(Role left, Role right, const Style& style) {
        const auto either = [&](Role role) { return left == role || right == role; };
        if (left == Role::None || style.tight || (left == Role::Relation && right == left))
            return 0;
        if (either(Role::Relation) || either(Role::Binary))
            return style.pixels * (either(Role::Relation) ? 0.28 : 0.22);
        const bool thin = left == Role::Comma || right == Role::Function ||
                          (left == Role::Function && right == Role::Ordinary);
        return thin ? style.pixels * 0.17 : 0;
    }

    MathBox row(const Style& style, bool inBrackets) {
        MathBox box;
        for (Role last = Role::None;;) {
            if (!style.prose)
                skipSpaces();
            if (m_at >= m_tex.size() || next() == u'}' || (inBrackets && atCloser()))
                return box;
            Atom item = withScripts(atom(style, true), style);
            if (item.role == Role::Binary && last != Role::Ordinary && last != Role::Bracketed)
                item.role = Role::Ordinary; // A sign.
            box.append(std::move(item.box), gapBetween(last, item.role, style));
            last = item.role;
        }
    }

    Style smaller(Style style) const {
        style.pixels = std::max(qRound(style.pixels * 0.7), std::min(m_smallest, style.pixels));
        style.tight = true;
        return style;
    }

    Atom withScripts(Atom base, const Style& style) {
        MathBox below, above;
        while (!style.prose && (skipSpaces(), next() == u'_' || next() == u'^')) {
            MathBox& script = m_tex[m_at++] == u'_' ? below : above;
            script.append(argument(smaller(style)));
        }
        if (!below.marks.empty() || !above.marks.empty())
            base.box = MathBox::scripted(std::move(base.box), std::move(below), std::move(above),
                                         style.pixels);
        return base;
    }

    MathBox argument(const Style& style) {
        skipSpaces();
        return m_at >= m_tex.size() || next() == u'}' ? MathBox() : atom(style, false).box;
    }

    /// With `greedy`, a number or an upright word is one atom, and so is all that brackets hold.
    Atom atom(const Style& style, bool greedy) {
        if (m_depth >= deepest)
            return lettered(symbol(), style);
        ++m_depth;
        Atom read = next() == u'{'          ? group(style)
                    : commandHere().empty() ? characters(style, greedy)
                                            : command(style, greedy);
        --m_depth;
        return read;
    }

    Atom group(const Style& style) {
        ++m_at;
        Atom read{row(style, false)};
        m_at += next() == u'}';
        return read;
    }

    Atom characters(const Style& style, bool greedy) {
        if (!style.prose && (next() == u'_' || next() == u'^'))
            return {};
        // Letters of other scripts stay together, since their shapes depend on their neighbours.
        const auto joins = [&](QChar c) {
            return c.isDigit() || c == u'.' || c.isMark() || (style.prose && c == u' ') ||
                   (c.isLetter() && (style.upright || c.unicode() >= 0x400));
        };
        const bool run = greedy && joins(next());
        QString text = symbol();
        while (run && joins(next()))
            text += m_tex[m_at++];
        return symbolic(text, style, greedy);
    }

    Atom symbolic(const QString& text, const Style& style, bool greedy) {
        if (greedy && !style.prose && text.size() == 1 && openers.contains(text[0]))
            return bracketed(text, style);
        return lettered(text == u"~" ? QStringLiteral(" ") : text, style);
    }

    static Atom lettered(QString text, const Style& style) {
        if (!style.prose)
            text.replace(u'-', u'−').replace(u'\'', u'′').replace(u'*', u'∗');
        QString shown;
        for (const char32_t letter : text.toUcs4()) {
            const char32_t form =
                mathLetter(letter, !style.upright && text.size() == 1, style.bold);
            shown += QString::fromUcs4(&form, 1);
        }
        const auto among = [&](QStringView all) { return text.size() == 1 && all.contains(text); };
        return {MathBox::text(shown, style.pixels), among(u"+−⋅·×÷±∓⊗⊙⊕∘∗⋆@∧∨")   ? Role::Binary
                                                    : among(u"=<>≤≥≠≈≡∝∈→←⇒↦∣∼:") ? Role::Relation
                                                    : among(u",;")                ? Role::Comma
                                                    : among(u"∑∏∫")               ? Role::Function
                                                                                  : Role::Ordinary};
    }

    Atom bracketed(const QString& opener, const Style& style) {
        MathBox inside = row(style, true);
        QString closer;
        if (atCloser()) {
            if (commandHere() == u"right")
                symbol();
            skipSpaces();
            closer = symbol();
        }
        const auto side = [&](const QString& text) {
            return text.isEmpty() || text == u"." ? MathBox()
                                                  : MathBox::bracket(text, inside, style.pixels);
        };
        MathBox box = side(opener), end = side(closer);
        box.append(std::move(inside));
        box.append(std::move(end));
        return {std::move(box), Role::Bracketed};
    }

    Atom command(const Style& style, bool greedy) {
        static const QStringList functions =
            QStringLiteral("sin cos tan arcsin arccos arctan sinh cosh tanh exp log ln max min lim "
                           "det arg bmod")
                .split(' ');
        static const QHash<QString, double> spaces{
            {",", 0.17},    {":", 0.22}, {";", 0.28}, {" ", 0.28},          {"quad", 1.0},
            {"qquad", 2.0}, {"!", 0.0},  {"\\", 1.0}, {"displaystyle", 0.0}};
        const QString name = commandHere().toString(), text = symbol();
        Style inner = style;
        if (name == u"frac" || name == u"dfrac" || name == u"tfrac") {
            inner = name == u"tfrac" ? smaller(style) : style;
            MathBox above = argument(inner), below = argument(inner);
            return {MathBox::fraction(std::move(above), std::move(below), style.pixels)};
        }
        if (name == u"sqrt")
            return {MathBox::root(argument(style), style.pixels)};
        if (const QChar accent = accentCommands().value(name); !accent.isNull())
            return {MathBox::accented(argument(style), accent, style.pixels)};
        if (name == u"left")
            return skipSpaces(), bracketed(symbol(), style);
        if (name == u"textcolor")
            return coloured(style);
        if (name == u"mathrel" || name == u"mathbin")
            return {argument(style), name == u"mathrel" ? Role::Relation : Role::Binary};
        if (spaces.contains(name))
            return {{.width = spaces[name] * style.pixels}};
        if (functions.contains(name))
            return name == u"bmod" ? Atom{MathBox::text("mod", style.pixels), Role::Binary}
                                   : Atom{MathBox::text(name, style.pixels), Role::Function};
        inner.prose = name == u"text" || name == u"textrm" || name == u"textbf" || name == u"mbox";
        inner.bold = style.bold || name == u"mathbf" || name == u"textbf" || name == u"boldsymbol";
        inner.tight = style.tight || inner.prose || name == u"mathrm" || name == u"mathtt" ||
                      name == u"operatorname";
        inner.upright = name != u"boldsymbol" && name != u"mathit" && name != u"mathcal";
        static const QStringList faces =
            QStringLiteral("text textrm textbf mbox mathbf boldsymbol mathrm mathtt operatorname "
                           "mathit mathcal mathbb mathsf")
                .split(' ');
        if (faces.contains(name))
            return {argument(inner), name == u"operatorname" ? Role::Function : Role::Ordinary};
        return symbolic(text, style, greedy);
    }

    Atom coloured(const Style& style) {
        const qsizetype end = m_tex.indexOf(u'}', m_at);
        if (next() != u'{' || end < 0)
            return {};
        const QColor colour(m_tex.mid(m_at + 1, end - m_at - 1).toString());
        m_at = end + 1;
        Atom read{argument(style)};
        for (MathBox::Mark& mark : read.box.marks)
            if (!mark.colour.isValid())
                mark.colour = colour;
        return read;
    }

    QStringView m_tex;
    int m_smallest;
    qsizetype m_at = 0;
    int m_depth = 0;
};

} // namespace

Typeset::Typeset(const QString& tex, int pixels, int smallest)
    : m_box(TexReader(tex, smallest).all({pixels})) {}

QRectF Typeset::rectAt(QPointF baseline) const {
    return {baseline.x(), baseline.y() - ascent(), width(), height()};
}

void Typeset::paint(QPainter& painter, QPointF baseline, const QColor& colour) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setLayoutDirection(Qt::LeftToRight);
    baseline.setY(std::round(baseline.y()));
    for (const MathBox::Mark& mark : m_box.marks) {
        const QColor& ink = mark.colour.isValid() ? mark.colour : colour;
        if (mark.text.isEmpty()) {
            painter.fillPath(mark.shape.translated(baseline + mark.at), ink);
        } else {
            painter.setPen(ink);
            drawFormulaText(painter, baseline + mark.at, mark.text, mark.pixels);
        }
    }
    painter.restore();
}

void Typeset::paint(QPainter& painter, const QRectF& within, Qt::Alignment alignment,
                    const QColor& colour) const {
    const double across = alignment & Qt::AlignRight ? 1 : alignment & Qt::AlignHCenter ? 0.5 : 0;
    const double down = alignment & Qt::AlignBottom ? 1 : alignment & Qt::AlignVCenter ? 0.5 : 0;
    paint(painter,
          within.topLeft() + QPointF(across * (within.width() - width()),
                                     down * (within.height() - height()) + ascent()),
          colour);
}

QString texColoured(const QString& tex, const QColor& colour) {
    return "\\textcolor{" + colour.name() + "}{" + tex + '}';
}

} // namespace tapewalk::ui
