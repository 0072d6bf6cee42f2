#include "ui/panels/python_offer.h"

#include "engine/formats/files.h"
#include "ui/panels/prompts.h"
#include "ui/theme/text.h"

#include <QFileInfo>
#include <QPushButton>
#include <QSettings>

#if QT_CONFIG(process)
namespace tapewalk::ui {
namespace {

constexpr auto pythonSetting = "recording/python";

bool importsAFramework(const std::string& text) {
    for (const char* words : {"import torch", "from torch", "import jax", "from jax"})
        if (text.find(words) != std::string::npos)
            return true;
    return false;
}

} // namespace

PythonOffer::PythonOffer(Workbench& workbench)
    : Banner("pythonOffer"), m_workbench(workbench),
      m_run(addButton(tr("Run with Python…"), [this] { confirm(); })),
      m_stop(addButton(tr("Stop"), [this] { m_process.kill(); })) {
    makeDismissible();
    m_process.setStandardInputFile(QProcess::nullDevice());
    m_process.setStandardOutputFile(QProcess::nullDevice());
    connect(&workbench.debugger, &Debugger::changed, this, [this](Changes changes) {
        if (changes & (Change::Error | Change::Document))
            describe();
    });
    connect(&m_process, &QProcess::stateChanged, this, &PythonOffer::describe);
    connect(&m_process, &QProcess::finished, this, &PythonOffer::finish);
    connect(&m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart)
            ask(window(), QMessageBox::Warning,
                tr("%1 could not be started.").arg(m_process.program()), m_process.errorString());
    });
}

PythonOffer::~PythonOffer() {
    m_process.disconnect(this);
    m_process.kill();
    m_process.waitForFinished();
}

void PythonOffer::describe() {
    const Document& document = m_workbench.document;
    const bool running = m_process.state() != QProcess::NotRunning;
    const bool refused = m_workbench.pipeline.error() && importsAFramework(document.text());
    m_run->setHidden(running);
    m_stop->setVisible(running);
    if (running)
        say(Tone::Information, tr("Python is running the program."));
    else if (refused || document.origin().endsWith(".py", Qt::CaseInsensitive))
        say(Tone::Information, tr("Tapewalk reads only a part of Python by itself. Your own Python "
                                  "can run this program and record its first backward pass."));
    else
        say(Tone::Information, {});
}

void PythonOffer::confirm() {
    promptForLine(
        window(), tr("Run with Python"),
        tr("The program will run with all of your permissions, so go on only if you trust "
           "it. Which Python should run it? It needs the package tapewalk."),
        QSettings().value(pythonSetting, "python3").toString(),
        [this, text = m_workbench.document.text()](const QString& python) {
            if (text != m_workbench.document.text())
                throw Error(tr("The text has changed. Please read it again first.").toStdString());
            return [this, python] { run(python.trimmed()); };
        });
}

void PythonOffer::run(const QString& python) try {
    QSettings().setValue(pythonSetting, python);
    if (!m_folder)
        m_folder.emplace();
    if (!m_folder->isValid())
        throw Error(m_folder->errorString().toStdString());
    const Document& document = m_workbench.document;
    QString script = document.filePath();
    if (script.isEmpty() || document.isModified()) {
        script = m_folder->filePath("program.py");
        writeFile(script.toStdU16String(), document.text());
    }
    m_recording = m_folder->filePath(QFileInfo(script).completeBaseName() + ".tapez");
    m_process.setWorkingDirectory(
        QFileInfo(document.filePath().isEmpty() ? script : document.filePath()).absolutePath());
    m_process.start(python, {"-m", "tapewalk", "-o", m_recording, script});
} catch (const Error& error) {
    ask(window(), QMessageBox::Warning, tr("The program could not be run."), qs(error.what()));
}

void PythonOffer::finish(int status, QProcess::ExitStatus how) {
    const QString said = QString::fromUtf8(m_process.readAllStandardError().right(1500)).trimmed();
    if (how == QProcess::NormalExit && status == 0)
        emit m_workbench.openRequested(m_recording);
    else
        ask(window(), QMessageBox::Warning, tr("Nothing was recorded."), said);
}

} // namespace tapewalk::ui
#endif
