#include "ui/canvas/canvas.h"
#include "ui/shell/features.h"
#include "ui/shell/lessons/lessons.h"
#include "ui/shell/lessons/story_strip.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QActionGroup>
#include <QDockWidget>
#include <QMainWindow>
#include <QMenuBar>
#include <QScreen>
#include <QShortcut>
#include <QStatusBar>
#include <QToolBar>

namespace tapewalk::ui {
namespace {

/// Full screen, in large type: the graph, the note, the working and one panel.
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
                if (id.isEmpty() && each != "source")
                    id = qs(each);
        m_frame.showOnlyPanels({id});
        if (QDockWidget* dock = m_frame.dock(id)) {
            const QSize third = m_window.screen()->size() / 3;
            const bool below = m_window.dockWidgetArea(dock) == Qt::BottomDockWidgetArea;
            m_window.resizeDocks({dock}, {below ? third.height() : third.width()},
                                 below ? Qt::Vertical : Qt::Horizontal);
        }
    }

    void toggle() {
        m_presenting = !m_presenting;
        m_action->setChecked(m_presenting);
        m_escape->setEnabled(m_presenting);
        if (m_presenting) {
            m_layout = m_window.saveState();
            m_state = m_window.windowState();
            showChosenPanel();
        } else {
            m_window.restoreState(m_layout);
        }
        for (QWidget* furniture :
             std::initializer_list<QWidget*>{m_window.menuBar(), m_window.statusBar(),
                                             m_frame.panel("timeline"), &m_frame.toolBar()})
            furniture->setVisible(!m_presenting);
        // The type takes the same share of any projector's picture.
        const double scale = std::max(1.0, m_window.screen()->size().height() / 720.0);
        m_frame.panel("working")->setFont(m_presenting ? textFont(1.5 * scale) : QFont());
        for (const PanelRow& row : panelRows())
            m_frame.panel(row.id)->setFont(m_presenting ? textFont(1.2 * scale) : QFont());
        m_story.setPresenting(m_presenting, scale);
        m_window.setWindowState(m_presenting ? m_state | Qt::WindowFullScreen : m_state);
        m_frame.showPage(nullptr);
        qobject_cast<Canvas*>(m_frame.panel("graph"))
            ->setMagnification(m_presenting ? 1.25 * scale : 1);
    }

    Frame& m_frame;
    QMainWindow& m_window;
    StoryStrip& m_story;
    QAction* m_action;
    QShortcut* m_escape;
    QActionGroup* m_panels;
    bool m_presenting = false;
    /// What to go back to.
    QByteArray m_layout;
    Qt::WindowStates m_state;
};

} // namespace

void installPresenting(Frame& frame, StoryStrip& story) {
    new Presenter(frame, story);
}

} // namespace tapewalk::ui
