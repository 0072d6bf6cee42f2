#include "ui/canvas/picker.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QCoreApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QTreeWidget>
#include <QVBoxLayout>

#include <algorithm>

namespace tapewalk::ui {

Picker::Picker(QWidget* parent)
    : QFrame(parent), m_line(new QLineEdit(this)), m_list(new QTreeWidget(this)) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(6, 6, 6, 6);
    column->setSpacing(4);
    column->addWidget(m_line);
    column->addWidget(m_list);
    m_list->setColumnCount(2);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setAccessibleName(tr("Choices"));
    m_line->installEventFilter(this);
    setAttribute(Qt::WA_NoMousePropagation);
    // Or a click on the list would pass the focus to the canvas, and so close this.
    setFocusPolicy(Qt::ClickFocus);
    setFocusProxy(m_line);
    setCursor(Qt::ArrowCursor);
    connect(m_line, &QLineEdit::textEdited, this, &Picker::search);
    connect(m_list, &QTreeWidget::clicked, this, [this](const QModelIndex& at) { take(at.row()); });
    hide();
}

void Picker::open(QPoint position, const QString& prompt, Search search, const QString& text) {
    m_position = position;
    m_search = std::move(search);
    m_line->setPlaceholderText(prompt);
    m_line->setAccessibleName(prompt);
    m_line->setText(text);
    m_line->selectAll();
    this->search();
    show();
    raise();
    m_line->setFocus();
}

void Picker::dismiss() {
    if (isHidden())
        return;
    m_search = {};
    m_choices.clear();
    if (m_line->hasFocus())
        parentWidget()->setFocus();
    hide();
}

void Picker::search() {
    constexpr int mostRows = 9;
    m_choices = m_search(m_line->text());
    m_list->clear();
    for (const Choice& choice : m_choices) {
        auto* item = new QTreeWidgetItem(m_list, {choice.text, choice.detail});
        item->setForeground(1, theme().mutedText);
        item->setToolTip(1, plainTip(choice.detail));
    }
    m_list->setCurrentItem(m_list->topLevelItem(0));
    m_list->setVisible(!m_choices.empty());
    m_list->resizeColumnToContents(0);

    const QRect room = parentWidget()->rect().adjusted(6, 6, -6, -6);
    const int rows = std::min<int>(m_choices.size(), mostRows);
    const int listHeight = rows == 0 ? 0 : rows * m_list->sizeHintForRow(0) + 6;
    resize(QSize(26 * fontMetrics().height(), m_line->sizeHint().height() + 12 + listHeight)
               .boundedTo(room.size()));
    m_list->setColumnWidth(0, std::min(m_list->columnWidth(0) + 12, width() * 2 / 3));
    move(std::max(room.left(), std::min(m_position.x(), room.right() - width())),
         std::max(room.top(), std::min(m_position.y(), room.bottom() - height())));
}

void Picker::take(int row) {
    if (row < 0 || row >= std::ssize(m_choices))
        return;
    const std::function<void()> chosen = std::move(m_choices[row].take);
    dismiss();
    chosen();
}

bool Picker::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::FocusOut &&
        static_cast<QFocusEvent*>(event)->reason() != Qt::PopupFocusReason)
        dismiss();
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    const bool moves = key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp ||
                       key == Qt::Key_PageDown;
    const bool takes = key == Qt::Key_Return || key == Qt::Key_Enter;
    if (!moves && !takes && key != Qt::Key_Escape)
        return false;
    if (event->type() == QEvent::ShortcutOverride)
        event->accept();
    else if (moves)
        QCoreApplication::sendEvent(m_list, event);
    else if (takes)
        take(m_list->currentIndex().row());
    else
        dismiss();
    return true;
}

void Picker::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().faintText);
    painter.setBrush(theme().base);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
}

} // namespace tapewalk::ui
