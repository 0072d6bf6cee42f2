#pragma once

#include "ui/document/workbench.h"
#include "ui/panels/banner.h"

#include <QCoreApplication>

#if QT_CONFIG(process)
#include <QProcess>
#include <QTemporaryDir>

#include <optional>

namespace tapewalk::ui {

/// For a .py file, and for PyTorch or JAX code that Tapewalk cannot read, offers to record it with
/// the user's own Python. Nothing is run until the user has confirmed that in a dialog.
class PythonOffer : public Banner {
    Q_DECLARE_TR_FUNCTIONS(PythonOffer)

public:
    explicit PythonOffer(Workbench& workbench);
    ~PythonOffer() override;

private:
    void describe();
    void confirm();
    void run(const QString& python);
    void finish(int status, QProcess::ExitStatus how);

    Workbench& m_workbench;
    QPushButton* m_run;
    QPushButton* m_stop;
    /// Holds the recordings for as long as the window is open.
    std::optional<QTemporaryDir> m_folder;
    QProcess m_process;
    QString m_recording;
};

} // namespace tapewalk::ui
#endif
