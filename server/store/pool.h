// Threads that run tasks from a bounded queue, earliest due first.
#ifndef POOL_H
#define POOL_H

#include "server/base/arena.h"

#include <stdbool.h>

typedef struct pool pool;

typedef struct {
    int index; // among the pool's threads
    arena scratch;
} worker;

// A task that asks to run again is due this many seconds from then, so others overtake it.
#define POOL_REQUEUE_DELAY 1.6

// Returns false when the task is done, and true to run it again.
typedef bool task_runner(void *task, worker *self);

// In the `background`, the threads give way to all others.
pool *pool_create(const char *name, task_runner *run, int threads, int capacity, bool background);

// Runs what is queued, then ends the threads.
void pool_destroy(pool *p);

// False when the queue is full. `due` is in pd_seconds; it orders the queue and delays nothing.
bool pool_submit(pool *p, void *task, double due);

int pool_queued(pool *p);

#endif
