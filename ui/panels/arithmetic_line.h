#pragma once

#include "engine/debugger/explanation.h"
#include "ui/document/panel.h"

class QTextBrowser;
class QToolButton;

namespace tapewalk::ui {

/// Spells out the step at the cursor: in words, in symbols, and in today's numbers. Its size
/// follows its font, and never the step, so that nothing above it moves.
class ArithmeticLine : public Panel {
    Q_OBJECT

public:
    explicit ArithmeticLine(Workbench& workbench);

    /// All that it shows, without markup.
    QString text() const;

protected:
    void refresh(Changes changes) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void fitToFont();
    QString wordsOf(const Explanation& explanation) const;
    /// Lined up in columns, or else as lines that wrap.
    QString equationsOf(const Explanation& explanation, bool columns) const;
    void showEquations(const Explanation& explanation);
    double scale() const;

    QTextBrowser* m_words;
    QTextBrowser* m_equations;
    QToolButton* m_inside;
    Event::Kind m_kind = Event::Kind::Start;
};

} // namespace tapewalk::ui
