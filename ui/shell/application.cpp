#include "ui/shell/application.h"

#include "ui/shell/file_commands.h"
#include "ui/shell/main_window.h"
#include "ui/theme/text.h"

#include <QApplication>

namespace tapewalk::ui {

int runWindow(int& argc, char** argv, const std::string& file) {
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("Tapewalk");
    QApplication::setApplicationName("Tapewalk");
    QApplication::setApplicationVersion(TAPEWALK_VERSION);
    MainWindow window;
    window.show();
    if (file.empty() || !window.open(qs(file))) {
        const QString start = startingDocument();
        if (start.isEmpty() || !window.open(start))
            window.workbench().document.openText({});
    }
    return QApplication::exec();
}

} // namespace tapewalk::ui
