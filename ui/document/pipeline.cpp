#include "ui/document/pipeline.h"

#include "engine/language/plan_request.h"
#include "engine/language/reader.h"
#include "ui/document/shared_pass.h"
#include "ui/theme/text.h"

#include <utility>

namespace tapewalk::ui {
namespace {

constexpr int progressDelayMs = 300;
constexpr int progressIntervalMs = 100;
/// How long a new walk waits for its values before it is shown without them.
constexpr int publishDelayMs = 60;

bool sameProblem(const Pipeline::Source& a, const Pipeline::Source& b) {
    const DerivativeRequest first = a.request();
    const DerivativeRequest second = b.request();
    return first.mode == second.mode && first.output == second.output &&
           first.direction == second.direction && a.folder == b.folder &&
           codeOf(a.text) == codeOf(b.text);
}

/// A seed that no longer fits the edited text is dropped from `source`.
std::shared_ptr<const Problem> problemOf(Pipeline::Source& source, const std::stop_token& stop) {
    Program program = source.read(stop);
    try {
        JointGraph joint = differentiate(std::move(program), source.request());
        if (source.options.switches.contains(Annotations::Switch::SharedPass))
            labelAsOnePass(joint.graph);
        return std::make_shared<const Problem>(std::move(joint));
    } catch (const Error&) {
        if (!std::exchange(source.options.seed, {}))
            throw;
    }
    return problemOf(source, stop);
}

} // namespace

Program Pipeline::Source::read(const std::stop_token& stop) const {
    return readTape(
        text,
        {.folder = folder, .inputs = inputs, .stop = stop, .faults = !options.switches.empty()});
}

DerivativeRequest Pipeline::Source::request() const {
    if (options.mode)
        return {*options.mode, options.output, options.direction, options.seed,
                options.innerPasses};
    const Annotations annotations = readAnnotations(text);
    return {.mode = annotations.mode ? annotations.mode->value : Mode::Reverse,
            .output = annotations.output ? annotations.output->value : "",
            .direction = annotations.direction ? annotations.direction->value : "",
            .seed = options.seed,
            .innerPasses = options.innerPasses};
}

Pipeline::Pipeline(Document& document, QObject* parent) : QObject(parent), m_document(document) {
    connect(&document, &Document::opened, this, [this] {
        if (std::exchange(m_unpublished, {}))
            m_runner.cancel();
        setError({});
        m_options = {};
        m_mustRead = true;
    });
    connect(&document, &Document::textChanged, this, [this] { build(); });
    connect(&document, &Document::fileChanged, this, [this] {
        if (m_document.folder() != m_walkSource.folder)
            build();
    });
    m_publishTimer.setSingleShot(true);
    m_fetchTimer.setSingleShot(true);
    connect(&m_publishTimer, &QTimer::timeout, this, &Pipeline::publish);
    connect(&m_fetchTimer, &QTimer::timeout, this, &Pipeline::fetchWanted);
    connect(&m_progressTimer, &QTimer::timeout, this, &Pipeline::reportProgress);
    for (Worker* worker : {&m_builder, &m_runner, &m_fetcher})
        connect(worker, &Worker::busyChanged, this, [this] {
            if (!busy() && !m_fetcher.busy())
                reportProgress();
            else if (!m_progressTimer.isActive())
                m_progressTimer.start(progressDelayMs);
        });
}

Pipeline::~Pipeline() = default;

bool Pipeline::isCurrent() const {
    return m_walk && !m_mustRead && m_walkSource.text == m_document.text();
}

void Pipeline::setOptions(Options options) {
    m_options = std::move(options);
    rebuild();
}

void Pipeline::chooseMode(Mode mode) {
    m_options.seed = {};
    if (m_options.mode)
        m_options.mode = mode;
    else
        m_document.setSetting("mode", mode == Mode::Forward ? "forward" : "");
    rebuild();
}

void Pipeline::chooseSubject(const std::string& name, const Tensor& seed) {
    // The name may come from a list that was made for an earlier graph.
    if (!m_walk || m_walk->joint().outputs.empty() || m_walk->graph().inputs.empty())
        return;
    const JointGraph& joint = m_walk->joint();
    const bool reverse = joint.mode == Mode::Reverse;
    const std::string& first =
        reverse ? joint.outputs.front().name : joint.names.label(joint.graph.inputs.front().node);
    if (m_options.mode)
        (reverse ? m_options.output : m_options.direction) = name;
    else
        m_document.setSetting(reverse ? "output" : "direction", name == first ? "" : name);
    m_options.seed = seed;
    rebuild();
}

void Pipeline::previewPlan(const PlanRequest& request) {
    if (isCurrent())
        build(request);
}

void Pipeline::rebuild() {
    m_mustRead = true;
    build();
}

void Pipeline::cancel() {
    publish();
    if (m_builder.busy())
        setError(Error(tr("Reading was cancelled. Edit the text, or press Ctrl+R, to try again.")
                           .toStdString()));
    if (m_runner.busy()) {
        discard(std::exchange(m_values, {}));
        m_cannotRun = tr("The run was cancelled.");
        emit valuesChanged();
    }
    for (Worker* worker : {&m_builder, &m_runner, &m_fetcher})
        worker->cancel();
}

Pipeline::Built Pipeline::make(const Built& last, Source source, std::optional<PlanRequest> preview,
                               const std::stop_token& stop) {
    const Annotations annotations = readAnnotations(source.text);
    const bool reuse = last.walk && sameProblem(last.source, source);
    const auto problem = reuse ? last.walk->problem() : problemOf(source, stop);
    // The first look-up of a path indexes them all, which the GUI thread should be spared.
    missingNodes(annotations, problem->joint.names);
    Built built{.request = preview ? *preview
                                   : planRequestFor(annotations, problem->joint, problem->workload),
                .source = std::move(source)};
    if (reuse && built.request == last.request) {
        built.walk = last.walk;
        built.error = last.error;
        return built;
    }
    try {
        built.walk =
            std::make_shared<Walk>(problem, makePlan(problem->workload, built.request, stop));
    } catch (const Error& error) {
        // The graph is still worth showing when no plan fits.
        const std::uint32_t line = annotations.budget ? annotations.budget->line : 0;
        built.error = error.at({line, 1, line + 1, 1});
        built.walk = reuse ? last.walk
                           : std::make_shared<Walk>(problem, makePlan(problem->workload, {}, stop));
    }
    return built;
}

void Pipeline::build(const std::optional<PlanRequest>& preview) {
    // What is waiting was made before the change, so it may be shown but settles nothing.
    const bool mustRead = m_mustRead;
    const Tensor seed = m_options.seed;
    publish();
    m_mustRead = mustRead;
    m_options.seed = seed;
    Built last;
    if (!m_mustRead)
        last = {
            .walk = m_walk, .request = m_planRequest, .source = m_walkSource, .error = m_planError};
    m_builder.start(
        [last, source = Source{m_document.text(), m_document.folder(), m_options}, preview,
         tape = m_tape](const std::stop_token& stop) {
            Built built = make(last, source, preview, stop);
            if (built.walk != last.walk && built.walk->joint().cannotRun.empty())
                built.values =
                    std::make_shared<ValueCache>(built.walk, ValueCache::defaultCapacity, tape);
            return built;
        },
        [this](Built built) { run(std::move(built)); },
        [this](const Error& error) { setError(error); });
}

void Pipeline::run(Built built) {
    const auto values = built.values;
    if (built.walk != m_walk) {
        m_runner.cancel();
        m_fetcher.cancel();
    }
    m_unpublished = std::move(built);
    if (!values)
        return publish();
    m_publishTimer.start(publishDelayMs);
    m_runner.start(
        [values](const std::stop_token& stop) {
            values->fill(stop);
            return true;
        },
        [this](bool) {
            if (m_unpublished)
                return publish();
            emit valuesChanged();
        },
        [this](const Error& error) {
            publish();
            discard(std::exchange(m_values, {}));
            m_cannotRun = qs(error.what());
            emit valuesChanged();
        });
}

void Pipeline::publish() {
    m_publishTimer.stop();
    if (!m_unpublished)
        return;
    Built built = *std::exchange(m_unpublished, {});
    m_walkSource = std::move(built.source);
    m_options.seed = m_walkSource.options.seed;
    m_planRequest = std::move(built.request);
    m_planError = built.error;
    m_mustRead = false;
    if (built.walk != m_walk) {
        m_wanted.clear();
        m_justFetched.clear();
        m_cannotRun = qs(built.walk->joint().cannotRun);
        m_walk.swap(built.walk);
        m_values.swap(built.values);
        emit walkChanged();
        discard(std::move(built.values));
        discard(std::move(built.walk));
    }
    setError(m_planError);
}

void Pipeline::fetch(NodeId node) {
    if (m_values && !m_justFetched.contains(node) && m_wanted.insert(node).second)
        m_fetchTimer.start(0);
}

void Pipeline::fetchWanted() {
    if (m_runner.busy())
        m_wanted.clear(); // Views ask again when the run ends.
    if (m_wanted.empty() || m_fetcher.busy() || !m_values)
        return;
    std::vector<NodeId> nodes(m_wanted.begin(), m_wanted.end());
    m_justFetched.merge(std::exchange(m_wanted, {}));
    m_fetcher.start([values = m_values, nodes](
                        const std::stop_token& stop) { return values->fetch(nodes, stop).size(); },
                    [this](std::size_t) {
                        emit valuesChanged();
                        m_fetchTimer.start(0);
                    });
}

void Pipeline::setError(std::optional<Error> error) {
    m_error = std::move(error);
    emit errorChanged();
}

void Pipeline::reportProgress() {
    if (!busy() && !m_fetcher.busy()) {
        m_progressTimer.stop();
        emit progress({}, -1);
        return;
    }
    m_progressTimer.start(progressIntervalMs);
    if (m_builder.busy())
        emit progress(tr("Building the graph and its plan…"), -1);
    else if (m_runner.busy())
        emit progress(tr("Running…"), m_values ? m_values->progress() : -1);
    else
        emit progress(tr("Replaying for values…"), -1);
}

} // namespace tapewalk::ui
