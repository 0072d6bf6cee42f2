#include "engine/debugger/finding.h"

namespace tapewalk {

Finding Finding::at(const JointGraph& joint, NodeId node) const {
    return {verdict, kind, subject, text, joint.names.path(node), joint.graph[node].origin.place};
}

std::string_view toString(Finding::Verdict verdict) {
    constexpr std::string_view words[] = {"ok", "note", "warning", "FAILED"};
    return words[static_cast<int>(verdict)];
}

std::string_view toString(Finding::Kind kind) {
    using enum Finding::Kind;
    switch (kind) {
    case WrongRule:
        return "wrong-rule";
    case WrongClaim:
        return "wrong-claim";
    case NonFinite:
        return "non-finite";
    case NothingToCheck:
        return "nothing-to-check";
    case Cut:
        return "cut";
    case Misleading:
        return "misleading";
    case Kink:
        return "kink";
    case Held:
        return "held";
    case Branch:
        return "branch";
    case Undecided:
        return "undecided";
    case None:
        break;
    }
    return {};
}

} // namespace tapewalk
