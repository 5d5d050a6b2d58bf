// Reads, writes and evicts the rows of the cache file.
#include "common/clock.h"
#include "server/base/deflate.h"
#include "server/base/thread.h"
#include "server/store/database_internal.h"

#include <string.h>
#include <xxhash.h>

// After a lock has kept a reader from connecting, its reads miss for this long instead of waiting.
constexpr double RETRY_SECONDS = 1.0;

// The file is shrunk once it exceeds its limit by this fraction of it.
enum { VACUUM_SLACK_DIVISOR = 8 };

// Covers the key too, so that a damaged index cannot hand out another tile's row.
static int64_t checksum_of(const char *key, const blob *record) {
    uint64_t sizes = (uint64_t)record->plain_size << 32 ^ record->crc;
    return (int64_t)(XXH3_64bits_withSeed(key, strlen(key), sizes) ^
                     crc_of(record->bytes, record->size));
}

blob *sql_record(sqlite3_stmt *row, const char *key, atomic_size_t *byte_count) {
    enum { ID, SIZE, CRC, CHECKSUM, DATA };
    const void *data = sqlite3_column_blob(row, DATA);
    buffer stream = {};
    buffer_append(&stream, data, (size_t)sqlite3_column_bytes(row, DATA));
    blob *record = blob_adopt(&stream, byte_count);
    record->plain_size = (uint32_t)sqlite3_column_int64(row, SIZE);
    record->crc = (uint32_t)sqlite3_column_int64(row, CRC);
    if (sqlite3_column_int64(row, CHECKSUM) == checksum_of(key, record))
        return record;
    blob_release(record);
    return nullptr;
}

blob *database_read(database *db, const char *key, atomic_size_t *byte_count, int64_t *id) {
    problem why;
    if (pd_seconds() < db->next_read_at)
        return nullptr;
    if (!database_connect(db, &why)) {
        db->next_read_at = db->fault == FAULT_LOCKED ? pd_seconds() + RETRY_SECONDS : 0;
        return nullptr;
    }
    sqlite3_stmt *row = db->statements[SQL_READ];
    sqlite3_bind_text(row, 1, key, -1, SQLITE_STATIC);
    int result = sqlite3_step(row);
    blob *record = result == SQLITE_ROW ? sql_record(row, key, byte_count) : nullptr;
    *id = record ? sqlite3_column_int64(row, 0) : 0;
    db->fault = result == SQLITE_ROW && !record ? FAULT_BAD_ROW : FAULT_NONE;
    bool read = result == SQLITE_ROW || result == SQLITE_DONE || sql_explain(db, &why);
    sqlite3_reset(row);
    if (!read)
        sql_recover(db);
    return record;
}

static bool insert(database *db, database_row row, problem *why) {
    offer_cpu();
    sqlite3_stmt *statement = db->statements[SQL_INSERT];
    sqlite3_bind_text(statement, 1, row.key, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 2, (int64_t)row.record->plain_size);
    sqlite3_bind_int64(statement, 3, row.record->crc);
    sqlite3_bind_int64(statement, 4, checksum_of(row.key, row.record));
    sqlite3_bind_blob64(statement, 5, row.record->bytes, row.record->size, SQLITE_STATIC);
    return sql_run(db, statement, nullptr, 0, why);
}

static bool insert_all(database *db, const database_row *rows, int count, problem *why) {
    for (int k = 0; k < count; k++)
        if (!insert(db, rows[k], why))
            return false;
    return true;
}

// Free pages are reused by the next write, so the file only shrinks when it is far over.
static bool evict(database *db, database_extent *after, problem *why) {
    enum { FILE_BYTES, FREE_BYTES, OLDEST, NEWEST, COLUMNS };
    int64_t extent[COLUMNS];
    for (int evicted = 0;; evicted += sqlite3_changes(db->connection)) {
        if (!sql_run(db, db->statements[SQL_EXTENT], extent, COLUMNS, why))
            return false;
        *after = (database_extent){.bytes = (size_t)(extent[FILE_BYTES] - extent[FREE_BYTES]),
                                   .limit = db->limit,
                                   .oldest_id = extent[OLDEST],
                                   .newest_id = extent[NEWEST],
                                   .evicted = evicted};
        if (after->bytes <= db->limit || !extent[OLDEST])
            break;
        if (!sql_run(db, db->statements[SQL_EVICT], nullptr, 0, why))
            return false;
    }
    return (size_t)extent[FILE_BYTES] <= db->limit + db->limit / VACUUM_SLACK_DIVISOR ||
           sql_execute(db, "PRAGMA incremental_vacuum", why);
}

bool database_write(database *db, const database_row *rows, int count, database_extent *after,
                    problem *why) {
    if (!database_connect(db, why))
        return false;
    db->fault = FAULT_NONE;
    bool written = sql_execute(db, "BEGIN IMMEDIATE", why) && sql_settle_limit(db, why) &&
                   insert_all(db, rows, count, why) && evict(db, after, why) &&
                   sql_execute(db, "COMMIT", why);
    db->limit_recorded |= written;
    if (!written)
        sql_recover(db);
    return written;
}
