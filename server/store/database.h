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
constexpr size_t DEFAULT_DISK_LIMIT = (size_t)4096 << 20;

// The path must outlive it. `limit` is on the bytes of the file. The first write records it there,
// and all who share the file follow the latest record. DEFAULT_DISK_LIMIT is the exception: it
// replaces no record, and gives way to a larger one.
database *database_create(const char *path, size_t limit);
void database_destroy(database *db);

// Creates the file and its folders if need be. It does nothing if it is connected.
bool database_connect(database *db, problem *why);

// Returns what went wrong in the last call, if anything did.
database_fault database_last_fault(const database *db);

// Empties a damaged cache.
bool database_reset(database *db, problem *why);

// Returns the key's record, and sets `*id` to its row's id. Returns null if there is none or there
// is a fault.
blob *database_read(database *db, const char *key, atomic_size_t *byte_count, int64_t *id);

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

// Writes the rows in one transaction, which also evicts until the file is within its limit. `count`
// may be 0.
bool database_write(database *db, const database_row *rows, int count, database_extent *after,
                    problem *why);

// The remaining functions are for maintenance, and need database_connect first.

// Finds the limit that a write would now keep to. This writes nothing.
bool database_limit(database *db, size_t *limit, problem *why);

// Calls `report` once for each planet version in the file. `name` is "id@version", with which that
// version's keys start.
typedef void database_count_callback(const char *name, size_t rows, size_t bytes, void *context);
bool database_count(database *db, database_count_callback *report, void *context, problem *why);

// Reads the whole file, and counts its rows and the damaged ones. It fails only if the file cannot
// be read or its structure is damaged.
bool database_verify(database *db, size_t *rows, size_t *damaged, problem *why);

// Removes damaged rows and those past the limit, and gives the space back.
bool database_prune(database *db, size_t *removed, problem *why);

#endif
