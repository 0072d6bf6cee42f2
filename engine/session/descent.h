#pragma once

// Gradient descent on a text's own inputs. A step is an edit, so undo goes back along the curve.

#include "engine/session/snapshot.h"
#include "engine/session/source.h"

namespace tapewalk {

/// Why no step can be taken from this walk. Empty if one can.
std::string descentObstacle(const Walk& walk, const Source& source);

/// The source's text, with each input moved against its gradient. Throws Error.
std::string textAfterDescent(ValueCache& values, const Source& source, double rate,
                             const std::stop_token& stop = {});

/// The sum of the output that is differentiated: NaN if it is not finite, and nothing until it is
/// known.
std::optional<double> lossOf(const Snapshot& snapshot);

/// The loss after each step so far, and which of those texts the document now has.
class DescentHistory {
public:
    const std::vector<double>& losses() const { return m_losses; }
    std::size_t position() const { return m_position; }

    /// Says that a step is about to write `text`.
    void expect(const std::string& text);
    /// Notes the loss of a new graph. Returns whether that was the expected step. If not, it goes
    /// back or forward to the step that had this text, or else begins again.
    bool visit(const std::string& text, double loss);
    /// The text has changed, and the graph has not.
    void amend(const std::string& text);

private:
    std::vector<std::size_t> m_textHashes;
    std::vector<double> m_losses;
    std::size_t m_position = 0;
    std::optional<std::size_t> m_expected;
};

} // namespace tapewalk
