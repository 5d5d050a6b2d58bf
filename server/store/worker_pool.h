// Threads that run clients' tasks by fair queueing. The next task is that of the client which has
// had the least of the pool's time, and among one client's tasks the earliest due goes first. A
// client that is over its budget of unread bytes is passed over.
#ifndef WORKER_POOL_H
#define WORKER_POOL_H

#include "server/base/arena.h"
#include "server/store/client_account.h"

typedef struct pool pool;

typedef struct {
    int index; // counts up from the pool's `first_index`
    arena scratch;
} worker;

typedef struct {
    const char *name; // of the threads
    lane lane;
    void (*run)(void *task, worker *self);
    int threads, first_index;
} pool_options;

pool *pool_create(pool_options options);

// Runs what is queued, then ends the threads. No client may be over its budget.
void pool_destroy(pool *p);

// False if the client already has `limit` tasks waiting. `due` is in pd_seconds; it orders the
// client's tasks and delays nothing.
bool pool_submit(pool *p, account *client, void *task, double due, int limit);

// Call this when a client is no longer over its budget.
void pool_resume(pool *p, account *client);

#endif
