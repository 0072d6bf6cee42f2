#include "ui/shell/commands.h"

#include <QCoreApplication>
#include <QMenu>

namespace tapewalk::ui {
namespace {

struct IdeaText {
    Q_DECLARE_TR_FUNCTIONS(IdeaText)
};

} // namespace

void installIdeas(Frame& frame) {
    Debugger& debugger = frame.workbench().debugger;
    QMenu* menu = frame.menu(Frame::Menu::View).addMenu(IdeaText::tr("&Topics"));
    const std::pair<Idea, QString> topics[] = {
        {Idea::Modes, IdeaText::tr("&Forward and Reverse Mode")},
        {Idea::Memory, IdeaText::tr("&Memory: Stored and Freed Values")},
        {Idea::Strategies, IdeaText::tr("Checkpointing &Strategies")},
        {Idea::Debugging, IdeaText::tr("&Debugging Buttons")}};
    for (const auto& topic : topics) {
        const Idea idea = topic.first;
        QAction* action = menu->addAction(
            topic.second, &debugger, [&debugger, idea](bool on) { debugger.showIdea(idea, on); });
        action->setCheckable(true);
        QObject::connect(&debugger, &Debugger::changed, action,
                         [&debugger, action, idea] { action->setChecked(debugger.shows(idea)); });
    }
}

} // namespace tapewalk::ui
