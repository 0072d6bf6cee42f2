#include "ui/shell/lessons/feedback.h"

#include "ui/document/wording.h"
#include "ui/theme/markdown.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <algorithm>

namespace tapewalk::ui {

QString Feedback::subject(const Annotations::Question& question, const Walk& walk) {
    return '$' + qs(subjectOf(question, walk, mathStyle()).tex) + '$';
}

QString Feedback::hint(const Grade& grade, Mode mode) {
    return tr("✗ %1 Try again.").arg(reasonFor(grade, mode));
}

QString Feedback::reasonFor(const Grade& grade, Mode mode) {
    using enum Grade::Mistake;
    const QString derivative = Wording::derivative(mode).toLower();
    const QString method =
        grade.contributions == 0 ? QString()
        : grade.contributions == 1
            ? tr(" Multiply the incoming %1 by the local derivative.").arg(derivative)
            : tr(" Add up %1 contributions, each an incoming %2 times a local derivative.")
                  .arg(QString::number(grade.contributions), derivative);
    switch (grade.mistake) {
    case NotFinite:
        return tr("Look for a number that overflows, or an operation that is not defined.");
    case Finite:
        return tr("The answer is an ordinary, finite number.");
    case Sign:
        return tr("The size is right, but check the sign.");
    case Contributions:
        return tr("That is only a part of it. There are %1 contributions to add up.")
            .arg(grade.contributions);
    case LocalOnly:
        return tr("That uses only the local derivative. Multiply it by the incoming %1.")
            .arg(derivative);
    case IncomingOnly:
        return tr("That uses only the incoming %1. Multiply it by the local derivative.")
            .arg(derivative);
    case ValueInstead:
        return tr("That is the value itself. The question asks for a derivative.");
    case Close:
        return tr("That is close, but not within 1%. Check your arithmetic, or give more digits.");
    case Factor:
        return grade.factor > 1
                   ? tr("That is too large by a factor of %1.").arg(qRound(grade.factor))
                   : tr("That is too small by a factor of %1.").arg(qRound(1 / grade.factor));
    case TooHigh:
        return tr("That is too high.") + method;
    case TooLow:
        return tr("That is too low.") + method;
    case MissingOrExtra:
        return setInWords(grade);
    case None:
        break;
    }
    return {};
}

QString Feedback::setInWords(const Grade& grade) {
    QStringList parts;
    if (grade.missing > 0)
        parts << (grade.missing == 1 ? tr("One value is missing.")
                                     : tr("%1 values are missing.").arg(grade.missing));
    if (grade.extra > 0)
        parts << (grade.extra == 1 ? tr("One of your choices is wrong.")
                                   : tr("%1 of your choices are wrong.").arg(grade.extra));
    return parts.join(' ');
}

QString Feedback::listed(const std::vector<NodeId>& nodes, const Walk& walk) {
    constexpr std::size_t most = 8;
    QStringList names;
    for (const NodeId node : std::span(nodes).first(std::min(nodes.size(), most)))
        names << markdownEscaped(Wording::label(walk, node));
    return nodes.empty() ? tr("none") : names.join(", ") + (nodes.size() > most ? ", …" : "");
}

QString Feedback::verdict(const Tutor::Asked& asked, const Tutor& tutor, const Walk& walk) {
    const QString form = asked.isRight() ? tr("✓ Right: %1.") : tr("The answer is %1.");
    if (asked.isAboutSet())
        return form.arg(listed(asked.answer.nodes, walk));
    const std::optional<double> truth = tutor.trueNumberOf(asked), shown = tutor.numberOf(asked);
    if (!truth)
        return tr("The answer has not been computed yet.");
    const auto text = [](double number) { return numberText(number, mathStyle().digits); };
    return form.arg(text(*truth)) + (shown && !isRightAnswer(*shown, *truth)
                                         ? tr(" The fault makes it %1.").arg(text(*shown))
                                         : QString());
}

} // namespace tapewalk::ui
