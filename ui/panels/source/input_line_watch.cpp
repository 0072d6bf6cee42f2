#include "ui/panels/source/input_line_watch.h"

#include "engine/language/input_lines.h"

#include <QTextDocument>

namespace tapewalk::ui {

void watchInputLines(Workbench& workbench, QObject* owner) {
    Document& document = workbench.document;
    const Pipeline& pipeline = workbench.pipeline;
    const auto untied = std::make_shared<UntiedInputs>();
    QObject::connect(&document, &Document::opened, owner, [untied] { *untied = {}; });
    QObject::connect(&pipeline, &Pipeline::walkChanged, owner, [&, untied] {
        if (pipeline.isCurrent())
            *untied = {document.text(), pipeline.walk()->graph(), pipeline.walk()->names()};
    });
    // Queued, because the text must not change while it is being edited. An undo is left alone.
    QObject::connect(
        &document, &Document::textChanged, owner,
        [&, untied] {
            if (!document.textDocument()->isRedoAvailable())
                document.edit([&](const std::string& text) { return untied->tiedIn(text); }, true);
        },
        Qt::QueuedConnection);
}

} // namespace tapewalk::ui
