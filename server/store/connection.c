// Opening the cache file, knowing it for ours, and starting it anew when it is damaged.
#include "server/store/connection.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/folders.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>

#define APPLICATION_ID 1347178052 // "PLND"
#define SCHEMA_VERSION 1
#define PAGE_SIZE 16384
#define QUOTE(text) #text
#define SQL_NUMBER(macro) QUOTE(macro)

#define RETRY_SECONDS 1.0 // so that not every call waits for a lock
enum { BUSY_TIMEOUT_MS = 1000, LEAST_LOG_PAGES = 32, MOST_LOG_PAGES = 512 };

// clang-format off
// page_size and auto_vacuum count only before the first write.
static const char create_sql[] =
    "PRAGMA page_size = " SQL_NUMBER(PAGE_SIZE) ";"
    "PRAGMA auto_vacuum = INCREMENTAL;"
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS tiles (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE,"
    "  size INTEGER NOT NULL, crc INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL);"
    "PRAGMA application_id = " SQL_NUMBER(APPLICATION_ID) ";"
    "PRAGMA user_version = " SQL_NUMBER(SCHEMA_VERSION) ";"
    "COMMIT;";
// clang-format on

static const char connect_sql[] = "PRAGMA journal_mode = WAL;"
                                  "PRAGMA synchronous = NORMAL;"
                                  "PRAGMA secure_delete = OFF;"
                                  "PRAGMA cell_size_check = ON;"
                                  "PRAGMA journal_size_limit = 16777216;";

static const char *const statement_sql[STATEMENTS] = {
    [SQL_READ] = "SELECT id, size, crc, checksum, data FROM tiles WHERE key = ?",
    [SQL_INSERT] = "REPLACE INTO tiles (key, size, crc, checksum, data) VALUES (?, ?, ?, ?, ?)",
    [SQL_EVICT] = "DELETE FROM tiles WHERE id IN (SELECT id FROM tiles ORDER BY id LIMIT 4)",
    [SQL_EXTENT] = "SELECT page_count * page_size, freelist_count * page_size,"
                   "  (SELECT min(id) FROM tiles), (SELECT max(id) FROM tiles)"
                   "  FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
};

// Our SQL is sound, so a plain error means that the schema is not what it was.
bool sql_explain(database *db, problem *why) {
    int code = sqlite3_errcode(db->connection) & 0xff, cause = sqlite3_system_errno(db->connection);
    bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
    db->fault = damaged ? FAULT_DAMAGED : code == SQLITE_BUSY ? FAULT_LOCKED : FAULT_UNUSABLE;
    bool of_system = cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
    return FAIL_WITH(why, STATUS_UNAVAILABLE, "%s%s%s", sqlite3_errmsg(db->connection),
                     of_system ? ": " : "", of_system ? strerror(cause) : "");
}

bool sql_execute(database *db, const char *sql, problem *why) {
    return sqlite3_exec(db->connection, sql, NULL, NULL, NULL) == SQLITE_OK || sql_explain(db, why);
}

bool sql_run(database *db, sqlite3_stmt *statement, int64_t *numbers, int count, problem *why) {
    bool done =
        sqlite3_step(statement) == (count ? SQLITE_ROW : SQLITE_DONE) || sql_explain(db, why);
    for (int k = 0; k < count; k++)
        numbers[k] = done ? sqlite3_column_int64(statement, k) : 0;
    sqlite3_reset(statement);
    return done;
}

bool sql_prepare(database *db, const char *sql, sqlite3_stmt **statement, problem *why) {
    return sqlite3_prepare_v2(db->connection, sql, -1, statement, NULL) == SQLITE_OK ||
           sql_explain(db, why);
}

static bool check_labels(database *db, int64_t application, int64_t version, problem *why) {
    if (application == APPLICATION_ID && version == SCHEMA_VERSION)
        return true;
    db->fault = FAULT_FOREIGN;
    if (application != APPLICATION_ID)
        return FAIL(why, "a SQLite file, but not a planetd cache");
    return FAIL(why, "has schema version %lld, and this planetd knows only version %d",
                (long long)version, SCHEMA_VERSION);
}

// SQLite says nothing of a damaged file, so its header is read directly. That goes through
// SQLite's own descriptor, because closing another would drop the process's locks.
static bool check_header(database *db, problem *why) {
    enum { VERSION = 15, APPLICATION = 17, WORDS };
    sqlite3_file *file;
    sqlite3_int64 size = 0;
    uint32_t words[WORDS] = {0};
    sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    file->pMethods->xFileSize(file, &size); // which is 0 for a file of one byte too
    file->pMethods->xRead(file, words, sizeof words, 0);
    if ((size > 0 || words[0]) && strncmp((char *)words, "SQLite format 3", sizeof words) != 0) {
        db->fault = FAULT_FOREIGN;
        return FAIL(why, "%s", sqlite3_errstr(SQLITE_NOTADB));
    }
    return !words[APPLICATION] ||
           check_labels(db, ntohl(words[APPLICATION]), ntohl(words[VERSION]), why);
}

static bool check_identity(database *db, problem *why) {
    enum { APPLICATION, VERSION, TABLES, FACTS };
    int64_t facts[FACTS];
    sqlite3_stmt *query = NULL;
    bool read = sql_prepare(db,
                            "SELECT *, (SELECT count(*) FROM sqlite_master)"
                            "  FROM pragma_application_id, pragma_user_version",
                            &query, why) &&
                sql_run(db, query, facts, FACTS, why);
    sqlite3_finalize(query);
    if (read && !facts[APPLICATION] && !facts[VERSION] && !facts[TABLES])
        return sql_execute(db, create_sql, why);
    return read && check_labels(db, facts[APPLICATION], facts[VERSION], why);
}

// Readers that never all pause would let the log grow, so a long one waits for them.
static int after_commit(void *context, sqlite3 *connection, const char *name, int pages) {
    const database *db = context;
    size_t usual = db->limit / PAGE_SIZE / 8;
    usual = usual < LEAST_LOG_PAGES  ? LEAST_LOG_PAGES
            : usual > MOST_LOG_PAGES ? MOST_LOG_PAGES
                                     : usual;
    if ((size_t)pages >= usual)
        sqlite3_wal_checkpoint_v2(connection, name,
                                  (size_t)pages >= 2 * usual ? SQLITE_CHECKPOINT_RESTART
                                                             : SQLITE_CHECKPOINT_PASSIVE,
                                  NULL, NULL);
    return SQLITE_OK;
}

static bool open_file(database *db, problem *why) {
    db->fault = FAULT_UNUSABLE;
    if (!make_folders(db->path, why))
        return false;
    // "./" keeps names such as ":memory:" and "file:x" plain file names.
    char *name = must(sqlite3_mprintf("%s%s", *db->path == '/' ? "" : "./", db->path));
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int result = sqlite3_open_v2(name, &db->connection, flags, NULL);
    sqlite3_free(name);
    if (result != SQLITE_OK)
        return sql_explain(db, why);
    sqlite3_busy_timeout(db->connection, BUSY_TIMEOUT_MS);
    sqlite3_wal_hook(db->connection, after_commit, db);
    return true;
}

static void disconnect(database *db) {
    for (int k = 0; k < STATEMENTS; k++)
        sqlite3_finalize(db->statements[k]);
    memset(db->statements, 0, sizeof db->statements);
    sqlite3_close(db->connection);
    db->connection = NULL;
}

bool database_connect(database *db, problem *why) {
    if (db->connection)
        return true;
    if (pd_seconds() < db->retry_at) {
        *why = db->refusal;
        return false;
    }
    bool open = open_file(db, why) && check_header(db, why) && check_identity(db, why) &&
                sql_execute(db, connect_sql, why);
    for (int k = 0; open && k < STATEMENTS; k++)
        open = sql_prepare(db, statement_sql[k], &db->statements[k], why);
    db->fault = open ? FAULT_NONE : db->fault;
    if (!open) {
        disconnect(db);
        db->retry_at = db->fault == FAULT_LOCKED ? pd_seconds() + RETRY_SECONDS : 0;
        db->refusal = *why;
    }
    return open;
}

void sql_recover(database *db) {
    if (db->connection && db->fault == FAULT_LOCKED)
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    else
        disconnect(db);
}

// This is SQLite's own way, and is safe while others have the file open. A first statement tells
// the connection that the file is in WAL mode, if it still can.
bool database_reset(database *db, problem *why) {
    disconnect(db);
    db->retry_at = 0;
    bool reset = open_file(db, why) && check_header(db, why);
    if (reset) {
        sqlite3_exec(db->connection, "SELECT count(*) FROM sqlite_master", NULL, NULL, NULL);
        sqlite3_db_config(db->connection, SQLITE_DBCONFIG_RESET_DATABASE, 1, NULL);
        reset = sql_execute(db, "VACUUM", why);
    }
    disconnect(db);
    return reset && database_connect(db, why);
}

database *database_create(const char *path, size_t limit) {
    database *db = ALLOCATE(database, 1);
    *db = (database){path, limit};
    return db;
}

database_fault database_last_fault(const database *db) {
    return db->fault;
}

void database_destroy(database *db) {
    disconnect(db);
    free(db);
}
