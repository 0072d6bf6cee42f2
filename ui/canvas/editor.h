#pragma once

#include "engine/language/edits.h"
#include "ui/canvas/graph_view.h"

namespace tapewalk::ui {

/// Turns the canvas's edits into edits of the document's text, on its one undo stack. Each is
/// worked out off the GUI thread, since it reads the new text before it accepts it.
class GraphEditor : public QObject {
    Q_OBJECT

public:
    using Attempt = std::function<Edit(const EditSource&)>;

    GraphEditor(Workbench& workbench, const GraphView& view);

    /// Makes the edit and selects its node, or emits refused(). NodeIds are the present walk's.
    void apply(Attempt attempt);
    /// Changes nothing. `verdict` gets the refusal, which is empty if the edit could be made.
    void rehearse(Attempt attempt, std::function<void(const QString&)> verdict);
    bool isBusy() const { return m_worker.busy(); }

    /// Begins to change one element of an input, and gives its value. Nothing, after refused(), if
    /// it cannot be changed.
    std::optional<double> beginValue(NodeId input, Index element);
    /// All calls since beginValue() are one step of undo. While the last value is still being
    /// worked through, only the newest is kept, so a drag goes as fast as the graph allows.
    void setValue(double value);
    void endValue();

Q_SIGNALS:
    void refused(const QString& reason);
    /// apply() is about to change the text.
    void edited();

private:
    /// A text and the graph that it gave.
    struct Basis {
        std::string text;
        std::filesystem::path folder;
        std::shared_ptr<const Walk> walk;

        Edit attempt(const Attempt& attempt, const std::stop_token& stop = {}) const;
    };
    struct ValueChange {
        Basis basis;
        InputValue input;
        Index element = 0;
        /// The document's text, as long as nothing else has edited it.
        std::string written;
        bool waiting = false;
        bool begun = false;
    };

    /// Why the text cannot be edited through the graph just now, if it cannot.
    QString obstacle() const;
    Basis basis() const;
    bool accept(const Edit& edit);
    void writeValue();
    void resume();

    Workbench& m_workbench;
    const GraphView& m_view;
    std::string m_nodeToSelect;
    std::optional<ValueChange> m_change;
    Worker m_worker;
};

} // namespace tapewalk::ui
