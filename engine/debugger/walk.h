#pragma once

#include "engine/debugger/timeline.h"

namespace tapewalk {

/// A differentiated program and the work that it takes. No strategy changes it.
struct Problem {
    explicit Problem(JointGraph graph) : joint(std::move(graph)), workload(makeWorkload(joint)) {}

    const JointGraph joint;
    const Workload workload;
};

/// A problem under one plan: all that can be shown without running anything. Immutable, so workers
/// and the window share it as shared_ptr<const Walk>.
class Walk {
public:
    Walk(std::shared_ptr<const Problem> problem, Plan plan)
        : m_problem(std::move(problem)), m_plan(std::move(plan)),
          m_timeline(m_problem->joint, m_problem->workload, m_plan) {}
    Walk(const Walk&) = delete;
    Walk& operator=(const Walk&) = delete;

    const std::shared_ptr<const Problem>& problem() const { return m_problem; }
    const JointGraph& joint() const { return m_problem->joint; }
    const Graph& graph() const { return joint().graph; }
    const NodeNames& names() const { return joint().names; }
    const Workload& workload() const { return m_problem->workload; }
    const Plan& plan() const { return m_plan; }
    const Timeline& timeline() const { return m_timeline; }

private:
    std::shared_ptr<const Problem> m_problem;
    Plan m_plan;
    Timeline m_timeline;
};

} // namespace tapewalk
