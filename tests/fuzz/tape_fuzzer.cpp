#include "engine/language/reader.h"
#include "tests/fuzz/exercise.h"

#include <condition_variable>
#include <thread>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
    // Under the sanitizers an endless loop takes a minute to meet a limit, so it is stopped as the
    // window would stop it. Only a reading that does not heed this times out.
    std::stop_source overdue;
    const std::jthread timer([&](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, done, std::chrono::milliseconds(300),
                                               [] { return false; });
        overdue.request_stop();
    });
    tapewalk::fuzzing::exercise(tapewalk::readTape({data, size}, {.stop = overdue.get_token()}));
    return 0;
} catch (const tapewalk::Error&) {
    return 0;
} catch (const tapewalk::Cancelled&) {
    return 0;
}
