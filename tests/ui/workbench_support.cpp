#include "tests/ui/workbench_support.h"

#include "tests/engine/test_data.h"

#include <QCoreApplication>
#include <QTest>

namespace tapewalk::testing {

QString casePath(const QString& relative) {
    return QString::fromStdU16String(dataPath("cases").generic_u16string()) + '/' + relative;
}

bool settle(ui::Workbench& workbench) {
    const bool idle = QTest::qWaitFor(
        [&] { return !workbench.document.isOpening() && !workbench.pipeline.busy(); }, 60'000);
    QCoreApplication::processEvents();
    return idle;
}

bool openCase(ui::Workbench& workbench, const QString& relative) {
    workbench.document.open(casePath(relative));
    return settle(workbench) && workbench.pipeline.walk() && !workbench.pipeline.error();
}

bool openText(ui::Workbench& workbench, const std::string& text) {
    workbench.document.openText(text);
    return settle(workbench) && workbench.pipeline.walk() && !workbench.pipeline.error();
}

NodeId nodeAt(const ui::Workbench& workbench, const std::string& path) {
    return workbench.pipeline.walk()->names().find(path);
}

} // namespace tapewalk::testing
