#include "ui/export/escaping.h"

#include <QHash>
#include <QStringList>

namespace tapewalk::ui {

namespace {

/// Characters that plain LaTeX has a formula for.
const QHash<char32_t, QString>& texSymbols() {
    static const auto symbols = [] {
        const QString pairs = QStringLiteral(
            R"(α\alpha β\beta γ\gamma δ\delta ε\varepsilon ϵ\epsilon ζ\zeta η\eta θ\theta ι\iota )"
            R"(κ\kappa λ\lambda μ\mu µ\mu ν\nu ξ\xi οo π\pi ρ\rho σ\sigma ς\varsigma τ\tau )"
            R"(υ\upsilon φ\varphi ϕ\phi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi )"
            R"(Π\Pi Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega ×\times ·\cdot ÷\div −- √\surd ∞\infty )"
            R"(≤\le ≥\ge ≠\ne ≈\approx →\to ←\gets ⊗\otimes ‖\| ⌊\lfloor ⌋\rfloor ∂\partial )"
            R"(ℓ\ell ∇\nabla …\ldots ′{}' ᵀ{}^\top ᵇ{}^b ²{}^2 ³{}^3 ₀{}_0 ₁{}_1 ₂{}_2 ₃{}_3 ₄{}_4 )"
            R"(₅{}_5 ₆{}_6 ₇{}_7 ₈{}_8 ₉{}_9 –\mbox{--} —\mbox{---} ‘\mbox{`} ’\mbox{'} )"
            R"(“\mbox{``} ”\mbox{''} ß\mbox{\ss} ø\mbox{\o} æ\mbox{\ae})");
        QHash<char32_t, QString> table;
        for (const QString& pair : pairs.split(' '))
            table[pair[0].unicode()] = pair.mid(1);
        return table;
    }();
    return symbols;
}

/// TeX's accent for a combining mark, or a null character.
QChar texAccent(QChar mark) {
    const qsizetype at =
        QStringView(u"\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030A\u030C\u0327").indexOf(mark);
    return at < 0 ? QChar() : QChar("`'^~=.\"rvc"[at]);
}

bool isAsciiLetter(QChar c) {
    return c.unicode() < 128 && c.isLetter();
}

QString texCharacter(char32_t code) {
    if (texSymbols().contains(code))
        return "\\ensuremath{" + texSymbols()[code] + '}';
    const QString character = QString::fromUcs4(&code, 1);
    const QString parts = character.normalized(QString::NormalizationForm_D);
    if (parts.size() == 2 && isAsciiLetter(parts[0]) && !texAccent(parts[1]).isNull())
        return QString("\\mbox{\\%1{%2}}").arg(texAccent(parts[1]), parts[0]);
    return QString("\\unicodechar{%1}")
        .arg(QString::number(code, 16).toUpper().rightJustified(4, '0'));
}

} // namespace

QString texText(const QString& text) {
    QString tex;
    for (const QChar c : text) {
        if (QStringView(u"#$%&").contains(c))
            tex += QString('\\') + c;
        else if (QStringView(u"\\{}_^~\"<>|").contains(c))
            // The typewriter font has all of these where ASCII has them.
            tex += QString("\\texttt{\\symbol{%1}}").arg(static_cast<int>(c.unicode()));
        else if (QStringView(u"[*`").contains(c))
            tex += '{' + QString(c) + '}';
        else
            tex += c.category() == QChar::Other_Control ? QChar(' ') : c;
    }
    return tex;
}

QString texWithoutUnicode(const QString& tex) {
    QString plain;
    for (const char32_t code : tex.normalized(QString::NormalizationForm_C).toUcs4()) {
        if (code < 128)
            plain += QChar(code);
        else
            plain += texCharacter(code);
    }
    return plain;
}

QString texUnicodePreamble() {
    return R"(% XeLaTeX and LuaLaTeX set any character that the font has; pdfLaTeX shows its code.
\ifdefined\Uchar
  \DeclareRobustCommand\unicodechar[1]{\mbox{\symbol{"#1}}}
\else
  \DeclareRobustCommand\unicodechar[1]{\mbox{\scriptsize\ttfamily[U+#1]}}
\fi
)";
}

QString csvCell(const QString& text) {
    bool isNumber = false;
    text.toDouble(&isNumber);
    const QString start = text.trimmed().left(1);
    const bool isFormula = !start.isEmpty() && QStringView(u"=+-@").contains(start) &&
                           !(isNumber && text.back().isDigit());
    QString cell = isFormula ? '\'' + text : text;
    if (isNumber || cell.isEmpty())
        return cell;
    return '"' + cell.replace('"', "\"\"") + '"';
}

QString dotString(const QString& text) {
    QString quoted = text;
    // Graphviz reads entities even in plain labels.
    quoted.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n");
    quoted.removeIf([](QChar c) { return c.category() == QChar::Other_Control; });
    return '"' + quoted + '"';
}

QByteArray jsonForScript(QByteArray json) {
    return json.replace('<', "\\u003c");
}

} // namespace tapewalk::ui
