#pragma once

#include "ui/document/frame.h"
#include "ui/shell/lessons/tutor.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace tapewalk::ui {

class AnswerRow;

/// Below the canvas: the note of the present step, its question, and the verdict on the last. It
/// keeps the height of its fullest step, so that the graph above does not move.
class StoryStrip : public QWidget {
    Q_OBJECT

public:
    StoryStrip(Frame& frame, Tutor& tutor);

    /// Larger type, and the keys stay with the walk. `scale` enlarges the type further.
    void setPresenting(bool presenting, double scale = 1);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void refresh();
    QString noteAtCursor() const;
    QString verdict() const;
    QString verdictOnSet(const Tutor::Asked& asked) const;
    /// The step of the next note or question, if it is worth a jump.
    std::optional<std::size_t> distantStop() const;
    void offerNext();
    void goOn();
    void fitHeight();

    Frame& m_frame;
    Tutor& m_tutor;
    QLabel* m_text;
    AnswerRow* m_answer;
    QPushButton* m_next;
    bool m_presenting = false;
};

} // namespace tapewalk::ui
