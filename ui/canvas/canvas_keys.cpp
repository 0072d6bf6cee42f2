// The canvas by keyboard. The plain arrows step, as they do everywhere in the window.

#include "ui/canvas/canvas.h"

#include <QKeyEvent>

#include <cmath>
#include <utility>

namespace tapewalk::ui {
namespace {

constexpr double keyPanPixels = 80;

QPointF headingOfKey(int key) {
    return {double(key == Qt::Key_Right) - double(key == Qt::Key_Left),
            double(key == Qt::Key_Down) - double(key == Qt::Key_Up)};
}

} // namespace

BoxId Canvas::subject() const {
    if (!isCurrent())
        return {};
    return drawing()->scene->boxOf(debugger().subject());
}

QPoint Canvas::pointBelow(BoxId box) {
    return camera().toView((*drawing()->scene)[box].rect).bottomLeft().toPoint() + QPoint(0, 6);
}

/// Along the flow it follows a wire, which may lead to another row. Otherwise it goes to the
/// nearest box that lies that way, where being off to a side counts for more than distance.
void Canvas::selectTowards(QPointF heading) {
    if (!isCurrent() || drawing()->scene->boxes.empty())
        return;
    const Scene& scene = *drawing()->scene;
    const BoxId from = subject();
    if (from && heading == scene.flow())
        if (const std::vector<WireId> wires = scene.wiresOutOf(from); !wires.empty())
            return debugger().select(scene[scene[wires.front()].to].node);
    if (from && heading == -scene.flow() && !scene.wiresInto(from).empty())
        return debugger().select(scene[scene.wiresInto(from).front().from].node);
    const Box* best = from ? &scene[from] : &scene.boxes.front();
    const QPointF origin = best->rect.center();
    double least = from ? INFINITY : 0;
    for (const Box& box : scene.boxes) {
        const QPointF offset = box.rect.center() - origin;
        const double ahead = QPointF::dotProduct(offset, heading);
        const double cost = ahead + 3 * (offset - ahead * heading).manhattanLength();
        if (ahead > 1 && cost < least) {
            least = cost;
            best = &box;
        }
    }
    debugger().select(best->node);
}

void Canvas::toggleFold(BoxId box) {
    const Box& shown = (*drawing()->scene)[box];
    setFolded(shown.folded ? shown.folded : (*drawing()->outline)[shown.node], !shown.folded);
}

bool Canvas::handleKey(const QKeyEvent& event) {
    const int key = event.key();
    const QPointF heading = headingOfKey(key);
    if (heading.isNull() && event.modifiers() & (Qt::ControlModifier | Qt::AltModifier))
        return false;
    const BoxId box = subject();
    const Box shown = box ? (*drawing()->scene)[box] : Box();
    const bool selected = box && debugger().selection() && !shown.folded;
    if (!heading.isNull() && event.modifiers() & Qt::ShiftModifier) {
        camera().panBy(-heading * keyPanPixels);
    } else if (heading.y() != 0 || (heading.x() != 0 && event.modifiers() & Qt::ControlModifier)) {
        selectTowards(heading);
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        camera().zoomBy(key == Qt::Key_Minus ? 1 / Camera::zoomStep : Camera::zoomStep);
    } else if (key == Qt::Key_A || key == Qt::Key_Insert) {
        openPalette(selected ? pointBelow(box) : QPoint(width() / 3, height() / 4),
                    selected ? shown.node : NodeId());
    } else if (key == Qt::Key_Escape &&
               (m_gesture || debugger().selection() || !debugger().highlighted().empty())) {
        if (!std::exchange(m_gesture, {})) {
            debugger().select({});
            debugger().setHighlighted({});
        }
        m_editor.endValue();
        showNotice({});
        update();
    } else if (box && (key == Qt::Key_Return || key == Qt::Key_Enter)) {
        if (shown.folded)
            toggleFold(box);
        else if (walk()->graph()[shown.node].isInput())
            typeValue(box);
    } else if (box && key == Qt::Key_Backspace) {
        const Outline& outline = *drawing()->outline;
        setFolded(shown.folded ? outline[shown.folded].parent : outline[shown.node], true);
    } else if (selected && key == Qt::Key_F2) {
        rename(box);
    } else if (selected && key == Qt::Key_Delete) {
        remove(box);
    } else {
        return false;
    }
    return true;
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    event->setAccepted(handleKey(*event));
}

} // namespace tapewalk::ui
