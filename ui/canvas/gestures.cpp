#include "ui/canvas/gestures.h"

#include <QPointer>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tapewalk::ui {

void PanGesture::move(QPointF point) {
    m_camera.panBy(point - std::exchange(m_last, point));
}

ValueGesture::ValueGesture(GraphEditor& editor, NodeId input, Index element, bool whole,
                           QPointF start)
    : m_editor(editor), m_start(start), m_first(editor.beginValue(input, element)) {
    if (m_first && !std::isfinite(*m_first))
        m_first = 0;
    const double size = std::abs(m_first.value_or(0));
    m_exponent = size > 0 ? static_cast<int>(std::floor(std::log10(size))) - 1 : -1;
    m_exponent = whole ? std::max(m_exponent, 0) : m_exponent;
}

void ValueGesture::move(QPointF point) {
    constexpr double pixelsPerStep = 4;
    if (!m_first)
        return;
    const QPointF travel = point - m_start;
    const double steps = std::round(*m_first / std::pow(10.0, m_exponent) +
                                    (travel.x() - travel.y()) / pixelsPerStep);
    // By way of text, which gives the double nearest to the round number.
    m_editor.setValue(QStringLiteral("%1e%2").arg(qint64(steps)).arg(m_exponent).toDouble());
}

std::vector<Socket> socketsOf(const Drawing& drawing, BoxId box) {
    const Scene& scene = *drawing.scene;
    std::vector<Socket> sockets;
    if (!box || scene[box].folded)
        return sockets;
    const NodeId reader = scene[box].node;
    const std::size_t count = drawing.walk->graph()[reader].inputs.size();
    for (std::size_t position = 0; position < count; ++position) {
        const WireId wire = scene.wireOf(reader, position);
        const double offset = (position - (count - 1) / 2.0) * 96 / count;
        sockets.push_back(
            {reader, position,
             wire ? scene.cornersOf(scene[wire]).back()
                  : scene.entryOf(scene[box].rect) + offset * scene.flow().transposed()});
    }
    return sockets;
}

WireGesture::WireGesture(GraphView& view, GraphEditor& editor, NodeId source, Socket socket)
    : m_view(view), m_editor(editor), m_drawing(view.drawing()), m_seeksSocket(source),
      m_source(source), m_socket(socket) {}

GraphEditor::Attempt WireGesture::attempt() const {
    return [source = m_source, socket = m_socket](const EditSource& text) {
        return connectOperand(text, source, socket.reader, socket.position);
    };
}

void WireGesture::move(QPointF point) {
    const Scene& scene = *m_drawing->scene;
    m_loose = m_view.camera().toScene(point);
    // A box is also met a little before its sockets.
    const QPointF ahead = 14 * scene.flow();
    BoxId over = scene.boxAt(m_loose);
    over = over || !m_seeksSocket ? over : scene.boxAt(m_loose + ahead);
    if (over == scene.boxOf(m_seeksSocket ? m_source : m_socket.reader))
        over = {};

    const auto before = std::tuple(m_source, m_socket, m_over);
    m_over = over;
    if (m_seeksSocket) {
        const std::vector<Socket> sockets = socketsOf(*m_drawing, over);
        const auto distance = [this](const Socket& each) {
            return QLineF(each.point, m_loose).length();
        };
        m_socket = sockets.empty() ? Socket() : std::ranges::min(sockets, {}, distance);
    } else {
        m_source = over ? scene[over].node : NodeId();
    }
    m_view.update();
    if (before == std::tuple(m_source, m_socket, m_over))
        return;
    m_refused = over && !m_socket.reader;
    emit judged(m_refused ? whyNotHere() : QString());
    if (m_source && m_socket.reader)
        m_editor.rehearse(attempt(), [self = QPointer(this), source = m_source,
                                      socket = m_socket](const QString& refusal) {
            if (!self || source != self->m_source || socket != self->m_socket)
                return;
            self->m_refused = !refusal.isEmpty();
            self->m_view.update();
            emit self->judged(refusal);
        });
}

void WireGesture::finish(QPointF point) {
    if (!m_view.isCurrent())
        emit m_editor.refused(tr("The graph changed during the drag, so nothing was connected."));
    else if (m_source && m_socket.reader)
        m_editor.apply(attempt());
    else if (m_seeksSocket && !m_over && !m_drawing->scene->boxAt(m_loose))
        emit droppedOnCanvas(m_source, point);
    else
        emit m_editor.refused(whyNotHere());
}

QString WireGesture::whyNotHere() const {
    const Scene& scene = *m_drawing->scene;
    if (m_over)
        return scene[m_over].folded ? tr("Open this box to connect to a node in it.")
                                    : tr("An input or a constant has no operands.");
    return scene.boxAt(m_loose) ? tr("A node cannot be its own operand.")
                                : tr("Drop the wire on the node that this op should read.");
}

void WireGesture::paint(const Ink& ink) const {
    const Scene& scene = *m_drawing->scene;
    const QColor colour = m_refused ? ink.colours.error : ink.colours.accent;
    const QPointF ends[] = {m_source ? scene.exitOf(scene[scene.boxOf(m_source)].rect) : m_loose,
                            m_socket.reader ? m_socket.point : m_loose};
    if (m_over)
        ink.ring(scene[m_over].rect, colour, 3, 1.5);
    ink.painter.strokePath(scene.curveThrough(ends),
                           QPen(colour, 2.2, m_refused ? Qt::DotLine : Qt::SolidLine));
    if (m_seeksSocket)
        for (const Socket& socket : socketsOf(*m_drawing, m_over))
            ink.handle(socket.point, colour, socket == m_socket);
    ink.handle(ends[m_seeksSocket ? 1 : 0], colour, true);
}

} // namespace tapewalk::ui
