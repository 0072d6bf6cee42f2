#pragma once

#include "ui/document/panel.h"

class QLabel;
class QTreeWidget;

namespace tapewalk::ui {

/// Each input's tree of tangent keys. A key lights up when its pass comes into play, and selecting
/// it lights the nodes that depend on it.
class KeysPanel : public Panel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Key, Pass, Call, Value };

    explicit KeysPanel(Workbench& workbench);

protected:
    void refresh(Changes changes) override;
    void hideEvent(QHideEvent* event) override;

private:
    class Row;
    using Entry = KeyTable::Entry;

    void rebuild();
    void chooseKey();
    QVariant cell(std::size_t entry, int column, int role) const;
    Reading readingOf(const Entry& entry) const;
    QString callOf(DiffPassId pass) const;
    QString sentenceFor(const Entry& entry) const;

    QTreeWidget* m_tree;
    QLabel* m_caption;
    /// For each pass, the first step at which one of its nodes runs.
    std::vector<std::size_t> m_passStarts;
};

} // namespace tapewalk::ui
