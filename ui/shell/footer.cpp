#include "ui/shell/footer.h"

#include "ui/panels/controls.h"

#include <QBoxLayout>
#include <QEvent>

#include <algorithm>

namespace tapewalk::ui {

Footer::Footer(QWidget* working, QWidget* timeline)
    : m_strip(new QWidget), m_row(new QHBoxLayout(m_strip)) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    working->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_row->setContentsMargins({});
    m_row->setSpacing(0);
    m_row->addWidget(working, 1);
    QVBoxLayout* column = panelColumn(this);
    column->addWidget(m_strip);
    column->addWidget(timeline);
}

void Footer::addNote(QWidget* note) {
    m_row->insertWidget(0, note);
}

void Footer::fitTo(int windowHeight) {
    // 200 pixels of 720, or 260 in a presentation's type; and never much more than a third.
    const int forWindow = std::min(windowHeight * 200 / 720, 280);
    const int forType = fontInfo().pixelSize() * 260 / 18;
    m_strip->setFixedHeight(std::min(std::max(forWindow, forType), windowHeight * 260 / 720));
}

void Footer::changeEvent(QEvent* event) {
    if (event->type() == QEvent::FontChange)
        fitTo(window()->height());
}

} // namespace tapewalk::ui
