#include "server/base/thread.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/problem.h"

#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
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

struct ticker {
    double seconds;
    void (*tick)(void *context);
    void *context;
    sem_t stopped;
    pthread_t thread;
};

static void *keep_ticking(void *argument) {
    ticker *t = argument;
    for (;;) {
        struct timespec next = pd_seconds_to_timespec(pd_seconds() + t->seconds);
        if (sem_clockwait(&t->stopped, CLOCK_MONOTONIC, &next) == 0)
            return NULL;
        t->tick(t->context);
    }
}

ticker *ticker_start(const char *name, double seconds, void (*tick)(void *context), void *context) {
    ticker *t = ALLOCATE(ticker, 1);
    *t = (ticker){seconds, tick, context};
    sem_init(&t->stopped, 0, 0);
    t->thread = start_thread(name, keep_ticking, t);
    return t;
}

void ticker_stop(ticker *t) {
    sem_post(&t->stopped);
    pthread_join(t->thread, NULL);
    free(t);
}

// Linux keeps a niceness for each thread.
void run_in_background(void) {
    const int niceness = 19;
    id_t self = (id_t)gettid();
    setpriority(PRIO_PROCESS, self, getpriority(PRIO_PROCESS, self) + niceness);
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
