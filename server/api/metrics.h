// What the daemon counts for /metrics, beside the store's own figures.
#ifndef METRICS_H
#define METRICS_H

#include <stdatomic.h>
#include <stddef.h>

enum { STATUS_CLASSES = 6, LATENCY_BUCKETS = 12 };

typedef struct {
    atomic_size_t responses[STATUS_CLASSES]; // by the status's first digit
    atomic_size_t latencies[LATENCY_BUCKETS + 1], latency_nanoseconds;
    atomic_size_t connections, max_connections, timeouts, seconds_out_of_files;
    atomic_size_t reloads, failed_reloads, dropped_log_lines;
} metrics;

// The upper bound of a histogram bucket, in seconds. One more bucket after these holds the rest.
static inline double latency_bound(int bucket) {
    static const double bounds[LATENCY_BUCKETS] = {0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03,
                                                   0.1,    0.3,    1,     3,     10,   30};
    return bounds[bucket];
}

static inline void metrics_add(atomic_size_t *counter, size_t amount) {
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

static inline void metrics_add_latency(metrics *counts, double seconds) {
    int bucket = 0;
    while (bucket < LATENCY_BUCKETS && seconds > latency_bound(bucket))
        bucket++;
    metrics_add(&counts->latencies[bucket], 1);
    metrics_add(&counts->latency_nanoseconds, (size_t)(seconds * 1e9));
}

#endif
