#include "ui/document/worker.h"

#include <QCoreApplication>
#include <QThreadPool>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <limits>
#include <mutex>
#include <utility>
#include <vector>

namespace tapewalk::ui {
namespace {

/// It starts a thread whenever none is idle, so a long job holds up no other. Its users bound
/// their own threads: a worker takes one at a time.
QThreadPool& sharedPool() {
    static struct Pool : QThreadPool {
        Pool() {
            setMaxThreadCount(std::numeric_limits<int>::max());
            setStackSize(readerStackBytes);
            // What is being discarded may need the application, as a font does.
            qAddPostRoutine([] { sharedPool().waitForDone(); });
        }
    } pool;
    return pool;
}

} // namespace

/// Runs tasks in order, on a thread of the pool that it holds only while it has any.
class TaskQueue : public std::enable_shared_from_this<TaskQueue> {
public:
    void add(std::function<void()> task) {
        const std::scoped_lock lock(m_mutex);
        m_tasks.push_back(std::move(task));
        if (!std::exchange(m_running, true))
            sharedPool().start([self = shared_from_this()] { self->drain(); });
    }

    void wait() {
        std::unique_lock lock(m_mutex);
        m_idle.wait(lock, [this] { return !m_running; });
    }

private:
    void drain() {
        while (const std::function<void()> task = next())
            task();
    }

    std::function<void()> next() {
        const std::scoped_lock lock(m_mutex);
        if (m_tasks.empty()) {
            m_running = false;
            m_idle.notify_all();
            return {};
        }
        std::function<void()> task = std::move(m_tasks.front());
        m_tasks.pop_front();
        return task;
    }

    std::mutex m_mutex;
    std::condition_variable m_idle;
    std::deque<std::function<void()>> m_tasks;
    bool m_running = false;
};

Worker::Worker(QObject* parent) : QObject(parent), m_queue(std::make_shared<TaskQueue>()) {}

Worker::~Worker() {
    abandon();
    m_queue->wait();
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
    m_queue->add([this, work = std::move(work), stop = m_stop.get_token(), job = m_job] {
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

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::once_flag failed;
    std::exception_ptr failure;
    const auto share = [&] {
        try {
            for (std::size_t index = next++; index < count; index = next++)
                work(index);
        } catch (...) {
            next = count;
            std::call_once(failed, [&] { failure = std::current_exception(); });
        }
    };
    std::vector<std::shared_ptr<TaskQueue>> others;
    while (others.size() + 1 < std::min<std::size_t>(count, QThread::idealThreadCount()))
        others.emplace_back(std::make_shared<TaskQueue>())->add(share);
    share();
    for (const auto& other : others)
        other->wait();
    if (failure)
        std::rethrow_exception(failure);
}

void discard(std::shared_ptr<const void> garbage) {
    static const auto bin = std::make_shared<TaskQueue>();
    if (garbage)
        bin->add([garbage = std::move(garbage)]() mutable { garbage.reset(); });
}

} // namespace tapewalk::ui
