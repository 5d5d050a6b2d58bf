// The disk tier: records in SQLite, written behind in batches by a thread of its own.
#ifndef DISK_H
#define DISK_H

#include "server/store/database.h"

typedef struct disk disk;

typedef struct {
    const char *path;
    size_t limit;       // of the file
    size_t queue_limit; // of the bytes that wait to be written
    int readers;
    atomic_size_t *ledger; // for the records that are read
    bool patient; // waits for room in the queue, and for a lock, instead of dropping writes
} disk_options;

typedef struct {
    size_t bytes, pending, written, dropped, evicted, bad_rows, resets;
    bool failing;
} disk_stats;

// Only a file that is not ours is refused. Any other trouble is logged, and may pass.
disk *disk_open(disk_options options, problem *why);

// Writes what is pending first.
void disk_close(disk *d);

// A record, written or still pending, or NULL. Each reading thread has its own `reader` number.
blob *disk_get(disk *d, int reader, const char *key);

// Unless it is patient, it never waits: when the queue is full, the write is dropped and counted.
void disk_put(disk *d, const char *key, blob *record);

// Waits until nothing is pending.
void disk_settle(disk *d);

disk_stats disk_read_stats(disk *d);

#endif
