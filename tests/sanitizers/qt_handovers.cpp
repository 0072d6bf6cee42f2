// Debian's Qt is not built for the thread sanitizer, which therefore cannot see that starting a
// task, waiting for a pool or queueing a call orders two threads. These definitions wrap Qt 6.4's
// own, and tell it so.

#include <QEvent>
#include <QThreadPool>

#include <dlfcn.h>
#include <memory>
#include <sanitizer/tsan_interface.h>

namespace {

template <typename Result, typename... Arguments>
Result callQt(const char* mangledName, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, mangledName))(
        std::move(arguments)...);
}

} // namespace

extern "C" const char* __tsan_default_options() {
    return "ignore_noninstrumented_modules=1";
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
    __tsan_release(object);
    return callQt<bool>("_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBase"
                        "EN2Qt14ConnectionTypeEPv",
                        object, slot, type, result);
}

bool QObject::event(QEvent* event) {
    __tsan_acquire(this);
    return callQt<bool>("_ZN7QObject5eventEP6QEvent", this, event);
}
