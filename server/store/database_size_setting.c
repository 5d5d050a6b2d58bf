// The limit on the cache file's size, which the file itself records so that all who share it agree.
// The table is optional within schema 1: planetd 0.1.0 neither makes it nor reads it.
#include "server/base/alloc.h"
#include "server/store/database_internal.h"

// A limit that is taken from a file's size gets this much more, to make room for the table.
#define LIMIT_TABLE_BYTES MEGABYTE
#define BYTES_IN_USE_SQL                                                                           \
    "SELECT (page_count - freelist_count) * page_size"                                             \
    "  FROM pragma_page_count, pragma_freelist_count, pragma_page_size"

static bool read_number(database *db, const char *sql, int64_t *number, problem *why) {
    sqlite3_stmt *query = nullptr;
    bool read = sql_prepare(db, sql, &query, why) && sql_run(db, query, number, 1, why);
    sqlite3_finalize(query);
    return read;
}

// A file with no record is taken to have been allowed the size that it has.
static bool read_recorded_limit(database *db, bool *found, size_t *bytes, problem *why) {
    int64_t tables = 0, number = 0;
    bool read = read_number(db, "SELECT count(*) FROM sqlite_master WHERE name = 'size_limit'",
                            &tables, why) &&
                read_number(db, tables ? "SELECT max(bytes) FROM size_limit" : BYTES_IN_USE_SQL,
                            &number, why);
    *found = tables > 0;
    *bytes = (size_t)number;
    return read;
}

// Applies the rule that database_create describes, and tells whether the file should record the
// limit.
static bool choose_limit(database *db, size_t *limit, bool *must_record, problem *why) {
    bool found;
    size_t recorded;
    if (!read_recorded_limit(db, &found, &recorded, why))
        return false;
    if (db->configured_limit == DEFAULT_DISK_LIMIT) {
        bool larger = recorded > db->configured_limit;
        *must_record = larger && !found;
        *limit = larger ? recorded + (*must_record ? LIMIT_TABLE_BYTES : 0) : db->configured_limit;
    } else {
        *limit = found && db->limit_recorded ? recorded : db->configured_limit;
        *must_record = !found || *limit != recorded;
    }
    return true;
}

bool database_limit(database *db, size_t *limit, problem *why) {
    return choose_limit(db, limit, &(bool){false}, why);
}

static bool record_limit(database *db, problem *why) {
    buffer sql = {};
    buffer_format(&sql,
                  "CREATE TABLE IF NOT EXISTS size_limit (bytes INTEGER NOT NULL);"
                  "REPLACE INTO size_limit (rowid, bytes) VALUES (1, %zu)",
                  db->limit);
    bool written = sql_execute(db, (char *)sql.bytes, why);
    deallocate(sql.bytes);
    return written;
}

bool sql_settle_limit(database *db, problem *why) {
    bool must_record;
    return choose_limit(db, &db->limit, &must_record, why) &&
           (!must_record || record_limit(db, why));
}
