#include "engine/session/key_chains.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace tapewalk {
namespace {

/// The inputs nearest to some nodes. The search is bounded, since it is repeated at every step.
std::vector<NodeId> nearestInputs(const Graph& graph, std::vector<NodeId> queue, std::size_t most) {
    constexpr std::size_t mostVisits = 2000;
    std::unordered_set<NodeId> seen(queue.begin(), queue.end());
    std::vector<NodeId> inputs;
    for (std::size_t next = 0; next < queue.size() && inputs.size() < most; ++next) {
        const ComputeNode& node = graph[queue[next]];
        if (node.isInput())
            inputs.push_back(node.id);
        for (const NodeId input : node.inputs)
            if (queue.size() < mostVisits && seen.insert(input).second)
                queue.push_back(input);
    }
    // At the end of a long chain, the first operands lead to where it began.
    NodeId far = queue.front();
    while (inputs.empty() && !graph[far].isLeaf())
        far = *std::ranges::min_element(graph[far].inputs, {}, [&](NodeId input) {
            return graph[input].isLeaf() && !graph[input].isInput();
        });
    if (inputs.empty() && graph[far].isInput())
        inputs.push_back(far);
    return inputs;
}

std::vector<bool> dependentsOf(const Graph& graph, NodeId root) {
    std::vector<bool> depends(graph.size());
    for (const ComputeNode& node : graph.nodes)
        depends[node.id.index()] =
            node.id == root ||
            std::ranges::any_of(node.inputs, [&](NodeId input) { return depends[input.index()]; });
    return depends;
}

} // namespace

KeyFinder::KeyFinder(const Perturbations& perturbations)
    : m_perturbations(perturbations), m_entries(perturbations.walk().graph().keys.entries) {
    const DiffPassId own = perturbations.walk().joint().pass;
    for (std::size_t index = 0; index < m_entries.size(); ++index) {
        const KeyTable::Entry& entry = m_entries[index];
        m_entryOf.emplace(entry.key, index);
        if (!entry.key.isTangent() || entry.key.pass() == own)
            m_ofInput[entry.key.isTangent() ? entry.primal : entry.value].push_back(index);
    }
}

KeyChains KeyFinder::all(const Snapshot& snapshot, std::size_t most) const {
    std::vector<std::size_t> entries;
    // Tangents first: among thousands of inputs, they are what there is to see.
    for (const bool tangents : {true, false})
        for (std::size_t index = 0; index < m_entries.size() && entries.size() <= most; ++index)
            if (m_entries[index].key.isTangent() == tangents && exists(index, snapshot.cursor()))
                entries.push_back(index);
    return chainsOf(snapshot, entries, {}, most);
}

KeyChains KeyFinder::around(const Snapshot& snapshot, NodeId node, const Expansion& expansion,
                            std::size_t most) const {
    const JointGraph& joint = m_perturbations.walk().joint();
    std::vector<NodeId> nodes{node};
    std::set<DiffPassId> passes;
    for (const Expansion::Term& term : expansion.terms) {
        passes.insert(term.passes.begin(), term.passes.end());
        if (term.holder != node && joint.primal[term.holder.index()])
            nodes.push_back(term.holder);
    }
    for (const NodeId each : {node, expansion.node})
        for (const DiffPassId pass : m_perturbations.touching(each))
            if (m_perturbations.hasBegun(pass, snapshot.cursor()))
                passes.insert(pass);

    std::vector<std::size_t> entries;
    for (const DiffPassId pass : passes)
        for (const std::size_t entry : m_perturbations.keysOf(pass)) {
            if (pass == joint.pass || entries.size() > most)
                break;
            entries.push_back(entry);
        }
    const bool bare = entries.empty();
    for (const NodeId input : nearestInputs(joint.graph, std::move(nodes), most + 1))
        if (const auto keys = m_ofInput.find(input); keys != m_ofInput.end())
            for (const std::size_t entry : keys->second)
                if (m_entries[entry].key.isTangent() ? passes.contains(joint.pass) : bare)
                    entries.push_back(entry);
    return chainsOf(snapshot, entries, std::move(passes), most);
}

bool KeyFinder::exists(std::size_t entry, Cursor cursor) const {
    const auto begun = [&](DiffPassId pass) {
        return !pass || m_perturbations.hasBegun(pass, cursor);
    };
    const TensorInputKey& key = m_entries[entry].key;
    return begun(m_entries[entry].seedOf) && std::ranges::all_of(key.passes(), begun);
}

KeyChains KeyFinder::chainsOf(const Snapshot& snapshot, std::span<const std::size_t> entries,
                              std::set<DiffPassId> passes, std::size_t most) const {
    KeyChains chains;
    // By user and then by passes, which is preorder.
    std::map<std::pair<std::uint32_t, std::vector<DiffPassId>>, std::size_t> chosen;
    for (const std::size_t entry : entries) {
        if (!exists(entry, snapshot.cursor()))
            continue;
        TensorInputKey key = m_entries[entry].key;
        if (chosen.size() >= most && !chosen.contains({key.userId(), key.passes()})) {
            chains.cut = true;
            break;
        }
        for (;; key = key.of()) {
            chosen[{key.userId(), key.passes()}] = m_entryOf.at(key);
            if (!key.isTangent())
                break;
        }
    }
    std::vector<std::size_t> path;
    for (const auto& [key, entry] : chosen) {
        path.resize(key.second.size());
        chains.links.push_back(linkOf(snapshot, entry));
        if (!path.empty())
            chains.links.back().parent = path.back();
        path.push_back(chains.links.size() - 1);
        passes.insert(key.second.begin(), key.second.end());
        if (m_entries[entry].seedOf)
            passes.insert(m_entries[entry].seedOf);
    }
    chains.passes.assign(passes.begin(), passes.end());
    return chains;
}

KeyChains::Link KeyFinder::linkOf(const Snapshot& snapshot, std::size_t index) const {
    const KeyTable::Entry& entry = m_entries[index];
    const JointGraph& joint = snapshot.walk().joint();
    KeyChains::Link link{.entry = index, .holder = entry.value};
    if (entry.key.isTangent() && entry.key.pass() == joint.pass && entry.primal)
        link.reading = snapshot.read(entry.primal, Facet::Derivative);
    else if (entry.value && joint.primal[entry.value.index()])
        link.reading = snapshot.read(entry.value, Facet::Value);
    else if (entry.value)
        link.reading = snapshot.readHolder(entry.value);
    return link;
}

std::vector<NodeId> KeyFinder::nodesOf(std::size_t index) const {
    const KeyTable::Entry& entry = m_entries[index];
    const JointGraph& joint = m_perturbations.walk().joint();
    const DiffPassId pass = entry.key.isTangent() ? entry.key.pass() : DiffPassId();
    const std::vector<bool> fromValue = dependentsOf(joint.graph, entry.value);
    const std::vector<bool> perturbed = dependentsOf(joint.graph, entry.primal);
    std::vector<NodeId> nodes;
    for (const ComputeNode& node : joint.graph.nodes) {
        const std::size_t at = node.id.index();
        const NodeId source = node.origin.source;
        const bool carries = pass && (pass == joint.pass ? perturbed[at]
                                                         : node.origin.pass == pass && source &&
                                                               perturbed[source.index()]);
        if (joint.primal[at] && !node.isLiteral() && (fromValue[at] || carries))
            nodes.push_back(node.id);
    }
    return nodes;
}

} // namespace tapewalk
