// Debian's Qt is not built for the thread sanitizer, which therefore cannot see that starting a
// task, waiting for a pool or queueing a call orders two threads. These definitions wrap Qt 6.4's
// own, and tell it so.

#include <QEvent>
#include <QThreadPool>

#include <cstdarg>
#include <dlfcn.h>
#include <mutex>
#include <sanitizer/tsan_interface.h>

namespace {

template <typename Result, typename... Arguments>
Result callQt(const char* mangledName, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, mangledName))(
        std::move(arguments)...);
}

/// Held while a call is queued, so that Qt's unseen count of references ends on the receiving side.
std::recursive_mutex& queueOf(QObject* receiver) {
    static std::recursive_mutex queues[251];
    return queues[std::hash<QObject*>()(receiver) % std::size(queues)];
}

} // namespace

// The sanitizer's own clone takes QProcess's child for a fork, although it shares our memory.
extern "C" int __clone(int (*run)(void*), void* stack, int flags, void* argument, ...);
extern "C" int clone(int (*run)(void*), void* stack, int flags, void* argument, ...) noexcept {
    std::va_list rest;
    va_start(rest, argument);
    int* const descriptor = va_arg(rest, int*);
    va_end(rest);
    return __clone(run, stack, flags, argument, descriptor, nullptr, nullptr);
}

void QThreadPool::start(std::function<void()> task, int priority) {
    // Two plain pointers fit inside a std::function, so nothing is read before the acquire.
    auto* held = new std::function(std::move(task));
    std::function<void()> wrapped = [pool = this, held]() __attribute__((no_sanitize("thread"))) {
        __tsan_acquire(pool);
        (*held)();
        delete held;
        __tsan_release(pool);
    };
    __tsan_release(this);
    callQt<void>("_ZN11QThreadPool5startESt8functionIFvvEEi", this, std::move(wrapped), priority);
}

bool QThreadPool::waitForDone(int milliseconds) {
    const bool done = callQt<bool>("_ZN11QThreadPool11waitForDoneEi", this, milliseconds);
    __tsan_acquire(this);
    return done;
}

bool QMetaObject::invokeMethodImpl(QObject* object, QtPrivate::QSlotObjectBase* slot,
                                   Qt::ConnectionType type, void* result) {
    const std::scoped_lock queueing(queueOf(object));
    return callQt<bool>("_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBase"
                        "EN2Qt14ConnectionTypeEPv",
                        object, slot, type, result);
}

bool QObject::event(QEvent* event) {
    if (event->type() == QEvent::MetaCall)
        const std::scoped_lock queued(queueOf(this));
    return callQt<bool>("_ZN7QObject5eventEP6QEvent", this, event);
}
