// Central differences on a ladder of steps. Most slopes are confirmed by the first step. Otherwise
// each rung gets an error, from three sources: how far it is from a neighbouring rung, how far its
// two sides are from each other, and the rounding error of the function divided by the step. Only a
// rung whose error is small beside its value is believed, and the shortest such steps are
// preferred, since a long step can pass over what the function does in between.

#include "engine/checking/derivatives/differences.h"

#include "engine/tensor/statistics.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tapewalk {
namespace {

using Outcome = MeasuredSlope::Outcome;

/// Slopes that are this close, relative to their size, are the same.
constexpr double sameSlope = 1e-5;
/// The greatest relative error at which a rung is believed.
constexpr double believable = 0.01;

double sizeOfMove(double element, double typical) {
    return !std::isfinite(element) ? 0 : element == 0 ? typical : std::abs(element);
}

class Ladder {
public:
    Ladder(Probe& probe, std::span<const Tensor> weights, const Direction& direction,
           double expected)
        : m_probe(probe), m_weights(weights), m_direction(direction), m_expected(expected) {}

    MeasuredSlope measure() {
        for (const int rung : {0, 1, -1, 2, -2, -3})
            if (confirms(rung))
                return confirmed(rung);
        const int top = topRung();
        for (int rung = bottom; rung <= top; ++rung) {
            if (confirms(rung))
                return confirmed(rung);
            if (errorAt(rung) < believable * std::abs(at(rung).central())) {
                while (rung < top && errorAt(rung + 1) < errorAt(rung))
                    ++rung;
                MeasuredSlope slope{Outcome::Agrees, at(rung).central(), errorAt(rung)};
                slope.outcome = slope.rulesOut(m_expected) ? Outcome::Differs : Outcome::Agrees;
                return slope;
            }
            if (const std::optional<MeasuredSlope> kink = kinkAt(rung))
                return *kink;
        }
        return {};
    }

private:
    static constexpr int bottom = -4;

    struct Sides {
        double left = 0;
        double right = 0;

        double central() const { return (left + right) / 2; }
        double bend() const { return std::abs(right - left); }
    };

    /// The ratio is no round number, so that a periodic function does not look alike on two rungs.
    static double stepAt(int rung) { return 1e-6 * std::pow(31.7, rung); }

    /// A tiny value may be added to a large one, which only steps far longer than itself will move.
    int topRung() const {
        double longest = 0;
        for (const auto& [leaf, v] : m_direction) {
            const Statistics numbers = statisticsOf(v);
            longest = std::max({longest, numbers.max, -numbers.min});
        }
        int rung = 3;
        while (rung < 20 && stepAt(rung + 1) * longest < 0.05)
            ++rung;
        return rung;
    }

    /// Elements are subtracted before they are added up, so a large one hides no small one.
    double riseOver(double step) {
        const std::vector<Tensor> there = m_probe.moved(m_direction, step);
        const std::vector<Tensor>& here = m_probe.values();
        double rise = 0;
        for (std::size_t i = 0; i < there.size(); ++i)
            for (Index at = 0, size = there[i].size(); at < size; ++at)
                if (there[i].at(at) != here[i].at(at) && m_weights[i].at(at) != 0)
                    rise += m_weights[i].at(at) * (there[i].at(at) - here[i].at(at));
        return rise;
    }

    Sides at(int rung) {
        const auto [known, added] = m_rungs.try_emplace(rung);
        if (const double step = stepAt(rung); added) {
            try {
                known->second = {riseOver(-step) / -step, riseOver(step) / step};
            } catch (const Error&) {
                // The step has moved an index out of its range.
                known->second = {std::nan(""), std::nan("")};
            }
        }
        return known->second;
    }

    double roundingAt(int rung) {
        if (!m_rounding) {
            InnerProduct total;
            for (std::size_t i = 0; i < m_weights.size(); ++i)
                total.add(m_weights[i], m_probe.errors()[i]);
            m_rounding = total.size;
        }
        return *m_rounding / stepAt(rung);
    }

    double errorAt(int rung) {
        const Sides sides = at(rung);
        const double drift = std::fmin(std::abs(sides.central() - at(rung - 1).central()),
                                       std::abs(sides.central() - at(rung + 1).central()));
        return drift + sides.bend() + roundingAt(rung);
    }

    /// A step that is too short to move the function finds a slope of 0 anywhere.
    bool confirms(int rung) {
        return (m_expected != 0 || rung == 0) && std::isfinite(m_expected) &&
               std::abs(at(rung).central() - m_expected) <= sameSlope * std::abs(m_expected);
    }

    MeasuredSlope confirmed(int rung) {
        return {Outcome::Agrees, m_expected,
                m_expected == 0 ? roundingAt(rung) + at(rung).bend() : 0};
    }

    std::optional<MeasuredSlope> kinkAt(int rung) {
        const Sides sides = at(rung), next = at(rung + 1);
        const double error = std::abs(sides.left - next.left) + std::abs(sides.right - next.right) +
                             roundingAt(rung);
        if (!(error < believable * sides.bend()))
            return {};
        const bool between = std::abs(m_expected - sides.central()) <= sides.bend() / 2 + error;
        return MeasuredSlope{between ? Outcome::AtKink : Outcome::Unknown};
    }

    Probe& m_probe;
    std::span<const Tensor> m_weights;
    const Direction& m_direction;
    double m_expected;
    std::map<int, Sides> m_rungs;
    std::optional<double> m_rounding;
};

} // namespace

Tensor randomWeights(std::mt19937& random, const Shape& shape) {
    Tensor weights({DType::F64, shape});
    std::generate_n(weights.mutableData<double>(), weights.size(), [&] {
        const auto bits = random();
        return (bits % 2 == 0 ? 1 : -1) * (0.5 + static_cast<double>(bits) * 0x1p-33);
    });
    return weights;
}

double scaleOf(const Tensor& tensor) {
    const double norm = statisticsOf(tensor).norm;
    return norm > 0 ? norm / std::sqrt(static_cast<double>(tensor.size())) : 1;
}

Tensor scaledBy(const Tensor& tensor, double factor) {
    std::vector<double> values = tensor.toDoubles();
    for (double& value : values)
        value *= factor;
    return {tensor.type(), values};
}

Tensor randomDirection(std::mt19937& random, const Tensor& point) {
    Tensor direction = randomWeights(random, point.shape());
    const double typical = scaleOf(point);
    for (Index i = 0, size = point.size(); i < size; ++i)
        direction.mutableData<double>()[i] *= sizeOfMove(point.at(i), typical);
    return direction;
}

Tensor unitDirection(const Tensor& point, Index element) {
    Tensor direction = Tensor::full({DType::F64, point.shape()}, 0);
    direction.set(element, sizeOfMove(point.at(element), scaleOf(point)));
    return direction;
}

void InnerProduct::add(const Tensor& weights, const Tensor& tensor) {
    for (Index i = 0, count = tensor.size(); i < count; ++i) {
        const double weight = weights.at(i), term = weight == 0 ? 0 : weight * tensor.at(i);
        value += term;
        size += std::abs(term);
    }
}

bool MeasuredSlope::rulesOut(double slope) const {
    return !(std::abs(slope - value) <= 4 * error + sameSlope * std::abs(value));
}

MeasuredSlope measureSlope(Probe& probe, std::span<const Tensor> weights,
                           const Direction& direction, double expected) {
    return Ladder(probe, weights, direction, expected).measure();
}

} // namespace tapewalk
