#pragma once

#include "ui/document/workbench.h"
#include "ui/shell/lessons/course.h"

#include <QWidget>

#include <span>

class QGridLayout;
class QMainWindow;

namespace tapewalk::ui {

class CourseTile;

/// The lessons and the examples, each with a picture of its graph. It lies over the whole window
/// but for the menus, and goes when a document is opened.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    WelcomePage(QMainWindow& window, Workbench& workbench);

    void present();
    /// Whether pictures are still being made.
    bool isBusy() const { return m_worker.busy(); }

Q_SIGNALS:
    void closed();

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool focusNextPrevChild(bool next) override;

private:
    QGridLayout* addTiles(std::span<const CourseFile> files);
    void cover();
    void dismiss();
    void drawPicture(std::size_t tile);

    QMainWindow& m_window;
    Workbench& m_workbench;
    std::vector<CourseTile*> m_tiles;
    std::vector<QGridLayout*> m_grids;
    Worker m_worker;
};

} // namespace tapewalk::ui
