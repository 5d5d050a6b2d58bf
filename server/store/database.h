// One connection to the SQLite cache file, for one thread at a time. All SQL is behind this.
//
// A record is a blob that holds a zlib stream. Rows are appended, so the lowest ids are the oldest,
// and those are evicted first.
#ifndef DATABASE_H
#define DATABASE_H

#include "server/base/problem.h"
#include "server/store/blob.h"

typedef struct database database;

// Creates the file and its folders if need be. A file that is not a cache of a known schema is
// refused and left as it was.
database *database_open(const char *path, problem *why);
void database_close(database *db);

// A record, or NULL if there is none or it is damaged. `id` is its row's.
blob *database_read(database *db, const char *key, atomic_size_t *ledger, int64_t *id);

typedef struct {
    const char *key;
    const blob *record;
} database_row;

// The file as of the last write.
typedef struct {
    size_t bytes;
    int64_t oldest_id, newest_id;
    int evicted; // by that write
} database_extent;

// One transaction, which also evicts until the file is within `limit` bytes. `count` may be 0.
bool database_write(database *db, const database_row *rows, int count, size_t limit,
                    database_extent *after, problem *why);

#endif
