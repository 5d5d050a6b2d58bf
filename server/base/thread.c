#include "server/base/thread.h"

#include "server/base/problem.h"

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
