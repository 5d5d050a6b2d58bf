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
} disk_options;

typedef struct {
    size_t bytes, pending, written, dropped, evicted;
} disk_stats;

disk *disk_open(disk_options options, problem *why);

// Writes what is pending first.
void disk_close(disk *d);

// A record, written or still pending, or NULL. Each reading thread has its own `reader` number.
blob *disk_get(disk *d, int reader, const char *key);

// Never waits: when the queue is full, the write is dropped and counted.
void disk_put(disk *d, const char *key, blob *record);

disk_stats disk_read_stats(disk *d);

#endif
