#include "ui/document/worker.h"

#include <utility>

namespace tapewalk::ui {

Worker::Worker(QObject* parent) : QObject(parent) {
    m_pool.setMaxThreadCount(1);
    m_pool.setStackSize(readerStackBytes);
}

Worker::~Worker() {
    abandon();
    m_pool.waitForDone();
}

void Worker::cancel() {
    abandon();
    setBusy(false);
}

void Worker::launch(std::function<std::shared_ptr<void>(const std::stop_token&)> work,
                    std::function<void(void*)> done, Failed failed) {
    abandon();
    m_done = std::move(done);
    m_failed = std::move(failed);
    m_pool.start([this, work = std::move(work), stop = m_stop.get_token(), job = m_job] {
        std::shared_ptr<void> result;
        std::optional<Error> error;
        try {
            throwIfStopped(stop);
            result = work(stop);
        } catch (const Error& thrown) {
            error = thrown;
        } catch (const std::bad_alloc&) {
            error = Error(tr("There is not enough memory for this.").toStdString());
        } catch (const std::exception& thrown) {
            error = Error(thrown.what());
        }
        if (!stop.stop_requested())
            QMetaObject::invokeMethod(this,
                                      [this, job, result = std::move(result), error]() mutable {
                                          finish(job, std::move(result), error);
                                      });
    });
    setBusy(true);
}

void Worker::finish(std::uint64_t job, std::shared_ptr<void> result,
                    const std::optional<Error>& error) {
    if (job == m_job) {
        const auto done = std::exchange(m_done, {});
        const auto failed = std::exchange(m_failed, {});
        m_busy = false;
        if (!error)
            done(result.get());
        else if (failed)
            failed(*error);
        // Either of them may have started the next job.
        if (!m_busy)
            emit busyChanged(false);
    }
    discard(std::move(result));
}

void Worker::abandon() {
    ++m_job;
    std::exchange(m_stop, {}).request_stop();
    m_done = {};
    m_failed = {};
}

void Worker::setBusy(bool busy) {
    if (std::exchange(m_busy, busy) != busy)
        emit busyChanged(busy);
}

void discard(std::shared_ptr<const void> garbage) {
    // Through a holder, so that no copy of the task that is left on this thread owns the garbage.
    if (garbage)
        QThreadPool::globalInstance()->start(
            [holder = std::make_shared<std::shared_ptr<const void>>(std::move(garbage))] {
                holder->reset();
            });
}

} // namespace tapewalk::ui
