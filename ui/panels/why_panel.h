#pragma once

#include "engine/debugger/contributions.h"
#include "ui/document/panel.h"

class QLabel;
class QTreeWidget;
class QTreeWidgetItem;

namespace tapewalk::ui {

/// "Why this number?": an element of the inspected node's derivative as the sum of its
/// contributions, each of which unfolds in its turn, as far as the seed.
class WhyPanel : public Panel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { From, Working, Amount };

    explicit WhyPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;
    void hideEvent(QHideEvent* event) override;

private:
    class Term;

    QString nameOf(NodeId node, Index element) const;
    void unfold(Term* term);
    void unfoldNext();
    void addTerms(Term& parent, const Contributions& found);
    void lightPaths();

    QTreeWidget* m_tree;
    QLabel* m_caption;
    NodeId m_node;
    Index m_element = 0;
    /// The first is being worked out.
    QList<Term*> m_waiting;
    Worker m_worker;
};

} // namespace tapewalk::ui
