#pragma once

#include <QTextFormat>
#include <QTextObjectInterface>

namespace tapewalk::ui {

/// Lays out and paints the formulas of a QTextDocument, each of which is one character of it.
class FormulaObject : public QObject, public QTextObjectInterface {
    Q_OBJECT
    Q_INTERFACES(QTextObjectInterface)

public:
    static constexpr int type = QTextFormat::UserObject;
    static constexpr int texProperty = QTextFormat::UserProperty;
    /// The punctuation that follows the formula. It is drawn with it, since Qt would break the line
    /// between the two.
    static constexpr int tailProperty = texProperty + 1;

    /// All that is drawn.
    static QString texOf(const QTextFormat& format);

    using QObject::QObject;

    QSizeF intrinsicSize(QTextDocument* document, int position, const QTextFormat& format) override;
    void drawObject(QPainter* painter, const QRectF& rect, QTextDocument* document, int position,
                    const QTextFormat& format) override;
};

} // namespace tapewalk::ui
