#include "ui/theme/notation.h"

#include "ui/theme/text.h"

#include <QApplication>
#include <QWidget>

#include <atomic>

namespace tapewalk::ui {
namespace {

std::atomic<MathStyle::Derivatives> chosenDerivatives = MathStyle::Derivatives::Partial;
std::atomic<int> chosenDigits = 4;

} // namespace

MathStyle mathStyle() {
    return {chosenDerivatives, chosenDigits};
}

void applyMathStyle(const MathStyle& style) {
    if (style == mathStyle())
        return;
    chosenDerivatives = style.derivatives;
    chosenDigits = style.digits;
    for (QWidget* widget : QApplication::allWidgets())
        QCoreApplication::postEvent(widget, new QEvent(QEvent::PaletteChange));
}

QString derivativeText(const JointGraph& joint, NodeId node, std::optional<Index> element) {
    return formulaText(derivativeName(joint, node, mathStyle(), element).text);
}

QString derivativeTex(const JointGraph& joint, NodeId node, std::optional<Index> element) {
    return qs(derivativeName(joint, node, mathStyle(), element).tex);
}

} // namespace tapewalk::ui
