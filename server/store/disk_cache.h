// The disk cache: records in SQLite, written behind in batches by a thread of its own.
#ifndef DISK_CACHE_H
#define DISK_CACHE_H

#include "server/store/database.h"

typedef struct disk_cache disk_cache;

typedef struct {
    const char *path;
    size_t limit;       // on the bytes of the file
    size_t queue_limit; // on the bytes that wait to be written
    int readers;
    atomic_size_t *byte_count; // the total that records count towards once they are read
    bool patient; // waits for room in the queue, and for a lock, instead of dropping writes
} disk_cache_options;

typedef struct {
    size_t bytes, pending, written, dropped, evicted, bad_rows, resets;
    bool failing;
} disk_stats;

// Fails only for a file that is not a planetd cache. Any other trouble is logged, and the file is
// tried again later.
disk_cache *disk_cache_open(disk_cache_options options, problem *why);

// Writes what is pending first.
void disk_cache_close(disk_cache *d);

// Returns the key's record, whether written or still queued, or null. Each reading thread must use
// its own `reader` number.
blob *disk_cache_get(disk_cache *d, int reader, const char *key);

// Queues a write. When the queue is full, a patient cache waits for room, and any other drops the
// write and counts it.
void disk_cache_put(disk_cache *d, const char *key, blob *record);

// Waits until nothing is pending.
void disk_cache_settle(disk_cache *d);

disk_stats disk_cache_read_stats(disk_cache *d);

#endif
