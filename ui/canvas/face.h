#pragma once

#include "ui/canvas/box_state.h"
#include "ui/canvas/step_arrows.h"

namespace tapewalk::ui {

/// Works out the marks that the parts of a drawing show at a moment, in the scene's coordinates,
/// and remembers those of boxes until the moment changes.
class Faces {
    Q_DECLARE_TR_FUNCTIONS(Faces)

public:
    /// All of these must outlive it.
    Faces(const Drawing& drawing, const Moment& moment, const Theme& colours,
          const Lettering& lettering);

    /// Heat maps and local derivatives are kept unless `valuesChanged`.
    void forget(bool valuesChanged);

    const BoxStates& states() const { return m_states; }
    const Caption& caption(BoxId box);
    const Form& form(BoxId box);
    const Marks& of(BoxId box);
    Marks of(const Tag& tag, bool lit = false);
    /// Without its title, unless `titled`.
    Marks of(const GroupFrame& frame, bool titled = true) const;
    /// The numbers on wires: in a circuit the local derivatives so far, and else what the step's
    /// arrows carry.
    Marks ofWires(std::span<const StepArrow> arrows);
    /// One line for any node of the joint graph, as the rule view shows it.
    Marks ofHolder(NodeId holder, const QRectF& line, const QColor& colour);

private:
    struct Fixed {
        Caption caption;
        Form form;
    };

    Scribe scribe() const { return {m_colours, m_lettering}; }
    const Fixed& fixed(BoxId box);
    void writeBody(Scribe& scribe, BoxId box);
    void writeFacet(Scribe& scribe, BoxId box, Facet facet);
    void writeAbsence(Scribe& scribe, const QRectF& place, const Reading& reading) const;
    void writeNumbers(Scribe& scribe, const QRectF& place, const Reading& reading,
                      const QColor& colour, Qt::AlignmentFlag side) const;
    void writeMap(Scribe& scribe, const QRectF& place, const Reading& reading,
                  const QColor& colour);
    std::optional<double> localDerivative(NodeId reader, const Flow& flow);
    void writeLocalDerivatives(Scribe& scribe, NodeId reader);

    const Drawing& m_drawing;
    const Scene& m_scene;
    const Walk& m_walk;
    const Moment& m_moment;
    const Theme& m_colours;
    const Lettering& m_lettering;
    const BoxStates m_states;
    std::unordered_map<BoxId, Fixed> m_fixed;
    std::unordered_map<BoxId, Marks> m_faces;
    std::map<std::pair<NodeId, int>, QImage> m_heatMaps;
    std::map<std::pair<NodeId, std::uint32_t>, double> m_localDerivatives;
};

} // namespace tapewalk::ui
