#include "engine/language/editing/draft.h"

#include "engine/graph/hash.h"
#include "engine/language/annotations.h"
#include "engine/language/editing/fingerprints.h"
#include "engine/language/runtime/context.h"

#include <algorithm>
#include <bit>
#include <set>

namespace tapewalk::language {
namespace {

// A mark stands between a function and its bracket. It is the offset of that spot before the edit,
// in binary, and it is written in blanks so that the text means the same with it.
constexpr std::string_view markDigits[] = {"\xE2\x80\x8A", "\xE2\x80\x8B"};
constexpr std::string_view markEnd = "\xE2\x81\xA0";
/// In the place of an offset: a call that the edit has added, and something that is no call.
constexpr std::uint32_t newCall = 0, noCall = UINT32_MAX;

std::string markFor(std::uint32_t offset) {
    std::string mark;
    for (auto bit = static_cast<int>(std::bit_width(offset)); bit-- > 0;)
        mark += markDigits[offset >> bit & 1];
    return mark += markEnd;
}

std::uint32_t markAt(std::string_view text) {
    std::uint32_t offset = 0;
    for (; text.starts_with(markDigits[0]) || text.starts_with(markDigits[1]);
         text.remove_prefix(markDigits[0].size()))
        offset = offset * 2 + (text.starts_with(markDigits[1]) ? 1 : 0);
    return text.starts_with(markEnd) ? offset : newCall;
}

std::string withoutMarks(const Outline& outline) {
    std::vector<Replacement> removals;
    for (const Outline::Part& part : outline.parts())
        for (const Expression* call : part.expressions) {
            if (call->kind != Expression::Kind::Call)
                continue;
            const std::uint32_t at = (*call)[0].extent.end;
            if (const std::uint32_t mark = markAt(outline.text().substr(at)); mark != newCall)
                removals.push_back(
                    {{at, at + static_cast<std::uint32_t>(markFor(mark).size())}, ""});
        }
    return replaced(outline.text(), std::move(removals));
}

} // namespace

Draft::Draft(std::string newText, ReadOptions options)
    : text(std::move(newText)), m_options(std::move(options)) {
    read(text);
}

Draft::Draft(const std::string& markedText, const Draft& before)
    : m_before(&before), m_options(before.m_options) {
    // An edit may rename or delete the inputs that these are for.
    m_options.inputs.clear();
    read(markedText);
    const std::map<Occasion, Index> drawn(before.m_draws.begin(), before.m_draws.end());
    Index unused = 0;
    for (const auto& [occasion, number] : drawn)
        unused = std::max(unused, number + 1);
    std::vector<Index> wanted;
    wanted.reserve(m_draws.size());
    for (const auto& [occasion, number] : m_draws)
        wanted.push_back(drawn.contains(occasion) ? drawn.at(occasion) : unused++);
    if (!std::ranges::equal(wanted, m_draws, {}, {}, &std::pair<Occasion, Index>::second))
        read(withSeeds(markedText, wanted));
    else if (m_draws.size() < before.m_draws.size())
        text = withSeeds(text, wanted);
}

void Draft::read(const std::string& markedText) try {
    const Program program = readTape(markedText, m_options);
    std::vector<NodeId> roots;
    roots.reserve(program.outputs.size() + program.shown.size());
    for (const Program::Output& each : program.outputs)
        roots.push_back(each.value.id());
    for (const Value value : program.shown)
        roots.push_back(value.id());
    GraphBuilder::Finished finished = program.builder->finish(roots);
    outputs.clear();
    for (std::size_t i = 0; i < program.outputs.size(); ++i)
        outputs.push_back({program.outputs[i].name, finished(roots[i])});
    graph = std::move(finished.graph);
    names = NodeNames(graph);

    const Outline outline(markedText);
    std::map<std::uint32_t, std::size_t> runs;
    const auto occasionAt = [&](const SourceSpan& place) {
        const Expression* call = outline.expressionAt(place);
        std::uint32_t offset = noCall;
        if (call && call->kind == Expression::Kind::Call)
            offset = m_before ? markAt(outline.text().substr((*call)[0].extent.end))
                              : (*call)[0].extent.end;
        return Occasion(offset, runs[offset]++);
    };
    m_draws.clear();
    for (const Context::Draw& draw : contextOf(program).draws)
        m_draws.emplace_back(occasionAt(draw.place), draw.number);
    runs.clear();
    m_inputs.clear();
    const Fingerprints fingerprints(outline, graph);
    const bool hasLines = !readAnnotations(markedText).inputs.empty();
    for (const Input& input : graph.inputs)
        m_inputs[input.node] = {occasionAt(outermostPlace(graph, input.node)),
                                hasLines ? fingerprints.of(input.node) : ""};
    if (m_before)
        text = withoutMarks(outline);
} catch (const Error& error) {
    throw Error(error.what());
}

std::vector<Replacement> Draft::marks() const {
    std::set<std::uint32_t> offsets;
    for (const auto& [occasion, number] : m_draws)
        offsets.insert(occasion.first);
    for (const auto& [node, input] : m_inputs)
        offsets.insert(input.occasion.first);
    offsets.erase(noCall);
    std::vector<Replacement> insertions;
    insertions.reserve(offsets.size());
    for (const std::uint32_t offset : offsets)
        insertions.push_back({{offset, offset}, markFor(offset)});
    return insertions;
}

std::vector<std::string> Draft::outputPaths() const {
    std::vector<std::string> paths;
    paths.reserve(outputs.size());
    for (const Output& each : outputs)
        paths.push_back(names.path(each.node));
    return paths;
}

std::vector<std::uint64_t> Draft::digests() const {
    std::vector<std::uint64_t> digests(graph.size());
    for (const ComputeNode& node : graph.nodes) {
        std::uint64_t& digest = digests[node.id.index()];
        digest = mixHash(std::hash<std::string_view>()(node.op->name),
                         std::bit_cast<std::uint64_t>(node.attributes.real));
        for (const NodeId input : node.inputs)
            digest = mixHash(digest, digests[input.index()]);
        if (const auto input = m_inputs.find(node.id); input != m_inputs.end())
            digest = mixHash(mixHash(digest, input->second.occasion.first),
                             input->second.occasion.second);
    }
    return digests;
}

std::string Draft::withPathsFollowed() const {
    const std::vector<std::uint64_t> before = m_before->digests(), after = digests();
    std::unordered_map<std::uint64_t, NodeId> unique;
    for (const ComputeNode& node : graph.nodes)
        if (const auto [entry, isNew] = unique.emplace(after[node.id.index()], node.id); !isNew)
            entry->second = {};
    const auto successor = [&](NodeId old) { return unique[before[old.index()]]; };

    const std::string followed = withPathsRenamed(text, [&](const std::string& path) {
        const NodeId old = m_before->names.find(path);
        if (!old || (m_before->names.isNamed(old) && !m_before->graph[old].isInput()))
            return path;
        const NodeId now = successor(old);
        return now && names.find(path) != now ? names.path(now) : path;
    });

    // An input whose code reads what was edited keeps the value that its line gave it.
    std::map<NodeId, std::string> oldFingerprints;
    for (const auto& [old, input] : m_before->m_inputs)
        oldFingerprints[successor(old)] = input.fingerprint;
    std::vector<Annotations::Input> retied;
    for (Annotations::Input& line : readAnnotations(followed).inputs) {
        const auto input = m_inputs.find(names.find(line.path));
        if (input == m_inputs.end())
            continue;
        const std::string& old = oldFingerprints[input->first];
        if (old != input->second.fingerprint &&
            (line.fingerprint.empty() || line.fingerprint == old)) {
            line.fingerprint = input->second.fingerprint;
            retied.push_back(std::move(line));
        }
    }
    return withInputs(followed, retied);
}

// An output's name need not be its variable's, as in output(loss=y), so it goes by its position.
std::string Draft::withOutputFollowed(const std::string& edited) const {
    const auto old = readAnnotations(m_before->text).output;
    const auto now = readAnnotations(edited).output;
    if (!old || !now || outputs.size() != m_before->outputs.size())
        return edited;
    for (std::size_t i = 0; i < outputs.size(); ++i)
        if (m_before->outputs[i].name == old->value && outputs[i].name != now->value)
            return withSetting(edited, "output", outputs[i].name);
    return edited;
}

Edit Draft::finish(NodeId selected) const {
    return {withOutputFollowed(withPathsFollowed()), selected ? names.path(selected) : ""};
}

} // namespace tapewalk::language
