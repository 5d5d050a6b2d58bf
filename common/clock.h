// The monotonic clock, for timeouts and durations.
#ifndef PD_CLOCK_H
#define PD_CLOCK_H

#include <time.h>

// Seconds since an arbitrary moment.
static inline double pd_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline struct timespec pd_seconds_to_timespec(double seconds) {
    time_t whole = (time_t)seconds;
    return (struct timespec){.tv_sec = whole, .tv_nsec = (long)((seconds - (double)whole) * 1e9)};
}

#endif
