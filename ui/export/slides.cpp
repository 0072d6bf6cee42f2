#include "ui/export/slides.h"

#include "ui/canvas/legend.h"
#include "ui/export/storyboard.h"
#include "ui/theme/markdown.h"
#include "ui/theme/notation.h"
#include "ui/working/working_board.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QTextDocument>

#include <algorithm>

namespace tapewalk::ui {

namespace {

constexpr std::size_t mostSlides = 2000;
constexpr std::size_t mostSlidesForStep = 4;

/// In pixels, of which an inch has 96.
constexpr QSize slideSize(1280, 720);
constexpr double slideMargin = 24;
constexpr double slideHeader = 48;
constexpr int smallestOnSlide = 18;
constexpr double slideNoteWidth = 440;
/// The graph's smallest labels are 10 pixels high, so they are never under 10 points here.
constexpr double leastSlideZoom = 1.35;

class SlideDeck {
    Q_DECLARE_TR_FUNCTIONS(SlideDeck)

public:
    explicit SlideDeck(const ExportSource& source)
        : m_source(source), m_story(source),
          m_graph(m_story.drawing(), Moment{m_story.snapshot(0), source.showsMemory()}, m_colours) {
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
        paintSlide(painter, 0, 0, notesAt(0));
        for (std::size_t step = 1; step < m_story.pages().size(); ++step) {
            throwIfStopped(m_source.stop);
            for (const Storyboard::Question& question : m_story.pages()[step].questions) {
                pdf.newPage();
                paintSlide(painter, step - 1, pagesOf(step - 1) - 1,
                           labelled(tr("Predict:"), question.text));
            }
            for (std::size_t page = 0; page < pagesOf(step); ++page) {
                pdf.newPage();
                paintSlide(painter, step, page, notesAt(step));
            }
        }
        painter.end();
        return buffer.data();
    }

private:
    std::size_t pagesOf(std::size_t step) const {
        return std::min(WorkingBoard::pages(Working(m_story.snapshot(step), m_style)),
                        mostSlidesForStep);
    }

    static QString labelled(const QString& label, const QString& markdown) {
        return "**" + label + "** " + markdown;
    }

    /// In Markdown.
    QString notesAt(std::size_t step) const {
        QStringList paragraphs;
        for (const Storyboard::Question& question : m_story.pages()[step].questions)
            paragraphs << labelled(tr("Answer:"), markdownEscaped(question.solution));
        return (paragraphs + m_story.pages()[step].notes).join("\n\n");
    }

    void paintSlide(QPainter& painter, std::size_t step, std::size_t page, const QString& notes) {
        const double height = WorkingBoard::heightFor(smallestOnSlide),
                     top = slideSize.height() - height;
        const double left = notes.isEmpty() ? 0 : slideNoteWidth;
        painter.fillRect(QRect({}, slideSize), m_colours.base);
        paintHeader(painter, step);
        paintGraph(painter, step, QRectF(0, slideHeader, slideSize.width(), top - slideHeader));
        paintNotes(painter, notes,
                   QRectF(0, top, left, height).adjusted(slideMargin, 10, -14, -10));
        painter.save();
        painter.translate(left, top);
        WorkingBoard::page({m_colours, smallestOnSlide}, {slideSize.width() - left, height},
                           Working(m_story.snapshot(step), m_style), page)
            .board()
            .paint(painter);
        painter.restore();
    }

    /// They are set smaller if they would not fit.
    void paintNotes(QPainter& painter, const QString& notes, const QRectF& room) const {
        if (notes.isEmpty())
            return;
        QTextDocument document;
        document.setDocumentMargin(0);
        document.setUseDesignMetrics(true);
        document.setTextWidth(room.width());
        QFont font = textFont();
        font.setHintingPreference(QFont::PreferNoHinting);
        int pixels = smallestOnSlide + 3;
        do {
            font.setPixelSize(pixels);
            document.setDefaultFont(font);
            setMarkdown(document, notes);
        } while (document.size().height() > room.height() && --pixels > 5);
        paintDocument(painter, room.topLeft(), document, m_colours.text);
    }

    void paintHeader(QPainter& painter, std::size_t step) const {
        const QColor colour = m_colours.of(m_source.walk->timeline().events()[step].kind);
        Board board(m_colours, smallestOnSlide);
        const Board::Text position = board.prose(m_story.position(step), 21);
        const double right = slideSize.width() - slideMargin - position.width,
                     middle = slideHeader / 2;
        board.add(position, {right, middle}, colour);
        board.add(board.elided(m_source.title, 22, right - 2 * slideMargin, true),
                  {slideMargin, middle}, m_colours.text);
        const double share =
            static_cast<double>(step + 1) / static_cast<double>(m_story.pages().size());
        board.addBox({0, slideHeader - 3, slideSize.width(), 3}, m_colours.border);
        board.addBox({0, slideHeader - 3, slideSize.width() * share, 3}, colour);
        board.paint(painter);
    }

    /// All of the graph if it can then be read, and otherwise the part around the step.
    void paintGraph(QPainter& painter, std::size_t step, QRectF room) {
        m_graph.setMoment(Moment{m_story.snapshot(step), m_graph.moment().memory}, true);
        painter.fillRect(room, m_colours.canvas);
        const Legend legend(m_graph, (room.width() - 2 * slideMargin) / leastSlideZoom);
        room.setBottom(room.bottom() - legend.height() * leastSlideZoom);
        painter.save();
        painter.translate(slideMargin, room.bottom());
        painter.scale(leastSlideZoom, leastSlideZoom);
        legend.paint(painter);
        painter.restore();

        const Scene& scene = *m_story.drawing()->scene;
        const QRectF whole = scene.bounds.adjusted(-16, -16, 16, 16);
        const double fit = std::min(room.width() / whole.width(), room.height() / whole.height());
        const double zoom = std::clamp(fit, leastSlideZoom, 2.0);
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
    MathStyle m_style = mathStyle();
};

} // namespace

QByteArray slidesDocument(const ExportSource& source) {
    source.limitSteps(SlideDeck::tr("slides"), mostSlides);
    return SlideDeck(source).write();
}

} // namespace tapewalk::ui
