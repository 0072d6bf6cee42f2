#include "ui/layout/tile_piece.h"

#include "ui/layout/cutting.h"

#include <algorithm>
#include <ranges>

namespace tapewalk::ui {
namespace {

/// A box's further stubs share its last tag.
constexpr int tagsPerBox = 3;
/// Wires between ops are kept straight at the cost of those from leaves and tags.
constexpr int trunkWeight = 8;
constexpr QSize portSize(2, 2);

/// Which vertices lie within a cluster, at any depth. All lie within cluster −1.
std::vector<bool> membersOf(const Piece& piece, int cluster) {
    std::vector<bool> members;
    members.reserve(piece.vertices.size());
    for (const Piece::Vertex& vertex : piece.vertices) {
        int around = vertex.cluster;
        while (around > cluster)
            around = piece.clusterParents[around];
        members.push_back(around == cluster);
    }
    return members;
}

/// For each member, how many ranks must follow it among the members. Edges are in the order of
/// their ends.
std::vector<int> ranksAfter(const Piece& piece, const std::vector<bool>& members) {
    std::vector<int> after(members.size());
    for (const Piece::Edge& edge : std::views::reverse(piece.edges))
        if (members[edge.from] && members[edge.to])
            after[edge.from] = std::max(after[edge.from], after[edge.to] + edge.length);
    return after;
}

/// Left to itself, dot lets a frame's leaves reach back beside the frame before it, and keeps a
/// skip straight rather than the chain that it skips. Either turns a sequence of blocks into a
/// staircase.
void straightenTrunk(Piece& piece) {
    for (int cluster = piece.clusterParents.size(); cluster-- > 0;) {
        const std::vector<bool> members = membersOf(piece, cluster);
        const std::vector<int> after = ranksAfter(piece, members);
        const int depth = std::ranges::max(after);
        for (Piece::Edge& edge : piece.edges)
            if (edge.weight == trunkWeight && !members[edge.from] && members[edge.to])
                edge.length = 1 + depth - after[edge.to];
    }
    const std::vector<int> after = ranksAfter(piece, membersOf(piece, -1));
    std::vector<int> firstReader(after.size());
    for (const Piece::Edge& edge : piece.edges)
        firstReader[edge.from] = std::max(firstReader[edge.from], after[edge.to]);
    for (Piece::Edge& edge : piece.edges)
        if (after[edge.to] < firstReader[edge.from])
            edge.weight = 1;
}

class PieceMaker {
public:
    PieceMaker(const VisibleGraph& visible, const Outline& outline, const LayoutRequest& request,
               std::size_t index)
        : m_visible(visible), m_scene(visible.scene), m_outline(outline), m_request(request),
          m_tile(m_scene.tiles[index]) {
        piece.clusterPadding = frameMargins(request.orientation);
        piece.rankGap = request.rankGap;
        piece.vertexGap = request.vertexGap;
        for (std::uint32_t box = m_tile.boxes.begin; box < m_tile.boxes.end; ++box)
            piece.add(
                {alongFlow(request.boxSize(m_scene.boxes[box])), clusterOf(visible.parents[box])});
        for (std::uint32_t box = m_tile.boxes.begin; box < m_tile.boxes.end; ++box)
            addWiresInto(BoxId(box));
        if (index + 1 < m_scene.tiles.size())
            addExits(m_scene.tiles[index + 1]);
    }

    Piece piece;
    PieceKey key;

private:
    QSize alongFlow(QSize size) const {
        return m_request.orientation == Orientation::LeftToRight ? size : size.transposed();
    }

    int vertexOf(BoxId box) const { return box.index() - m_tile.boxes.begin; }

    int connect(int from, int to, int weight) {
        piece.edges.push_back({from, to, weight});
        return static_cast<int>(piece.edges.size()) - 1;
    }

    int clusterOf(GroupId group) {
        std::vector<GroupId> unseen;
        for (; !spansTiles(m_visible, group) && !m_clusters.contains(group);
             group = m_outline[group].parent)
            unseen.push_back(group);
        int cluster = spansTiles(m_visible, group) ? -1 : m_clusters[group];
        for (; !unseen.empty(); unseen.pop_back()) {
            piece.clusterParents.push_back(cluster);
            cluster = m_clusters[unseen.back()] = key.clusters.size();
            key.clusters.push_back(unseen.back());
        }
        return cluster;
    }

    int sourceVertex(BoxId from) {
        if (from.index() >= m_tile.boxes.begin)
            return vertexOf(from);
        const auto [port, fresh] = key.entryPorts.try_emplace(from);
        if (fresh)
            port->second = piece.add({portSize, -1, Piece::Vertex::Role::EntryPort});
        return port->second;
    }

    void addWiresInto(BoxId box) {
        const int to = vertexOf(box);
        int tags = 0;
        int tagEdge = 0;
        for (const Wire& wire : m_scene.wiresInto(box)) {
            if (!wire.stub) {
                const int weight = m_scene.wiresInto(wire.from).empty() ? 1 : trunkWeight;
                key.edgeOfWire.push_back(connect(sourceVertex(wire.from), to, weight));
                continue;
            }
            if (tags++ < tagsPerBox) {
                const int vertex = piece.add(
                    {alongFlow(m_request.tagSize(m_scene[wire.from])), piece.vertices[to].cluster});
                key.tags.push_back({{.wire = m_scene.idOf(wire)}, vertex});
                tagEdge = connect(vertex, to, 1);
            } else {
                ++key.tags.back().tag.count;
            }
            key.edgeOfWire.push_back(tagEdge);
        }
    }

    void addExits(const Tile& next) {
        for (std::uint32_t index = next.wires.begin; index < next.wires.end; ++index) {
            const Wire& wire = m_scene.wires[index];
            if (wire.stub || wire.from.index() >= next.boxes.begin ||
                key.exitEdges.contains(wire.from))
                continue;
            const int port = piece.add({portSize, -1, Piece::Vertex::Role::ExitPort});
            key.exitEdges[wire.from] = connect(vertexOf(wire.from), port, trunkWeight);
        }
    }

    const VisibleGraph& m_visible;
    const Scene& m_scene;
    const Outline& m_outline;
    const LayoutRequest& m_request;
    const Tile& m_tile;
    std::map<GroupId, int> m_clusters;
};

} // namespace

QMarginsF frameMargins(Orientation orientation) {
    constexpr double side = Scene::framePadding;
    return orientation == Orientation::LeftToRight
               ? QMarginsF(side, Scene::frameHeader, side, side)
               : QMarginsF(Scene::frameHeader, side, side, side);
}

std::pair<Piece, PieceKey> pieceOfTile(const VisibleGraph& visible, const Outline& outline,
                                       const LayoutRequest& request, std::size_t tile) {
    PieceMaker maker(visible, outline, request, tile);
    straightenTrunk(maker.piece);
    return {std::move(maker.piece), std::move(maker.key)};
}

} // namespace tapewalk::ui
