#pragma once

#include <QWidget>

class QHBoxLayout;

namespace tapewalk::ui {

/// The bottom of the window: one strip, with the note at the left of the working, above the
/// timeline. The strip's height follows the window and the font, and never the step.
class Footer : public QWidget {
public:
    Footer(QWidget* working, QWidget* timeline);

    void addNote(QWidget* note);
    void fitTo(int windowHeight);

protected:
    void changeEvent(QEvent* event) override;

private:
    QWidget* m_strip;
    QHBoxLayout* m_row;
};

} // namespace tapewalk::ui
