#include "engine/debugger/timeline.h"

#include <algorithm>
#include <numeric>

namespace tapewalk {
namespace {

/// A list for each node, all in one vector.
template <typename T>
class PerNode {
public:
    void add(NodeId node, T item) { m_pending.emplace_back(node, item); }

    void seal(std::size_t nodes) {
        m_starts.assign(nodes + 1, 0);
        for (const auto& [node, item] : m_pending)
            ++m_starts[node.index()];
        std::inclusive_scan(m_starts.begin(), m_starts.end(), m_starts.begin());
        m_items.resize(m_pending.size());
        for (auto entry = m_pending.rbegin(); entry != m_pending.rend(); ++entry)
            m_items[--m_starts[entry->first.index()]] = entry->second;
        m_pending = decltype(m_pending)();
    }

    std::span<const T> operator[](NodeId node) const {
        if (!node)
            return {};
        return {m_items.data() + m_starts[node.index()],
                m_items.data() + m_starts[node.index() + 1]};
    }

private:
    std::vector<std::pair<NodeId, T>> m_pending;
    std::vector<std::uint32_t> m_starts;
    std::vector<T> m_items;
};

/// Cuts a schedule into events.
class EventCutter {
public:
    EventCutter(const JointGraph& joint, const Workload& workload, const Plan& plan)
        : m_joint(joint), m_workload(workload), m_schedule(plan.schedule),
          m_ran(workload.tasks.size()), m_stepOf(joint.graph.size(), -1) {
        for (std::size_t step = 0; joint.mode == Mode::Forward && step < joint.steps.size(); ++step)
            m_stepOf[joint.steps[step].source.index()] = static_cast<std::int32_t>(step);
        const std::size_t turn = joint.mode == Mode::Reverse ? plan.forwardEnd : m_schedule.size();
        for (; m_action < turn; ++m_action)
            takeForward();
        forwardEnd = events.size() - 1;
        if (joint.mode == Mode::Reverse && joint.seed)
            open(Event::Kind::Seed, joint.outputs[joint.chosen].node, -1);
        for (; m_action < m_schedule.size(); ++m_action)
            takeBackward();
        if (joint.mode == Mode::Reverse)
            openStepsBefore(static_cast<std::int32_t>(joint.steps.size()));
        assignFlows();
    }

    std::vector<Event> events = std::vector<Event>(1);
    std::size_t forwardEnd = 0;

private:
    void open(Event::Kind kind, NodeId node, std::int32_t step) {
        events.push_back({kind, node, step, m_action, m_action});
    }

    /// Whether the present action runs a task again. Call it once for each action.
    bool isRerun() {
        const std::size_t task = m_schedule[m_action].task.index();
        const bool again = m_ran[task];
        m_ran[task] = true;
        return again;
    }

    void takeForward() {
        const Task& task = m_workload[m_schedule[m_action].task];
        if (m_schedule[m_action].kind == Action::Kind::Run) {
            if (isRerun())
                open(Event::Kind::Recompute, task.node, -1);
            else if (m_joint.primal[task.node.index()])
                open(Event::Kind::Forward, task.node, m_stepOf[task.node.index()]);
            else if (task.step >= 0 && events.back().step != task.step)
                open(Event::Kind::Forward, m_joint.steps[task.step].source, task.step);
        }
        events.back().end = m_action + 1;
    }

    /// The step of the next backward task, from the present action on.
    std::int32_t upcomingStep() {
        for (m_ahead = std::max(m_ahead, m_action); m_ahead < m_schedule.size(); ++m_ahead) {
            const auto [kind, task] = m_schedule[m_ahead];
            if (kind == Action::Kind::Run && m_workload[task].step >= 0)
                return m_workload[task].step;
        }
        return -1;
    }

    /// A step that only hands its adjoint on has no actions.
    void openStepsBefore(std::int32_t step) {
        for (; m_nextStep < step; ++m_nextStep)
            open(Event::Kind::Backward, m_joint.steps[m_nextStep].source, m_nextStep);
    }

    void takeBackward() {
        const auto [kind, id] = m_schedule[m_action];
        if (kind == Action::Kind::Run) {
            const std::int32_t step = upcomingStep();
            openStepsBefore(step);
            if (m_workload.isForward(id)) {
                open(Event::Kind::Recompute, m_workload[id].node, step);
            } else if (step >= 0 && (events.back().kind != Event::Kind::Backward ||
                                     events.back().step != step)) {
                open(Event::Kind::Backward, m_joint.steps[step].source, step);
                m_nextStep = step + 1;
            }
        }
        events.back().end = m_action + 1;
    }

    /// A flow belongs to the first of its step's events by which its sum exists.
    void assignFlows() {
        std::vector<std::uint32_t> done(m_joint.steps.size());
        std::vector<bool> exists(m_workload.tasks.size());
        for (Event& event : events) {
            for (auto action = event.begin; action < event.end; ++action)
                exists[m_schedule[action].task.index()] = true;
            if (event.step < 0 || event.kind == Event::Kind::Recompute)
                continue;
            const std::vector<Flow>& flows = m_joint.steps[event.step].flows;
            std::uint32_t& count = done[event.step];
            event.firstFlow = count;
            for (; count < flows.size(); ++count) {
                const TaskId task = m_workload.placements[flows[count].sum.index()].task;
                if (task && m_workload[task].step == event.step && !exists[task.index()])
                    break;
            }
            event.endFlow = count;
        }
    }

    const JointGraph& m_joint;
    const Workload& m_workload;
    const Schedule& m_schedule;
    std::vector<bool> m_ran;
    std::vector<std::int32_t> m_stepOf;
    std::uint32_t m_action = 0;
    std::uint32_t m_ahead = 0;
    std::int32_t m_nextStep = 0;
};

constexpr std::uint32_t never = UINT32_MAX;

} // namespace

struct Timeline::Tables {
    PerNode<Lifetime> lifetimes;
    PerNode<std::uint32_t> readers;
    PerNode<std::uint32_t> steps;
    PerNode<Write> writes;
    /// For each node, the action that first runs it.
    std::vector<std::uint32_t> firstAction;
};

bool NodeState::resident() const {
    return status == Status::Pinned || status == Status::Live || status == Status::Stored ||
           status == Status::Recomputed || status == Status::Hidden;
}

std::string_view describe(NodeState::Status status) {
    constexpr std::string_view words[] = {"unused",     "always kept", "not run",
                                          "live",       "stored",      "to be recomputed",
                                          "recomputed", "freed",       "?"};
    return words[static_cast<int>(status)];
}

Timeline::Timeline(const JointGraph& joint, const Workload& workload, const Plan& plan)
    : m_joint(joint), m_workload(workload), m_plan(plan) {
    EventCutter cutter(joint, workload, plan);
    m_events = std::move(cutter.events);
    m_forwardEnd = cutter.forwardEnd;
    auto tables = std::make_shared<Tables>();
    tableBuffers(*tables);
    tableSteps(*tables);
    m_tables = std::move(tables);
}

void Timeline::tableBuffers(Tables& tables) {
    const Graph& graph = m_joint.graph;
    tables.firstAction.assign(graph.size(), never);
    std::vector<std::uint32_t> bornAt(graph.size(), never), lastRead(graph.size(), never);
    Memory memory{.pinned = m_workload.pinnedBytes};
    for (std::uint32_t step = 0; step < m_events.size(); ++step) {
        memory.peak = memory.total();
        for (auto action = m_events[step].begin; action < m_events[step].end; ++action) {
            const Task& task = m_workload[m_plan.schedule[action].task];
            const std::size_t node = task.node.index();
            Index& band = m_joint.primal[node] ? memory.activations : memory.gradients;
            if (m_plan.schedule[action].kind == Action::Kind::Free) {
                band -= task.bytes;
                tables.lifetimes.add(task.node, {std::exchange(bornAt[node], never), step});
                continue;
            }
            tables.firstAction[node] = std::min(tables.firstAction[node], action);
            if (task.view)
                continue;
            band += task.bytes;
            memory.peak = std::max(memory.peak, memory.total() + task.workspace);
            bornAt[node] = step;
            for (const NodeId input : graph[task.node].inputs)
                if (const NodeId base = baseOf(input);
                    std::exchange(lastRead[base.index()], step) != step)
                    tables.readers.add(base, step);
        }
        m_memory.push_back(memory);
    }
    for (std::size_t node = 0; node < graph.size(); ++node)
        if (bornAt[node] != never)
            tables.lifetimes.add(NodeId(node),
                                 {bornAt[node], static_cast<std::uint32_t>(m_events.size())});
    tables.lifetimes.seal(graph.size());
    tables.readers.seal(graph.size());
}

void Timeline::tableSteps(Tables& tables) const {
    const bool forward = m_joint.mode == Mode::Forward;
    if (forward && m_joint.seed)
        tables.writes.add(m_joint.direction, {0, m_joint.seed});
    for (std::uint32_t step = 1; step < m_events.size(); ++step) {
        const Event& event = m_events[step];
        tables.steps.add(event.node, step);
        if (event.kind == Event::Kind::Seed)
            tables.writes.add(event.node, {step, m_joint.seed});
        for (const Flow& flow : flowsOf(step))
            tables.writes.add(forward ? event.node : flow.operand, {step, flow.sum});
    }
    tables.steps.seal(m_joint.graph.size());
    tables.writes.seal(m_joint.graph.size());
}

NodeId Timeline::baseOf(NodeId node) const {
    return m_workload.placements[node.index()].base;
}

std::size_t Timeline::stepOfAction(std::size_t action) const {
    const auto event = std::ranges::upper_bound(m_events, action, {}, &Event::end);
    return std::min<std::size_t>(event - m_events.begin(), lastStep());
}

std::vector<NodeId> Timeline::opsOf(std::size_t step) const {
    std::vector<NodeId> nodes;
    for (auto action = m_events[step].begin; action < m_events[step].end; ++action) {
        const auto [kind, task] = m_plan.schedule[action];
        if (kind == Action::Kind::Run && !m_joint.primal[m_workload[task].node.index()])
            nodes.push_back(m_workload[task].node);
    }
    return nodes;
}

std::vector<NodeId> Timeline::freedBy(std::size_t step) const {
    std::vector<NodeId> nodes;
    for (auto action = m_events[step].begin; action < m_events[step].end; ++action) {
        const auto [kind, task] = m_plan.schedule[action];
        if (kind == Action::Kind::Free && m_joint.primal[m_workload[task].node.index()])
            nodes.push_back(m_workload[task].node);
    }
    return nodes;
}

std::span<const Flow> Timeline::flowsOf(std::size_t step) const {
    const Event& event = m_events[step];
    if (event.firstFlow == event.endFlow)
        return {};
    return std::span(m_joint.steps[event.step].flows)
        .subspan(event.firstFlow, event.endFlow - event.firstFlow);
}

std::size_t Timeline::actionsAt(Cursor cursor) const {
    if (cursor.op < 0)
        return m_events[cursor.step].end;
    return m_tables->firstAction[opsOf(cursor.step).at(cursor.op).index()] + 1;
}

NodeState Timeline::state(NodeId node, Cursor cursor) const {
    NodeState state;
    const std::size_t actions = actionsAt(cursor);
    const auto hasRun = [&](NodeId id) {
        return m_joint.graph[id].isLeaf() || m_tables->firstAction[id.index()] < actions;
    };
    const auto all = writes(node);
    const auto pending = std::ranges::partition_point(all, [&](const Write& write) {
        return write.step < cursor.step || (write.step == cursor.step && hasRun(write.sum));
    });
    using Derivative = NodeState::Derivative;
    if (pending != all.begin())
        state.adjoint = std::prev(pending)->sum;
    if (!all.empty())
        state.derivative = pending == all.end() ? Derivative::Complete
                           : state.adjoint      ? Derivative::Partial
                                                : Derivative::NotReached;

    using Status = NodeState::Status;
    const auto lives = lifetimes(node);
    const auto next = std::ranges::upper_bound(lives, cursor.step, {}, &Lifetime::run);
    state.plannedRecomputes = std::max<std::size_t>(lives.size(), 1) - 1;
    state.recomputes = std::max<std::ptrdiff_t>(next - lives.begin(), 1) - 1;
    if (!baseOf(node))
        state.status = Status::Unused;
    else if (!hasRun(node))
        state.status = Status::NotRun;
    else if (lives.empty())
        state.status = Status::Pinned;
    else if (const Lifetime life = *std::prev(next); isFreed(node, life, cursor, actions))
        state.status = next == lives.end() ? Status::Freed : Status::ToBeRecomputed;
    else if (state.recomputes > 0)
        state.status = Status::Recomputed;
    else
        state.status = isReadBackward(node, life) ? Status::Stored : Status::Live;
    return state;
}

bool Timeline::isFreed(NodeId node, Lifetime life, Cursor cursor, std::size_t actions) const {
    if (life.free != cursor.step || cursor.op < 0)
        return life.free <= cursor.step;
    const auto begin = m_plan.schedule.begin();
    return std::find(begin + m_events[cursor.step].begin, begin + static_cast<Index>(actions),
                     Action{Action::Kind::Free, m_workload.bufferOf(node)}) !=
           begin + static_cast<Index>(actions);
}

bool Timeline::isReadBackward(NodeId node, Lifetime life) const {
    const auto steps = readers(node);
    const auto reader = std::ranges::upper_bound(steps, m_forwardEnd);
    return m_joint.primal[node.index()] && reader != steps.end() && *reader <= life.free;
}

std::optional<std::size_t> Timeline::firstStep(NodeId node) const {
    if (!baseOf(node))
        return std::nullopt;
    return m_joint.graph[node].isLeaf() ? 0 : stepOfAction(m_tables->firstAction[node.index()]);
}

std::optional<std::size_t> Timeline::firstAction(NodeId node) const {
    const std::uint32_t action = m_tables->firstAction[node.index()];
    return action == never ? std::nullopt : std::optional<std::size_t>(action);
}

std::span<const std::uint32_t> Timeline::stepsOf(NodeId node) const {
    return m_tables->steps[node];
}

std::span<const std::uint32_t> Timeline::readers(NodeId node) const {
    return m_tables->readers[baseOf(node)];
}

std::span<const Timeline::Lifetime> Timeline::lifetimes(NodeId node) const {
    return m_tables->lifetimes[baseOf(node)];
}

std::span<const Timeline::Write> Timeline::writes(NodeId node) const {
    return m_tables->writes[node];
}

} // namespace tapewalk
