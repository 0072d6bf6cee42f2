#pragma once

#include "ui/document/document.h"

#include <QToolButton>

class QPlainTextEdit;

namespace tapewalk::ui {

/// Folds the lines of notes and questions out of the editor, since they give answers away. A
/// document with questions opens folded. The button shows only where there are such lines.
class StoryFold : public QToolButton {
    Q_OBJECT

public:
    StoryFold(Document& document, QPlainTextEdit& editor);

private:
    void apply();

    Document& m_document;
    QPlainTextEdit& m_editor;
    bool m_folded = false;
    /// Whether any block has been made invisible.
    bool m_applied = false;
};

} // namespace tapewalk::ui
