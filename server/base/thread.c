#include "server/base/thread.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/problem.h"

#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

pthread_t start_thread(const char *name, void *(*run)(void *), void *argument) {
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);
    if (error) {
        log_line("cannot start a %s thread: %s", name, strerror(error));
        _Exit(EXIT_FAILURE);
    }
    pthread_setname_np(thread, name);
    return thread;
}

bool join_thread(pthread_t thread, double seconds) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec deadline =
        pd_seconds_to_timespec((double)now.tv_sec + (double)now.tv_nsec * 1e-9 + seconds);
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

struct ticker {
    double seconds;
    void (*tick)(void *context);
    void *context;
    sem_t stopped;
    pthread_t thread;
};

static void *keep_ticking(void *argument) {
    ticker *t = argument;
    for (bool stopped = false; !stopped;) {
        struct timespec next = pd_seconds_to_timespec(pd_seconds() + t->seconds);
        stopped = sem_clockwait(&t->stopped, CLOCK_MONOTONIC, &next) == 0;
        t->tick(t->context);
    }
    return NULL;
}

ticker *ticker_start(const char *name, double seconds, void (*tick)(void *context), void *context) {
    ticker *t = ALLOCATE(ticker, 1);
    *t = (ticker){seconds, tick, context};
    sem_init(&t->stopped, 0, 0);
    t->thread = start_thread(name, keep_ticking, t);
    return t;
}

bool ticker_stop(ticker *t, double seconds) {
    sem_post(&t->stopped);
    if (!join_thread(t->thread, seconds))
        return false;
    deallocate(t);
    return true;
}

// A lower priority would do that too, but any busy program would then starve the thread.
void run_in_background(void) {
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
}

// glibc has neither this struct nor these calls before 2.41.
void prefer_short_turns(void) {
    const uint64_t shortest_turn_ns = 100000;
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0) {
        attributes.runtime = shortest_turn_ns;
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
}
