// The store's state, which store.c and job.c share.
//
// `lock` guards `cache`, `jobs` and `stats`, and each job's waiters, references and place in the
// queues. A job's result enters `cache` and the job leaves `jobs` under one hold of the lock, so a
// request always finds one or the other. The rest of a job belongs to the thread that is running
// it. The other fields here are atomic, have locks of their own, or are fixed by store_open.
//
// A pool's lock may be taken while `lock` is held, and never the other way round.
#ifndef STORE_INTERNAL_H
#define STORE_INTERNAL_H

#include "server/store/job_result.h"
#include "server/store/store.h"
#include "server/store/worker_pool.h"

#include <pthread.h>

// Once unread answers push memory this far past its limit, new ones wait in temporary files. If
// those cannot be written, new work is refused at twice as far.
constexpr size_t MEMORY_GRACE = 32 * MEGABYTE;

struct store {
    pthread_mutex_t lock;
    memory_cache cache;
    hash_table jobs; // by key
    store_stats stats;
    int max_queue;
    result_storage storage;
    disk_cache *disk; // null if there is no cache file
    atomic_int spent_budgets;
    accounts *clients;
    account *own_account; // for requests that have no client
    pool *pools[LANES];
};

// The `run` of every pool. It frees the ticket, and runs the job's next step unless another ticket
// has done so.
void job_run_ticket(void *task, worker *self);

#endif
