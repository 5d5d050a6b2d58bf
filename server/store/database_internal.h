// The state of a connection to the cache file, and the helpers that the database_*.c files share.
#ifndef DATABASE_INTERNAL_H
#define DATABASE_INTERNAL_H

#include "server/store/database.h"

#include <sqlite3.h>

enum { SQL_READ, SQL_INSERT, SQL_EVICT, SQL_EXTENT, STATEMENTS };

struct database {
    const char *path;
    size_t configured_limit; // in bytes, from this process's config
    size_t limit;            // the limit in force, as of the last write
    bool limit_recorded;     // whether a write has settled the limit with the file
    sqlite3 *connection;     // null while the file cannot be used
    sqlite3_stmt *statements[STATEMENTS];
    double next_read_at; // reads fail until then, after a lock kept them from connecting
    database_fault fault;
};

// Sets `why` and `db->fault` from SQLite's last error, and returns false.
bool sql_explain(database *db, problem *why);

// These return false, through sql_explain, if SQLite fails.
bool sql_execute(database *db, const char *sql, problem *why);
bool sql_prepare(database *db, const char *sql, sqlite3_stmt **statement, problem *why);

// Runs a statement, and keeps the first `count` numbers of its one row.
bool sql_run(database *db, sqlite3_stmt *statement, int64_t *numbers, int count, problem *why);

// Within a write transaction: records the limit in the file if that is due, and sets `db->limit`.
bool sql_settle_limit(database *db, problem *why);

// Call this after a failure. It closes the file so that the next call opens it afresh. If the file
// was only locked, it rolls back instead.
void sql_recover(database *db);

// Returns the record in a row of id, size, crc, checksum and data, or null if it is damaged.
blob *sql_record(sqlite3_stmt *row, const char *key, atomic_size_t *byte_count);

#endif
