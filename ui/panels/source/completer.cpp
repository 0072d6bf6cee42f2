#include "ui/panels/source/completer.h"

#include "engine/language/library.h"
#include "ui/panels/source/places.h"
#include "ui/theme/text.h"

#include <QAbstractItemView>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QStandardItemModel>
#include <QTextBlock>

#include <map>

namespace tapewalk::ui {

SourceCompleter::SourceCompleter(QPlainTextEdit* editor)
    : QCompleter(editor), m_editor(editor), m_names(new QStandardItemModel(this)) {
    setModel(m_names);
    setCompletionRole(Qt::UserRole);
    setWidget(editor);
    connect(this, qOverload<const QString&>(&QCompleter::activated), this,
            &SourceCompleter::accept);
}

void SourceCompleter::offer(bool asked) {
    const QTextCursor caret = m_editor->textCursor();
    const QTextCursor name = nameAround(caret);
    const QString prefix = name.selectedText().left(caret.position() - name.anchor());
    const QString before = caret.block().text().left(caret.positionInBlock());
    const bool inProse = before.contains('#') || before.count('"') % 2 == 1;
    if (!asked && (prefix.size() < 2 || inProse || caret.position() != name.position()))
        return popup()->hide();
    collect(prefix);
    setCompletionPrefix(prefix);
    if (completionCount() == 0 || (!asked && currentCompletion() == prefix))
        return popup()->hide();
    popup()->setFont(m_editor->font());
    QRect box = m_editor->cursorRect().translated(m_editor->viewport()->pos());
    box.setWidth(popup()->sizeHintForColumn(0) + 24);
    complete(box);
    popup()->setCurrentIndex(completionModel()->index(0, 0));
}

void SourceCompleter::collect(const QString& prefix) {
    constexpr int linesAround = 300;
    static const QRegularExpression word(R"([^\W\d]\w*)",
                                         QRegularExpression::UseUnicodePropertiesOption);
    std::map<QString, const FunctionHelp*> names;
    const QTextCursor caret = m_editor->textCursor();
    QTextBlock block =
        m_editor->document()->findBlockByNumber(std::max(caret.blockNumber() - linesAround, 0));
    for (int line = 0; block.isValid() && line < 2 * linesAround; block = block.next(), ++line)
        for (const QRegularExpressionMatch& match :
             word.globalMatch(block.text().section('#', 0, 0)))
            if (block.position() + match.capturedEnd() != caret.position())
                names[match.captured()] = nullptr;
    for (const std::string_view keyword : languageKeywords())
        names[qs(keyword)] = nullptr;
    for (const FunctionHelp& function : libraryFunctions())
        names[qs(function.name)] = &function;

    m_names->clear();
    for (const auto& [name, function] : names) {
        if (!name.startsWith(prefix))
            continue;
        auto* item = new QStandardItem(function ? qs(function->signature) : name);
        item->setData(name, Qt::UserRole);
        if (function)
            item->setToolTip(plainTip(qs(function->help)));
        m_names->appendRow(item);
    }
}

void SourceCompleter::accept(const QString& name) {
    QTextCursor cursor = nameAround(m_editor->textCursor());
    cursor.insertText(name);
    m_editor->setTextCursor(cursor);
}

QString callHintAt(const QTextCursor& cursor) {
    const QString line = cursor.block().text();
    int depth = 0;
    for (int at = cursor.positionInBlock() - 1; at >= 0; --at) {
        depth += (line[at] == ')') - (line[at] == '(');
        if (depth >= 0)
            continue;
        QTextCursor bracket = cursor;
        bracket.setPosition(cursor.block().position() + at);
        if (const FunctionHelp* function =
                findFunction(nameAround(bracket).selectedText().toStdString()))
            return qs(function->signature + '\n' + function->help);
        depth = 0;
    }
    return {};
}

} // namespace tapewalk::ui
