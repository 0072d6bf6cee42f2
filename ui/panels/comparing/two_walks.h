#pragma once

#include "ui/document/frame.h"
#include "ui/document/panel.h"
#include "ui/panels/comparing/pair_painter.h"

namespace tapewalk::ui {

class GraphView;
class PairChart;

/// Covers the canvas while the document has a `#: compare` line, with the document's walk beside
/// another. The canvas stays at work under it, so stepping and folding are as they would be there.
class TwoWalks : public Panel {
    Q_OBJECT

public:
    TwoWalks(Workbench& workbench, GraphView& canvas);

    bool isBusy() const { return m_worker.busy(); }

protected:
    void refresh(Changes changes) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Made {
        DrawnPair pair;
        std::optional<CheckpointingStrategy> rival;
        /// Those of the second walk, if it is of another problem and can be run.
        std::shared_ptr<ValueCache> values;
    };

    void followDocument();
    void outdate();
    void make();
    std::array<Snapshot, 2> snapshots() const;

    GraphView& m_canvas;
    PairChart* m_chart;
    /// As `#: compare` has it.
    std::optional<CheckpointingStrategy> m_rival;
    std::shared_ptr<const Made> m_made;
    QString m_failure;
    bool m_outdated = true;
    std::shared_ptr<Graphviz> m_graphviz = std::make_shared<Graphviz>();
    Worker m_worker;
};

/// Adds the view, and the commands of the Compare menu that open it.
void installTwoWalks(Frame& frame);

} // namespace tapewalk::ui
