#pragma once

#include "ui/document/frame.h"

namespace tapewalk::ui {

/// A panel's dock, its item in the View menu and its shortcut.
struct PanelRow {
    /// What `#: panels`, Workbench::panelRequested and the saved layout call it.
    QString id;
    QString title;
    /// One sentence.
    QString tip;
    /// Source belongs at the left. All others share one column as tabs, which is wider for those
    /// that say Bottom.
    Qt::DockWidgetArea area;
    QKeySequence shortcut;
    bool shownAtFirst;
    QWidget* (*make)(Workbench&);
};

std::vector<PanelRow> panelRows();
QWidget* makeCanvas(Workbench& workbench);
/// Lets each feature add its actions and strips.
void installFeatures(Frame& frame);

} // namespace tapewalk::ui
