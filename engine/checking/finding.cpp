#include "engine/checking/finding.h"

namespace tapewalk {

Finding Finding::at(const JointGraph& joint, NodeId node) const {
    return {verdict, kind, subject, text, joint.names.path(node), joint.graph[node].origin.place};
}

std::string_view toString(Finding::Verdict verdict) {
    constexpr std::string_view words[] = {"ok", "note", "warning", "FAILED"};
    return words[static_cast<int>(verdict)];
}

std::string_view toString(Finding::Kind kind) {
    constexpr std::string_view words[] = {
        "",          "wrong-rule", "wrong-claim",   "non-finite",     "nothing-to-check",
        "cut",       "unused",     "not-optimised", "stale-gradient", "dead",
        "vanishing", "exploding",  "symmetric",     "broadcast",      "loss-input",
        "mixing",    "in-place",   "freed-graph",   "precision",      "misleading",
        "kink",      "held",       "branch",        "surrogate",      "undecided"};
    static_assert(std::size(words) == static_cast<std::size_t>(Finding::Kind::Undecided) + 1);
    return words[static_cast<int>(kind)];
}

} // namespace tapewalk
