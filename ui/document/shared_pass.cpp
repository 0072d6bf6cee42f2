#include "ui/document/shared_pass.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace tapewalk::ui {

void labelAsOnePass(Graph& graph) {
    std::vector<Pass>& passes = graph.keys.passes;
    const auto isJvp = [](const Pass& pass) { return pass.call.starts_with("jvp("); };
    const auto first = std::ranges::find_if(passes, isJvp);
    if (first == passes.end())
        return;
    const auto shared = [&](DiffPassId pass) {
        return pass && isJvp(passes[pass.index() - 1]) ? first->id : pass;
    };
    for (ComputeNode& node : graph.nodes)
        node.origin.pass = shared(node.origin.pass);
    std::unordered_set<TensorInputKey> listed;
    for (KeyTable::Entry& entry : std::exchange(graph.keys.entries, {})) {
        TensorInputKey key = entry.key.primalRoot();
        for (const DiffPassId pass : entry.key.passes())
            key = key.tangentOf(shared(pass));
        entry.key = key;
        if (listed.insert(key).second)
            graph.keys.entries.push_back(std::move(entry));
    }
    first->call = "every jvp";
}

} // namespace tapewalk::ui
