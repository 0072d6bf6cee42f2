#pragma once

#include "ui/document/panel.h"

class QTextBrowser;
class QUrl;

namespace tapewalk::ui {

/// All that is known of the selected node, or else of the node at the cursor.
class NodePanel : public Panel {
    Q_OBJECT

public:
    explicit NodePanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;

private:
    QString headingOf(NodeId node) const;
    QString numbersOf(NodeId node) const;
    QString storageOf(NodeId node) const;
    QString originOf(NodeId node) const;
    void follow(const QUrl& link);

    QTextBrowser* m_page;
};

} // namespace tapewalk::ui
