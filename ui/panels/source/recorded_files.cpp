#include "ui/panels/source/recorded_files.h"

#include "engine/formats/recording/file.h"
#include "ui/panels/controls.h"
#include "ui/panels/source/editor.h"
#include "ui/theme/text.h"

#include <QLabel>
#include <QTabBar>
#include <QVBoxLayout>

#include <algorithm>

namespace tapewalk::ui {

namespace {

QTextDocument* newPlainText(QObject* parent) {
    auto* text = new QTextDocument(parent);
    text->setDocumentLayout(new QPlainTextDocumentLayout(text));
    return text;
}

} // namespace

RecordedFiles::RecordedFiles(SourceEditor* documentEditor)
    : m_documentEditor(documentEditor), m_viewer(new SourceEditor(newPlainText(this))),
      m_tabs(new QTabBar), m_calls(captionLabel()) {
    m_viewer->setObjectName("recordedSource");
    m_viewer->setAccessibleName(tr("The recorded program"));
    m_viewer->setReadOnly(true);
    m_tabs->setObjectName("recordedFiles");
    m_tabs->setExpanding(false);
    m_tabs->setDocumentMode(true);
    m_calls->setObjectName("recordedCalls");
    m_calls->setTextFormat(Qt::PlainText);
    m_calls->setWordWrap(true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_tabs);
    column->addWidget(m_calls);
    column->addWidget(m_documentEditor, 1);
    column->addWidget(m_viewer, 1);
    showTab(-1);
    connect(m_tabs, &QTabBar::currentChanged, this, &RecordedFiles::showTab);
}

void RecordedFiles::setWalk(std::shared_ptr<const Walk> walk) {
    m_walk = std::move(walk);
    const auto recording =
        m_walk && m_walk->joint().recording ? m_walk->joint().recording->file : nullptr;
    if (recording == m_recording)
        return;
    m_recording = recording;
    const QSignalBlocker quiet(m_tabs);
    while (m_tabs->count() > 0)
        m_tabs->removeTab(0);
    if (recording && !recording->sources.empty()) {
        for (const recording::SourceText& source : recording->sources)
            m_tabs->addTab(qs(source.name).replace('&', "&&"));
        m_tabs->addTab(tr("Settings"));
    }
    showTab(m_tabs->currentIndex());
}

void RecordedFiles::showFile(SourceFile file) {
    if (m_tabs->count() == 0)
        return;
    const auto& sources = m_recording->sources;
    const auto found = std::ranges::find(sources, file.name(), &recording::SourceText::name);
    if (found != sources.end() || !file)
        m_tabs->setCurrentIndex(static_cast<int>(found - sources.begin()));
}

void RecordedFiles::follow(NodeId node) {
    if (!m_file)
        return;
    QStringList calls;
    const Graph& graph = m_walk->graph();
    for (ScopeId id = node ? graph[node].origin.scope : ScopeId(0); id != ScopeId(0);
         id = graph[id].parent)
        if (graph[id].place.file)
            calls.prepend(
                tr("%1 (line %2)").arg(qs(m_walk->names().label(id))).arg(graph[id].place.line));
    m_calls->setText(calls.join(" › "));
    if (node && graph[node].origin.place.file)
        showFile(graph[node].origin.place.file);
}

void RecordedFiles::showTab(int tab) {
    const bool recorded = tab >= 0 && tab + 1 < m_tabs->count();
    m_file = recorded ? SourceFile(m_recording->sources[tab].name) : SourceFile();
    if (recorded) {
        const std::string& text = m_recording->sources[tab].text;
        m_viewer->setPlainText(text.empty() ? tr("# Python did not have the text of this file.")
                                            : qs(text));
    }
    m_tabs->setVisible(m_tabs->count() > 0);
    m_calls->setVisible(recorded);
    m_viewer->setVisible(recorded);
    m_documentEditor->setVisible(!recorded);
    emit fileChosen();
}

} // namespace tapewalk::ui
