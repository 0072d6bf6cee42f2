#include "ui/panels/source/editor.h"

#include "ui/panels/source/completer.h"
#include "ui/panels/source/highlighter.h"
#include "ui/theme/theme.h"

#include <QAbstractItemView>
#include <QMimeData>
#include <QPainter>
#include <QScrollBar>
#include <QtMath>

namespace tapewalk::ui {
namespace {

constexpr int indentWidth = 4;
constexpr int gutterMarkWidth = 16;

int indentOf(const QString& line) {
    int indent = 0;
    while (indent < line.size() && line[indent].isSpace())
        ++indent;
    return indent;
}

} // namespace

SourceEditor::SourceEditor(QTextDocument* text)
    : m_gutter(new QWidget(this)), m_highlighter(new SourceHighlighter(this)),
      m_completer(new SourceCompleter(this)) {
    setAccessibleName(tr("Source"));
    setDocument(text);
    setPlaceholderText(tr("Type here. For example:\n\nx = input(2.0)\ny = x * sin(x)"));
    m_highlighter->setDocument(text);
    m_gutter->setObjectName("gutter");
    m_gutter->setToolTip(tr("Click to set or remove a breakpoint."));
    m_gutter->installEventFilter(this);
    setScale(1);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &SourceEditor::layOutGutter);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
    connect(
        this, &QPlainTextEdit::updateRequest, this,
        [this] { m_highlighter->linesInView(firstVisibleBlock(), linesInView() + 1); },
        Qt::QueuedConnection);
}

void SourceEditor::setMarks(Marks marks) {
    m_marks = std::move(marks);
    m_gutter->update();
}

void SourceEditor::reveal(int line) {
    const QTextBlock block = document()->findBlockByNumber(line - 1);
    if (!block.isValid())
        return;
    const int offset = block.firstLineNumber() - verticalScrollBar()->value();
    if (offset < 0 || offset + block.lineCount() > linesInView())
        verticalScrollBar()->setValue(block.firstLineNumber() - linesInView() / 3);
}

void SourceEditor::recolour() {
    m_highlighter->rehighlight();
}

void SourceEditor::setScale(double scale) {
    setFont(codeFont(scale));
    document()->setDefaultFont(font());
    setTabStopDistance(indentWidth * QFontMetricsF(font()).horizontalAdvance(' '));
    layOutGutter();
}

int SourceEditor::widthFor(int columns) const {
    const double text = (columns + 1) * QFontMetricsF(font()).horizontalAdvance('0');
    return m_gutter->width() + qCeil(text + 2 * document()->documentMargin()) +
           verticalScrollBar()->sizeHint().width();
}

bool SourceEditor::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride) {
        const int key = static_cast<QKeyEvent*>(event)->key();
        if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
            event->accept();
            return true;
        }
    }
    return QPlainTextEdit::event(event);
}

bool SourceEditor::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QPlainTextEdit::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QTextCursor cursor = cursorForPosition(help->pos());
    if (cursorRect(cursor).adjusted(-8, 0, 8, 0).contains(help->pos()))
        emit hovered(cursor, help->globalPos());
    return true;
}

bool SourceEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched == m_gutter && event->type() == QEvent::Paint) {
        paintGutter();
        return true;
    }
    if (watched == m_gutter && event->type() == QEvent::MouseButtonPress) {
        const int y = static_cast<QMouseEvent*>(event)->position().toPoint().y();
        const QTextCursor cursor = cursorForPosition({0, y});
        if (y <= blockBoundingGeometry(cursor.block()).translated(contentOffset()).bottom())
            emit gutterClicked(cursor.blockNumber() + 1);
        return true;
    }
    return QPlainTextEdit::eventFilter(watched, event);
}

void SourceEditor::keyPressEvent(QKeyEvent* event) {
    if (isReadOnly())
        return QPlainTextEdit::keyPressEvent(event);
    const int key = event->key();
    const bool enter = key == Qt::Key_Return || key == Qt::Key_Enter;
    const bool offering = m_completer->popup()->isVisible();
    const bool control = event->modifiers() & Qt::ControlModifier;
    if (offering && (enter || key == Qt::Key_Tab || key == Qt::Key_Escape))
        return event->ignore(); // The completer takes these.
    if (key == Qt::Key_Space && control)
        return m_completer->offer(true);
    if (enter)
        return breakLine();
    if ((key == Qt::Key_Tab || key == Qt::Key_Backtab) && !control)
        return shiftLines(key == Qt::Key_Tab);
    QPlainTextEdit::keyPressEvent(event);
    const QString typed = event->text();
    if (offering || (!typed.isEmpty() && typed.back().isLetter()))
        m_completer->offer(false);
}

void SourceEditor::mouseReleaseEvent(QMouseEvent* event) {
    QPlainTextEdit::mouseReleaseEvent(event);
    if (event->button() == Qt::LeftButton && !textCursor().hasSelection())
        emit clicked();
}

void SourceEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    m_gutter->resize(m_gutter->width(), height());
}

bool SourceEditor::canInsertFromMimeData(const QMimeData* data) const {
    // A dropped file is for the window to open.
    return !data->hasUrls() && QPlainTextEdit::canInsertFromMimeData(data);
}

int SourceEditor::linesInView() const {
    return viewport()->height() / fontMetrics().lineSpacing();
}

void SourceEditor::layOutGutter() {
    const QString widest = QString::number(std::max(blockCount(), 10));
    const int width = gutterMarkWidth + fontMetrics().horizontalAdvance(widest) + 5;
    setViewportMargins(width, 0, 0, 0);
    m_gutter->setGeometry(0, 0, width, height());
}

void SourceEditor::paintGutter() {
    QPainter painter(m_gutter);
    painter.fillRect(m_gutter->rect(), theme().base);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(font());
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const double top = blockBoundingGeometry(block).translated(contentOffset()).top();
        if (top > viewport()->height())
            break;
        if (!block.isVisible())
            continue;
        const int line = block.blockNumber() + 1;
        const QRectF box(0, top, m_gutter->width() - 3, fontMetrics().height());
        painter.setPen(line == m_marks.errorLine     ? theme().error
                       : line == m_marks.currentLine ? theme().text
                                                     : theme().faintText);
        painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, QString::number(line));
        const QPointF mark(gutterMarkWidth / 2.0 + 1, box.center().y());
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().error);
        if (m_marks.breakpointLines.contains(line))
            painter.drawEllipse(mark, 5, 5);
        painter.setPen(QPen(theme().text, 0.8));
        painter.setBrush(theme().cursor);
        if (line == m_marks.currentLine)
            painter.drawPolygon(QPolygonF{{-3.0, -4.5}, {4.5, 0.0}, {-3.0, 4.5}}.translated(mark));
    }
}

void SourceEditor::breakLine() {
    QTextCursor cursor = textCursor();
    const QString before = cursor.block().text().left(cursor.positionInBlock());
    const bool opensBlock = before.trimmed().endsWith(':') && !before.contains('#');
    cursor.insertText('\n' + before.left(indentOf(before)) +
                      QString(opensBlock ? indentWidth : 0, ' '));
    setTextCursor(cursor);
}

void SourceEditor::shiftLines(bool deeper) {
    QTextCursor cursor = textCursor();
    if (deeper && !cursor.hasSelection())
        return insertPlainText(QString(indentWidth - cursor.positionInBlock() % indentWidth, ' '));
    const int last =
        document()->findBlock(cursor.selectionEnd() - cursor.hasSelection()).blockNumber();
    cursor.beginEditBlock();
    for (QTextBlock block = document()->findBlock(cursor.selectionStart());
         block.isValid() && block.blockNumber() <= last; block = block.next()) {
        QTextCursor start(block);
        if (!deeper)
            start.movePosition(QTextCursor::Right, QTextCursor::KeepAnchor,
                               std::min(indentOf(block.text()), indentWidth));
        start.insertText(QString(deeper ? indentWidth : 0, ' '));
    }
    cursor.endEditBlock();
}

} // namespace tapewalk::ui
