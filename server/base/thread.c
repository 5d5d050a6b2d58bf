// Starts and joins threads, runs periodic ones, and sets their time slices.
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

constexpr double SHORT_SLICE_SECONDS = 0.0001;
constexpr double LONG_SLICE_SECONDS = 0.02;

pthread_t start_thread(const char *name, void *(*run)(void *), void *argument) {
    pthread_t thread;
    int error = pthread_create(&thread, nullptr, run, argument);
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
    return pthread_timedjoin_np(thread, nullptr, &deadline) == 0;
}

struct ticker {
    double seconds;
    void (*tick)(void *context);
    void *context;
    sem_t stopped;
    pthread_t thread;
};

static void *run_ticker(void *argument) {
    ticker *t = argument;
    for (;;) {
        struct timespec next = pd_seconds_to_timespec(pd_seconds() + t->seconds);
        bool stopped = sem_clockwait(&t->stopped, CLOCK_MONOTONIC, &next) == 0;
        t->tick(t->context);
        if (stopped)
            return nullptr;
    }
}

ticker *ticker_start(const char *name, double seconds, void (*tick)(void *context), void *context) {
    ticker *t = ALLOCATE(ticker, 1);
    *t = (ticker){.seconds = seconds, .tick = tick, .context = context};
    sem_init(&t->stopped, 0, 0);
    t->thread = start_thread(name, run_ticker, t);
    return t;
}

bool ticker_stop(ticker *t, double seconds) {
    sem_post(&t->stopped);
    if (!join_thread(t->thread, seconds))
        return false;
    deallocate(t);
    return true;
}

// Among threads that are due some CPU time, Linux runs first the one that asks for the shortest
// time slice. glibc has neither this struct nor these calls before 2.41.
static void set_time_slice(double seconds, bool batch) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
        return;
    if (batch && attributes.policy == SCHED_OTHER)
        attributes.policy = SCHED_BATCH;
    attributes.runtime = (uint64_t)(seconds * 1e9);
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

// This leaves the priority alone, because any busy program would starve a thread with a low one.
void run_in_background(void) {
    set_time_slice(LONG_SLICE_SECONDS, true);
}

void prefer_short_time_slices(void) {
    set_time_slice(SHORT_SLICE_SECONDS, false);
}

// Reading a thread's CPU clock makes the scheduler update its run time, and so notice that its time
// slice is over.
void offer_cpu(void) {
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &(struct timespec){});
}
