#pragma once

#include "engine/checkpointing/plan.h"

namespace tapewalk {

/// One step of the walk. The frees that it makes possible belong to it.
struct Event {
    enum class Kind : std::uint8_t {
        Start,     ///< Step 0: only the leaves exist.
        Forward,   ///< A node runs for the first time; in forward mode, with its tangent.
        Seed,      ///< The output's adjoint is set, and the backward pass begins.
        Recompute, ///< A node runs again.
        Backward,  ///< A node passes its adjoint back.
    };

    Kind kind = Kind::Start;
    /// The primal node that it is about. None at the start.
    NodeId node;
    /// Its index in JointGraph::steps; for a recompute, that of the step that it serves; or −1.
    std::int32_t step = -1;
    /// Its actions in the schedule.
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    /// The step's flows that it completes: all, unless recomputes cut the step into several events.
    std::uint32_t firstFlow = 0;
    std::uint32_t endFlow = 0;
};

/// A moment of the walk: just after `step`, or inside it, just after one op of its rule.
struct Cursor {
    std::size_t step = 0;
    /// An index into Timeline::opsOf(step), or −1 when not inside.
    std::int32_t op = -1;

    bool operator==(const Cursor&) const = default;
};

struct NodeState {
    enum class Status : std::uint8_t {
        Unused, ///< No output needs it, so it never runs.
        Pinned, ///< A leaf, or a view of one.
        NotRun,
        Live,           ///< Resident, for the forward pass or as a result.
        Stored,         ///< Resident, and the backward pass will read it.
        ToBeRecomputed, ///< Freed, and it will run again.
        Recomputed,     ///< Resident again.
        Freed,
        Hidden, ///< One of the last five, in a Snapshot that must not say which.
    };
    enum class Derivative : std::uint8_t {
        NoDependency, ///< None will ever reach it.
        NotReached,
        Partial, ///< Contributions are still to come.
        Complete,
    };

    Status status = Status::Unused;
    /// How often it has run again so far, and will have by the end.
    std::uint32_t recomputes = 0;
    std::uint32_t plannedRecomputes = 0;
    Derivative derivative = Derivative::NoDependency;
    /// The node that holds its adjoint or tangent so far, if any has reached it.
    NodeId adjoint;

    bool resident() const;
};

/// "not run", "stored", …
std::string_view describe(NodeState::Status status);

/// Resident bytes, by what they hold.
struct Memory {
    Index pinned = 0;
    Index activations = 0;
    Index gradients = 0;
    /// The most that was resident during the step, workspace included.
    Index peak = 0;

    Index total() const { return pinned + activations + gradients; }
};

/// A schedule as steps. It holds events and lifetimes, never values, and answers for any moment in
/// logarithmic time. What it is made from must outlive it.
class Timeline {
public:
    Timeline(const JointGraph& joint, const Workload& workload, const Plan& plan);

    /// events()[k] leads to step k.
    const std::vector<Event>& events() const { return m_events; }
    std::size_t lastStep() const { return m_events.size() - 1; }
    /// The last step of the forward pass.
    std::size_t forwardEnd() const { return m_forwardEnd; }
    std::size_t peakStep() const { return stepOfAction(m_plan.peakAction); }
    std::size_t stepOfAction(std::size_t action) const;
    /// After each step.
    const std::vector<Memory>& memory() const { return m_memory; }

    /// The nodes that a step's rule runs, in order: what stepping into it shows.
    std::vector<NodeId> opsOf(std::size_t step) const;
    /// The primal nodes whose buffers a step frees.
    std::vector<NodeId> freedBy(std::size_t step) const;
    /// The flows that a step completes.
    std::span<const Flow> flowsOf(std::size_t step) const;
    /// How many actions are done at a moment.
    std::size_t actionsAt(Cursor cursor) const;

    NodeState state(NodeId node, Cursor cursor) const;
    /// The step at which any node first has its value: 0 for a leaf, nothing if it never runs.
    std::optional<std::size_t> firstStep(NodeId node) const;
    /// The action that first runs a node. Nothing for a leaf, or if it never runs.
    std::optional<std::size_t> firstAction(NodeId node) const;
    /// The steps that are about a primal node, in order.
    std::span<const std::uint32_t> stepsOf(NodeId node) const;
    /// The steps that read a node's buffer, in order.
    std::span<const std::uint32_t> readers(NodeId node) const;

    /// A buffer is resident from the step that runs it to the step that frees it.
    struct Lifetime {
        std::uint32_t run = 0;
        /// Past the last step, if it is never freed.
        std::uint32_t free = 0;
    };
    /// Those of a node's buffer, in order. Each after the first is a recomputation.
    std::span<const Lifetime> lifetimes(NodeId node) const;

    struct Write {
        std::uint32_t step = 0;
        NodeId sum;
    };
    /// The writes to a primal node's adjoint or tangent, in order.
    std::span<const Write> writes(NodeId node) const;

private:
    struct Tables;

    void tableBuffers(Tables& tables);
    void tableSteps(Tables& tables) const;
    NodeId baseOf(NodeId node) const;
    bool isFreed(NodeId node, Lifetime life, Cursor cursor, std::size_t actions) const;
    bool isReadBackward(NodeId node, Lifetime life) const;

    const JointGraph& m_joint;
    const Workload& m_workload;
    const Plan& m_plan;
    std::vector<Event> m_events;
    std::vector<Memory> m_memory;
    std::size_t m_forwardEnd = 0;
    std::shared_ptr<const Tables> m_tables;
};

} // namespace tapewalk
