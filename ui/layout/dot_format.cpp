#include "ui/layout/dot_format.h"

#include "engine/tensor/error.h"

#include <QCoreApplication>

#include <algorithm>

namespace tapewalk::ui {
namespace {

constexpr double pointsPerInch = 72;

QByteArray inches(double pixels) {
    return QByteArray::number(pixels / pointsPerInch, 'f', 4);
}

QByteArray vertexId(int vertex) {
    return QByteArray::number(vertex);
}

void writeClusters(QByteArray& dot, const Piece& piece) {
    const QMarginsF padding = piece.clusterPadding;
    const QByteArray margin = QByteArray::number(std::max(padding.left(), padding.top()));
    std::vector<QByteArray> members(piece.clusterParents.size());
    for (std::size_t vertex = 0; vertex < piece.vertices.size(); ++vertex)
        if (const int cluster = piece.vertices[vertex].cluster; cluster >= 0)
            members[cluster] += vertexId(vertex) + ';';
    std::vector<int> open;
    for (std::size_t cluster = 0; cluster < members.size(); ++cluster) {
        for (; !open.empty() && open.back() != piece.clusterParents[cluster]; open.pop_back())
            dot += '}';
        dot +=
            "subgraph cluster" + vertexId(cluster) + "{margin=" + margin + ';' + members[cluster];
        open.push_back(cluster);
    }
    dot += QByteArray(open.size(), '}');
}

void writePorts(QByteArray& dot, const Piece& piece, Piece::Vertex::Role role, const char* rank) {
    QByteArray ports;
    for (std::size_t vertex = 0; vertex < piece.vertices.size(); ++vertex)
        if (piece.vertices[vertex].role == role)
            ports += vertexId(vertex) + ';';
    if (!ports.isEmpty())
        dot += "{rank=" + QByteArray(rank) + ';' + ports + '}';
}

Error unreadableLayout() {
    return Error(QCoreApplication::translate("Layout", "Graphviz's dot gave an incomplete layout.")
                     .toStdString());
}

/// Dot draws top-down, with y upwards.
QPointF plainPoint(const QList<QByteArray>& words, qsizetype first) {
    return QPointF(-words[first + 1].toDouble(), words[first].toDouble()) * pointsPerInch;
}

void readPlainEdge(const QList<QByteArray>& words, const Piece& piece, Sketch& sketch) {
    const int from = words[1].toInt();
    const int to = words[2].toInt();
    const int points = words[3].toInt();
    if (words.size() < 4 + 2 * qsizetype{points})
        throw unreadableLayout();
    for (std::size_t edge = 0; edge < piece.edges.size(); ++edge) {
        std::vector<QPointF>& line = sketch.lines[edge];
        if (piece.edges[edge].from == from && piece.edges[edge].to == to && line.empty()) {
            for (int point = 0; point < points; point += 3)
                line.push_back(plainPoint(words, 4 + 2 * point));
            return;
        }
    }
}

} // namespace

QByteArray toDot(const Piece& piece) {
    QByteArray dot = "digraph{splines=polyline;newrank=true;ranksep=" + inches(piece.rankGap) +
                     ";nodesep=" + inches(piece.vertexGap) +
                     ";node[shape=box,fixedsize=true,label=\"\"];edge[dir=none];";
    for (std::size_t vertex = 0; vertex < piece.vertices.size(); ++vertex) {
        const QSize size = piece.vertices[vertex].size;
        dot += vertexId(vertex) + "[width=" + inches(size.height()) +
               ",height=" + inches(size.width()) + "];";
    }
    writeClusters(dot, piece);
    writePorts(dot, piece, Piece::Vertex::Role::EntryPort, "source");
    writePorts(dot, piece, Piece::Vertex::Role::ExitPort, "sink");
    for (const Piece::Edge& edge : piece.edges)
        dot += vertexId(edge.from) + "->" + vertexId(edge.to) +
               "[weight=" + QByteArray::number(edge.weight) +
               ",minlen=" + QByteArray::number(edge.length) + "];";
    return dot + "}\n";
}

std::vector<Sketch> readPlain(const QByteArray& output, std::span<const Piece* const> pieces) {
    std::vector<Sketch> sketches;
    std::size_t finished = 0;
    std::size_t verticesRead = 0;
    for (const QByteArray& line : output.split('\n')) {
        const QList<QByteArray> words = line.trimmed().split(' ');
        if (words[0] == "graph" && sketches.size() == finished && finished < pieces.size()) {
            sketches.push_back({std::vector<QPointF>(pieces[finished]->vertices.size()),
                                std::vector<std::vector<QPointF>>(pieces[finished]->edges.size())});
            verticesRead = 0;
        }
        if (sketches.size() == finished)
            continue;
        Sketch& sketch = sketches.back();
        if (words[0] == "node" && words.size() > 3 && words[1].toUInt() < sketch.centres.size()) {
            sketch.centres[words[1].toUInt()] = plainPoint(words, 2);
            ++verticesRead;
        } else if (words[0] == "edge" && words.size() > 3) {
            readPlainEdge(words, *pieces[finished], sketch);
        } else if (words[0] == "stop") {
            if (verticesRead != sketch.centres.size())
                throw unreadableLayout();
            ++finished;
        }
    }
    if (finished != pieces.size())
        throw unreadableLayout();
    return sketches;
}

} // namespace tapewalk::ui
