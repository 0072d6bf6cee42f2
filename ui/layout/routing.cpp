#include "ui/layout/piece.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tapewalk::ui {
namespace {

constexpr double boxClearance = 7;
/// Above a box, where its badges stand.
constexpr double badgeClearance = 14;
constexpr double laneClearance = 7;
constexpr double entrySpacing = 12;
constexpr double unbounded = 1e9;

struct Interval {
    double low = -unbounded;
    double high = unbounded;

    bool holds(double value) const { return low <= value && value <= high; }
    Interval operator&(Interval other) const {
        return {std::max(low, other.low), std::min(high, other.high)};
    }
};

/// The vertices of one rank, and whatever else a lane must keep clear of there.
struct Column {
    struct Obstacle {
        Interval across;
        /// For a lane, the vertex that it comes from. Lanes from one vertex may merge.
        int source = -1;
    };

    double centre = 0;
    Interval along{unbounded, -unbounded};
    std::vector<Obstacle> obstacles;

    void block(const Obstacle& obstacle) {
        const auto low = [](const Obstacle& each) { return each.across.low; };
        obstacles.insert(std::ranges::upper_bound(obstacles, low(obstacle), {}, low), obstacle);
    }

    Interval openingNear(double y, int source) const {
        const auto distance = [y](Interval gap) {
            return std::abs(std::clamp(y, gap.low, gap.high) - y);
        };
        Interval best{-unbounded, -unbounded};
        double reached = -unbounded;
        for (const Obstacle& obstacle : obstacles) {
            if (obstacle.source == source)
                continue;
            const Interval gap{reached, obstacle.across.low};
            if (gap.low <= gap.high && distance(gap) < distance(best))
                best = gap;
            reached = std::max(reached, obstacle.across.high);
        }
        const Interval last{reached, unbounded};
        return distance(last) < distance(best) ? last : best;
    }
};

double heightOfLine(const std::vector<QPointF>& line, double x) {
    for (std::size_t point = 1; point < line.size(); ++point) {
        const QPointF a = line[point - 1];
        const QPointF b = line[point];
        if (a.x() <= x && x < b.x())
            return a.y() + (b.y() - a.y()) * (x - a.x()) / (b.x() - a.x());
    }
    if (line.empty())
        return 0;
    return x < line.front().x() ? line.front().y() : line.back().y();
}

class Router {
public:
    Router(const Piece& piece, const Sketch& sketch) : m_piece(piece), m_sketch(sketch) {
        placeVertices();
        placeClusters();
        std::vector<std::pair<int, int>> shortestFirst;
        shortestFirst.reserve(piece.edges.size());
        for (const Piece::Edge& edge : piece.edges)
            shortestFirst.emplace_back(m_columnOf[edge.to] - m_columnOf[edge.from],
                                       shortestFirst.size());
        std::ranges::sort(shortestFirst);
        m_placed.routes.resize(piece.edges.size());
        for (const auto& [length, edge] : shortestFirst)
            routeLanes(edge);
        std::vector<std::vector<int>> arriving(piece.vertices.size());
        for (std::size_t edge = 0; edge < piece.edges.size(); ++edge)
            arriving[piece.edges[edge].to].push_back(edge);
        for (std::size_t vertex = 0; vertex < arriving.size(); ++vertex)
            spreadEntries(vertex, arriving[vertex]);
        m_placed.moveToOrigin();
    }

    PlacedPiece take() && { return std::move(m_placed); }

private:
    /// Dot may let a port share a rank with boxes, so ports get ranks of their own at either end.
    std::vector<QPointF> centresWithPortsOutside() const {
        using Role = Piece::Vertex::Role;
        std::vector<QPointF> centres = m_sketch.centres;
        Interval inner{unbounded, -unbounded};
        for (std::size_t vertex = 0; vertex < centres.size(); ++vertex) {
            const double reach = m_piece.vertices[vertex].size.width() / 2.0 + m_piece.rankGap;
            if (m_piece.vertices[vertex].role == Role::Inner)
                inner = {std::min(inner.low, centres[vertex].x() - reach),
                         std::max(inner.high, centres[vertex].x() + reach)};
        }
        for (std::size_t vertex = 0; vertex < centres.size(); ++vertex)
            if (const Role role = m_piece.vertices[vertex].role; role != Role::Inner)
                centres[vertex].setX(role == Role::EntryPort ? inner.low : inner.high);
        return centres;
    }

    void placeVertices() {
        const std::vector<QPointF> centres = centresWithPortsOutside();
        std::map<double, int> columns;
        for (const QPointF centre : centres)
            columns[centre.x()];
        for (auto& [centre, index] : columns) {
            index = m_columns.size();
            m_columns.push_back({.centre = centre});
        }
        for (std::size_t vertex = 0; vertex < m_piece.vertices.size(); ++vertex) {
            QRectF rect(QPointF(), m_piece.vertices[vertex].size);
            rect.moveCenter(centres[vertex].toPoint());
            m_placed.vertices.push_back(rect);
            m_columnOf.push_back(columns[centres[vertex].x()]);
            Column& column = m_columns[m_columnOf.back()];
            column.along = {std::min(column.along.low, rect.left()),
                            std::max(column.along.high, rect.right())};
            column.block({{rect.top() - badgeClearance, rect.bottom() + boxClearance}});
        }
    }

    void placeClusters() {
        std::vector<QRectF> clusters(m_piece.clusterParents.size());
        m_placed.frames.resize(clusters.size());
        for (std::size_t vertex = 0; vertex < m_piece.vertices.size(); ++vertex)
            if (const int cluster = m_piece.vertices[vertex].cluster; cluster >= 0)
                clusters[cluster] |= m_placed.vertices[vertex];
        for (std::size_t cluster = clusters.size(); cluster-- > 0;) {
            const QRectF inside = clusters[cluster];
            const QRectF rect = clusters[cluster] += m_piece.clusterPadding;
            m_placed.frames[cluster] = {rect, static_cast<int>(cluster)};
            if (const int parent = m_piece.clusterParents[cluster]; parent >= 0)
                clusters[parent] |= rect;
            for (Column& column : m_columns) {
                if (rect.left() < column.centre && column.centre < rect.right()) {
                    column.block({{rect.top() - laneClearance, inside.top()}});
                    column.block({{inside.bottom(), rect.bottom() + laneClearance}});
                }
            }
        }
    }

    /// Routes an edge as far as the last rank before its end, in as few lanes as will do.
    void routeLanes(int index) {
        const Piece::Edge& edge = m_piece.edges[index];
        const QRectF source = m_placed.vertices[edge.from];
        const int last = m_columnOf[edge.to];
        double y = source.center().y();
        std::vector<QPointF>& route = m_placed.routes[index];
        route = {{source.right(), y}};
        extend(route, {m_columns[m_columnOf[edge.from]].along.high, y});
        for (int begin = m_columnOf[edge.from] + 1, end = begin; begin < last; begin = end) {
            Interval room;
            for (; end < last; ++end) {
                const double wanted = heightOfLine(m_sketch.lines[index], m_columns[end].centre);
                const Interval left = room & m_columns[end].openingNear(wanted, edge.from);
                if (left.low > left.high)
                    break;
                room = left;
            }
            const double target = m_placed.vertices[edge.to].center().y();
            if (!room.holds(y))
                y = std::clamp(end == last ? target : y, room.low, room.high);
            for (int column = begin; column < end; ++column)
                m_columns[column].block({{y - laneClearance, y + laneClearance}, edge.from});
            extend(route, {m_columns[begin].along.low, y});
            extend(route, {m_columns[end - 1].along.high, y});
        }
    }

    /// Gives each edge its own point on the vertex's side, in the order in which they come. One
    /// that comes straight on stays straight if there is room.
    void spreadEntries(int vertex, std::vector<int>& edges) {
        const QRectF rect = m_placed.vertices[vertex];
        const auto arrival = [this](int edge) { return m_placed.routes[edge].back().y(); };
        std::ranges::stable_sort(edges, {}, arrival);
        const double count = edges.size();
        const double reach = std::max(0.0, rect.height() / 2 - boxClearance);
        const double spacing = std::min(entrySpacing, 2 * reach / std::max(1.0, count - 1));
        double middle = (count - 1) / 2;
        const double straight =
            std::ranges::find(edges, rect.center().y(), arrival) - edges.begin();
        if (straight < count && std::max(straight, count - 1 - straight) * spacing <= reach)
            middle = straight;
        for (std::size_t place = 0; place < edges.size(); ++place) {
            const double y = rect.center().y() + (place - middle) * spacing;
            extend(m_placed.routes[edges[place]], {m_columns[m_columnOf[vertex]].along.low, y});
            extend(m_placed.routes[edges[place]], {rect.left(), y});
        }
    }

    static void extend(std::vector<QPointF>& route, QPointF corner) {
        const std::size_t size = route.size();
        if (size > 1 && route[size - 2].y() == corner.y() && route[size - 1].y() == corner.y())
            route.back() = corner;
        else if (route.back() != corner)
            route.push_back(corner);
    }

    const Piece& m_piece;
    const Sketch& m_sketch;
    std::vector<Column> m_columns;
    std::vector<int> m_columnOf;
    PlacedPiece m_placed;
};

} // namespace

void PlacedPiece::moveToOrigin() {
    QRectF bounds;
    for (const QRectF& rect : vertices)
        bounds |= rect;
    for (const Frame& frame : frames)
        bounds |= frame.rect;
    for (const std::vector<QPointF>& route : routes)
        for (const QPointF corner : route)
            bounds |= QRectF(corner, QSizeF(1, 1));
    for (QRectF& rect : vertices)
        rect.translate(-bounds.topLeft());
    for (Frame& frame : frames)
        frame.rect.translate(-bounds.topLeft());
    for (std::vector<QPointF>& route : routes)
        for (QPointF& corner : route)
            corner -= bounds.topLeft();
    size = bounds.size();
}

PlacedPiece routePiece(const Piece& piece, const Sketch& sketch) {
    return Router(piece, sketch).take();
}

} // namespace tapewalk::ui
