#pragma once

#include "engine/debugger/value_cache.h"
#include "ui/document/document.h"
#include "ui/document/worker.h"

#include <QTimer>

#include <set>

namespace tapewalk::ui {

/// Keeps a walk and its values in step with the document, off the GUI thread: read, differentiate,
/// plan, run. A change to the `#:` lines alone repeats only the stages that it bears on. When a
/// stage fails, the last good walk stays.
class Pipeline : public QObject {
    Q_OBJECT

public:
    /// What is asked for in the window and never saved. Opening a document clears it.
    struct Options {
        /// Passes to apply before the one that is walked.
        std::vector<Mode> innerPasses;
        /// With inner passes, these stand in for the text's settings, which are about its own
        /// graph.
        std::optional<Mode> mode;
        std::string output;
        std::string direction;
        /// The output's cotangent or the direction's tangent. Ones, if not given.
        Tensor seed;
        /// A lesson's deliberate faults that are switched on.
        std::set<Annotations::Switch> switches;
    };
    /// All that it takes to read and differentiate the document. It may be copied to a worker.
    struct Source {
        std::string text;
        std::filesystem::path folder;
        Options options;
        /// Values in the place of the text's, for asking what would happen.
        std::map<std::string, Tensor> inputs;

        Program read(const std::stop_token& stop = {}) const;
        DerivativeRequest request() const;
    };

    explicit Pipeline(Document& document, QObject* parent = nullptr);
    ~Pipeline() override;

    /// Null until the document has been read without an error.
    const std::shared_ptr<const Walk>& walk() const { return m_walk; }
    /// The values of walk(). Null if it cannot be run; still filling while busy().
    const std::shared_ptr<ValueCache>& values() const { return m_values; }
    /// What walk() was made from.
    const Source& source() const { return m_walkSource; }
    const PlanRequest& planRequest() const { return m_planRequest; }
    /// Why walk() is not the present text's: a fault in the text, or no plan fits.
    const std::optional<Error>& error() const { return m_error; }
    /// Why there are no values, if there will be none.
    const QString& cannotRun() const { return m_cannotRun; }
    /// Whether the walk's source places and paths are those of the present text.
    bool isCurrent() const;
    bool busy() const { return m_builder.busy() || m_runner.busy(); }

    const Options& options() const { return m_options; }
    void setOptions(Options options);
    /// These set the text's `#:` lines, or under inner passes the options.
    void chooseMode(Mode mode);
    /// The output to differentiate, or in forward mode the input to nudge.
    void chooseSubject(const std::string& name, const Tensor& seed = {});
    /// Plans by `request` and not by the text, until the text next changes: for a moving slider.
    void previewPlan(const PlanRequest& request);
    /// Reads again, as when a file that the text loads has changed.
    void rebuild();
    void cancel();

    /// Asks for a value that the cache has dropped. valuesChanged() tells when it is back.
    void fetch(NodeId node);
    /// Between calls of this, a value is fetched only once. Otherwise views that together want more
    /// than the cache holds would keep it replaying for ever.
    void allowRefetching() { m_justFetched.clear(); }

Q_SIGNALS:
    void walkChanged();
    void valuesChanged();
    /// After every attempt at the text, even if the error is the same or there is none.
    void errorChanged();
    /// Repeats while work has gone on for over 300 ms. `share` is negative if it is not known. An
    /// empty `activity` ends it.
    void progress(const QString& activity, double share);

private:
    struct Built {
        std::shared_ptr<const Walk> walk;
        std::shared_ptr<ValueCache> values;
        PlanRequest request;
        Source source;
        std::optional<Error> error;
    };

    static Built make(const Built& last, Source source, std::optional<PlanRequest> preview,
                      const std::stop_token& stop);
    void build(const std::optional<PlanRequest>& preview = {});
    void run(Built built);
    void publish();
    void fetchWanted();
    void setError(std::optional<Error> error);
    void reportProgress();

    Document& m_document;
    Options m_options;
    std::shared_ptr<ValueCache::SharedTape> m_tape = ValueCache::makeTape();
    std::shared_ptr<const Walk> m_walk;
    std::shared_ptr<ValueCache> m_values;
    Source m_walkSource;
    PlanRequest m_planRequest;
    /// Set while something other than the text makes the walk's problem out of date.
    bool m_mustRead = true;
    /// Held back for a moment, so that a quick run appears together with its values.
    std::optional<Built> m_unpublished;
    std::optional<Error> m_error;
    std::optional<Error> m_planError;
    QString m_cannotRun;
    std::set<NodeId> m_wanted;
    std::set<NodeId> m_justFetched;
    QTimer m_publishTimer;
    QTimer m_fetchTimer;
    QTimer m_progressTimer;
    Worker m_builder;
    Worker m_runner;
    Worker m_fetcher;
};

} // namespace tapewalk::ui
