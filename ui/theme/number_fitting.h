#pragma once

#include <QStyledItemDelegate>

namespace tapewalk::ui {

/// `text` within `width`. Its numbers are rounded to fewer digits until it fits. If that is not
/// enough, it is elided, but never within a number.
QString fittedText(const QString& text, const QFontMetrics& metrics, int width,
                   Qt::TextElideMode mode = Qt::ElideRight);

/// Paints the cells of an item view with fittedText().
class NumberFittingDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
};

} // namespace tapewalk::ui
