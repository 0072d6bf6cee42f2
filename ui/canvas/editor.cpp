#include "ui/canvas/editor.h"

#include "ui/theme/text.h"

#include <utility>

namespace tapewalk::ui {
namespace {

QString sentenceOf(const std::string& refusal) {
    return refusal.empty() ? QString() : GraphEditor::tr("Not possible: %1.").arg(qs(refusal));
}

} // namespace

GraphEditor::GraphEditor(Workbench& workbench, const GraphView& view)
    : m_workbench(workbench), m_view(view) {
    connect(&view, &GraphView::drawingChanged, this, &GraphEditor::resume, Qt::QueuedConnection);
    connect(&workbench.pipeline, &Pipeline::errorChanged, this, &GraphEditor::resume,
            Qt::QueuedConnection);
}

Edit GraphEditor::Basis::attempt(const Attempt& attempt, const std::stop_token& stop) const {
    const Graph noGraph;
    const NodeNames noNames;
    try {
        return attempt({text,
                        walk ? walk->graph() : noGraph,
                        walk ? walk->names() : noNames,
                        {.folder = folder, .stop = stop}});
    } catch (const Error& error) {
        return {.refusal = error.what(), .goTo = error.place()};
    }
}

QString GraphEditor::obstacle() const {
    const Pipeline& pipeline = m_workbench.pipeline;
    if (pipeline.isCurrent())
        return {};
    return pipeline.error() && !pipeline.busy()
               ? tr("The source has an error. Mend that first.")
               : tr("The graph is still catching up with the source. Try again in a moment.");
}

GraphEditor::Basis GraphEditor::basis() const {
    return {m_workbench.document.text(), m_workbench.document.folder(),
            m_workbench.pipeline.walk()};
}

bool GraphEditor::accept(const Edit& edit) {
    if (edit.goTo && !edit)
        emit m_workbench.sourceRequested(edit.goTo);
    if (!edit)
        emit refused(sentenceOf(edit.refusal));
    return bool(edit);
}

void GraphEditor::apply(Attempt attempt) {
    if (const QString reason = obstacle(); !reason.isEmpty())
        return emit refused(reason);
    m_worker.start(
        [from = basis(), attempt = std::move(attempt)](const std::stop_token& stop) {
            return from.attempt(attempt, stop);
        },
        [this, before = m_workbench.document.text()](const Edit& edit) {
            if (before != m_workbench.document.text())
                return emit refused(tr("The source changed meanwhile, so this was not done."));
            if (!accept(edit))
                return;
            m_nodeToSelect = edit.text == before ? std::string() : edit.node;
            emit edited();
            m_workbench.document.setText(edit.text);
        },
        [this](const Error& error) { emit refused(qs(error.what())); });
}

void GraphEditor::rehearse(Attempt attempt, std::function<void(const QString&)> verdict) {
    if (const QString reason = obstacle(); !reason.isEmpty())
        return verdict(reason);
    m_worker.start([from = basis(), attempt = std::move(attempt)](
                       const std::stop_token& stop) { return from.attempt(attempt, stop).refusal; },
                   [verdict = std::move(verdict)](const std::string& refusal) {
                       verdict(sentenceOf(refusal));
                   });
}

std::optional<double> GraphEditor::beginValue(NodeId input, Index element) {
    m_change.reset();
    QString reason = obstacle();
    const Reading reading = reason.isEmpty()
                                ? m_workbench.debugger.snapshot().read(input, Facet::Value, true)
                                : Reading();
    if (reason.isEmpty() && (!reading.tensor || reading.tensor.size() == 0))
        reason = tr("This input has no value at hand to change.");
    if (!reason.isEmpty()) {
        emit refused(reason);
        return {};
    }
    // A copy, since only a tensor's maker may write to it.
    const Tensor value(reading.tensor.type(), reading.tensor.toDoubles());
    m_change = {basis(), {input, value}, element % value.size(), m_workbench.document.text()};
    return value.at(m_change->element);
}

void GraphEditor::setValue(double value) {
    if (!m_change)
        return;
    m_change->input.value.set(m_change->element, value);
    m_change->waiting = true;
    if (m_workbench.pipeline.isCurrent() ? m_view.isCurrent() : !m_workbench.pipeline.busy())
        writeValue();
}

void GraphEditor::endValue() {
    writeValue();
    m_change.reset();
}

void GraphEditor::writeValue() {
    if (!m_change || !std::exchange(m_change->waiting, false))
        return;
    const Edit edit = m_change->basis.attempt(
        [this](const EditSource& source) { return setInputValues(source, {&m_change->input, 1}); });
    if (m_change->written != m_workbench.document.text() || !accept(edit))
        return m_change.reset();
    const bool merge =
        std::exchange(m_change->begun, m_change->begun || edit.text != m_change->written);
    m_change->written = edit.text;
    m_workbench.document.setText(edit.text, merge);
}

void GraphEditor::resume() {
    if (m_workbench.pipeline.isCurrent() && !m_nodeToSelect.empty())
        m_workbench.debugger.select(
            m_workbench.pipeline.walk()->names().find(std::exchange(m_nodeToSelect, {})));
    writeValue();
}

} // namespace tapewalk::ui
