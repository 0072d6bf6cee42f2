#include "engine/working/calculation.h"

#include "engine/debugger/cell_links.h"

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

constexpr std::size_t mostTermsKept = 64;
constexpr Index mostWorkInFrame = 60'000;

class Calculator {
public:
    using Role = TensorSheet::Role;
    using Form = Calculation::Form;

    Calculator(const WorkingPart& part, SheetCell pointed)
        : m_part(part), m_node(part.computed()), m_op(*m_node.op),
          m_links(part.snapshot.walk().graph(), part.node, part.operands),
          m_back(part.kind == WorkingPart::Kind::Gradient),
          m_selects(!m_op.transpose && (m_op.pattern == Op::Pattern::Pooling ||
                                        m_op.pattern == Op::Pattern::Reduction)) {
        m_found.pointed = pointed;
        m_found.lit.resize(part.sheets.size());
    }

    Calculation run() {
        const auto [sheet, cell] = m_found.pointed;
        if (m_part.sheets[sheet].type.size() == 0)
            return m_found;
        const Role role = m_part.sheets[sheet].role;
        const bool atResult =
            role == Role::Result || role == Role::Context || (role == Role::Local && !m_back);
        if (atResult)
            m_found.cell = cell;
        else if (!m_part.operands.empty())
            feed();
        // The repeats of an index show in the other gradients that come to the same cell.
        m_lightsMakers = atResult || (m_back && m_op.pattern == Op::Pattern::Lookup);
        if (m_found.cell)
            make(*m_found.cell);
        light(sheet, {cell});
        for (std::vector<Calculation::Lit>& lit : m_found.lit) {
            std::ranges::stable_sort(lit, {}, &Calculation::Lit::cell);
            lit.erase(std::ranges::unique(lit, {}, &Calculation::Lit::cell).begin(), lit.end());
        }
        return std::move(m_found);
    }

private:
    void light(std::size_t sheet, Calculation::Lit lit) { m_found.lit[sheet].push_back(lit); }
    void light(Role role, Calculation::Lit lit) {
        if (const TensorSheet* sheet = m_part.sheet(role))
            light(static_cast<std::size_t>(sheet - m_part.sheets.data()), lit);
    }
    Calculation::Lit litOf(const CellLink& link) const {
        return {link.cell, m_selects && m_op.jvp && link.slope == 0};
    }

    /// Lights the cells of the result that the pointed cell goes into, and picks one to write out.
    void feed() {
        const auto [at, cell] = m_found.pointed;
        const TensorSheet& sheet = m_part.sheets[at];
        std::vector<CellLink> fed;
        if (sheet.role == Role::Partner && m_back)
            fed = fedByPartner(sheet, cell);
        else
            fed = m_back ? m_links.into(sheet.operand, cell) : m_links.from(sheet.operand, cell);
        for (const CellLink& link : fed) {
            light(Role::Result, litOf(link));
            light(Role::Context, litOf(link));
            if (link.partner && m_op.pattern != Op::Pattern::Product)
                lightPartner(at, *link.partner);
        }
        if (m_back && m_op.elementwise)
            light(sheet.role == Role::Local ? Role::Incoming : Role::Local, {cell});
        const auto chosen =
            std::ranges::find_if(fed, [&](const CellLink& link) { return !litOf(link).idle; });
        if (!fed.empty())
            m_found.cell = (chosen == fed.end() ? fed.front() : *chosen).cell;
    }

    /// The gradient's cells that one cell of the other factor, or one index, has a part in.
    std::vector<CellLink> fedByPartner(const TensorSheet& sheet, Index cell) const {
        std::vector<CellLink> fed;
        for (const CellLink& link : m_links.from(sheet.operand, cell)) {
            if (link.partner)
                fed.push_back({*link.partner, 1, link.cell});
            else if (fed.size() < mostTermsKept / 8)
                std::ranges::copy(m_links.into(0, link.cell), std::back_inserter(fed));
        }
        for (CellLink& link : fed)
            if (m_op.pattern == Op::Pattern::Lookup)
                link.partner.reset();
        return fed;
    }

    /// In the factor that is not `sheet`.
    void lightPartner(std::size_t sheet, Index cell) {
        if (m_part.sheets.size() > 2 && sheet <= 2)
            light(3 - sheet, {cell});
    }

    void make(Index cell) {
        if (const Tensor& result = m_part.sheets[0].tensor)
            m_found.added = m_found.result = result.at(cell);
        if (m_part.kind != WorkingPart::Kind::Value && m_part.sheets.size() > 1) {
            m_found.added =
                m_part.contribution ? std::optional(m_part.contribution.at(cell)) : std::nullopt;
            if (m_part.old)
                m_found.old = m_part.old.at(cell);
        }
        if (m_lightsMakers)
            light(Role::Result, {cell});
        if (m_part.operands.empty())
            return;
        for (std::size_t sheet = 1; sheet < m_part.sheets.size(); ++sheet)
            if (const Role role = m_part.sheets[sheet].role;
                role == Role::Operand || role == Role::Incoming)
                gather(sheet, cell);
        addFigure(cell);
        chooseForm(cell);
    }

    /// A product's second factor is in the terms of its first, and some operands only choose.
    bool hasTerms(const TensorSheet& sheet) const {
        if (sheet.role == Role::Incoming)
            return true;
        if (m_part.multiplies() || m_op.pattern == Op::Pattern::Lookup)
            return sheet.operand != 1;
        if (m_op.pattern == Op::Pattern::Pooling)
            return sheet.operand + 1 == m_node.inputs.size();
        return sheet.operand == 0 || sheet.type.dtype == m_node.type.dtype;
    }

    /// Takes the terms that one sheet gives to a cell of the result.
    void gather(std::size_t at, Index cell) {
        const TensorSheet& sheet = m_part.sheets[at];
        const std::vector<CellLink> links =
            m_back ? m_links.from(sheet.operand, cell) : m_links.into(sheet.operand, cell);
        for (const CellLink& link : links) {
            if (m_lightsMakers) {
                light(at, litOf(link));
                light(Role::Local, {m_back ? link.cell : cell});
                if (link.partner && sheet.role == Role::Incoming)
                    lightPartner(at, *link.partner);
            }
            const bool pointed =
                m_found.pointed == SheetCell{at, link.cell} ||
                (link.partner && m_found.pointed == SheetCell{3 - at, *link.partner});
            if (hasTerms(sheet)) {
                add({sheet.tensor.at(link.cell), link.slope, pointed && links.size() > 1});
                m_found.source = {at, link.cell};
            }
        }
        if (m_lightsMakers && m_part.sheet(Role::Context) && !links.empty())
            for (const CellLink& link : m_links.into(0, links.front().cell))
                light(Role::Context, litOf(link));
    }

    void add(const Calculation::Term& term) {
        const double amount = term.value * term.factor;
        m_sum += amount;
        m_size += std::abs(amount);
        std::vector<Calculation::Term>& terms = m_found.terms;
        m_found.commonFactor =
            m_found.commonFactor && (terms.empty() || terms[0].factor == term.factor);
        if (terms.size() < mostTermsKept || term.pointed) {
            terms.push_back(term);
        } else {
            ++m_found.omitted;
            m_found.omittedAmount += amount;
        }
    }

    void dropTerms() {
        m_found.terms.clear();
        m_found.omitted = 0;
        m_found.omittedAmount = m_sum = m_size = 0;
        m_found.commonFactor = true;
    }

    void addFigure(Index cell) {
        if (hasCurve(m_part)) {
            m_found.curve = curveOf(m_part, cell);
        } else if (m_op.pattern == Op::Pattern::Softmax) {
            std::vector<Index> row;
            for (const CellLink& link : m_links.into(0, cell))
                row.push_back(link.cell);
            m_found.bars = barsOf(m_part.operands[0], row, cell);
        } else if (m_op.pattern == Op::Pattern::CrossEntropy) {
            const Index classes = m_part.operands[0].shape().back();
            const auto [sheet, at] = m_found.pointed;
            const Index first = m_part.operands[0].size() / m_node.type.size() * cell;
            const Index logit = m_back                              ? cell
                                : sheet == 0                        ? first
                                : m_part.sheets[sheet].operand == 0 ? at
                                                                    : at * classes;
            m_found.bars = labelledBarsOf(m_part.operands[0], m_part.operands[1], logit);
        }
    }

    void chooseForm(Index cell) {
        const bool value = m_part.kind == WorkingPart::Kind::Value;
        if (value && m_op.elementwise) {
            dropTerms();
            m_found.form = Form::Elementwise;
            return;
        }
        if (value && m_op.pattern == Op::Pattern::CrossEntropy)
            takeLosses(cell);
        const bool linear = !value || m_op.transpose || m_op.pattern == Op::Pattern::CrossEntropy;
        if (linear && m_found.added && addsUpTo(*m_found.added, m_sum, m_size, m_node.type.dtype)) {
            m_found.form = value && !m_op.transpose ? Form::CrossEntropy : Form::Sum;
            if (m_found.terms.size() == 1 && m_found.terms[0].factor == 1 &&
                m_found.form == Form::Sum && !m_part.multiplies()) {
                m_found.form = Form::Copy;
            }
        } else if (value && m_op.pattern == Op::Pattern::Softmax) {
            m_found.form = Form::Softmax;

        } else if (!linear && m_node.inputs.size() == 1 &&
                   m_node.type.size() < m_part.operands[0].size()) {
            m_found.form = Form::Call;
        } else {
            dropTerms();
        }
    }

    /// The terms of a cross-entropy: one loss for each label, over their number.
    void takeLosses(Index cell) {
        dropTerms();
        const Tensor losses = lossesOf(m_part.operands[0], m_part.operands[1]);
        const Index count = losses.size() / m_node.type.size();
        for (Index row = cell * count; row < (cell + 1) * count; ++row)
            add({losses.at(row), 1 / static_cast<double>(count)});
    }

    const WorkingPart& m_part;
    const ComputeNode& m_node;
    const Op& m_op;
    CellLinks m_links;
    bool m_back, m_selects;
    bool m_lightsMakers = true;
    Calculation m_found;
    double m_sum = 0, m_size = 0;
};

} // namespace

Calculation calculate(const WorkingPart& part, SheetCell pointed) {
    return Calculator(part, pointed).run();
}

bool isQuickToCalculate(const WorkingPart& part) {
    return part.operands.empty() ||
           linkingWork(part.snapshot.walk().graph(), part.node) <= mostWorkInFrame;
}

} // namespace tapewalk
