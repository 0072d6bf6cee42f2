// A wrong number is explained by making each usual mistake with the engine's own terms, and seeing
// which of them gives that number. The mistakes that say most about the chain rule are tried first.

#include "engine/session/grading.h"

#include "engine/debugger/contributions.h"
#include "engine/execution/evaluate.h"
#include "engine/session/build.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

namespace tapewalk {
namespace {

using Mistake = Grade::Mistake;

/// Nobody adds up more terms than these by hand.
constexpr std::size_t mostTermsByHand = 64;
constexpr double closeShare = 0.1;
constexpr double greatestFactor = 10;

double firstElement(ValueCache& values, NodeId node, const std::stop_token& stop) {
    return node ? values.fetch({&node, 1}, stop).front().at(0) : 0;
}

/// Whether `guess` is one term, all but one, or all that one step adds.
bool isPartOfSum(double guess, const Contributions& sum) {
    std::map<std::size_t, double> bySteps;
    for (const Contribution& term : sum.terms) {
        if (isRightAnswer(guess, term.amount) || isRightAnswer(guess, sum.total - term.amount))
            return true;
        bySteps[term.step] += term.amount;
    }
    return std::ranges::any_of(bySteps,
                               [&](const auto& step) { return isRightAnswer(guess, step.second); });
}

/// Whether `guess` is the sum with only one factor of each term.
bool isSumOf(double Contribution::* factor, double guess, const Contributions& sum) {
    double total = 0;
    for (const Contribution& term : sum.terms)
        total += term.element ? term.*factor : NAN;
    return !sum.terms.empty() && sum.omitted == 0 && isRightAnswer(guess, total);
}

std::optional<Mistake> chainRuleMistake(double guess, const Contributions& sum, double value) {
    if (sum.terms.size() > 1 && isPartOfSum(guess, sum))
        return Mistake::Contributions;
    if (isSumOf(&Contribution::local, guess, sum))
        return Mistake::LocalOnly;
    if (isSumOf(&Contribution::incoming, guess, sum))
        return Mistake::IncomingOnly;
    return isRightAnswer(guess, value) ? std::optional(Mistake::ValueInstead) : std::nullopt;
}

Grade arithmeticMistake(double guess, double truth) {
    if (std::abs(guess - truth) <= closeShare * std::abs(truth))
        return {Mistake::Close};
    const double ratio = guess / truth;
    const double whole = std::round(ratio > 1 ? ratio : 1 / ratio);
    const double factor = ratio > 1 ? whole : 1 / whole;
    if (whole >= 2 && whole <= greatestFactor && isRightAnswer(ratio, factor))
        return {Mistake::Factor, factor};
    return {guess > truth ? Mistake::TooHigh : Mistake::TooLow};
}

} // namespace

std::optional<double> readAnswer(const std::string& typed) {
    try {
        const Program program = readTape("output(" + typed + ")");
        if (program.outputs.size() != 1)
            return std::nullopt;
        const Value value = program.outputs[0].value;
        return value.size() == 1 ? std::optional(EagerEvaluator()(value).at(0)) : std::nullopt;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

bool isRightAnswer(double guess, double truth) {
    if (!std::isfinite(truth))
        return guess == truth || (std::isnan(guess) && std::isnan(truth));
    // What is zero on paper is often a rounding error in the machine.
    return std::abs(guess - truth) <= answerTolerance * std::abs(truth) ||
           (guess == 0 && std::abs(truth) < 1e-7);
}

std::optional<double> numberFor(const Annotations::Question& question, ValueCache& values,
                                const std::stop_token& stop) {
    const std::optional<Answer> answer = answerTo(question, values.walk());
    if (!answer || !answer->subject || values.walk().graph()[answer->subject].type.size() == 0)
        return std::nullopt;
    return firstElement(values, answer->holder, stop);
}

Grade gradeNumber(double guess, const Annotations::Question& question, ValueCache& values,
                  const std::stop_token& stop) {
    const std::optional<double> truth = numberFor(question, values, stop);
    if (!truth)
        throw Error("this question has no number for an answer");
    if (isRightAnswer(guess, *truth))
        return {};
    if (!std::isfinite(*truth) || !std::isfinite(guess))
        return {std::isfinite(*truth) ? Mistake::Finite : Mistake::NotFinite};
    if (isRightAnswer(-guess, *truth))
        return {Mistake::Sign};
    Grade grade = arithmeticMistake(guess, *truth);
    if (question.subject == Annotations::Question::Subject::Adjoint) {
        const NodeId node = values.walk().names().find(question.path);
        const Contributions sum = contributionsTo(values, node, 0, mostTermsByHand, stop);
        grade.contributions = std::ssize(sum.terms) + sum.omitted;
        grade.mistake =
            chainRuleMistake(guess, sum, firstElement(values, node, stop)).value_or(grade.mistake);
    }
    return grade;
}

Grade gradeSet(std::vector<NodeId> guess, std::vector<NodeId> answer) {
    std::ranges::sort(guess);
    std::ranges::sort(answer);
    std::vector<NodeId> shared;
    std::ranges::set_intersection(guess, answer, std::back_inserter(shared));
    return {.mistake = guess == answer ? Mistake::None : Mistake::MissingOrExtra,
            .missing = answer.size() - shared.size(),
            .extra = guess.size() - shared.size()};
}

std::shared_ptr<ValueCache> faultlessValues(Source source, const std::stop_token& stop) {
    source.options.switches.clear();
    auto values = std::make_shared<ValueCache>(buildWalk(std::move(source), {}, {}, stop).walk);
    values->fill(stop);
    return values;
}

} // namespace tapewalk
