#include "ui/shell/commands.h"
#include "ui/theme/notation.h"

#include <QActionGroup>
#include <QCoreApplication>
#include <QMenu>
#include <QSettings>

namespace tapewalk::ui {
namespace {

struct NotationMenus {
    Q_DECLARE_TR_FUNCTIONS(NotationMenus)

public:
    /// One choice among several for a member of the style, remembered under `key`.
    template <typename T>
    static void add(QMenu& menu, const QString& key, T MathStyle::* member,
                    const std::vector<std::pair<T, QString>>& choices) {
        auto* group = new QActionGroup(&menu);
        const int saved = QSettings().value(key, static_cast<int>(mathStyle().*member)).toInt();
        for (const auto& [choice, text] : choices) {
            QAction* action = group->addAction(menu.addAction(text));
            action->setCheckable(true);
            QObject::connect(action, &QAction::toggled, action, [=, value = choice](bool on) {
                if (!on)
                    return;
                MathStyle style = mathStyle();
                style.*member = value;
                applyMathStyle(style);
            });
            QObject::connect(action, &QAction::triggered, action, [key, value = choice] {
                QSettings().setValue(key, static_cast<int>(value));
            });
            action->setChecked(static_cast<int>(choice) == saved);
        }
    }

    static void install(QMenu& view) {
        using enum MathStyle::Derivatives;
        add(*view.addMenu(tr("&Notation")), "window/notation", &MathStyle::derivatives,
            {{Partial, tr("∂f/∂x, as in calculus")},
             {Bar, tr("x̄ and ẋ, as in books on automatic differentiation")},
             {Grad, tr("x.grad, as in PyTorch")}});
        std::vector<std::pair<int, QString>> digits;
        for (const int count : {2, 3, 4, 6, 9})
            digits.emplace_back(count, tr("%1 Significant Digits").arg(count));
        add(*view.addMenu(tr("D&igits")), "window/digits", &MathStyle::digits, digits);
    }
};

} // namespace

void installNotation(Frame& frame) {
    NotationMenus::install(frame.menu(Frame::Menu::View));
}

} // namespace tapewalk::ui
