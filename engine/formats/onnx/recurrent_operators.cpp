// RNN, GRU and LSTM, unrolled. They differ only in their cell: the directions, the layouts and the
// sequences' lengths are dealt with once, and each time step is a round of a loop.

#include "engine/formats/lowerings/recurrence.h"
#include "engine/formats/onnx/operators.h"
#include "engine/ops/ops.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk::onnx {

namespace {

/// The operands that all three share, and the LSTM's own.
enum RecurrentOperand : std::uint8_t {
    Sequence,
    InputWeights,
    StateWeights,
    Biases,
    Lengths,
    InitialState,
    Peepholes = 7,
};

/// h, and for an LSTM also c.
using CellState = std::vector<Value>;

/// What one direction's cell works with.
struct CellWeights {
    const OperatorCall& call;
    Index hidden = 0;
    /// [hidden, gates × hidden]
    Value recurrent;
    /// Each may be absent.
    Value recurrentBias;
    Value peepholes;
    std::vector<const Op*> activations;

    /// `count` gates' columns, from the gate `first` on.
    Value gate(Value x, Index first, Index count = 1) const {
        return ops::sliceAxis(x, -1, {first * hidden, count * hidden});
    }
    Value activate(std::size_t activation, Value x) const {
        if (call.hasAttribute("clip"))
            x = ops::clip(x, -call.attribute<double>("clip"), call.attribute<double>("clip"));
        return (*activations[activation])(x);
    }
    /// The state's share of some gates.
    Value fromState(Value h, Index first, Index count) const {
        const Value product = ops::matmul(h, gate(recurrent, first, count));
        return recurrentBias ? product + gate(recurrentBias, first, count) : product;
    }
};

struct Cell {
    Index gates = 1;
    std::size_t states = 1;
    std::vector<std::string> activations;
    /// `input` is the input's share of all gates.
    CellState (*step)(const CellWeights&, Value input, const CellState&) = nullptr;
};

CellState stepRnn(const CellWeights& cell, Value input, const CellState& state) {
    return {named(cell.activate(0, input + cell.fromState(state[0], 0, 1)), "h")};
}

CellState stepGru(const CellWeights& cell, Value input, const CellState& state) {
    const Value h = state[0];
    const Value recurrent = cell.fromState(h, 0, 2);
    const Value gates = cell.activate(0, cell.gate(input, 0, 2) + recurrent);
    const Value update = named(cell.gate(gates, 0), "update_gate");
    const Value reset = named(cell.gate(gates, 1), "reset_gate");
    const Value recalled = cell.call.flag("linear_before_reset") ? reset * cell.fromState(h, 2, 1)
                                                                 : cell.fromState(reset * h, 2, 1);
    const Value candidate = named(cell.activate(1, cell.gate(input, 2) + recalled), "candidate");
    return {named(candidate + update * (h - candidate), "h")};
}

CellState stepLstm(const CellWeights& cell, Value input, const CellState& state) {
    const Value gates = input + cell.fromState(state[0], 0, 4);
    const auto gate = [&](LstmGate which, Value c) {
        constexpr Index positions[] = {0, 2, 3, 1};
        const Index at = positions[static_cast<int>(which)];
        const Value sum = cell.gate(gates, at);
        if (which == LstmGate::Candidate)
            return cell.activate(1, sum);
        return cell.activate(0, cell.peepholes ? sum + cell.gate(cell.peepholes, at) * c : sum);
    };
    return lstmStep(state[1], gate, *cell.activations[2]);
}

const Op* activationNamed(const std::string& name) {
    if (name != "Sigmoid" && name != "Tanh" && name != "Relu")
        throw Unsupported{"the activation " + name};
    return name == "Sigmoid" ? &ops::sigmoid : name == "Tanh" ? &ops::tanh : &ops::relu;
}

class Unrolling {
public:
    Unrolling(const OperatorCall& call, const Cell& cell)
        : m_call(call), m_cell(cell), m_batchFirst(call.flag("layout")),
          m_direction(call.attribute<std::string>("direction", "forward")),
          m_directions(m_direction == "bidirectional" ? 2 : 1),
          m_hidden(call.withAxes(StateWeights, 3).shape()[2]),
          m_sequence(timeFirst(call.withAxes(Sequence, 3))) {
        if (m_directions == 1 && m_direction != "forward" && m_direction != "reverse")
            throw Unsupported{"direction " + m_direction};
        if (call.flag("input_forget"))
            throw Unsupported{"input_forget"};
        if (m_sequence.rank() != 3 || m_sequence.shape()[0] == 0)
            throw Error(fmt::format("{} is no sequence of batches", toString(m_sequence.shape())));
    }

    /// Y, then each part of the last state.
    Results results() const {
        std::vector<std::vector<Value>> parts(1 + m_cell.states);
        for (Index direction = 0; direction < m_directions; ++direction) {
            const Results results = run(direction);
            for (std::size_t i = 0; i < parts.size(); ++i)
                parts[i].push_back(results[i]);
        }
        Results results(parts.size());
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (!m_call.wants(i))
                continue;
            const Index directionAxis = i == 0 ? 1 : 0;
            const Value all = ops::stack(parts[i], directionAxis);
            results[i] = m_batchFirst ? ops::moveAxis(all, directionAxis + 1, 0) : all;
        }
        return results;
    }

private:
    Value timeFirst(Value x) const { return m_batchFirst ? ops::swapAxes(x, 0, 1) : x; }

    /// One direction's share of `all`, which must then have `shape`.
    Value share(Value all, Index direction, Shape shape) const {
        if (!all)
            return {};
        shape.insert(shape.begin(), m_directions);
        if (all.shape() != shape)
            throw Error(fmt::format("one of its inputs is {}, where {} is expected",
                                    toString(all.shape()), toString(shape)));
        return ops::sliceAxis(all, 0, ops::Range::fromIndex(direction, m_directions));
    }

    CellState initialState(Index direction) const {
        const TensorType type{m_sequence.dtype(), {m_sequence.shape()[1], m_hidden}};
        CellState state;
        for (std::size_t operand = InitialState; state.size() < m_cell.states; ++operand)
            state.push_back(m_call.has(operand)
                                ? share(timeFirst(m_call[operand]), direction, type.shape)
                                : ops::full(m_call.builder(), type, 0));
        return state;
    }

    CellWeights weightsOf(Index direction, Value biases) const {
        const Index width = m_cell.gates * m_hidden;
        CellWeights cell{m_call, m_hidden,
                         ops::transpose(share(m_call[StateWeights], direction, {width, m_hidden})),
                         biases ? ops::sliceAxis(biases, 0, {width, width}) : Value(),
                         share(m_call.optional(Peepholes), direction, {3 * m_hidden})};
        const auto names = m_call.attribute("activations", m_cell.activations);
        const std::size_t count = m_cell.activations.size();
        if (names.size() < count)
            throw Error(fmt::format("it needs {} activations", count));
        for (std::size_t i = 0; i < count; ++i)
            cell.activations.push_back(
                activationNamed(names[(direction * count + i) % names.size()]));
        return cell;
    }

    /// Past its length, a sequence keeps its state and puts out zeros. Returns the output.
    Value advance(CellState& state, const CellState& next, Index time) const {
        if (!m_call.has(Lengths)) {
            state = next;
            return state[0];
        }
        const Value lengths = ops::reshape(m_call[Lengths], {m_sequence.shape()[1], 1});
        const Value running = ops::greater(lengths, static_cast<double>(time));
        for (std::size_t i = 0; i < state.size(); ++i)
            state[i] = ops::where(running, next[i], state[i]);
        return ops::where(running, next[0], 0.0);
    }

    Results run(Index direction) const {
        const Index width = m_cell.gates * m_hidden;
        const Value biases = share(m_call.optional(Biases), direction, {2 * width});
        const CellWeights cell = weightsOf(direction, biases);
        Value inputs = ops::matmul(
            m_sequence,
            ops::transpose(share(m_call[InputWeights], direction, {width, m_sequence.shape()[2]})));
        if (biases)
            inputs = inputs + ops::sliceAxis(biases, 0, {0, width});

        const bool backwards = direction == 1 || m_direction == "reverse";
        const Index steps = m_sequence.shape()[0];
        CellState state = initialState(direction);
        std::vector<Value> outputs;
        for (Index step = 0; step < steps; ++step) {
            const OriginGuard round(m_call.builder(), Scope{backwards ? "reverse step" : "step",
                                                            Scope::Kind::Iteration});
            const Index time = backwards ? steps - 1 - step : step;
            const Value input = ops::sliceAxis(inputs, 0, ops::Range::fromIndex(time, steps));
            outputs.push_back(advance(state, m_cell.step(cell, input, state), time));
        }
        if (backwards)
            std::ranges::reverse(outputs);
        state.insert(state.begin(), m_call.wants(0) ? ops::stack(outputs) : Value());
        return state;
    }

    const OperatorCall& m_call;
    const Cell& m_cell;
    bool m_batchFirst;
    std::string m_direction;
    Index m_directions;
    Index m_hidden;
    /// [time, batch, features]
    Value m_sequence;
};

Results lowerRnn(const OperatorCall& call) {
    return Unrolling(call, {1, 1, {"Tanh"}, stepRnn}).results();
}

Results lowerGru(const OperatorCall& call) {
    return Unrolling(call, {3, 1, {"Sigmoid", "Tanh"}, stepGru}).results();
}

Results lowerLstm(const OperatorCall& call) {
    return Unrolling(call, {4, 2, {"Sigmoid", "Tanh", "Tanh"}, stepLstm}).results();
}

} // namespace

std::span<const Operator> recurrentOperators() {
    constexpr std::string_view attributes =
        "activations clip direction hidden_size input_forget layout linear_before_reset";
    static constexpr Operator table[] = {
        {.type = "GRU", .lower = lowerGru, .attributes = attributes, .since = 7, .hasScopes = true},
        {.type = "LSTM",
         .lower = lowerLstm,
         .attributes = attributes,
         .since = 7,
         .hasScopes = true},
        {.type = "RNN", .lower = lowerRnn, .attributes = attributes, .since = 7, .hasScopes = true},
    };
    return table;
}

} // namespace tapewalk::onnx
