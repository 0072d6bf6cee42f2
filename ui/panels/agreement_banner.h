#pragma once

#include "engine/transforms/recorded_program.h"
#include "ui/document/workbench.h"
#include "ui/panels/banner.h"

namespace tapewalk::ui {

/// For a recording, says whether Tapewalk's numbers agree with the framework's.
class AgreementBanner : public Banner {
    Q_OBJECT

public:
    explicit AgreementBanner(Workbench& workbench);

private:
    void compare();

    Workbench& m_workbench;
    std::shared_ptr<const recording::File> m_compared;
    /// The path of the first node that differs.
    std::string m_node;
    QPushButton* m_show;
    Worker m_worker;
};

} // namespace tapewalk::ui
