#include "ui/panels/source/story_fold.h"

#include <QPlainTextEdit>
#include <QTextBlock>

#include <algorithm>
#include <utility>

namespace tapewalk::ui {

StoryFold::StoryFold(Document& document, QPlainTextEdit& editor)
    : m_document(document), m_editor(editor) {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    hide();
    connect(this, &QToolButton::clicked, this, [this] {
        m_folded = !m_folded;
        apply();
    });
    connect(&document, &Document::opened, this,
            [this] { m_folded = !m_document.annotations().questions.empty(); });
    // Queued, because the text's layout must not change while it is being edited.
    connect(&document, &Document::textChanged, this, &StoryFold::apply, Qt::QueuedConnection);
    // Nobody should type into a line that cannot be seen.
    connect(
        &editor, &QPlainTextEdit::cursorPositionChanged, this,
        [this] {
            if (m_editor.hasFocus() && !m_editor.textCursor().block().isVisible()) {
                m_folded = false;
                apply();
            }
        },
        Qt::QueuedConnection);
}

void StoryFold::apply() {
    const std::vector<std::uint32_t> lines = storyLines(m_document.text());
    setVisible(!lines.empty());
    setText(m_folded ? tr("Show the Notes and Questions") : tr("Hide the Notes and Questions"));
    if (!std::exchange(m_applied, m_folded) && !m_folded)
        return;
    QTextDocument& text = *m_editor.document();
    for (QTextBlock block = text.begin(); block.isValid(); block = block.next()) {
        const bool inStory =
            std::ranges::binary_search(lines, std::uint32_t(block.blockNumber() + 1));
        const bool visible = !inStory || !m_folded || block == m_editor.textCursor().block();
        if (block.isVisible() != visible) {
            block.setVisible(visible);
            text.markContentsDirty(block.position(), block.length());
        }
    }
    m_editor.viewport()->update();
}

} // namespace tapewalk::ui
