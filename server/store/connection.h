// A connection to the cache file, as the files that hold SQL share it.
#ifndef CONNECTION_H
#define CONNECTION_H

#include "server/store/database.h"

#include <sqlite3.h>

enum { SQL_READ, SQL_INSERT, SQL_EVICT, SQL_EXTENT, STATEMENTS };

struct database {
    const char *path;
    size_t own_limit;    // as this process was configured
    size_t limit;        // in force, as of the last write
    bool limit_recorded; // whether own_limit has been offered to the file
    sqlite3 *connection; // NULL while the file cannot be used
    sqlite3_stmt *statements[STATEMENTS];
    double next_read_at; // reads fail until then, after a lock kept them from connecting
    database_fault fault;
};

// Each of these is false, with the cause, if SQLite failed.
bool sql_explain(database *db, problem *why);
bool sql_execute(database *db, const char *sql, problem *why);
bool sql_prepare(database *db, const char *sql, sqlite3_stmt **statement, problem *why);

// Runs a statement, and keeps the first `count` numbers of its one row.
bool sql_run(database *db, sqlite3_stmt *statement, int64_t *numbers, int count, problem *why);

// Within a write transaction: records the limit in the file if that is due, and sets `db->limit`.
bool sql_settle_limit(database *db, problem *why);

// After a failure: lets go of the file, unless it was only locked, so that it is opened afresh.
void sql_recover(database *db);

// The record in a row of id, size, crc, checksum and data, or NULL if it is damaged.
blob *sql_record(sqlite3_stmt *row, const char *key, atomic_size_t *ledger);

#endif
