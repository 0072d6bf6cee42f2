#pragma once

#include "ui/canvas/caption.h"
#include "ui/canvas/moment.h"
#include "ui/theme/theme.h"

#include <QImage>

namespace tapewalk::ui {

/// A word on a box's border, or a number on a wire.
struct Badge {
    QString text;
    QColor colour;
    bool filled = false;
};

/// How a box's state is shown. Each differs from the others by more than colour.
struct Look {
    Theme::Swatch swatch;
    Qt::PenStyle line = Qt::SolidLine;
    double lineWidth = 1.2;

    static Look of(NodeState::Status status, const Theme& colours);
};

/// All that a box shows at one moment.
struct Face {
    /// A value or a derivative.
    struct Row {
        /// "value", "adjoint"; or a tensor's shape, which is set larger.
        QString label;
        bool labelIsShape = false;
        QString number;
        QColor colour;
        QImage heatMap;
        /// Nothing has reached it yet, which is drawn as an empty slot.
        bool awaited = false;
    };

    Look look;
    Row value;
    Row derivative;
    std::vector<Badge> topLeft, topRight, bottom;
    /// The colour of the pass that made the node, and of its segment. Invalid if there is none.
    QColor pass, segment;
    /// For a folded box: what it holds, and how much of each pass is done.
    QString total;
    double forwardShare = 0;
    double backwardShare = 0;
};

/// Works out faces, and remembers them until the moment changes.
class Faces {
    Q_DECLARE_TR_FUNCTIONS(Faces)

public:
    /// All of these must outlive it.
    Faces(const Drawing& drawing, const Moment& moment, const Theme& colours,
          const Lettering& lettering);

    /// Heat maps are kept unless `valuesChanged`.
    void forget(bool valuesChanged);

    const Caption& caption(BoxId box);
    const Face& face(BoxId box);
    /// Much cheaper than the whole face.
    Look look(BoxId box) const;
    /// A node of the joint graph, as the rule view shows it.
    Face::Row rowOfHolder(NodeId holder, const QColor& colour, double room);
    /// Whether the box has had its first forward step; and its last backward step.
    bool hasRun(BoxId box) const;
    bool hasPassedBack(BoxId box) const;

private:
    NodeState::Status statusOf(BoxId box) const;
    Face::Row rowOf(const Reading& reading, const QColor& colour, double room);
    void fillRows(Face& face, BoxId box);
    void addStateBadge(Face& face, BoxId box) const;
    void addTotals(Face& face, BoxId box) const;
    void addMarks(Face& face, BoxId box) const;

    const Drawing& m_drawing;
    const Scene& m_scene;
    const Walk& m_walk;
    const Moment& m_moment;
    const Theme& m_colours;
    const Lettering& m_lettering;
    std::unordered_map<BoxId, Caption> m_captions;
    std::unordered_map<BoxId, Face> m_faces;
    std::unordered_map<NodeId, QImage> m_heatMaps;
};

} // namespace tapewalk::ui
