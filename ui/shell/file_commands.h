#pragma once

#include "ui/document/frame.h"

#include <QFileSystemWatcher>

namespace tapewalk::ui {

class Banner;

/// The File menu: nothing here replaces the document, or a file, without the user's word.
class FileCommands : public QObject {
    Q_OBJECT

public:
    explicit FileCommands(Frame& frame);

    /// Asks about unsaved work first, and says why if the file cannot be opened.
    bool open(const QString& path);
    bool mayCloseDocument();

private:
    void chooseAndOpen();
    void newFromFormula();
    bool save();
    bool saveAs();
    bool saveTo(const QString& path);
    QString startingFolder() const;
    void complain(const QString& what, const Error& why);
    void remember();
    void fillRecentMenu(QMenu& menu);
    void watchFile();
    void lookAtFile();
    void reload();

    Frame& m_frame;
    Document& m_document;
    Banner* m_conflict;
    QFileSystemWatcher m_watcher;
    QTimer m_watchTimer;
};

/// What was open when the window last closed, if it still exists, or else the first lesson.
QString startingDocument();

} // namespace tapewalk::ui
