#include "engine/debugger/formula.h"

#include "engine/tensor/number_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tapewalk {
namespace {

constexpr std::size_t mostListed = 8;

std::size_t firstCharacterLength(std::string_view text) {
    std::size_t length = std::min<std::size_t>(1, text.size());
    while (length < text.size() && (text[length] & 0xC0) == 0x80)
        ++length;
    return length;
}

std::string texEscaped(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '\\')
            escaped += "\\backslash{}";
        else if (c == '^' || c == '~')
            escaped += c == '^' ? "\\wedge{}" : "\\sim{}";
        else if (std::string_view("{}_#$%& ").find(c) != std::string_view::npos)
            escaped += {'\\', c};
        else
            escaped += static_cast<unsigned char>(c) < ' ' ? '?' : c;
    }
    return escaped;
}

/// A stem under `accent`, with any trailing digits as its subscript.
std::string texAccented(std::string_view label, std::string_view accent,
                        std::string_view wideAccent) {
    const std::size_t letters = label.find_last_not_of("0123456789") + 1;
    const bool subscript =
        letters > 0 && letters < label.size() && letters == firstCharacterLength(label);
    const std::string_view stem = subscript ? label.substr(0, letters) : label;
    const bool single = stem.size() == firstCharacterLength(stem);
    std::string tex = single ? texEscaped(stem) : fmt::format("\\mathrm{{{}}}", texEscaped(stem));
    if (!accent.empty())
        tex = fmt::format("\\{}{{{}}}", single ? accent : wideAccent, tex);
    return subscript ? fmt::format("{}_{{{}}}", tex, label.substr(letters)) : tex;
}

/// How tightly an operand must bind to stand at its place in a notation.
Notation::Level levelNeeded(const Notation& notation, std::string_view pattern,
                            std::size_t operand) {
    const std::size_t at = pattern.find(fmt::format("${}", operand));
    if (at == std::string_view::npos)
        return Notation::Logic;
    const std::string_view before = pattern.substr(0, at), after = pattern.substr(at + 2);
    const bool opened = before.ends_with('(') || before.ends_with('[') || before.ends_with(", ");
    const bool closed = after.starts_with(')') || after.starts_with(']') || after.starts_with(',');
    if ((opened && closed) || (notation.level == Notation::Atom && at > 0))
        return Notation::Logic;
    if (notation.level >= Notation::Power)
        return Notation::Atom;
    // Operators group from the left, and a sign after an operator is easily misread.
    if (at == 0)
        return notation.level;
    return notation.level == Notation::Prefix ? Notation::Power
                                              : static_cast<Notation::Level>(notation.level + 1);
}

std::string substituted(std::string_view pattern, std::span<const Formula> operands,
                        std::string Formula::* form, const std::string& details) {
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        if (pattern[i] != '$') {
            text += pattern[i];
        } else if (const char which = pattern[++i]; which == 'd') {
            text += details;
        } else if (which != '*') {
            text += operands[which - '0'].*form;
        } else {
            for (std::size_t k = 0; k < std::min(operands.size(), mostListed); ++k)
                text += (k == 0 ? "" : ", ") + operands[k].*form;
            if (operands.size() > mostListed)
                text += form == &Formula::tex ? ", \\ldots" : ", …";
        }
    }
    return text;
}

} // namespace

Formula Formula::name(std::string_view label) {
    const bool expression = label.find_first_of(" /") != std::string_view::npos;
    return {std::string(label), texAccented(label, {}, {}),
            expression ? Notation::Logic : Notation::Atom};
}

Formula Formula::words(std::string_view text) {
    return {std::string(text), fmt::format("\\mathrm{{{}}}", texEscaped(text))};
}

Formula Formula::accented(std::string_view label, bool bar) {
    std::string text(label);
    text.insert(firstCharacterLength(label), bar ? "\u0304" : "\u0307");
    return {text, bar ? texAccented(label, "bar", "overline") : texAccented(label, "dot", "dot"),
            name(label).level};
}

Formula Formula::number(double value, int digits) {
    const std::string text = formatNumber(value, digits);
    const bool negative = text.starts_with('-');
    std::string tex = text.substr(negative ? 1 : 0);
    if (tex == "inf" || tex == "nan")
        tex = tex == "inf" ? "\\infty" : "\\mathrm{NaN}";
    else if (const std::size_t e = tex.find('e'); e != std::string::npos)
        tex = fmt::format("{} \\cdot 10^{{{}}}", tex.substr(0, e), std::stoi(tex.substr(e + 1)));
    return {text, negative ? '-' + tex : tex, negative ? Notation::Prefix : Notation::Atom};
}

Formula Formula::within(Notation::Level least) const {
    return level >= least ? *this : Formula{'(' + text + ')', '(' + tex + ')'};
}

Formula Formula::at(std::optional<Index> element, const Shape& shape) const {
    if (!element || elementCount(shape) == 0 || shape.empty())
        return *this;
    const Formula whole = within(Notation::Atom);
    const std::string index = formatElement(*element, shape);
    return {whole.text + index, whole.tex + index};
}

Formula Formula::applied(const ComputeNode& node, const std::function<Formula(NodeId)>& operand,
                         bool stacked) {
    std::vector<Formula> operands(std::min(node.inputs.size(), mostListed + 1));
    for (std::size_t i = 0; i < operands.size(); ++i)
        operands[i] = operand(node.inputs[i]);
    const Op& op = *node.op;
    const std::string call = fmt::format("{}($*)", op.name);
    const std::string texCall = fmt::format("\\mathrm{{{}}}($*)", texEscaped(op.name));
    const std::string_view text = op.notation.text.empty() ? call : op.notation.text;
    // A fraction of fractions is hard to read, so it keeps its slash.
    const auto isFraction = [](const Formula& each) {
        return each.tex.find("\\frac") != std::string::npos;
    };
    const bool slashed = op.notation.tex.starts_with("\\frac") &&
                         (!stacked || std::ranges::any_of(operands, isFraction));
    const std::string_view tex = slashed                   ? text
                                 : op.notation.tex.empty() ? texCall
                                                           : op.notation.tex;
    std::vector<Formula> placed = operands;
    for (std::size_t i = 0; i < std::min<std::size_t>(placed.size(), 3); ++i) {
        const Notation::Level needed = levelNeeded(op.notation, text, i);
        const bool signAfterOperator =
            i > 0 && needed > Notation::Logic && placed[i].level == Notation::Prefix;
        placed[i] = placed[i].within(signAfterOperator ? Notation::Atom : needed);
        if (tex.starts_with("\\frac") || tex.find(fmt::format("^{{${}}}", i)) != tex.npos)
            placed[i].tex = operands[i].tex;
    }
    if (text == "$0")
        return operands[0];
    const std::string details = op.details ? op.details(node) : "";
    return {substituted(text, placed, &Formula::text, details),
            substituted(tex, placed, &Formula::tex, texEscaped(details)), op.notation.level};
}

} // namespace tapewalk
