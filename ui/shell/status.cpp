#include "ui/shell/status.h"

#include "ui/document/wording.h"
#include "ui/panels/agreement_banner.h"
#include "ui/panels/banner.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"

#include <QLabel>
#include <QMainWindow>
#include <QProgressBar>
#include <QStatusBar>
#include <QToolButton>

namespace tapewalk::ui {
namespace {

struct StatusText {
    Q_DECLARE_TR_FUNCTIONS(StatusText)
};

QString objectiveOf(const Walk& walk) {
    const JointGraph& joint = walk.joint();
    if (!joint.seed)
        return StatusText::tr("Nothing to differentiate");
    if (joint.mode == Mode::Forward)
        return StatusText::tr("Differentiating every value by %1")
            .arg(Wording::label(walk, joint.direction));
    return StatusText::tr("Differentiating %1").arg(qs(joint.objective));
}

QToolButton* addStatusButton(QStatusBar& bar, const QIcon& picture, const QString& text) {
    auto* button = new QToolButton;
    button->setIcon(picture);
    button->setText(text);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setFixedHeight(bar.fontMetrics().height() + 4);
    button->setStyleSheet(QStringLiteral("QToolButton { padding: 0 3px; }"));
    bar.addPermanentWidget(button);
    button->hide();
    return button;
}

void addProgress(QStatusBar& bar, Pipeline& pipeline) {
    QLabel* activity = plainLabel({}, "muted");
    auto* meter = new QProgressBar;
    meter->setAccessibleName(StatusText::tr("Progress"));
    meter->setFixedSize(120, 10);
    meter->setTextVisible(false);
    bar.addPermanentWidget(activity);
    bar.addPermanentWidget(meter);
    meter->hide();
    QToolButton* cancel = addStatusButton(bar, icon("close"), StatusText::tr("Cancel"));
    QObject::connect(cancel, &QToolButton::clicked, &pipeline, &Pipeline::cancel);
    QObject::connect(&pipeline, &Pipeline::progress, meter, [=](const QString& text, double share) {
        activity->setText(text);
        meter->setMaximum(share < 0 ? 0 : 100);
        meter->setValue(qRound(share * 100));
        meter->setHidden(text.isEmpty());
        cancel->setHidden(text.isEmpty());
    });
}

} // namespace

void installStatusBar(Frame& frame) {
    Workbench& workbench = frame.workbench();
    Pipeline& pipeline = workbench.pipeline;
    QStatusBar& bar = *frame.mainWindow().statusBar();
    bar.setSizeGripEnabled(false);
    QLabel* objective = plainLabel({}, "muted");
    objective->setObjectName("objective");
    objective->setIndent(10);
    objective->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    objective->setMinimumHeight(bar.fontMetrics().height() + 4);
    bar.addWidget(objective, 1);
    QToolButton* fault = addStatusButton(bar, icon("warning", &Theme::error), {});
    addProgress(bar, pipeline);

    const auto tell = [&bar](const QString& text) { bar.showMessage(text, 8000); };
    QObject::connect(&workbench, &Workbench::message, &bar, tell);
    QObject::connect(&workbench.document, &Document::refused, &bar, tell);
    QObject::connect(&workbench.document, &Document::opened, &bar, &QStatusBar::clearMessage);
    QObject::connect(&pipeline, &Pipeline::walkChanged, objective,
                     [objective, &pipeline] { objective->setText(objectiveOf(*pipeline.walk())); });
    QObject::connect(&pipeline, &Pipeline::errorChanged, fault, [fault, &pipeline] {
        fault->setVisible(pipeline.error().has_value());
        fault->setText(pipeline.isCurrent() ? StatusText::tr("No plan fits")
                       : pipeline.walk()
                           ? StatusText::tr("The text has an error: this is its last good graph")
                           : StatusText::tr("The text has an error"));
        fault->setToolTip(pipeline.error() ? plainTip(Wording::fault(*pipeline.error()))
                                           : QString());
    });
    QObject::connect(fault, &QToolButton::clicked, &workbench, [&workbench] {
        if (const std::optional<Error>& error = workbench.pipeline.error())
            emit workbench.sourceRequested(error->place());
    });
}

void installNotices(Frame& frame) {
    Workbench& workbench = frame.workbench();
    auto* unread = new Banner("unread");
    auto* notRun = new Banner("notRun");
    auto* assumed = new Banner("assumed");
    for (Banner* banner : {unread, notRun, assumed}) {
        banner->makeDismissible();
        frame.addStrip(banner, Frame::Strip::Above);
    }
    frame.addStrip(new AgreementBanner(workbench), Frame::Strip::Above);
    QObject::connect(
        &workbench.debugger, &Debugger::changed, unread, [=, &workbench](Changes changes) {
            if (!(changes & (Change::Error | Change::Values)))
                return;
            const Pipeline& pipeline = workbench.pipeline;
            const bool awaiting = workbench.debugger.isAwaitingDocument();
            // While a new file's error is being mended, the banner keeps its words and so its
            // height.
            const bool failed = awaiting && pipeline.error();
            if (failed && unread->text().isEmpty())
                emit workbench.panelRequested("source");
            unread->say(
                Banner::Tone::Error,
                !failed ? QString()
                : pipeline.walk()
                    ? StatusText::tr(
                          "%1 has an error, so this is still the graph that was open before it.")
                          .arg(workbench.document.name())
                    : StatusText::tr("%1 has an error, so there is no graph yet.")
                          .arg(workbench.document.name()));
            QStringList notices;
            if (!awaiting)
                for (const std::string& notice : pipeline.walk()->joint().notices)
                    notices << qs(notice);
            assumed->say(Banner::Tone::Information, notices.join(' '));
            notRun->say(Banner::Tone::Warning,
                        awaiting || pipeline.cannotRun().isEmpty()
                            ? QString()
                            : StatusText::tr("Shown from shapes alone, without numbers: %1")
                                  .arg(pipeline.cannotRun()));
        });
}

} // namespace tapewalk::ui
