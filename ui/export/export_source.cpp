#include "ui/export/export_source.h"

#include "engine/session/ideas.h"
#include "engine/session/snapshot.h"
#include "engine/tensor/number_text.h"
#include "ui/theme/notation.h"
#include "ui/theme/text.h"

#include <QCoreApplication>
#include <QFileInfo>

namespace tapewalk::ui {

bool ExportSource::showsMemory() const {
    return reachedIdeas(annotations, walk->joint()).contains(Idea::Memory);
}

std::shared_ptr<const Drawing> ExportSource::drawing() const {
    Graphviz graphviz;
    return makeDrawing(walk, arrangement, graphviz, nullptr, stop);
}

Explanation ExportSource::explain(std::size_t step) const {
    throwIfStopped(stop);
    return Snapshot(walk, values, {step}).explain(mathStyle());
}

QString ExportSource::valueText(NodeId node, Index mostListed) const {
    const TensorType& type = walk->graph()[node].type;
    const Tensor value =
        values && type.size() <= mostListed ? values->fetch({&node, 1}, stop)[0] : Tensor();
    return qs(value ? formatTensor(value, mostListed) : toString(type));
}

void ExportSource::limitSteps(const QString& what, std::size_t limit) const {
    if (const std::size_t steps = walk->timeline().lastStep(); steps > limit)
        throw Error(QCoreApplication::translate(
                        "Export", "this walk has %1 steps, and the limit for %2 is %3")
                        .arg(QString::number(steps), what, QString::number(limit))
                        .toStdString());
}

QString titleOf(const Annotations& annotations, const QString& fileName) {
    return annotations.title ? qs(annotations.title->value)
                             : QFileInfo(fileName).completeBaseName();
}

} // namespace tapewalk::ui
