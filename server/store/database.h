// One connection to the SQLite cache file, for one thread at a time. All SQL is behind this.
//
// A record is a blob that holds a zlib stream. Rows are appended, so the lowest ids are the oldest,
// and those are evicted first. After a failure, each call tries the file again by itself.
#ifndef DATABASE_H
#define DATABASE_H

#include "server/base/problem.h"
#include "server/store/blob.h"

typedef struct database database;

typedef enum {
    FAULT_NONE,
    FAULT_LOCKED,
    FAULT_UNUSABLE, // for now: the disk is full or read-only, or descriptors have run out
    FAULT_BAD_ROW,  // the rest of the file may be sound
    FAULT_DAMAGED,  // only database_reset helps
    FAULT_FOREIGN,  // not a cache of a known schema; it is left as it was
} database_fault;

// The default of cache.disk_mb.
#define DEFAULT_DISK_LIMIT ((size_t)4096 << 20)

// The path must outlive it. `limit` is on the bytes of the file. The first write records it there,
// and all who share the file follow the latest record. DEFAULT_DISK_LIMIT is the exception: it
// replaces no record, and gives way to a larger one.
database *database_create(const char *path, size_t limit);
void database_destroy(database *db);

// Creates the file and its folders if need be. It does nothing if it is connected.
bool database_connect(database *db, problem *why);

// Of the last call.
database_fault database_last_fault(const database *db);

// Empties a damaged cache.
bool database_reset(database *db, problem *why);

// A record, or NULL if there is none or there is a fault. `id` is its row's.
blob *database_read(database *db, const char *key, atomic_size_t *ledger, int64_t *id);

typedef struct {
    const char *key;
    const blob *record;
} database_row;

// The file as of the last write.
typedef struct {
    size_t bytes, limit;
    int64_t oldest_id, newest_id;
    int evicted; // by that write
} database_extent;

// One transaction, which also evicts until the file is within its limit. `count` may be 0.
bool database_write(database *db, const database_row *rows, int count, database_extent *after,
                    problem *why);

// The rest is for upkeep, and needs database_connect first.

// The limit that a write would now keep to. This writes nothing.
bool database_limit(database *db, size_t *limit, problem *why);

// Once for each planet's version in the file, which is what its keys start with.
typedef void database_census(const char *name, size_t rows, size_t bytes, void *context);
bool database_count(database *db, database_census *report, void *context, problem *why);

// Reads everything. It fails if the file's structure is damaged; rows that are, it only counts.
bool database_verify(database *db, size_t *rows, size_t *damaged, problem *why);

// Removes damaged rows and those past the limit, and gives the space back.
bool database_prune(database *db, size_t *removed, problem *why);

#endif
