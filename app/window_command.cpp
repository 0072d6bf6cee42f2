#include "app/options.h"
#include "engine/tensor/error.h"
#include "ui/shell/application.h"

#include <QApplication>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace tapewalk::app {
namespace {

bool hasDisplay() {
#if defined(_WIN32) || defined(__APPLE__)
    return true;
#else
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                               [](const char* name) { return !qEnvironmentVariableIsEmpty(name); });
#endif
}

/// Qt tries each platform of this list in turn.
void fallBackFromWaylandToX() {
    if (const QByteArray wanted = qgetenv("QT_QPA_PLATFORM"); wanted.startsWith("wayland"))
        qputenv("QT_QPA_PLATFORM", wanted + ";xcb");
}

QString adviceOnDisplay() {
    const QString platform = qEnvironmentVariable("QT_QPA_PLATFORM");
    if (platform.startsWith("wayland") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY"))
        return "neither Wayland nor X could be used; install Qt's Wayland plugin (qt6-wayland) or "
               "XWayland";
    if (!platform.isEmpty() && platform != "xcb")
        return QString("Qt could not start the platform '%1' that QT_QPA_PLATFORM names")
            .arg(platform);
    return QString("the X display '%1' could not be used; check the variable DISPLAY")
        .arg(qEnvironmentVariable("DISPLAY"));
}

/// Qt's only way to report that no platform has started is a fatal message, after which it aborts.
/// What it says before that matters only if it fails.
void watchStartUp(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    static QString remarks;
    if (type == QtDebugMsg) {
        fmt::print(stderr, "{}\n", message.toStdString());
    } else if (type != QtFatalMsg) {
        remarks += "tapewalk: note: Qt says: " + message + '\n';
    } else {
        fmt::print(stderr, "tapewalk: error: cannot open the window: {}\n{}",
                   adviceOnDisplay().toStdString(), remarks.toStdString());
        std::_Exit(BadInput);
    }
}

} // namespace

int windowCommand(const Options& options, char** argv) {
    if (!hasDisplay())
        throw Error("there is no display for the window");
    fallBackFromWaylandToX();
    int windowArguments = 1;
    const QtMessageHandler usual = qInstallMessageHandler(watchStartUp);
    const QApplication application(windowArguments, argv);
    qInstallMessageHandler(usual);
    return ui::runWindow(options.file);
}

} // namespace tapewalk::app
