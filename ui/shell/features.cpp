#include "ui/shell/features.h"

#include <QCoreApplication>
#include <QWidget>

namespace tapewalk::ui {
namespace {

template <typename T>
QWidget* make(Workbench& workbench) {
    return new T(workbench);
}

struct PanelList {
    Q_DECLARE_TR_FUNCTIONS(PanelList)

public:
    static std::vector<PanelRow> rows() {
        // clang-format off
        return {
        };
        // clang-format on
    }
};

} // namespace

std::vector<PanelRow> panelRows() {
    return PanelList::rows();
}

QWidget* makeCanvas(Workbench&) {
    return new QWidget;
}

void installFeatures([[maybe_unused]] Frame& frame) {}

} // namespace tapewalk::ui
