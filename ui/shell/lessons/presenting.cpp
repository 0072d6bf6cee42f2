#include "ui/canvas/canvas.h"
#include "ui/shell/features.h"
#include "ui/shell/lessons/lessons.h"
#include "ui/shell/lessons/story_strip.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QActionGroup>
#include <QEvent>
#include <QMainWindow>
#include <QMenuBar>
#include <QShortcut>
#include <QToolBar>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tapewalk::ui {
namespace {

/// Full screen, in large type: the graph, the note, the working, the timeline and one panel.
class Presenter : public QObject {
    Q_DECLARE_TR_FUNCTIONS(Presenter)

public:
    Presenter(Frame& frame, StoryStrip& story)
        : QObject(&frame.mainWindow()), m_frame(frame), m_window(frame.mainWindow()),
          m_story(story), m_action(frame.addCommand(Frame::Menu::Lessons, tr("&Present"),
                                                    {tr("Ctrl+Shift+P")}, [this] { toggle(); })),
          m_escape(new QShortcut(Qt::Key_Escape, &m_window, this, &Presenter::toggle)),
          m_panels(new QActionGroup(this)) {
        m_action->setCheckable(true);
        m_action->setStatusTip(
            tr("Full screen, for a projector. Page Down and Page Up step, and Esc ends it."));
        m_escape->setEnabled(false);
        m_window.installEventFilter(this);
        QMenu* menu = frame.menu(Frame::Menu::Lessons).addMenu(tr("Present Wi&th"));
        addChoice(*menu, tr("The Lesson's Own Panel"), {})->setChecked(true);
        addChoice(*menu, tr("No Panel"), QString());
        menu->addSeparator();
        for (const PanelRow& row : panelRows())
            addChoice(*menu, row.title, row.id);
        // Queued, to come after the window has opened the new document's panels.
        connect(
            &frame.workbench().document, &Document::opened, this,
            [this] {
                if (m_presenting)
                    showChosenPanel();
            },
            Qt::QueuedConnection);
    }

private:
    QAction* addChoice(QMenu& menu, const QString& title, const QVariant& id) {
        QAction* action = m_panels->addAction(menu.addAction(title));
        action->setCheckable(true);
        action->setData(id);
        return action;
    }

    void showChosenPanel() {
        QString id = m_panels->checkedAction()->data().toString();
        const auto& wanted = m_frame.workbench().document.annotations().panels;
        if (wanted && !m_panels->checkedAction()->data().isValid())
            for (const std::string& each : wanted->value)
                if (id.isEmpty() && each != "source" && m_frame.panel(qs(each)))
                    id = qs(each);
        m_frame.showOnlyPanels({id});
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Resize && m_presenting)
            scaleType();
        return false;
    }

    void toggle() {
        m_presenting = !m_presenting;
        m_action->setChecked(m_presenting);
        m_escape->setEnabled(m_presenting);
        if (m_presenting) {
            m_layout = m_window.saveState();
            m_state = m_window.windowState();
        }
        m_window.setWindowState(m_presenting ? m_state | Qt::WindowFullScreen : m_state);
        if (m_presenting)
            showChosenPanel();
        else
            m_window.restoreState(m_layout);
        m_window.menuBar()->setVisible(!m_presenting);
        m_frame.toolBar().setVisible(!m_presenting);
        m_story.setPresenting(m_presenting);
        scaleType();
        m_frame.showPage(nullptr);
    }

    /// The type takes the same share of any projector's picture.
    void scaleType() {
        constexpr double pixelsAt720 = 18;
        const double picture = std::min(m_window.width() / 1280.0, m_window.height() / 720.0);
        const double pixels = std::round(pixelsAt720 * std::max(picture, 1.0));
        const double scale =
            m_presenting ? std::max(pixels / QFontInfo(textFont()).pixelSize(), 1.0) : 1;
        if (std::exchange(m_scale, scale) == scale)
            return;
        const QFont font = m_presenting ? textFont(scale) : QFont();
        m_window.centralWidget()->setFont(font);
        m_frame.panel("footer")->setFont(font);
        for (const PanelRow& row : panelRows())
            m_frame.panel(row.id)->setFont(font);
        qobject_cast<Canvas*>(m_frame.panel("graph"))->setMagnification(scale);
    }

    Frame& m_frame;
    QMainWindow& m_window;
    StoryStrip& m_story;
    QAction* m_action;
    QShortcut* m_escape;
    QActionGroup* m_panels;
    bool m_presenting = false;
    double m_scale = 1;
    /// What to go back to.
    QByteArray m_layout;
    Qt::WindowStates m_state;
};

} // namespace

void installPresenting(Frame& frame, StoryStrip& story) {
    new Presenter(frame, story);
}

} // namespace tapewalk::ui
