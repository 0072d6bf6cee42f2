#include "engine/language/library.h"
#include "ui/shell/lessons/lessons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QDialog>
#include <QFile>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenuBar>
#include <QPointer>
#include <QTabWidget>
#include <QTextBrowser>
#include <QTextTable>
#include <QVBoxLayout>

#include <memory>

namespace tapewalk::ui {
namespace {

struct HelpEntry {
    QString group;
    QString term;
    QString meaning;
};

class HelpWindow : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(HelpWindow)

public:
    static void install(Frame& frame) {
        const QStringList titles = pageTitles();
        const auto shown = std::make_shared<QPointer<HelpWindow>>();
        for (int page = 0; page < titles.size(); ++page)
            frame.addCommand(Frame::Menu::Help, titles[page],
                             page == 0 ? QList<QKeySequence>{Qt::Key_F1} : QList<QKeySequence>(),
                             [&frame, page, shown] {
                                 delete *shown;
                                 *shown = new HelpWindow(frame.mainWindow(), page);
                                 (*shown)->show();
                             });
    }

private:
    HelpWindow(QMainWindow& window, int page) : QDialog(&window) {
        setObjectName("help");
        setWindowTitle(tr("Tapewalk Help"));
        setAttribute(Qt::WA_DeleteOnClose);
        resize(860, 600);
        auto* tabs = new QTabWidget;
        tabs->setDocumentMode(true);
        const QStringList titles = pageTitles();
        tabs->addTab(listPage(functions(), codeFont()), titles[0]);
        tabs->addTab(languagePage(), titles[1]);
        tabs->addTab(listPage(glossary(), font()), titles[2]);
        std::vector<HelpEntry> keys;
        for (const QAction* menu : window.menuBar()->actions())
            gatherShortcuts(*menu->menu(), menu->iconText(), keys);
        tabs->addTab(listPage(keys, font()), titles[3]);
        tabs->setCurrentIndex(page);
        (new QVBoxLayout(this))->addWidget(tabs);
        tabs->currentWidget()->setFocus();
    }

    static QStringList pageTitles() {
        return {tr("&Functions"), tr("&Language"), tr("&Glossary"), tr("&Shortcuts")};
    }

    static std::vector<HelpEntry> functions() {
        std::vector<HelpEntry> entries;
        for (const FunctionHelp& function : libraryFunctions())
            entries.push_back(
                {qs(toString(function.group)), qs(function.signature), qs(function.help)});
        return entries;
    }

    static void gatherShortcuts(const QMenu& menu, const QString& group,
                                std::vector<HelpEntry>& into) {
        for (const QAction* action : menu.actions()) {
            QStringList keys;
            for (const QKeySequence& key : action->shortcuts())
                keys << key.toString(QKeySequence::NativeText);
            if (action->menu())
                gatherShortcuts(*action->menu(), group, into);
            else if (!keys.empty())
                into.push_back({group, keys.join(", "), action->iconText()});
        }
    }

    /// Each line is "term: meaning", or else a heading.
    static std::vector<HelpEntry> glossary() {
        std::vector<HelpEntry> entries;
        QString group;
        for (const QString& line :
             resourceText(":/help/glossary.txt").split('\n', Qt::SkipEmptyParts)) {
            if (line.contains(": "))
                entries.push_back({group, line.section(": ", 0, 0), line.section(": ", 1)});
            else
                group = line;
        }
        return entries;
    }

    static QString resourceText(const QString& path) {
        QFile file(path);
        return file.open(QIODevice::ReadOnly | QIODevice::Text) ? QString::fromUtf8(file.readAll())
                                                                : QString();
    }

    static QTextBrowser* browser() {
        auto* view = new QTextBrowser;
        view->setOpenLinks(false);
        view->document()->setDocumentMargin(14);
        return view;
    }

    static QWidget* languagePage() {
        QTextBrowser* view = browser();
        view->setMarkdown(resourceText(":/help/language.md"));
        for (QTextFrame* frame : view->document()->rootFrame()->childFrames())
            if (auto* table = qobject_cast<QTextTable*>(frame)) {
                QTextTableFormat format = table->format();
                format.setBorderCollapse(true);
                format.setBorderBrush(theme().border);
                format.setCellPadding(5);
                format.setBottomMargin(10);
                table->setFormat(format);
            }
        return view;
    }

    static QString tableOf(const std::vector<HelpEntry>& entries, const QFont& termFont,
                           const QString& filter) {
        QString rows, group;
        for (const HelpEntry& entry : entries) {
            if (!entry.term.contains(filter, Qt::CaseInsensitive) &&
                !entry.meaning.contains(filter, Qt::CaseInsensitive))
                continue;
            if (std::exchange(group, entry.group) != entry.group)
                rows += QString("<tr><td colspan=2 style='padding-top:12px'><h3>%1</h3></td></tr>")
                            .arg(group.toHtmlEscaped());
            rows += QString("<tr><td width=36% style=\"font-family:'%1'; "
                            "color:%2\">%3</td><td>%4</td></tr>")
                        .arg(termFont.family(), theme().function.name(), entry.term.toHtmlEscaped(),
                             entry.meaning.toHtmlEscaped());
        }
        return rows.isEmpty() ? tr("Nothing matches.")
                              : "<table width=100% cellpadding=4>" + rows + "</table>";
    }

    static QWidget* listPage(const std::vector<HelpEntry>& entries, const QFont& termFont) {
        auto* page = new QWidget;
        auto* filter = new QLineEdit;
        QTextBrowser* view = browser();
        filter->setPlaceholderText(tr("Search"));
        filter->setAccessibleName(tr("Search"));
        filter->setClearButtonEnabled(true);
        page->setFocusProxy(filter);
        auto* column = new QVBoxLayout(page);
        column->setContentsMargins(0, 6, 0, 0);
        column->addWidget(filter);
        column->addWidget(view);
        const auto show = [=](const QString& text) {
            view->setHtml(tableOf(entries, termFont, text.trimmed()));
        };
        connect(filter, &QLineEdit::textChanged, view, show);
        show({});
        return page;
    }
};

} // namespace

void installHelp(Frame& frame) {
    HelpWindow::install(frame);
}

} // namespace tapewalk::ui
