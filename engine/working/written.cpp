#include "engine/tensor/number_text.h"
#include "engine/working/calculation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

int digitsFor(double value, int digits) {
    const double size = std::abs(value);
    return size >= 1 && size < 1e6 ? std::max(digits, static_cast<int>(std::log10(size + 0.5)) + 1)
                                   : digits;
}

void replaceEach(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
}

class CalculationWriter {
public:
    using Form = Calculation::Form;
    using Term = Calculation::Term;

    CalculationWriter(const WorkingPart& part, const Calculation& calculation,
                      std::size_t mostTerms, const CalculationColours& colours)
        : m_part(part), m_found(calculation), m_colours(colours) {
        const std::vector<Term>& all = calculation.terms;
        m_terms.assign(all.begin(),
                       all.begin() + static_cast<std::ptrdiff_t>(std::min(mostTerms, all.size())));
        // The term that is pointed at comes first if it would be left out.
        const auto pointed = std::ranges::find(all, true, &Term::pointed);
        if (!m_terms.empty() && pointed != all.end() &&
            pointed - all.begin() >= std::ssize(m_terms)) {
            m_terms.pop_back();
            m_terms.insert(m_terms.begin(), *pointed);
        }
        m_more = calculation.omitted + std::ssize(all) - std::ssize(m_terms);
        m_spelled = mostTerms > 0;
    }

    Formula run() {
        if (!m_found.cell) {
            put(m_part.sheets[m_found.pointed.sheet].nameOf(m_found.pointed.cell));
            if (!m_part.operands.empty() && m_part.sheets[m_found.pointed.sheet].type.size() > 0)
                put(" is not used", "\\text{ is not used}");
            return m_line;
        }
        put(m_part.sheets[0].nameOf(m_found.cell));
        const auto single = [](const TensorSheet& sheet) { return sheet.type.rank() == 0; };
        const bool named = !m_part.target || m_part.snapshot.walk().names().isNamed(m_part.target);
        if (m_spelled && named && m_part.kind == WorkingPart::Kind::Value &&
            std::ranges::all_of(m_part.sheets, single)) {
            put(" = ");
            put(m_part.formula);
        }
        if (m_spelled && m_found.form != Form::Whole &&
            (!m_found.terms.empty() || m_found.form == Form::Elementwise)) {
            put(" = ");
            if (m_found.old) {
                put(number(*m_found.old));
                put(" so far + ", "\\text{ so far} + ");
            }
            putRightSide();
        }
        put(" = ");
        const Formula result = briefFormula(m_found.result, m_part.style.digits);
        put(result.text, tinted("\\mathbf{" + result.tex + '}', m_part.sheets[0].isDerivative));
        return m_line;
    }

private:
    void put(std::string_view text, std::string_view tex) {
        m_line.text += text;
        m_line.tex += tex;
    }
    void put(std::string_view both) { put(both, both); }
    void put(const Formula& formula) { put(formula.text, formula.tex); }
    Formula number(double value) const { return briefFormula(value, m_part.style.digits); }

    std::string tinted(const std::string& tex, bool derivative) const {
        const std::string& colour = derivative ? m_colours.derivative : m_colours.value;
        return colour.empty() ? tex : fmt::format("\\textcolor{{{}}}{{{}}}", colour, tex);
    }
    void putNumber(const Formula& shown, bool derivative, bool bold) {
        put(shown.text, tinted(bold ? "\\mathbf{" + shown.tex + '}' : shown.tex, derivative));
    }

    template <typename Put>
    void putTerms(std::string_view between, const Put& putTerm) {
        for (const Term& term : m_terms) {
            if (&term != m_terms.data())
                put(between);
            putTerm(term);
        }
        if (m_more > 0) {
            put(between);
            put(fmt::format("{} more", m_more), fmt::format("\\text{{{} more}}", m_more));
        }
    }

    void putRightSide() {
        const bool flows = m_part.kind != WorkingPart::Kind::Value;
        switch (m_found.form) {
        case Form::Elementwise:
            return putNumber(opOnNumbers(), false, false);
        case Form::Copy:
            return putNumber(m_part.sheets[m_found.source.sheet].nameOf(m_found.source.cell), flows,
                             false);
        case Form::Call:
            put(Formula::words(m_part.computed().op->name));
            put("(");
            putTerms(", ",
                     [&](const Term& term) { putNumber(number(term.value), false, term.pointed); });
            return put(")");
        case Form::Softmax:
            putExponential(number(m_part.operands[0].at(*m_found.cell)));
            put(" / (", "\\,/\\,(");
            putTerms(" + ", [&](const Term& term) { putExponential(number(term.value)); });
            return put(")");
        default:
            return putSum(flows);
        }
    }

    Formula opOnNumbers() const {
        const ComputeNode& node = m_part.computed();
        auto operand = m_part.operands.begin();
        const auto next = [&](NodeId) {
            const Tensor& tensor = *operand++;
            return number(
                tensor.at(broadcastPosition(*m_found.cell, node.type.shape, tensor.shape())));
        };
        Formula shown = Formula::applied(node, next, m_part.style.stacked);
        replaceEach(shown.text, " · ", " × ");
        replaceEach(shown.tex, "\\cdot ", "\\times ");
        return shown;
    }

    void putExponential(const Formula& power) {
        put("exp(" + power.text + ')', "e^{" + tinted(power.tex, false) + '}');
    }

    void putSum(bool flows) {
        const bool product = m_part.multiplies();
        const double factor = m_found.terms[0].factor;
        const bool factored =
            !product && m_found.commonFactor && (factor == 1 || m_found.terms.size() > 1);
        const bool bracketed = factored && factor != 1;
        const bool losses = m_found.form == Form::CrossEntropy;
        put(losses ? "−" : "");
        put(bracketed ? "(" : "");
        putTerms(" + ", [&](const Term& term) {
            const bool bias = m_part.sheets.size() > 3 && m_more == 0 && &term == &m_terms.back();
            if (losses)
                putLoss(term);
            else if (factored || (product && bias))
                putNumber(number(term.value).within(Notation::Atom), flows, term.pointed);
            else
                putProduct(term, flows);
        });
        if (bracketed)
            put(')' + scaledBy(factor).text, ')' + scaledBy(factor).tex);
    }

    /// " / 4" for a mean, and otherwise " × factor".
    Formula scaledBy(double factor) const {
        const double count = std::round(1 / factor);
        if (count > 1 && std::abs(count * factor - 1) < 1e-6)
            return {" / " + number(count).text, "\\,/\\," + number(count).tex};
        const Formula shown = number(factor).within(Notation::Atom);
        return {" × " + shown.text, "\\times " + shown.tex};
    }

    void putLoss(const Term& term) {
        put("log(", "\\log(");
        putNumber(number(std::exp(-term.value)), false, false);
        put(")");
    }

    void putProduct(const Term& term, bool flows) {
        const bool factorFirst = m_part.sheets[1].role == TensorSheet::Role::Partner;
        const Formula value = number(term.value).within(Notation::Atom),
                      factor = number(term.factor).within(Notation::Atom);
        putNumber(factorFirst ? factor : value, flows && !factorFirst, term.pointed);
        put(" × ", "{\\times}");
        if (m_found.bars && m_found.bars->label && m_part.kind == WorkingPart::Kind::Gradient)
            putError(*m_found.bars);
        else
            putNumber(factorFirst ? value : factor, flows && factorFirst, term.pointed);
    }

    /// (p − y) / n
    void putError(const BarsFigure& bars) {
        put("(");
        putNumber(number(bars.probabilities[bars.chosen]), false, false);
        put(bars.chosen == bars.label ? " − 1)" : " − 0)");
        if (const Index count = m_part.operands[1].size() / m_part.computed().type.size();
            count > 1)
            put(scaledBy(1 / static_cast<double>(count)));
    }

    const WorkingPart& m_part;
    const Calculation& m_found;
    const CalculationColours& m_colours;
    std::vector<Term> m_terms;
    Index m_more = 0;
    bool m_spelled = true;
    Formula m_line;
};

} // namespace

Formula written(const WorkingPart& part, const Calculation& calculation, std::size_t mostTerms,
                const CalculationColours& colours) {
    return CalculationWriter(part, calculation, mostTerms, colours).run();
}

std::string briefNumber(double value, int digits) {
    std::string text = formatNumber(value, digitsFor(value, digits));
    for (const auto& [from, to] : {std::pair("e-0", "e-"), {"e+0", "e"}, {"e+", "e"}, {"-", "−"}})
        replaceEach(text, from, to);
    return text;
}

Formula briefFormula(std::optional<double> value, int digits) {
    return value ? Formula::number(*value, digitsFor(*value, digits)) : Formula{"?", "?"};
}

} // namespace tapewalk
