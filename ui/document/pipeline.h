#pragma once

#include "engine/debugger/value_cache.h"
#include "engine/session/build.h"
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
    explicit Pipeline(Document& document, QObject* parent = nullptr);
    ~Pipeline() override;

    /// Null until the document has been read without an error.
    const std::shared_ptr<const Walk>& walk() const { return m_build.walk; }
    /// The values of walk(). Null if it cannot be run; still filling while busy().
    const std::shared_ptr<ValueCache>& values() const { return m_values; }
    /// What walk() was made from.
    const Source& source() const { return m_build.source; }
    const PlanRequest& planRequest() const { return m_build.request; }
    /// Why walk() is not the present text's: a fault in the text, or no plan fits.
    const std::optional<Error>& error() const { return m_error; }
    /// Why there are no values, if there will be none.
    const QString& cannotRun() const { return m_cannotRun; }
    /// Whether the walk's source places and paths are those of the present text.
    bool isCurrent() const;
    bool busy() const { return m_builder.busy() || m_runner.busy(); }

    /// Opening a document clears them.
    const Source::Options& options() const { return m_options; }
    void setOptions(Source::Options options);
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
    struct Built : Build {
        std::shared_ptr<ValueCache> values;
    };

    void build(const std::optional<PlanRequest>& preview = {});
    void run(Built built);
    void publish();
    void fetchWanted();
    void setError(std::optional<Error> error);
    void reportProgress();

    Document& m_document;
    Source::Options m_options;
    std::shared_ptr<ValueCache::SharedTape> m_tape = ValueCache::makeTape();
    Build m_build;
    std::shared_ptr<ValueCache> m_values;
    /// Set while something other than the text makes the walk's problem out of date.
    bool m_mustRead = true;
    /// Held back for a moment, so that a quick run appears together with its values.
    std::optional<Built> m_unpublished;
    std::optional<Error> m_error;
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
