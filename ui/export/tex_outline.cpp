#include "ui/export/tex_outline.h"

#include <QFontMetricsF>
#include <QPainterPath>

#include <algorithm>

namespace tapewalk::ui {

namespace {

/// The size at which letters are drawn, in PDF's units.
constexpr int outlineEm = 100;

/// PDF's operators that fill the path.
QString pdfFill(const QPainterPath& path) {
    QString operators;
    for (int i = 0; i < path.elementCount(); ++i) {
        const QPainterPath::Element point = path.elementAt(i);
        operators += QString::asprintf("%.1f %.1f ", point.x, -point.y);
        // A curve has three points, and its operator follows the last.
        if (point.isMoveTo() || point.isLineTo())
            operators += point.isMoveTo() ? "m\n" : "l\n";
        else if (!point.isCurveTo() && !path.elementAt(i - 1).isCurveTo())
            operators += "c\n";
    }
    return operators + 'f';
}

} // namespace

QString texOutline(const QString& letters) {
    QFont font("DejaVu Serif");
    font.setStyleHint(QFont::Serif);
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setPixelSize(outlineEm);
    const QFontMetricsF metrics(font);
    const QList<uint> codes = letters.toUcs4();
    QString tex = '%' + letters + '\n';
    if (std::ranges::all_of(codes, [&](uint code) { return metrics.inFontUcs4(code); })) {
        QPainterPath path;
        path.addText(0, 0, font, letters);
        const double width = std::max(metrics.horizontalAdvance(letters), 1.0);
        return QString("\\drawnletters{%1}{%2}{%3}")
            .arg(QString::number(width / outlineEm, 'f', 3), QString::number(width, 'f', 1),
                 tex + pdfFill(path));
    }
    for (const uint code : codes)
        tex += QString::asprintf("\\mbox{\\scriptsize\\ttfamily[U+%04X]}", code);
    return "{}" + tex;
}

QString texOutlinePreamble() {
    return R"(% Letters that TeX's fonts lack are drawn: their width in ems, their own width, their outline.
\usepackage{graphicx}
\ifdefined\pdfextension \def\fillpath#1{\pdfextension literal{#1}}
\else\ifdefined\pdfliteral \def\fillpath#1{\pdfliteral{#1}}
\else \def\fillpath#1{\special{pdf:content #1}}
\fi\fi
\DeclareRobustCommand\drawnletters[3]{%
  \mbox{\resizebox{#1\dimexpr.9em\relax}{!}{\makebox[#2bp][l]{\fillpath{#3}\rule{0pt}{75bp}}}}}
)";
}

} // namespace tapewalk::ui
