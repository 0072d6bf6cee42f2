#pragma once

#include "engine/debugger/non_finite.h"
#include "ui/document/workbench.h"
#include "ui/panels/banner.h"

namespace tapewalk::ui {

/// Appears when an output or a gradient is NaN or infinite, and leads to where that began.
class NonFiniteBanner : public Banner {
    Q_OBJECT

public:
    explicit NonFiniteBanner(Workbench& workbench);

private:
    void search();
    void present();
    void goToOrigin();

    Workbench& m_workbench;
    QPushButton* m_go;
    /// Always of the debugger's walk.
    std::vector<NonFiniteOrigin> m_origins;
    /// Which of them the user has been taken to.
    std::optional<std::size_t> m_visited;
    std::weak_ptr<ValueCache> m_searched;
    Worker m_worker;
};

} // namespace tapewalk::ui
