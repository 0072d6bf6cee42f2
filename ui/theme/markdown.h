#pragma once

#include <QTextDocument>
#include <QWidget>

namespace tapewalk::ui {

/// Fills a document from Markdown in which `$…$` is mathematics for a Typeset, and `\$` is a
/// dollar. HTML is shown as it was typed, and a picture or a link as its words, so a note reaches
/// no file and no network. Formulas follow the size and colour of the text around them.
void setMarkdown(QTextDocument& document, const QString& markdown);
/// A document's words, with each formula as its TeX: for screen readers, searches and tests.
QString plainTextOf(const QTextDocument& document);
/// Draws a document whose text has no colour of its own.
void paintDocument(QPainter& painter, QPointF topLeft, const QTextDocument& document,
                   const QColor& colour);
/// Markdown that shows `text`, such as a user's name, literally.
QString markdownEscaped(const QString& text);

/// A label for such Markdown. It wraps, and takes its font and colour as a QLabel does.
class MarkdownLabel : public QWidget {
    Q_OBJECT

public:
    explicit MarkdownLabel(const QString& markdown = {}, QWidget* parent = nullptr);

    void setMarkdown(const QString& markdown);
    QString text() const { return plainTextOf(m_document); }

    QSize sizeHint() const override;
    int heightForWidth(int width) const override;

protected:
    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    mutable QTextDocument m_document;
};

} // namespace tapewalk::ui
