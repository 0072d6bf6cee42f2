#pragma once

#include "tests/ui/window_support.h"
#include "ui/shell/lessons/tutor.h"

namespace tapewalk::testing {

/// The window, as a student of the lessons works it.
class Classroom : public Window {
public:
    /// Opens the built-in lesson with this name, without its number: "chain_rule".
    bool begin(const QString& lesson);
    ui::Tutor& tutor() { return *findChild<ui::Tutor*>(); }
    QWidget* strip() { return findChild<QWidget*>("story"); }
    /// What the strip says, with each formula as its TeX.
    QString story();
    bool atEnd() { return step() == walk().timeline().lastStep(); }

    /// Answers the open question with a number, or with the names of nodes.
    void reply(const QString& answer);
    void switchFaultOn();
};

/// The names of the built-in lessons, as begin() takes them.
QStringList lessonNames();

} // namespace tapewalk::testing
