// Edits that rearrange one node's operands.

#include "engine/language/editing/rewrite.h"
#include "engine/language/syntax/messages.h"
#include "engine/tensor/number_text.h"

#include <cmath>

namespace tapewalk {
namespace {

using language::Expression;
using language::Rewrite;

/// A node that the text writes out, with an expression for each of its operands.
struct WrittenOperands {
    WrittenOperands(const Rewrite& rewrite, NodeId node)
        : site(rewrite.written(node)), operands(rewrite.operandsOf(*site.expression)) {
        if (operands.size() != rewrite.source.graph[node].inputs.size() ||
            site.part->statement->kind == language::Statement::Kind::Augment)
            rewrite.sendToLine(node);
    }

    bool isInfix() const { return site.expression->kind != Expression::Kind::Call; }

    Rewrite::Site site;
    std::vector<const Expression*> operands;
};

/// The code of `operand`, in a form that is one operand on either side of any operator.
std::string selfContained(const Expression& operand, std::string_view text) {
    using enum Expression::Kind;
    const std::string_view code = operand.extent.of(text);
    const bool loose = operand.kind == Unary || operand.kind == Binary || operand.kind == Chain;
    return loose && !operand.bracketed ? fmt::format("({})", code) : std::string(code);
}

Edit finishedAt(Rewrite& rewrite, NodeId node) {
    const language::Draft draft = rewrite.draftKeepingOutputs();
    return draft.finish(draft.names.find(rewrite.source.names.path(node)));
}

} // namespace

Edit swapOperands(const EditSource& source, NodeId node) {
    return language::orRefusal([&] {
        if (source.graph[node].inputs.size() != 2)
            language::fail("{} does not have two operands", source.names.label(node));
        Rewrite rewrite(source);
        const WrittenOperands written(rewrite, node);
        for (const std::size_t position : {0, 1}) {
            const Expression& other = *written.operands[1 - position];
            rewrite.replace({written.operands[position]->extent,
                             written.isInfix() ? selfContained(other, source.text)
                                               : std::string(other.extent.of(source.text))});
        }
        return finishedAt(rewrite, node);
    });
}

Edit setOperand(const EditSource& source, NodeId node, std::size_t operand, double value) {
    return language::orRefusal([&] {
        Rewrite rewrite(source);
        const WrittenOperands written(rewrite, node);
        const Expression& old = *written.operands.at(operand);
        // A minus sign binds more loosely than the power that follows it.
        const bool bracketed = std::signbit(value) && written.isInfix() && operand == 0 &&
                               written.site.expression->op == language::Operator::Power;
        const std::string number = formatExact(value);
        rewrite.rescue(*written.site.part, old);
        rewrite.replace({old.extent, bracketed ? fmt::format("({})", number) : number});
        return finishedAt(rewrite, node);
    });
}

} // namespace tapewalk
