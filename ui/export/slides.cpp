#include "ui/export/slides.h"

#include "ui/canvas/legend.h"
#include "ui/export/storyboard.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QTextDocument>

#include <algorithm>

namespace tapewalk::ui {

namespace {

constexpr std::size_t mostSlides = 2000;
constexpr std::size_t mostEquationsOnSlide = 4;

/// In pixels, of which an inch has 96.
constexpr QSize slideSize(1280, 720);
constexpr double slideMargin = 40;
constexpr double slideHeader = 64;
constexpr double slideTextWidth = slideSize.width() - 2 * slideMargin;

/// Rich text, which is set smaller if it would be taller than `room`.
class SlideText {
public:
    SlideText(const QString& html, QFont font, int pixels, double room) {
        m_document.setDocumentMargin(0);
        m_document.setUseDesignMetrics(true);
        m_document.setTextWidth(slideTextWidth);
        m_document.setHtml(html);
        font.setHintingPreference(QFont::PreferNoHinting);
        do {
            font.setPixelSize(pixels);
            m_document.setDefaultFont(font);
        } while (height() > room && --pixels > 5);
    }

    double height() const { return m_document.isEmpty() ? 0 : m_document.size().height(); }
    void paint(QPainter& painter, double top) {
        painter.save();
        painter.translate(slideMargin, top);
        m_document.drawContents(&painter);
        painter.restore();
    }

private:
    QTextDocument m_document;
};

class SlideDeck {
    Q_DECLARE_TR_FUNCTIONS(SlideDeck)

public:
    explicit SlideDeck(const ExportSource& source)
        : m_source(source), m_story(source),
          m_graph(m_story.drawing(), Moment{m_story.snapshot(0)}, m_colours) {
        // The graph keeps its place from page to page, so the words get what the longest need.
        for (std::size_t step = 0; step < m_story.pages().size(); ++step) {
            m_arithmeticRoom =
                std::max(m_arithmeticRoom, arithmeticText(arithmeticAt(step, {})).height());
            m_noteRoom = std::max(m_noteRoom, noteText(notesAt(step)).height());
            for (const Storyboard::Question& question : m_story.pages()[step].questions)
                m_noteRoom = std::max(m_noteRoom, noteText(asking(question)).height());
        }
    }

    QByteArray write() {
        QBuffer buffer;
        buffer.open(QIODevice::WriteOnly);
        QPdfWriter pdf(&buffer);
        pdf.setTitle(m_source.title);
        pdf.setCreator("Tapewalk");
        pdf.setResolution(96);
        pdf.setPageSize(QPageSize(slideSize * 0.75, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        QPainter painter(&pdf);
        paintSlide(painter, 0, notesAt(0));
        for (std::size_t step = 1; step < m_story.pages().size(); ++step) {
            for (const Storyboard::Question& question : m_story.pages()[step].questions) {
                pdf.newPage();
                paintSlide(painter, step - 1, asking(question));
            }
            pdf.newPage();
            paintSlide(painter, step, notesAt(step));
        }
        painter.end();
        return buffer.data();
    }

private:
    static SlideText noteText(const QString& html) { return {html, textFont(), 22, 150}; }

    static SlideText arithmeticText(const QString& html) { return {html, mathFont(), 24, 150}; }

    QString labelled(const QString& label, const QString& text) const {
        return "<b>" + coloured(label, m_colours.accent) + "</b> " + coloured(text, m_colours.text);
    }

    QString asking(const Storyboard::Question& question) const {
        return labelled(tr("Predict:"), question.text);
    }

    QString notesAt(std::size_t step) const {
        QStringList paragraphs;
        for (const Storyboard::Question& question : m_story.pages()[step].questions)
            paragraphs << labelled(tr("Answer:"), question.solution);
        for (const QString& note : m_story.pages()[step].notes)
            paragraphs << coloured(note, m_colours.text);
        return paragraphs.join("<br>");
    }

    QString arithmeticAt(std::size_t step, const QColor& colour) const {
        const Explanation explanation = m_story.snapshot(step).explain(mathStyle());
        const auto aside = [this](const QString& text) {
            return "<small>" + coloured(text, m_colours.mutedText) + "</small>";
        };
        const auto cell = [](const QString& html) {
            return "<td valign='middle' style='padding-right:14px'>" + html + "</td>";
        };
        QString html = "<b>" + coloured(qs(explanation.headline), m_colours.text) +
                       "</b>&nbsp;&nbsp; " + aside(qs(explanation.remark)) + "<table>";
        const std::span all(explanation.equations);
        for (const Equation& equation : all.first(std::min(all.size(), mostEquationsOnSlide)))
            html += "<tr>" + cell(richFormula(equation.symbols, m_colours.text)) +
                    cell(coloured(workingOf(equation), m_colours.text)) +
                    cell(equation.result.empty()
                             ? ""
                             : "<b>" + coloured("= " + qs(equation.result), colour) + "</b>") +
                    cell(aside(asideOf(equation))) + "</tr>";
        html += "</table>";
        if (all.size() > mostEquationsOnSlide)
            html += aside(tr("and %1 more").arg(all.size() - mostEquationsOnSlide));
        return html;
    }

    void paintSlide(QPainter& painter, std::size_t step, const QString& notes) {
        const QColor colour = m_colours.of(m_source.walk->timeline().events()[step].kind);
        const double arithmeticTop = slideSize.height() - 24 - m_arithmeticRoom;
        const double noteTop = arithmeticTop - (m_noteRoom > 0 ? m_noteRoom + 24 : 0);
        painter.fillRect(QRect({}, slideSize), m_colours.base);
        paintHeader(painter, step, colour);
        paintGraph(painter, step,
                   QRectF(0, slideHeader, slideSize.width(), noteTop - 14 - slideHeader));
        noteText(notes).paint(painter, noteTop);
        SlideText arithmetic = arithmeticText(arithmeticAt(step, colour));
        painter.fillRect(QRectF(slideMargin - 18, arithmeticTop, 5, arithmetic.height()), colour);
        arithmetic.paint(painter, arithmeticTop);
    }

    void paintHeader(QPainter& painter, std::size_t step, const QColor& colour) const {
        const QString html = "<table width='100%'><tr><td><b>" +
                             coloured(m_source.title, m_colours.text) +
                             "</b></td><td align='right'>" +
                             coloured(m_story.position(step), colour) + "</td></tr></table>";
        SlideText(html, textFont(), 24, slideHeader - 22).paint(painter, 14);
        const double share =
            static_cast<double>(step + 1) / static_cast<double>(m_story.pages().size());
        painter.fillRect(QRectF(0, slideHeader - 3, slideSize.width(), 3), m_colours.border);
        painter.fillRect(QRectF(0, slideHeader - 3, slideSize.width() * share, 3), colour);
    }

    /// All of the graph if it can then be read, and otherwise the part around the step.
    void paintGraph(QPainter& painter, std::size_t step, QRectF room) {
        m_graph.setMoment(Moment{m_story.snapshot(step)}, true);
        painter.fillRect(room, m_colours.canvas);
        const Legend legend(m_graph, slideTextWidth);
        room.setBottom(room.bottom() - legend.height() - 4);
        painter.save();
        painter.translate(slideMargin, room.bottom());
        legend.paint(painter);
        painter.restore();

        const Scene& scene = *m_story.drawing()->scene;
        const QRectF whole = scene.bounds.adjusted(-16, -16, 16, 16);
        const double fit = std::min(room.width() / whole.width(), room.height() / whole.height());
        const double zoom = fit >= 0.7 ? std::min(fit, 1.8) : 0.9;
        const QPointF focus =
            m_graph.currentBox() ? scene[m_graph.currentBox()].rect.center() : whole.topLeft();
        const QPointF slack = QPointF(std::max(0.0, whole.width() - room.width() / zoom),
                                      std::max(0.0, whole.height() - room.height() / zoom)) /
                              2;
        QRectF area({}, room.size() / zoom);
        area.moveCenter(whole.center() +
                        QPointF(std::clamp(focus.x() - whole.center().x(), -slack.x(), slack.x()),
                                std::clamp(focus.y() - whole.center().y(), -slack.y(), slack.y())));
        painter.save();
        painter.setClipRect(room);
        painter.translate(room.topLeft());
        painter.scale(zoom, zoom);
        painter.translate(-area.topLeft());
        m_graph.paint(painter, area, GraphPainter::Detail::Full);
        painter.restore();
    }

    const Theme& m_colours = Theme::light();
    const ExportSource& m_source;
    Storyboard m_story;
    GraphPainter m_graph;
    double m_noteRoom = 0;
    double m_arithmeticRoom = 0;
};

} // namespace

QByteArray slidesDocument(const ExportSource& source) {
    source.limitSteps(SlideDeck::tr("slides"), mostSlides);
    return SlideDeck(source).write();
}

} // namespace tapewalk::ui
