#pragma once

#include "engine/debugger/walk.h"
#include "engine/transforms/recorded_program.h"

#include <QWidget>

class QLabel;
class QTabBar;

namespace tapewalk::ui {

class SourceEditor;

/// Holds the document's editor. For a recording it adds a tab for each of the user's files, which
/// cannot be edited, and the calls that led to the present line.
class RecordedFiles : public QWidget {
    Q_OBJECT

public:
    explicit RecordedFiles(SourceEditor* documentEditor);

    /// May be null.
    void setWalk(std::shared_ptr<const Walk> walk);
    /// Shows the node's calls, and its file unless the document is in view. It may be none.
    void follow(NodeId node);
    /// The default file is the document. One that the recording lacks is ignored.
    void showFile(SourceFile file);

    SourceFile file() const { return m_file; }
    /// Shows file(), unless that is the document.
    SourceEditor& viewer() const { return *m_viewer; }

Q_SIGNALS:
    void fileChosen();

private:
    void showTab(int tab);

    std::shared_ptr<const Walk> m_walk;
    std::shared_ptr<const recording::File> m_recording;
    SourceFile m_file;
    SourceEditor* m_documentEditor;
    SourceEditor* m_viewer;
    QTabBar* m_tabs;
    QLabel* m_calls;
};

} // namespace tapewalk::ui
