#include "ui/panels/keys/key_wording.h"

#include "engine/tensor/number_text.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <QStringList>

#include <cmath>

namespace tapewalk::ui {
namespace {

constexpr Index longestListedVector = 3;

QString signedNumber(double value) {
    const QString text = qs(formatNumber(value, mathStyle().digits));
    return text.startsWith('-') ? u'−' + text.mid(1) : text;
}

} // namespace

QString KeyWording::pass(const Perturbations& passes, DiffPassId id) {
    const Pass& pass = passes[id];
    if (pass.call.empty())
        return pass.mode == Mode::Reverse ? tr("the backward pass of this walk")
                                          : tr("this walk, in forward mode");
    const QString call = qs(pass.call);
    const QString transform = call.section('(', 0, 0);
    const bool encloses = passes.enclosesAnother(id);
    const QString what = pass.outer && encloses ? tr("the middle %1").arg(transform)
                         : pass.outer           ? tr("the inner %1").arg(transform)
                         : encloses             ? tr("the outer %1").arg(transform)
                                                : call;
    return pass.place.line > 0 && !pass.place.file
               ? tr("%1, line %2").arg(what, QString::number(pass.place.line))
               : what;
}

QString KeyWording::name(const Walk& walk, const KeyTable::Entry& entry) {
    return entry.seedOf ? tr("seed of %1").arg(passSymbol(entry.seedOf))
                        : qs(walk.names().label(entry.key));
}

QString KeyWording::meaning(const Perturbations& passes, const KeyTable::Entry& entry) {
    const auto label = [&](const TensorInputKey& key) {
        return qs(passes.walk().names().label(key));
    };
    if (entry.seedOf)
        return tr("This is the gradient with which %1 starts, at the output.")
            .arg(pass(passes, entry.seedOf));
    if (!entry.key.isTangent())
        return tr("%1 is an input, or an argument of a function that is differentiated.")
            .arg(label(entry.key));
    const DiffPassId id = entry.key.pass();
    return (passes[id].mode == Mode::Reverse
                ? tr("%1 is the tangent of %2 in pass %3 (%4). The pass runs in reverse, so this "
                     "key holds the gradient that comes back to %2.")
                : tr("%1 is the tangent of %2 in pass %3 (%4). The pass runs forward, and adds "
                     "this number times %3 to %2."))
        .arg(label(entry.key), label(entry.key.of()), passSymbol(id), pass(passes, id));
}

QString KeyWording::numbers(const Snapshot& snapshot, const Reading& reading) {
    if (reading.kind == Reading::Kind::NotYet)
        return tr("not yet");
    if (reading.kind == Reading::Kind::NoDependency)
        return tr("not needed");
    if (reading.kind == Reading::Kind::Hidden)
        return qs(reading.text);
    const TensorType& type = snapshot.walk().graph()[reading.holder].type;
    if (type.rank() > 1 || type.size() > longestListedVector) {
        QStringList sides;
        for (const Index side : type.shape)
            sides << QString::number(side);
        return type.size() == 1 ? tr("one number") : tr("%1 numbers").arg(sides.join(u'×'));
    }
    const Tensor tensor =
        reading.tensor ? reading.tensor : snapshot.readHolder(reading.holder, true).tensor;
    if (!tensor)
        return reading.kind == Reading::Kind::Unavailable ? tr("not run") : QStringLiteral("…");
    if (type.rank() == 0)
        return signedNumber(tensor.at(0));
    QStringList elements;
    for (const double element : tensor.toDoubles()) {
        const QString text = signedNumber(element);
        const bool whole = std::isfinite(element) && !text.contains('.') && !text.contains('e');
        elements << (whole ? text + QStringLiteral(".0") : text);
    }
    return '[' + elements.join(QStringLiteral(", ")) + ']';
}

} // namespace tapewalk::ui
