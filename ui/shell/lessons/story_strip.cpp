#include "ui/shell/lessons/story_strip.h"

#include "ui/document/wording.h"
#include "ui/shell/lessons/answer_row.h"
#include "ui/shell/lessons/course.h"
#include "ui/shell/lessons/feedback.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>
#include <QTextDocument>
#include <QVBoxLayout>

#include <algorithm>

namespace tapewalk::ui {
namespace {

constexpr double storyScale = 1.12;
constexpr double presentedStoryScale = 1.7;

QString inBold(const QString& text, const QColor& colour) {
    return "<b>" + coloured(text, colour) + "</b>";
}

QString storyLines(const QStringList& lines) {
    QString html;
    for (const QString& line : lines)
        if (!line.isEmpty())
            html += "<div>" + line + "</div>";
    return html;
}

} // namespace

StoryStrip::StoryStrip(Frame& frame, Tutor& tutor)
    : m_frame(frame), m_tutor(tutor), m_text(new QLabel),
      m_answer(new AnswerRow(frame.workbench(), tutor)), m_next(new QPushButton) {
    setObjectName("story");
    setAccessibleName(tr("Notes and questions"));
    m_text->setObjectName("storyText");
    m_text->setTextFormat(Qt::RichText);
    m_text->setWordWrap(true);
    m_text->setAlignment(Qt::AlignTop);
    auto* scroller = new QScrollArea;
    scroller->setWidget(m_text);
    scroller->setWidgetResizable(true);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setMinimumHeight(m_text->fontMetrics().height());
    scroller->viewport()->setAutoFillBackground(false);
    m_text->setAutoFillBackground(false);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(16, 9, 12, 8);
    column->setSpacing(4);
    column->addWidget(scroller, 1);
    column->addWidget(m_answer);
    column->addWidget(m_next, 0, Qt::AlignRight);
    connect(&tutor, &Tutor::changed, this, &StoryStrip::refresh);
    connect(&tutor, &Tutor::placed, this, &StoryStrip::fitHeight);
    connect(m_next, &QPushButton::clicked, this, &StoryStrip::goOn);
    connect(m_answer, &AnswerRow::finished, this, [this] { m_frame.panel("graph")->setFocus(); });
    setPresenting(false);
}

void StoryStrip::setPresenting(bool presenting, double scale) {
    m_presenting = presenting;
    m_text->setFont(textFont(presenting ? presentedStoryScale * scale : storyScale));
    for (QWidget* control : QWidgetList{m_answer, m_next})
        control->setFont(textFont(presenting ? 1.35 * scale : 1));
    refresh();
    fitHeight();
}

QString StoryStrip::noteAtCursor() const {
    const std::size_t step = m_frame.workbench().debugger.cursor().step;
    const auto after = m_tutor.notes().upper_bound(step);
    if (after == m_tutor.notes().begin())
        return {};
    // Between notes the last one stays, faded, for those who have not finished reading it.
    const auto& [noteStep, note] = *std::prev(after);
    const bool busy = m_tutor.open() || m_tutor.revealed();
    return noteStep == step ? coloured(qs(note), theme().text)
           : busy           ? QString()
                            : coloured(qs(note), theme().mutedText);
}

QString StoryStrip::verdict() const {
    const auto& walk = m_frame.workbench().debugger.walk();
    if (m_tutor.open() && !m_tutor.open()->grades.empty())
        return Feedback::hint(m_tutor.open()->grades.back(), walk->joint().mode);
    return m_tutor.revealed() ? Feedback::verdict(*m_tutor.revealed(), m_tutor, *walk) : "";
}

void StoryStrip::refresh() {
    const Tutor::Asked* asked = m_tutor.open();
    QStringList lines{verdict(), noteAtCursor(),
                      asked ? inBold(qs(asked->question.text), theme().accent) : QString()};
    if (const auto& all = m_tutor.questions(); m_tutor.inQuiz() && !m_tutor.upcoming())
        lines << tr("That was the last question. You got %1 of %2.")
                     .arg(m_tutor.score())
                     .arg(all.size());
    m_text->setText(storyLines(lines));

    QWidget* canvas = m_frame.panel("graph");
    if (const QWidget* focus = QApplication::focusWidget(); !asked && m_answer->isAncestorOf(focus))
        canvas->setFocus();
    const bool isNew = m_answer->follow();
    m_answer->setVisible(asked);
    offerNext();
    setVisible(m_tutor.inQuiz() || !m_tutor.notes().empty() || !m_tutor.questions().empty());
    if (isNew && asked && m_tutor.isHiding(*asked) && !m_presenting && canvas->hasFocus())
        m_answer->setFocus();
}

std::optional<std::size_t> StoryStrip::distantStop() const {
    constexpr std::size_t shortWalk = 6;
    const std::size_t step = m_frame.workbench().debugger.cursor().step;
    const auto note = m_tutor.notes().upper_bound(step);
    const Tutor::Asked* question = m_tutor.upcoming();
    const std::size_t stop = std::min(note == m_tutor.notes().end() ? SIZE_MAX : note->first,
                                      question ? question->answer.step - 1 : SIZE_MAX);
    if (stop == SIZE_MAX || stop <= step + (m_tutor.inQuiz() ? 0 : shortWalk))
        return std::nullopt;
    return stop;
}

void StoryStrip::offerNext() {
    const Workbench& workbench = m_frame.workbench();
    const CourseFile* lesson = lessonAt(workbench.document.origin());
    const auto& walk = workbench.debugger.walk();
    const bool atEnd = walk && workbench.debugger.cursor().step == walk->timeline().lastStep();
    if (m_tutor.inQuiz())
        m_next->setText(distantStop() ? tr("Next Question") : tr("End the Quiz"));
    else if (distantStop())
        m_next->setText(tr("Skip to the Next Note"));
    else if (atEnd && lesson && lesson != &builtInLessons().back())
        m_next->setText(tr("Next: %1").arg(lesson[1].title));
    else
        m_next->setText({});
    const bool offered = !m_tutor.open() && !m_next->text().isEmpty();
    if (m_next->hasFocus() && !offered)
        m_frame.panel("graph")->setFocus();
    m_next->setVisible(offered);
}

void StoryStrip::goOn() {
    Workbench& workbench = m_frame.workbench();
    m_frame.panel("graph")->setFocus();
    if (const std::optional<std::size_t> stop = distantStop())
        workbench.debugger.setCursor({*stop});
    else if (m_tutor.inQuiz())
        m_tutor.stopQuiz();
    else
        Q_EMIT workbench.openRequested(lessonAt(workbench.document.origin())[1].path);
}

void StoryStrip::fitHeight() {
    std::map<std::size_t, QStringList> stops;
    for (const auto& [step, note] : m_tutor.notes())
        stops[step] << qs(note).toHtmlEscaped();
    for (const Tutor::Asked& asked : m_tutor.questions()) {
        stops[asked.answer.step - 1] << inBold(qs(asked.question.text), theme().accent);
        stops[asked.answer.step] << "✓";
    }
    const QMargins margins = layout()->contentsMargins();
    QTextDocument page;
    page.setDocumentMargin(0);
    page.setDefaultFont(m_text->font());
    page.setTextWidth(width() - margins.left() - margins.right());
    int words = (m_tutor.inQuiz() ? 2 : 1) * m_text->fontMetrics().lineSpacing();
    for (const auto& [step, lines] : stops) {
        page.setHtml(storyLines(lines));
        words = std::max(words, qCeil(page.size().height()) + 2);
    }
    const int controls = m_answer->sizeHint().height() + layout()->spacing();
    setFixedHeight(
        std::min(words + controls + margins.top() + margins.bottom(), window()->height() / 3));
}

void StoryStrip::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().tint(theme().accent, 0.07));
    painter.fillRect(0, 0, width(), 1, theme().border);
    painter.fillRect(0, 0, 3, height(), theme().accent);
}

void StoryStrip::resizeEvent(QResizeEvent*) {
    // Later, since the layout that is resizing the strip would undo it.
    QTimer::singleShot(0, this, &StoryStrip::fitHeight);
}

void StoryStrip::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        QTimer::singleShot(0, this, &StoryStrip::refresh);
}

} // namespace tapewalk::ui
