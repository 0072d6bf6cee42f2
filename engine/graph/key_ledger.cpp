#include "engine/graph/key_ledger.h"

#include <algorithm>

namespace tapewalk {

DiffPassId KeyLedger::beginPass(Mode mode, std::string call, SourceSpan place) {
    const DiffPassId id(m_table.passes.size() + 1);
    m_table.passes.push_back({id, mode, std::move(call), place});
    return id;
}

void KeyLedger::enclose(DiffPassId pass, std::size_t outerPasses) {
    for (std::size_t inner = outerPasses; inner + 1 < pass.index(); ++inner)
        if (!m_table.passes[inner].outer)
            m_table.passes[inner].outer = pass;
}

void KeyLedger::setOutput(DiffPassId pass, NodeId output) {
    m_table.passes[pass.index() - 1].output = output;
}

TensorInputKey KeyLedger::addUser(NodeId node, std::string name, DiffPassId seedOf) {
    auto key = TensorInputKey::user(m_table.users.size());
    m_table.users.push_back({std::move(name), node});
    m_table.entries.push_back({.key = key, .value = node, .seedOf = seedOf});
    m_keysOf[node].push_back(key);
    return key;
}

void KeyLedger::suggestName(NodeId node, const std::string& name) {
    m_suggestions.try_emplace(ownerOf(node), name);
}

void KeyLedger::standIn(NodeId example, NodeId batch) {
    m_owners[example] = ownerOf(batch);
}

NodeId KeyLedger::ownerOf(NodeId node) const {
    const auto found = m_owners.find(node);
    return found == m_owners.end() ? node : found->second;
}

std::vector<TensorInputKey> KeyLedger::keysOf(NodeId node, std::size_t outerPasses) {
    node = ownerOf(node);
    const std::vector<TensorInputKey>& held = m_keysOf[node];
    if (held.empty())
        return {addUser(node, m_suggestions.at(node))};
    const auto lastOuter = std::find_if(held.rbegin(), held.rend(), [&](const TensorInputKey& key) {
        return !key.isTangent() || key.pass().index() <= outerPasses;
    });
    std::vector<TensorInputKey> keys(lastOuter.base(), held.end());
    if (keys.empty() || !held.front().isTangent())
        keys.insert(keys.begin(), held.front());
    return keys;
}

void KeyLedger::addTangent(const TensorInputKey& key, NodeId primal, NodeId value) {
    if (!m_entryOf.emplace(key, m_table.entries.size()).second)
        return;
    m_table.entries.push_back({.key = key, .value = value, .primal = primal});
    if (value && m_table.passes[key.pass().index() - 1].mode == Mode::Forward)
        m_keysOf[ownerOf(value)].push_back(key);
}

} // namespace tapewalk
