#include "server/store/database.h"

#include "server/base/alloc.h"
#include "server/base/deflate.h"

#include <errno.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define APPLICATION_ID 1347178052 // "PLND"
#define SCHEMA_VERSION 1
#define QUOTE(text) #text
#define SQL_NUMBER(macro) QUOTE(macro)

enum { BUSY_TIMEOUT_MS = 1000 };

// page_size and auto_vacuum count only before the first write, which the switch to WAL is.
static const char create_sql[] =
    "PRAGMA page_size = 16384;"
    "PRAGMA auto_vacuum = INCREMENTAL;"
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS tiles (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE,"
    "  size INTEGER NOT NULL, crc INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL);"
    "PRAGMA application_id = " SQL_NUMBER(APPLICATION_ID) ";"
                                                          "PRAGMA user_version = " SQL_NUMBER(
                                                              SCHEMA_VERSION) ";"
                                                                              "COMMIT;";

static const char connect_sql[] = "PRAGMA journal_mode = WAL;"
                                  "PRAGMA synchronous = NORMAL;"
                                  "PRAGMA secure_delete = OFF;"
                                  "PRAGMA wal_autocheckpoint = 512;"
                                  "PRAGMA journal_size_limit = 16777216;";

enum { READ, INSERT, EVICT, EXTENT, STATEMENTS };

static const char *const statement_sql[STATEMENTS] = {
    [READ] = "SELECT id, size, crc, checksum, data FROM tiles WHERE key = ?",
    [INSERT] = "REPLACE INTO tiles (key, size, crc, checksum, data) VALUES (?, ?, ?, ?, ?)",
    [EVICT] = "DELETE FROM tiles WHERE id IN (SELECT id FROM tiles ORDER BY id LIMIT 4)",
    [EXTENT] = "SELECT page_count * page_size, freelist_count * page_size,"
               "  (SELECT min(id) FROM tiles), (SELECT max(id) FROM tiles)"
               "  FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
};

struct database {
    sqlite3 *connection;
    sqlite3_stmt *statements[STATEMENTS];
};

static bool explain(database *db, problem *why) {
    return FAIL_WITH(why, STATUS_UNAVAILABLE, "%s", sqlite3_errmsg(db->connection));
}

static bool execute(database *db, const char *sql, problem *why) {
    return sqlite3_exec(db->connection, sql, NULL, NULL, NULL) == SQLITE_OK || explain(db, why);
}

// Runs a statement, and keeps the first `count` numbers of its one row.
static bool run(database *db, sqlite3_stmt *statement, int64_t *numbers, int count, problem *why) {
    bool done = sqlite3_step(statement) == (count ? SQLITE_ROW : SQLITE_DONE) || explain(db, why);
    for (int k = 0; k < count; k++)
        numbers[k] = done ? sqlite3_column_int64(statement, k) : 0;
    sqlite3_reset(statement);
    return done;
}

static bool prepare(database *db, const char *sql, sqlite3_stmt **statement, problem *why) {
    return sqlite3_prepare_v2(db->connection, sql, -1, statement, NULL) == SQLITE_OK ||
           explain(db, why);
}

static bool check_identity(database *db, problem *why) {
    enum { APPLICATION, VERSION, TABLES, FACTS };
    int64_t facts[FACTS];
    sqlite3_stmt *query = NULL;
    bool read = prepare(db,
                        "SELECT *, (SELECT count(*) FROM sqlite_master)"
                        "  FROM pragma_application_id, pragma_user_version",
                        &query, why) &&
                run(db, query, facts, FACTS, why);
    sqlite3_finalize(query);
    if (!read)
        return false;
    if (!facts[APPLICATION] && !facts[VERSION] && !facts[TABLES])
        return execute(db, create_sql, why);
    if (facts[APPLICATION] != APPLICATION_ID)
        return FAIL(why, "a SQLite file, but not a planetd cache");
    if (facts[VERSION] != SCHEMA_VERSION)
        return FAIL(why, "has schema version %lld, and this planetd knows only version %d",
                    (long long)facts[VERSION], SCHEMA_VERSION);
    return true;
}

static bool make_folders(const char *path, problem *why) {
    char *folder = must(strdup(path));
    bool made = true;
    for (char *slash = strchr(folder + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        made = mkdir(folder, 0777) == 0 || errno == EEXIST ||
               FAIL(why, "cannot make the folder %s: %s", folder, strerror(errno));
        *slash = '/';
    }
    free(folder);
    return made;
}

static bool connect_to(database *db, const char *path, problem *why) {
    struct stat file;
    if (stat(path, &file) == 0 && file.st_size == 1) // which SQLite would take for an empty file
        return FAIL(why, "%s", sqlite3_errstr(SQLITE_NOTADB));
    // "./" keeps names such as ":memory:" and "file:x" plain file names.
    char *name = must(sqlite3_mprintf("%s%s", *path == '/' ? "" : "./", path));
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int result = sqlite3_open_v2(name, &db->connection, flags, NULL);
    sqlite3_free(name);
    if (result != SQLITE_OK)
        return FAIL(why, "cannot open it: %s", strerror(sqlite3_system_errno(db->connection)));
    sqlite3_busy_timeout(db->connection, BUSY_TIMEOUT_MS);
    return true;
}

database *database_open(const char *path, problem *why) {
    database *db = allocate(sizeof *db);
    bool open = make_folders(path, why) && connect_to(db, path, why) && check_identity(db, why) &&
                execute(db, connect_sql, why);
    for (int k = 0; open && k < STATEMENTS; k++)
        open = prepare(db, statement_sql[k], &db->statements[k], why);
    if (open)
        return db;
    problem_prefix(why, "cache %s: ", path);
    database_close(db);
    return NULL;
}

void database_close(database *db) {
    if (!db)
        return;
    for (int k = 0; k < STATEMENTS; k++)
        sqlite3_finalize(db->statements[k]);
    sqlite3_close(db->connection);
    free(db);
}

// Covers the key too, so that a damaged index cannot hand out another tile's row.
static int64_t checksum_of(const char *key, const blob *record) {
    uint64_t sizes = (uint64_t)record->plain_size << 32 ^ record->crc;
    return (int64_t)(XXH3_64bits_withSeed(key, strlen(key), sizes) ^
                     crc_of(record->bytes, record->size));
}

blob *database_read(database *db, const char *key, atomic_size_t *ledger, int64_t *id) {
    enum { ID, SIZE, CRC, CHECKSUM, DATA };
    sqlite3_stmt *row = db->statements[READ];
    sqlite3_bind_text(row, 1, key, -1, SQLITE_STATIC);
    blob *record = NULL;
    if (sqlite3_step(row) == SQLITE_ROW) {
        const void *data = sqlite3_column_blob(row, DATA);
        buffer stream = {0};
        buffer_append(&stream, data, (size_t)sqlite3_column_bytes(row, DATA));
        record = blob_adopt(&stream, ledger);
        record->plain_size = (uint32_t)sqlite3_column_int64(row, SIZE);
        record->crc = (uint32_t)sqlite3_column_int64(row, CRC);
        *id = sqlite3_column_int64(row, ID);
        if (sqlite3_column_int64(row, CHECKSUM) != checksum_of(key, record)) {
            log_line("cache: %s is damaged, and will be made again", key);
            blob_release(record);
            record = NULL;
        }
    }
    sqlite3_reset(row);
    return record;
}

static bool insert(database *db, database_row row, problem *why) {
    sqlite3_stmt *statement = db->statements[INSERT];
    sqlite3_bind_text(statement, 1, row.key, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 2, (int64_t)row.record->plain_size);
    sqlite3_bind_int64(statement, 3, row.record->crc);
    sqlite3_bind_int64(statement, 4, checksum_of(row.key, row.record));
    sqlite3_bind_blob64(statement, 5, row.record->bytes, row.record->size, SQLITE_STATIC);
    return run(db, statement, NULL, 0, why);
}

// Free pages are reused by the next write, so the file only shrinks when it is far over.
static bool evict(database *db, size_t limit, database_extent *after, problem *why) {
    enum { FILE_BYTES, FREE_BYTES, OLDEST, NEWEST, FACTS };
    int64_t facts[FACTS];
    for (int evicted = 0;; evicted += sqlite3_changes(db->connection)) {
        if (!run(db, db->statements[EXTENT], facts, FACTS, why))
            return false;
        *after = (database_extent){(size_t)(facts[FILE_BYTES] - facts[FREE_BYTES]), facts[OLDEST],
                                   facts[NEWEST], evicted};
        if (after->bytes <= limit || !facts[OLDEST])
            break;
        if (!run(db, db->statements[EVICT], NULL, 0, why))
            return false;
    }
    return (size_t)facts[FILE_BYTES] <= limit + limit / 8 ||
           execute(db, "PRAGMA incremental_vacuum", why);
}

bool database_write(database *db, const database_row *rows, int count, size_t limit,
                    database_extent *after, problem *why) {
    bool written = execute(db, "BEGIN IMMEDIATE", why);
    for (int k = 0; written && k < count; k++)
        written = insert(db, rows[k], why);
    written = written && evict(db, limit, after, why) && execute(db, "COMMIT", why);
    if (!written)
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    return written;
}
