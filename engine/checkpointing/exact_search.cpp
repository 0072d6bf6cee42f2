// A* over (position, set of resident values). A move runs the next task or replays a value, after
// evicting just enough to make room, since evicting sooner gains nothing. The estimate is the cost
// of rebuilding, once, all that is missing and will be read.

#include "engine/checkpointing/exact_search.h"

#include <algorithm>
#include <bit>
#include <queue>
#include <unordered_map>

namespace tapewalk {
namespace {

constexpr std::size_t mostExactValues = 16;
constexpr Index mostExactMoves = 400'000;

class ExactSearch {
public:
    ExactSearch(const Usage& usage, Index budget, Index flopsToBeat)
        : m_usage(usage), m_workload(usage.workload()), m_budget(budget), m_limit(flopsToBeat),
          m_positions(m_workload.tasks.size() + 1) {
        for (std::size_t i = 0; i < m_workload.forwardCount; ++i) {
            const TaskId id(i);
            if (!isReplayable(m_workload, id))
                continue;
            const Set bit = Set{1} << m_values.size();
            m_values.push_back(id);
            m_positions[i].result = bit;
            for (std::size_t later = i + 1; later <= usage.horizon(id); ++later)
                m_positions[later].useful |= bit;
            std::size_t later = i + 1;
            for (const TaskId reader : usage.readers(id)) {
                m_positions[reader.index()].operands |= bit;
                for (; later <= reader.index(); ++later)
                    m_positions[later].toBeRead |= bit;
            }
        }
    }

    ExactResult search() {
        reach({.parent = 0});
        while (!m_open.empty()) {
            const std::uint32_t index = std::get<2>(m_open.top());
            m_open.pop();
            const State state = m_states[index];
            if (m_best.at(key(state)) < state.flops)
                continue;
            if (state.position == m_workload.tasks.size())
                return {true, runsTo(index)};
            if (m_moves > mostExactMoves)
                return {};
            tryRun(index, TaskId(state.position));
            for (Set rest = m_positions[state.position].useful & ~state.resident; rest != 0;
                 rest &= rest - 1)
                tryRun(index, lowest(rest));
        }
        return {.complete = true};
    }

private:
    using Set = std::uint32_t;

    struct Position {
        Set operands = 0;
        Set result = 0;
        Set toBeRead = 0;
        Set useful = 0;
    };
    struct State {
        std::uint32_t position = 0;
        Set resident = 0;
        Index flops = 0;
        std::uint32_t parent = 0;
        TaskId run;
    };

    static std::uint64_t key(const State& state) {
        return std::uint64_t{state.position} << 32 | state.resident;
    }
    TaskId lowest(Set set) const { return m_values[std::countr_zero(set)]; }

    void tryRun(std::uint32_t from, TaskId id) {
        State next = m_states[from];
        const Position& task = m_positions[id.index()];
        if ((task.operands & ~next.resident) != 0)
            return;
        Index excess = m_usage.fixedBefore(next.position) + m_workload[id].bytes +
                       m_workload[id].workspace - m_budget;
        for (Set rest = next.resident; rest != 0; rest &= rest - 1)
            excess += m_workload[lowest(rest)].bytes;
        const Set evictable = next.resident & ~task.operands;
        if (id.index() == next.position)
            ++next.position;
        else
            next.flops += m_workload[id].flops;
        next.resident |= task.result;
        next.parent = from;
        next.run = id;
        evictEnough(next, evictable, excess, INT64_MAX);
    }

    /// Reaches `state` less each subset of `evictable` that frees `excess` with none to spare.
    void evictEnough(State state, Set evictable, Index excess, Index smallest) {
        ++m_moves;
        if (excess <= 0) {
            if (smallest > -excess)
                reach(state);
            return;
        }
        const Set resident = state.resident;
        for (Set rest = evictable; rest != 0; rest &= rest - 1) {
            const Index bytes = m_workload[lowest(rest)].bytes;
            state.resident = resident & ~(Set{1} << std::countr_zero(rest));
            evictEnough(state, rest & (rest - 1), excess - bytes, std::min(smallest, bytes));
        }
    }

    void reach(State state) {
        state.resident &= m_positions[state.position].useful;
        const Index total = state.flops + estimate(state);
        if (total >= m_limit)
            return;
        const auto [best, fresh] = m_best.try_emplace(key(state), state.flops);
        if (!fresh && best->second <= state.flops)
            return;
        best->second = state.flops;
        m_open.emplace(-total, state.position, static_cast<std::uint32_t>(m_states.size()));
        m_states.push_back(state);
    }

    Index estimate(const State& state) const {
        Index flops = 0;
        for (Set missing = m_positions[state.position].toBeRead & ~state.resident; missing != 0;) {
            const TaskId id = m_values[std::bit_width(missing) - 1];
            flops += m_workload[id].flops;
            missing ^= std::bit_floor(missing);
            missing |= m_positions[id.index()].operands & ~state.resident;
        }
        return flops;
    }

    Runs runsTo(std::uint32_t index) const {
        Runs runs;
        for (; index != 0; index = m_states[index].parent)
            runs.push_back(m_states[index].run);
        std::ranges::reverse(runs);
        return runs;
    }

    const Usage& m_usage;
    const Workload& m_workload;
    Index m_budget;
    Index m_limit;
    /// The value that each bit of a set stands for.
    std::vector<TaskId> m_values;
    std::vector<Position> m_positions;
    std::vector<State> m_states;
    std::unordered_map<std::uint64_t, Index> m_best;
    /// The least total first, and of equals the furthest.
    std::priority_queue<std::tuple<Index, std::uint32_t, std::uint32_t>> m_open;
    Index m_moves = 0;
};

} // namespace

bool isTiny(const Workload& workload) {
    std::size_t values = 0;
    for (std::size_t i = 0; i < workload.forwardCount; ++i)
        values += isReplayable(workload, TaskId(i)) ? 1 : 0;
    return values <= mostExactValues;
}

ExactResult searchExactly(const Usage& usage, Index budget, Index flopsToBeat) {
    return ExactSearch(usage, budget, flopsToBeat).search();
}

} // namespace tapewalk
