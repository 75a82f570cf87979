#include "runtime/on_call.hpp"

#include <ctime>
#include <pthread.h>

namespace morse::runtime {

bool OnCall::summon(void (*work)(void*), void* context)
{
    if (summonses_++ == absent) {
        summonses_ = 1;
        work_ = work;
        context_ = context;
        sem_init(&bell_, 0, 0);
        const auto start = [](void* self) -> void* {
            static_cast<OnCall*>(self)->serve();
            return nullptr;
        };
        pthread_t thread{};
        if (pthread_create(&thread, nullptr, start, this) != 0) {
            summonses_ = absent;
            return false;
        }
        pthread_detach(thread);
    }
    sem_post(&bell_);
    return true;
}

void OnCall::serve()
{
    for (;;) {
        timespec deadline{};
        clock_gettime(CLOCK_REALTIME, &deadline);
        ++deadline.tv_sec;
        int none = 0;
        if (sem_timedwait(&bell_, &deadline) == 0) {
            work_(context_);
            --summonses_;
        } else if (summonses_.compare_exchange_strong(none, absent)) {
            return;
        }
    }
}

} // namespace morse::runtime
