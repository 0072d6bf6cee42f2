#pragma once

#include "engine/language/reader.h"

#include <QObject>

#include <functional>
#include <memory>

namespace tapewalk::ui {

class TaskQueue;

/// Runs numbered jobs off the GUI thread, one at a time. A new job cancels the one before it, whose
/// result is dropped. The destructor cancels and waits, so declare a Worker after what it uses.
/// All workers share one pool of threads, in which none waits for another worker's job.
class Worker : public QObject {
    Q_OBJECT

public:
    using Failed = std::function<void(const Error&)>;

    explicit Worker(QObject* parent = nullptr);
    ~Worker() override;

    /// Calls `work(stop_token)` on the worker's thread, then `done(result)` or `failed(error)` on
    /// this one. `work` must capture by value.
    template <typename Work, typename Done>
    void start(Work work, Done done, Failed failed = {}) {
        using Result = std::invoke_result_t<Work, std::stop_token>;
        launch(
            [work = std::move(work)](const std::stop_token& stop) -> std::shared_ptr<void> {
                return std::make_shared<Result>(work(stop));
            },
            [done = std::move(done)](void* result) {
                done(std::move(*static_cast<Result*>(result)));
            },
            std::move(failed));
    }
    void cancel();
    bool busy() const { return m_busy; }

Q_SIGNALS:
    void busyChanged(bool busy);

private:
    void launch(std::function<std::shared_ptr<void>(const std::stop_token&)> work,
                std::function<void(void*)> done, Failed failed);
    void finish(std::uint64_t job, std::shared_ptr<void> result, const std::optional<Error>& error);
    void abandon();
    void setBusy(bool busy);

    std::shared_ptr<TaskQueue> m_queue;
    std::stop_source m_stop;
    std::uint64_t m_job = 0;
    bool m_busy = false;
    std::function<void(void*)> m_done;
    Failed m_failed;
};

/// Calls `work` for each index below `count`, on a thread for each core, and waits. The first
/// exception ends it early and is thrown again here. It blocks, so call it from a job.
void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work);

/// Lets go of something that may be large on another thread, so that the window does not wait.
void discard(std::shared_ptr<const void> garbage);

} // namespace tapewalk::ui
