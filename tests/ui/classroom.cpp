#include "tests/ui/classroom.h"

#include "ui/shell/lessons/course.h"
#include "ui/shell/lessons/story_strip.h"

#include <QFileInfo>
#include <QLineEdit>
#include <QListWidget>
#include <QTest>

namespace tapewalk::testing {

bool Classroom::begin(const QString& lesson) {
    return open(ui::builtInLessons().at(lessonNames().indexOf(lesson)).path) && settle(workbench());
}

QString Classroom::story() {
    return findChild<ui::StoryStrip*>()->text();
}

void Classroom::reply(const QString& answer) {
    QWidget* field = strip()->findChild<QLineEdit*>();
    if (auto* list = strip()->findChild<QListWidget*>(); list->isVisible()) {
        field = list;
        list->setCurrentRow(0);
        for (int row = 0; row < list->count(); ++row, QTest::keyClick(list, Qt::Key_Right))
            if (answer.split(' ').contains(list->item(row)->text()) !=
                (list->item(row)->checkState() == Qt::Checked))
                QTest::keyClick(list, Qt::Key_Space);
    } else {
        QTest::keyClicks(field, answer);
    }
    QTest::keyClick(field, Qt::Key_Return);
    QTRY_VERIFY(!tutor().busy());
    settle(workbench());
}

void Classroom::switchFaultOn() {
    click("Switch On", findChild<QWidget*>("fault"));
    QTRY_VERIFY(!tutor().busy());
}

QStringList lessonNames() {
    QStringList names;
    for (const ui::CourseFile& lesson : ui::builtInLessons())
        names << QFileInfo(lesson.path).baseName().section('_', 1);
    return names;
}

} // namespace tapewalk::testing
