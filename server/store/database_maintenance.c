// Counts, verifies and prunes the cache file. All three are safe beside a running daemon.
#include "server/store/database_internal.h"

#include <string.h>

// Deleting in short transactions leaves the write lock to a daemon in between.
enum { ROWS_PER_DELETE = 256 };

// Ends a statement that was stepped until it gave `result`.
static bool end_rows(database *db, sqlite3_stmt *rows, int result, problem *why) {
    bool whole = result == SQLITE_DONE || sql_explain(db, why);
    sqlite3_finalize(rows);
    return whole;
}

bool database_count(database *db, database_count_callback *report, void *context, problem *why) {
    sqlite3_stmt *rows;
    if (!sql_prepare(
            db,
            "SELECT substr(key, 1, instr(key, '/') - 1) AS name, count(*), sum(length(data))"
            "  FROM tiles GROUP BY name",
            &rows, why))
        return false;
    int result;
    while ((result = sqlite3_step(rows)) == SQLITE_ROW)
        report((const char *)sqlite3_column_text(rows, 0), (size_t)sqlite3_column_int64(rows, 1),
               (size_t)sqlite3_column_int64(rows, 2), context);
    return end_rows(db, rows, result, why);
}

static bool check_structure(database *db, problem *why) {
    sqlite3_stmt *rows;
    if (!sql_prepare(db, "PRAGMA integrity_check(1)", &rows, why))
        return false;
    bool sound = sqlite3_step(rows) == SQLITE_ROW || sql_explain(db, why);
    if (sound && strcmp((const char *)sqlite3_column_text(rows, 0), "ok") != 0) {
        db->fault = FAULT_DAMAGED;
        sound = FAIL(why, "the file is damaged: %s", sqlite3_column_text(rows, 0));
    }
    sqlite3_finalize(rows);
    return sound;
}

// Counts all rows, and lists the ids of those that are damaged.
static bool find_damaged(database *db, size_t *count, buffer *ids, problem *why) {
    enum { KEY = 5 };
    sqlite3_stmt *rows;
    if (!check_structure(db, why) ||
        !sql_prepare(db, "SELECT id, size, crc, checksum, data, key FROM tiles", &rows, why))
        return false;
    int result;
    for (*count = 0; (result = sqlite3_step(rows)) == SQLITE_ROW; ++*count) {
        const char *key = (const char *)sqlite3_column_text(rows, KEY);
        blob *record = key ? sql_record(rows, key, nullptr) : nullptr;
        if (!record)
            buffer_append(ids, &(int64_t){sqlite3_column_int64(rows, 0)}, sizeof(int64_t));
        blob_release(record);
    }
    return end_rows(db, rows, result, why);
}

bool database_verify(database *db, size_t *rows, size_t *damaged, problem *why) {
    buffer ids = {};
    bool read = find_damaged(db, rows, &ids, why);
    *damaged = ids.size / sizeof(int64_t);
    deallocate(ids.bytes);
    return read;
}

static bool delete_in_one_statement(database *db, const int64_t *ids, size_t count, problem *why) {
    buffer sql = {};
    for (size_t k = 0; k < count; k++)
        buffer_format(&sql, "%s%lld", k ? "," : "DELETE FROM tiles WHERE id IN (",
                      (long long)ids[k]);
    buffer_format(&sql, ")");
    bool deleted = sql_execute(db, (char *)sql.bytes, why);
    deallocate(sql.bytes);
    return deleted;
}

static bool delete_rows(database *db, const int64_t *ids, size_t count, problem *why) {
    for (size_t k = 0; k < count; k += ROWS_PER_DELETE) {
        size_t group = count - k < ROWS_PER_DELETE ? count - k : ROWS_PER_DELETE;
        if (!delete_in_one_statement(db, ids + k, group, why))
            return false;
    }
    return true;
}

bool database_prune(database *db, size_t *removed, problem *why) {
    buffer ids = {};
    bool done = find_damaged(db, &(size_t){}, &ids, why);
    *removed = ids.size / sizeof(int64_t);
    done = done && delete_rows(db, (int64_t *)ids.bytes, *removed, why);
    deallocate(ids.bytes);
    database_extent after = {};
    done = done && database_write(db, nullptr, 0, &after, why) &&
           sql_execute(db, "PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)", why);
    *removed += (size_t)after.evicted;
    return done;
}
