// Finds the bytes for a key in the caches, or has them made:
//
//     key -> memory -> SQLite -> a worker runs the producer -> memory, reply, write-behind
//
// No call here waits for I/O or generation. SQLite is read by threads of its own, so its hits never
// queue behind the workers.
#ifndef STORE_H
#define STORE_H

#include "server/base/arena.h"
#include "server/base/attempt.h"
#include "server/store/client_account.h"
#include "server/store/disk_cache.h"
#include "server/store/memory_cache.h"

typedef struct store store;

typedef struct {
    const char *path;                // the SQLite file, or null for none; it must outlive the store
    size_t memory_limit, disk_limit; // in bytes
    int workers;
    int max_queue; // how many jobs one client may have waiting
    bool patient;  // workers wait to write, and no job is refused for lack of memory
} store_options;

// How to make bytes that are in no cache.
typedef struct {
    const char *key;   // names the bytes for ever, and lives as long as `work`; null to not cache
    bool compressible; // false for bytes that are compressed already, which have no gzip form
    int rank;          // a lower rank overtakes recent jobs only, so nothing starves
    void *work;
    // Fills `out`. A long job does a slice, returns PRODUCE_MORE, and is called again later.
    // `cancel` is requested once all who wait for the bytes have left.
    produce_result (*produce)(void *work, arena *scratch, cancellation cancel, buffer *out,
                              problem *why);
    void (*release)(void *work);
    lane lane; // where the bytes are made
} store_order;

// One request that waits for an order's bytes. The callbacks run on any thread, with no lock held.
typedef struct store_waiter {
    form wanted;
    // A job is dropped when this is true of all its waiters. It is null if the waiter never leaves.
    bool (*has_left)(struct store_waiter *self);
    // Runs exactly once, maybe within store_request. `body` is a new reference, or null with `why`.
    void (*deliver)(struct store_waiter *self, blob *body, const problem *why);
    account *client; // whose queue and budget it uses, or null for the program's own
    bool generated;  // set before delivery: whether a worker had to make the bytes
    struct store_waiter *next;
} store_waiter;

typedef struct {
    size_t memory_hits, disk_hits, generated, failed, coalesced, abandoned, refused;
    size_t queued, spent_budgets, memory_bytes, spooled_bytes;
    disk_stats disk;
} store_stats;

store *store_open(store_options options, problem *why);

// Finishes the jobs that have waiters, and the pending writes. Every blob that the store handed
// out must have been released.
void store_close(store *s);

// Looks only in the memory cache. Returns a new reference, or null.
blob *store_find(store *s, const char *key, form wanted);

// Takes over `order.work`. All requests for one key share one job, which runs at the first turn of
// any of their clients. A client that is over its budget gets nothing until it has read more.
void store_request(store *s, store_order order, store_waiter *waiter);

// Returns a new reference to the account of the client with this name.
account *store_account(store *s, const char *name);

// Whoever sends an answer charges its size to the client, and refunds it once it has been read.
void store_charge(store *s, account *client, budget which, size_t size);
void store_refund(store *s, account *client, budget which, size_t size);

store_stats store_read_stats(store *s);

// Waits until all writes are committed or dropped, and then reads the statistics.
store_stats store_settle(store *s);

#endif
