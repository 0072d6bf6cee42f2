#pragma once

#include "engine/transforms/joint_graph.h"

namespace tapewalk {

/// The derivatives of a program's outputs, element by element, by its inputs. A reverse sweep finds
/// one row of it, and a forward sweep one column.
struct Jacobian {
    /// The outputs that make up the rows, or the inputs that make up the columns.
    struct Axis {
        struct Block {
            std::string name;
            TensorType type;
            Index first = 0;
        };

        std::vector<Block> blocks;
        Index size = 0;

        const Block& blockAt(Index position) const;
        /// "w[1, 0]".
        std::string label(Index position) const;
    };

    Mode mode = Mode::Reverse;
    Axis rows;
    Axis columns;
    /// Those that have been run, from the first on.
    std::vector<std::vector<double>> sweeps;

    /// The axis that has a sweep for each position, and the one along which a sweep lies.
    const Axis& seeded() const { return mode == Mode::Reverse ? rows : columns; }
    const Axis& found() const { return mode == Mode::Reverse ? columns : rows; }
    /// Nothing until its sweep has run.
    std::optional<double> at(Index row, Index column) const;
    /// The cotangent or the tangent of a sweep: one at its element, and zero elsewhere.
    Tensor seedOf(Index sweep) const;
};

/// With no sweep run yet.
Jacobian emptyJacobian(const JointGraph& joint);
/// Runs further sweeps, until there are `count` or no more. `read` and `request` are what the joint
/// graph was made from; each output or input takes a reading of its own.
Jacobian withSweeps(Jacobian jacobian, Index count, const std::function<Program()>& read,
                    DerivativeRequest request, const std::stop_token& stop = {});

} // namespace tapewalk
