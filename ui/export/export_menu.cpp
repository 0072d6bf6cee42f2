#include "ui/export/export_menu.h"

#include "ui/canvas/canvas.h"
#include "ui/document/frame.h"
#include "ui/export/exports.h"
#include "ui/export/picture.h"
#include "ui/panels/chart.h"
#include "ui/theme/text.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMainWindow>
#include <QMenu>
#include <QMessageBox>
#include <QPointer>
#include <QProgressDialog>

namespace tapewalk::ui {

namespace {

Picture chartPicture(QWidget* widget) {
    return {widget->size(), [widget](QPainter& painter) {
                if (const auto* chart = qobject_cast<const Chart*>(widget))
                    chart->paintInto(painter, widget->rect());
                else
                    widget->render(&painter);
            }};
}

/// `source`, with all that `request` needs and the window may not have.
ExportSource completed(ExportSource source, const ExportRequest& request,
                       const Pipeline::Source& origin) {
    if (request.isScript() && source.walk->joint().mode != Mode::Reverse) {
        DerivativeRequest reverse = origin.request();
        reverse.mode = Mode::Reverse;
        reverse.seed = {};
        const auto problem =
            std::make_shared<const Problem>(differentiate(origin.read(source.stop), reverse));
        source.walk = std::make_shared<const Walk>(problem, makePlan(problem->workload));
    } else if (!request.isScript() && source.values && source.values->progress() < 1) {
        source.values = std::make_shared<ValueCache>(source.walk);
        source.values->fill(source.stop);
    }
    return source;
}

class ExportMenu : public QObject {
    Q_DECLARE_TR_FUNCTIONS(ExportMenu)

public:
    explicit ExportMenu(Frame& frame)
        : QObject(&frame.mainWindow()), m_frame(frame), m_workbench(frame.workbench()),
          m_canvas(*qobject_cast<Canvas*>(frame.panel("graph"))) {
        QMenu& menu = frame.menu(Frame::Menu::Export);
        add("exportPicture", tr("&Picture of the Graph…"), {QKeySequence(tr("Ctrl+E"))},
            [this] { savePictureOfGraph(); });
        add("copyPicture", tr("&Copy Picture of the Graph"), {QKeySequence(tr("Ctrl+Shift+C"))},
            [this] { copyPictureOfGraph(); });
        QMenu* charts = menu.addMenu(tr("C&hart"));
        charts->setObjectName("exportChart");
        connect(charts, &QMenu::aboutToShow, this, [this, charts] { listCharts(*charts); });
        menu.addSeparator();
        addDocument("exportSlides", tr("&Slides…"), tr("slides"), {"pdf"}, {.allSteps = true});
        addDocument("exportPage", tr("&Web Page…"), {}, {"html"}, {});
        menu.addSeparator();
        addDocument("exportTrace", tr("Trace &Table…"), tr("trace"), {"tex", "csv"}, {});
        addDocument("exportWorksheet", tr("W&orksheet…"), tr("worksheet"), {"tex", "csv"},
                    {.sheet = Sheet::Worksheet});
        addDocument("exportAnswers", tr("&Answer Key…"), tr("answers"), {"tex", "csv"},
                    {.sheet = Sheet::AnswerKey});
        menu.addSeparator();
        addDocument("exportTorch", tr("P&yTorch Script…"), "torch", {"py"},
                    {.framework = Framework::Torch});
        addDocument("exportJax", tr("&JAX Script…"), "jax", {"py"}, {.framework = Framework::Jax});
        addDocument("exportDot", tr("&Graphviz File…"), {}, {"dot"}, {});
        connect(&m_workbench.pipeline, &Pipeline::walkChanged, this, &ExportMenu::enable);
        enable();
    }

private:
    void add(const char* name, const QString& text, const QList<QKeySequence>& shortcuts,
             std::function<void()> slot) {
        m_actions
            .emplace_back(m_frame.addCommand(Frame::Menu::Export, text, shortcuts, std::move(slot)))
            ->setObjectName(name);
    }

    void enable() {
        for (QAction* action : m_actions)
            action->setEnabled(m_workbench.pipeline.walk() != nullptr);
    }

    static QString filterFor(const QString& ending) {
        const QHash<QString, QString> kinds{
            {"svg", tr("SVG picture")},  {"png", tr("PNG picture")},    {"pdf", tr("PDF document")},
            {"html", tr("Web page")},    {"tex", tr("LaTeX document")}, {"csv", tr("Spreadsheet")},
            {"py", tr("Python script")}, {"dot", tr("Graphviz file")}};
        return QString("%1 (*.%2)").arg(kinds[ending], ending);
    }

    /// Empty if it was cancelled. A name without an ending gets that of the chosen kind.
    QString askForPath(const QString& suffix, const QStringList& endings) {
        const Document& document = m_workbench.document;
        if (m_folder.isEmpty())
            m_folder = QString::fromStdU16String(document.folder().u16string());
        QFileDialog dialog(&m_frame.mainWindow(), tr("Export"), m_folder);
        dialog.setAcceptMode(QFileDialog::AcceptSave);
        QStringList filters;
        std::ranges::transform(endings, std::back_inserter(filters), filterFor);
        dialog.setNameFilters(filters);
        dialog.setDefaultSuffix(endings.first());
        connect(&dialog, &QFileDialog::filterSelected, this, [&](const QString& filter) {
            dialog.setDefaultSuffix(endings.value(filters.indexOf(filter)));
        });
        const QString stem = QFileInfo(document.name()).baseName();
        dialog.selectFile((suffix.isEmpty() ? stem : stem + '_' + suffix) + '.' + endings.first());
        if (dialog.exec() != QDialog::Accepted)
            return {};
        m_folder = dialog.directory().path();
        return dialog.selectedFiles().first();
    }

    void report(const Error& error) {
        auto* box = new QMessageBox(QMessageBox::Warning, tr("Export"),
                                    tr("Nothing was exported: %1.").arg(qs(error.what())),
                                    QMessageBox::Ok, &m_frame.mainWindow());
        box->setTextFormat(Qt::PlainText);
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->open();
    }

    void announce(const QString& path) {
        Q_EMIT m_workbench.message(tr("Exported %1").arg(QDir::toNativeSeparators(path)));
    }

    /// Runs `work` off the GUI thread, behind a dialog that can cancel it if it takes long.
    template <typename Work, typename Done>
    void inBackground(Work work, Done done) {
        auto* progress =
            new QProgressDialog(tr("Exporting…"), tr("Cancel"), 0, 0, &m_frame.mainWindow());
        progress->setWindowModality(Qt::WindowModal);
        progress->setMinimumDuration(300);
        progress->setValue(0);
        auto* worker = new Worker(progress);
        connect(progress, &QProgressDialog::canceled, progress, &QObject::deleteLater);
        worker->start(
            std::move(work),
            [progress, done](const auto& result) {
                progress->deleteLater();
                done(result);
            },
            [this, progress](const Error& error) {
                progress->deleteLater();
                report(error);
            });
    }

    void addDocument(const char* name, const QString& text, const QString& suffix,
                     const QStringList& endings, ExportRequest request) {
        add(name, text, {}, [=, this]() mutable {
            request.path = askForPath(suffix, endings);
            if (!request.path.isEmpty())
                saveDocument(request);
        });
    }

    void saveDocument(const ExportRequest& request) {
        const Pipeline& pipeline = m_workbench.pipeline;
        const Document& document = m_workbench.document;
        if (!pipeline.walk())
            return;
        if (pipeline.error())
            return report(*pipeline.error());
        ExportSource source{pipeline.walk(),
                            pipeline.values(),
                            document.annotations(),
                            titleOf(document.annotations(), document.name()),
                            m_workbench.debugger.cursor(),
                            m_canvas.arrangement()};
        inBackground(
            [source = std::move(source), request,
             origin = pipeline.source()](const std::stop_token& stop) {
                ExportSource stoppable = source;
                stoppable.stop = stop;
                writeExport(completed(std::move(stoppable), request, origin), request);
                return request.path;
            },
            [this](const QString& path) { announce(path); });
    }

    /// Hands `use` the picture that the canvas shows, on a worker if that is safe.
    template <typename Use, typename Done>
    void withPictureOfGraph(Use use, Done done) {
        if (!m_canvas.isCurrent())
            return report(Error(tr("there is no picture of the graph yet").toStdString()));
        const auto drawing = m_canvas.drawing();
        Moment moment = m_canvas.moment();
        // Only the debugger, which lives on this thread, knows what a question hides.
        if (!m_workbench.debugger.hidden().empty())
            return attempt([&] { done(use(graphPicture(drawing, moment, theme()))); });
        const Moment detached = momentAt(*drawing, m_workbench.pipeline.values(), moment.cursor);
        moment.read = detached.read;
        moment.readHolder = detached.readHolder;
        inBackground(
            [=, &colours = theme()](const std::stop_token&) {
                return use(graphPicture(drawing, moment, colours));
            },
            done);
    }

    void attempt(const std::function<void()>& action) {
        try {
            action();
        } catch (const Error& error) {
            report(error);
        }
    }

    void savePictureOfGraph() {
        if (const QString path = askForPath({}, {"svg", "png", "pdf"}); !path.isEmpty())
            withPictureOfGraph(
                [path](const Picture& picture) {
                    savePicture(picture, path);
                    return QString(path);
                },
                [this](const QString& saved) { announce(saved); });
    }

    void copy(const QImage& image) {
        QGuiApplication::clipboard()->setImage(image);
        Q_EMIT m_workbench.message(tr("Copied the picture"));
    }

    void copyPictureOfGraph() {
        withPictureOfGraph([](const Picture& picture) { return toImage(picture); },
                           [this](const QImage& image) { copy(image); });
    }

    void saveChart(const QPointer<QWidget>& chart) {
        if (const QString path = askForPath(tr("chart"), {"svg", "png", "pdf"});
            chart && !path.isEmpty())
            attempt([&] {
                savePicture(chartPicture(chart), path);
                announce(path);
            });
    }

    void listCharts(QMenu& menu) {
        menu.clear();
        for (QWidget* widget : m_frame.mainWindow().findChildren<QWidget*>()) {
            const bool isChart =
                qobject_cast<Chart*>(widget) || widget == m_frame.panel("timeline");
            if (!isChart || widget->visibleRegion().isEmpty())
                continue;
            menu.addAction(tr("Save “%1”…").arg(widget->accessibleName()), widget,
                           [this, widget] { saveChart(widget); });
            menu.addAction(tr("Copy “%1”").arg(widget->accessibleName()), widget,
                           [this, widget] { copy(toImage(chartPicture(widget))); });
            menu.addSeparator();
        }
        menu.addAction(tr("Charts are listed while their panels are shown"))->setEnabled(false);
    }

    Frame& m_frame;
    Workbench& m_workbench;
    Canvas& m_canvas;
    std::vector<QAction*> m_actions;
    /// Where the last export went.
    QString m_folder;
};

} // namespace

void installExports(Frame& frame) {
    new ExportMenu(frame);
}

} // namespace tapewalk::ui
