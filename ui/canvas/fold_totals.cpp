#include "ui/canvas/fold_totals.h"

#include <algorithm>

namespace tapewalk::ui {

FoldTotals::FoldTotals(const Walk& walk, const Scene& scene) {
    const Timeline& timeline = walk.timeline();
    const auto seriesOf = [&](NodeId node) {
        const BoxId box = scene.boxOf(node);
        return box && scene[box].folded ? &m_series[box] : nullptr;
    };
    // First the changes, and then their running sums.
    for (const Task& task : walk.workload().tasks) {
        if (std::vector<Entry>* series = task.view ? nullptr : seriesOf(task.node)) {
            for (const Timeline::Lifetime lifetime : timeline.lifetimes(task.node)) {
                series->push_back({lifetime.run, {.bytes = task.bytes}});
                series->push_back({lifetime.free, {.bytes = -task.bytes}});
            }
        }
    }
    for (std::size_t step = 1; step <= timeline.lastStep(); ++step) {
        const Event& event = timeline.events()[step];
        if (std::vector<Entry>* series = seriesOf(event.node))
            series->push_back({step,
                               {.recomputes = event.kind == Event::Kind::Recompute,
                                .forwardSteps = event.kind == Event::Kind::Forward,
                                .backwardSteps = event.kind == Event::Kind::Backward}});
    }
    for (auto& [box, series] : m_series) {
        std::ranges::sort(series, {}, &Entry::step);
        FoldTotal sum;
        for (Entry& entry : series) {
            sum.bytes += entry.total.bytes;
            sum.recomputes += entry.total.recomputes;
            sum.forwardSteps += entry.total.forwardSteps;
            sum.backwardSteps += entry.total.backwardSteps;
            entry.total = sum;
        }
    }
}

FoldTotal FoldTotals::at(BoxId box, std::size_t step) const {
    const auto series = m_series.find(box);
    if (series == m_series.end())
        return {};
    const auto after = std::ranges::upper_bound(series->second, step, {}, &Entry::step);
    return after == series->second.begin() ? FoldTotal() : std::prev(after)->total;
}

} // namespace tapewalk::ui
