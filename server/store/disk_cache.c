// The disk cache's write queue and its writer thread. `lock` guards the queue, its index,
// `queued_bytes`, `stats`, `extent`, `closing` and `settling`. It is never held across a call to
// SQLite. Only the writer removes from the queue, so it can write the front of it unlocked.
#include "server/store/disk_cache.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/thread.h"
#include "server/store/hash_table.h"

#include <assert.h>
#include <string.h>
#include <sys/queue.h>

enum { BATCH_ROWS = 64, MAX_LOCKED_TRIES = 10 };
constexpr double BATCH_SECONDS = 0.1; // The writer waits at most this long for a batch to fill.

// A batch is also written once the queue holds this fraction of its limit.
enum { BATCH_QUEUE_DIVISOR = 4 };

typedef struct pending_write {
    hash_table_node node; // first, so that a node is its pending write
    STAILQ_ENTRY(pending_write) link;
    blob *record;
    char key[];
} pending_write;

struct disk_cache {
    disk_cache_options options;
    pthread_mutex_t lock;
    pthread_cond_t changed, written;
    STAILQ_HEAD(, pending_write) queue;
    hash_table index; // the queue's entries, by key
    size_t queued_bytes;
    disk_stats stats;
    database_extent extent;
    bool closing;
    int settling; // threads that wait for the queue to empty
    atomic_bool failing;
    atomic_size_t resets, bad_rows;
    pthread_t writer;
    database *connections[]; // the readers', then the writer's
};

static database *writer_connection(const disk_cache *d) {
    assert(d->options.readers >= 0);
    return d->connections[d->options.readers];
}

static bool batch_is_ready(const disk_cache *d) {
    return d->settling || d->index.count >= BATCH_ROWS ||
           d->queued_bytes >= d->options.queue_limit / BATCH_QUEUE_DIVISOR;
}

static void await_batch(disk_cache *d) {
    while (!d->closing && d->index.count == 0)
        pthread_cond_wait(&d->changed, &d->lock);
    struct timespec deadline = pd_seconds_to_timespec(pd_seconds() + BATCH_SECONDS);
    while (!d->closing && !batch_is_ready(d) &&
           pthread_cond_timedwait(&d->changed, &d->lock, &deadline) == 0)
        continue;
}

// Only the writer resets a damaged file. That is enough, because a tile whose read fails is made
// again, and writing it then meets the same damage.
static bool commit(disk_cache *d, const database_row *rows, int count, database_extent *after,
                   problem *why) {
    database *db = writer_connection(d);
    if (database_write(db, rows, count, after, why))
        return true;
    if (database_last_fault(db) != FAULT_DAMAGED)
        return false;
    log_line("cache %s: emptying it, because it is damaged: %s", d->options.path, why->detail);
    bool reset = database_reset(db, why);
    d->resets += reset;
    return reset && database_write(db, rows, count, after, why);
}

// A patient writer tries again while another process holds the lock, unless its last batch failed
// too.
static bool commit_with_retries(disk_cache *d, const database_row *rows, int count,
                                database_extent *after, problem *why) {
    int max_tries = d->options.patient && !d->failing ? MAX_LOCKED_TRIES : 1;
    for (int tries = 0; tries < max_tries; tries++) {
        if (commit(d, rows, count, after, why))
            return true;
        if (database_last_fault(writer_connection(d)) != FAULT_LOCKED)
            break;
    }
    return false;
}

// Logs when writing starts to fail and when it works again, instead of for each batch.
static bool write_rows(disk_cache *d, const database_row *rows, int count, database_extent *after) {
    problem why;
    bool written = commit_with_retries(d, rows, count, after, &why);
    if (!written && !d->failing)
        log_line("cache %s: cannot write, so new tiles are not kept: %s", d->options.path,
                 why.detail);
    if (written && d->failing)
        log_line("cache %s: writing again", d->options.path);
    d->failing = !written;
    return written;
}

static void dequeue_first(disk_cache *d) {
    pending_write *first = STAILQ_FIRST(&d->queue);
    STAILQ_REMOVE_HEAD(&d->queue, link);
    hash_table_remove(&d->index, &first->node);
    d->queued_bytes -= first->record->size;
    blob_release(first->record);
    deallocate(first);
}

// Call with the lock held. It is released while the rows are written.
static void write_batch(disk_cache *d) {
    database_row rows[BATCH_ROWS];
    int count = 0;
    for (pending_write *p = STAILQ_FIRST(&d->queue); p && count < BATCH_ROWS;
         p = STAILQ_NEXT(p, link))
        rows[count++] = (database_row){.key = p->key, .record = p->record};

    pthread_mutex_unlock(&d->lock);
    database_extent after;
    bool written = write_rows(d, rows, count, &after);
    pthread_mutex_lock(&d->lock);

    if (written) {
        d->extent = after;
        d->stats.written += (size_t)count;
        d->stats.evicted += (size_t)after.evicted;
    } else {
        // Someone waits for the queue to empty, so drop all of it instead of failing batch by
        // batch.
        if (d->closing || d->options.patient)
            count = (int)d->index.count;
        d->stats.dropped += (size_t)count;
    }
    while (count-- > 0)
        dequeue_first(d);
    pthread_cond_broadcast(&d->written);
}

// The first batch may be empty, and brings a file within a limit that has been lowered.
static void *write_behind(void *argument) {
    disk_cache *d = argument;
    run_in_background();
    pthread_mutex_lock(&d->lock);
    do {
        write_batch(d);
        await_batch(d);
    } while (d->index.count > 0);
    pthread_mutex_unlock(&d->lock);
    return nullptr;
}

static void release(disk_cache *d) {
    for (int k = 0; k <= d->options.readers; k++)
        database_destroy(d->connections[k]);
    hash_table_destroy(&d->index);
    deallocate(d);
}

disk_cache *disk_cache_open(disk_cache_options options, problem *why) {
    disk_cache *d = allocate(sizeof *d + ((size_t)options.readers + 1) * sizeof(database *));
    d->options = options;
    d->index = hash_table_create();
    STAILQ_INIT(&d->queue);
    for (int k = 0; k <= options.readers; k++)
        d->connections[k] = database_create(options.path, options.limit);
    database *own = writer_connection(d);
    if (!database_connect(own, why) && database_last_fault(own) == FAULT_FOREIGN) {
        problem_prefix(why, "cache %s: ", options.path);
        release(d);
        return nullptr;
    }
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&d->changed, &monotonic);
    pthread_cond_init(&d->written, nullptr);
    pthread_mutex_init(&d->lock, nullptr);
    d->writer = start_thread("writer", write_behind, d);
    return d;
}

void disk_cache_close(disk_cache *d) {
    pthread_mutex_lock(&d->lock);
    d->closing = true;
    pthread_cond_signal(&d->changed);
    pthread_mutex_unlock(&d->lock);
    pthread_join(d->writer, nullptr);
    release(d);
}

// A full file evicts its oldest rows, so a row that is still being read is written again before
// that. This is true when the file is seven eighths full and the row is in its oldest quarter.
static bool nears_eviction(database_extent extent, int64_t id) {
    return extent.bytes > extent.limit / 8 * 7 &&
           id - extent.oldest_id < (extent.newest_id - extent.oldest_id) / 4;
}

blob *disk_cache_get(disk_cache *d, int reader, const char *key) {
    pthread_mutex_lock(&d->lock);
    pending_write *waiting = (pending_write *)hash_table_find(&d->index, key);
    blob *record = waiting ? blob_retain(waiting->record) : nullptr;
    database_extent extent = d->extent;
    pthread_mutex_unlock(&d->lock);
    if (record)
        return record;

    int64_t id;
    record = database_read(d->connections[reader], key, d->options.byte_count, &id);
    if (database_last_fault(d->connections[reader]) == FAULT_BAD_ROW) {
        d->bad_rows++;
        log_line("cache: %s is damaged, and will be made again", key);
    }
    if (record && nears_eviction(extent, id))
        disk_cache_put(d, key, record);
    return record;
}

void disk_cache_put(disk_cache *d, const char *key, blob *record) {
    pthread_mutex_lock(&d->lock);
    while (d->options.patient && d->index.count > 0 &&
           d->queued_bytes + record->size > d->options.queue_limit)
        pthread_cond_wait(&d->written, &d->lock);
    if (d->queued_bytes + record->size > d->options.queue_limit) {
        d->stats.dropped++;
    } else if (!hash_table_find(&d->index, key)) {
        size_t size = strlen(key) + 1;
        pending_write *added = allocate(sizeof *added + size);
        added->record = blob_retain(record);
        hash_table_insert(&d->index, &added->node, memcpy(added->key, key, size));
        STAILQ_INSERT_TAIL(&d->queue, added, link);
        d->queued_bytes += record->size;
        if (d->index.count == 1 || batch_is_ready(d))
            pthread_cond_signal(&d->changed);
    }
    pthread_mutex_unlock(&d->lock);
}

void disk_cache_settle(disk_cache *d) {
    pthread_mutex_lock(&d->lock);
    d->settling++;
    pthread_cond_signal(&d->changed);
    while (d->index.count > 0)
        pthread_cond_wait(&d->written, &d->lock);
    d->settling--;
    pthread_mutex_unlock(&d->lock);
}

disk_stats disk_cache_read_stats(disk_cache *d) {
    pthread_mutex_lock(&d->lock);
    disk_stats stats = d->stats;
    stats.bytes = d->extent.bytes;
    stats.failing = d->failing;
    stats.resets = d->resets;
    stats.bad_rows = d->bad_rows;
    stats.pending = d->index.count;
    pthread_mutex_unlock(&d->lock);
    return stats;
}
