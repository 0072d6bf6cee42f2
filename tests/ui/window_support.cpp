#include "tests/ui/window_support.h"

#include "ui/panels/banner.h"
#include "ui/panels/tape_model.h"
#include "ui/working/working_view.h"

#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QMessageBox>
#include <QSettings>
#include <QStandardPaths>
#include <QTest>

#include <deque>

namespace tapewalk::testing {
namespace {

void removeOwnData() {
    QDir(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation))
        .removeRecursively();
}

void isolateSettings() {
    QStandardPaths::setTestModeEnabled(true);
    QCoreApplication::setOrganizationName("Tapewalk");
    QCoreApplication::setApplicationName(qEnvironmentVariable(
        sharedNameVariable, QString("test%1").arg(QCoreApplication::applicationPid())));
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QSettings::setDefaultFormat(QSettings::IniFormat);
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope,
                       QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation));
    qAddPostRoutine(removeOwnData);
}

Q_COREAPP_STARTUP_FUNCTION(isolateSettings)

std::deque<std::function<void(QDialog&)>>& waitingAnswers() {
    static std::deque<std::function<void(QDialog&)>> answers;
    return answers;
}

template <typename T>
T* withText(const QObject* parent, const QString& text) {
    for (T* each : parent->findChildren<T*>())
        if (each->text().remove('&') == text)
            return each;
    qFatal("Nothing says \"%s\"", qPrintable(text));
}

} // namespace

Window::Window() {
    show();
    activateWindow();
    if (!QTest::qWaitForWindowActive(this))
        qFatal("The window did not become active");
}

void Window::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    // After a dialog, no platform has to hand the focus back at once.
    activateWindow();
    QCoreApplication::processEvents();
    if (QTest::qWaitForWindowActive(this))
        QTest::keyClick(focusWidget() ? focusWidget() : this, key, modifiers);
    answerDialogs();
    settle(workbench());
}

void Window::choose(const QString& picker, const QString& item) {
    auto* list = findChild<QComboBox*>(picker);
    const int wanted = list->findText(item);
    for (int moves = list->count(); moves > 0 && list->currentIndex() != wanted; --moves)
        QTest::keyClick(list, list->currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
    answerDialogs();
    settle(workbench());
}

void Window::trigger(const QString& text) {
    withText<QAction>(this, text)->trigger();
    answerDialogs();
    settle(workbench());
}

void Window::click(const QString& text, QWidget* parent) {
    QTest::mouseClick(withText<QAbstractButton>(parent, text), Qt::LeftButton);
    answerDialogs();
    settle(workbench());
}

QWidget* Window::raised(const QString& id) {
    emit workbench().panelRequested(id);
    answerDialogs();
    settle(workbench());
    return panel(id);
}

QString Window::arithmetic() {
    return findChild<ui::WorkingView*>()->text();
}

QString Window::tapeCell(const QString& node, int column) {
    const auto* model = raised("tape")->findChild<ui::TapeModel*>();
    for (int row = 0; row < model->rowCount(); ++row)
        if (model->index(row, ui::TapeModel::Node).data() == node)
            return model->index(row, column).data(Qt::EditRole).toString();
    return "no such row";
}

QString Window::banner(const QString& name) {
    const auto* found = findChild<ui::Banner*>(name);
    return found->isVisible() ? found->text() : QString();
}

QString Window::labels(const QString& id) {
    QStringList texts;
    for (const QLabel* label : panel(id)->findChildren<QLabel*>())
        texts << label->text();
    return texts.join('\n');
}

void answerDialogs() {
    while (!waitingAnswers().empty()) {
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        if (!dialog)
            return;
        const auto answer = std::move(waitingAnswers().front());
        waitingAnswers().pop_front();
        answer(*dialog);
    }
}

void onNextDialog(std::function<void(QDialog&)> answer) {
    waitingAnswers().push_back(std::move(answer));
    auto* timer = new QTimer(qApp);
    QObject::connect(timer, &QTimer::timeout, timer, [timer] {
        answerDialogs();
        if (waitingAnswers().empty())
            timer->deleteLater();
    });
    timer->start(1);
}

void answerNextBox(int button, QString* said) {
    onNextDialog([=](QDialog& dialog) {
        auto& box = dynamic_cast<QMessageBox&>(dialog);
        if (said)
            *said = box.text();
        box.button(static_cast<QMessageBox::StandardButton>(button))->click();
    });
}

} // namespace tapewalk::testing
