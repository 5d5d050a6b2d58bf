// Opens the cache file, creates it, and empties it when it is damaged. The helpers that run SQL and
// classify its errors are here too.
#include "server/store/database_internal.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/base/folders.h"
#include "server/base/thread.h"
#include "server/store/database_detect.h"

#include <string.h>
#include <unistd.h>

#define PAGE_SIZE 16384
#define QUOTE(text) #text
#define SQL_NUMBER(macro) QUOTE(macro)

enum { BUSY_TIMEOUT_MS = 1000, PRIMARY_CODE_MASK = 0xff };

// The write-ahead log is checkpointed at this fraction of the file's limit, within these bounds.
enum { WAL_DIVISOR = 8, MIN_WAL_PAGES = 32, MAX_WAL_PAGES = 512 };

// clang-format off
// page_size and auto_vacuum count only before the first write.
static const char create_sql[] =
    "PRAGMA page_size = " SQL_NUMBER(PAGE_SIZE) ";"
    "PRAGMA auto_vacuum = INCREMENTAL;"
    "CREATE TABLE tiles (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE,"
    "  size INTEGER NOT NULL, crc INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL);"
    "PRAGMA application_id = " SQL_NUMBER(APPLICATION_ID) ";"
    "PRAGMA user_version = " SQL_NUMBER(SCHEMA_VERSION) ";";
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

static ssize_t write_and_offer_cpu(int file, const void *bytes, size_t size, off_t at) {
    offer_cpu();
    return pwrite(file, bytes, size, at);
}

// A checkpoint writes for many milliseconds, during which a network thread on the same core would
// wait. SQLite has no callback there, but lets a program replace its system calls.
[[gnu::constructor]] static void hook_writes(void) {
    sqlite3_vfs *files = sqlite3_vfs_find(nullptr);
    files->xSetSystemCall(files, "pwrite64", (sqlite3_syscall_ptr)write_and_offer_cpu);
}

// Our SQL is valid, so SQLITE_ERROR means that the file's schema has been changed or damaged.
bool sql_explain(database *db, problem *why) {
    int code = sqlite3_errcode(db->connection) & PRIMARY_CODE_MASK;
    int cause = sqlite3_system_errno(db->connection);
    bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
    db->fault = damaged ? FAULT_DAMAGED : code == SQLITE_BUSY ? FAULT_LOCKED : FAULT_UNUSABLE;
    bool has_system_cause = cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
    return FAIL_WITH(why, STATUS_UNAVAILABLE, "%s%s%s", sqlite3_errmsg(db->connection),
                     has_system_cause ? ": " : "", has_system_cause ? strerror(cause) : "");
}

bool sql_execute(database *db, const char *sql, problem *why) {
    return sqlite3_exec(db->connection, sql, nullptr, nullptr, nullptr) == SQLITE_OK ||
           sql_explain(db, why);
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
    return sqlite3_prepare_v2(db->connection, sql, -1, statement, nullptr) == SQLITE_OK ||
           sql_explain(db, why);
}

// This goes through SQLite's own descriptor, because closing another would drop the process's
// locks. A file is empty if not even its first byte can be read.
static bool check_header(database *db, bool *empty, problem *why) {
    sqlite3_file *file;
    database_header header = {};
    sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    *empty = file->pMethods->xRead(file, &header, 1, 0) == SQLITE_IOERR_SHORT_READ;
    if (*empty)
        return true;
    int result = file->pMethods->xRead(file, &header, sizeof header, 0);
    if (result != SQLITE_OK && result != SQLITE_IOERR_SHORT_READ)
        return FAIL_WITH(why, STATUS_UNAVAILABLE, "%s", sqlite3_errstr(result));
    if (database_check_header(&header, why))
        return true;
    db->fault = FAULT_FOREIGN;
    return false;
}

// Copies an empty cache over the file in one transaction, so that no other process, and no crash,
// ever finds content there without the application id. Copying no pages takes the write lock, under
// which the header is read again: another process may have been first.
static bool write_empty_cache(database *db, bool replace, problem *why) {
    sqlite3 *empty_cache;
    sqlite3_open(":memory:", &empty_cache);
    sqlite3_exec(must(empty_cache), create_sql, nullptr, nullptr, nullptr);
    sqlite3_backup *copy = must(sqlite3_backup_init(db->connection, "main", empty_cache, "main"));
    bool empty = false, locked = sqlite3_backup_step(copy, 0) == SQLITE_OK;
    bool allowed = !locked || check_header(db, &empty, why);
    if (locked && allowed && (empty || replace))
        sqlite3_backup_step(copy, -1);
    bool written = sqlite3_backup_finish(copy) == SQLITE_OK || sql_explain(db, why);
    sqlite3_close(empty_cache);
    return allowed && written;
}

// When two processes switch a new file to WAL mode at once, SQLite fails one without waiting.
static bool configure(database *db, problem *why) {
    double deadline = pd_seconds() + BUSY_TIMEOUT_MS / 1000.0;
    while (!sql_execute(db, connect_sql, why)) {
        if (db->fault != FAULT_LOCKED || pd_seconds() > deadline)
            return false;
        sqlite3_sleep(1);
    }
    return true;
}

// Checkpoints the write-ahead log. Overlapping readers can keep a passive checkpoint from ever
// resetting the log, so at twice the threshold this waits for them.
static int after_commit(void *context, sqlite3 *connection, const char *name, int pages) {
    const database *db = context;
    size_t threshold = db->limit / PAGE_SIZE / WAL_DIVISOR;
    threshold = threshold < MIN_WAL_PAGES   ? MIN_WAL_PAGES
                : threshold > MAX_WAL_PAGES ? MAX_WAL_PAGES
                                            : threshold;
    if ((size_t)pages >= threshold)
        sqlite3_wal_checkpoint_v2(connection, name,
                                  (size_t)pages >= 2 * threshold ? SQLITE_CHECKPOINT_RESTART
                                                                 : SQLITE_CHECKPOINT_PASSIVE,
                                  nullptr, nullptr);
    return SQLITE_OK;
}

// Unless the file is a cache or is empty, this fails before SQLite has read any of it.
static bool open_file(database *db, bool *empty, problem *why) {
    db->fault = FAULT_FOREIGN;
    if (!database_check_path(db->path, why))
        return false;
    db->fault = FAULT_UNUSABLE;
    if (!make_folders(db->path, why))
        return false;
    // "./" keeps names such as ":memory:" and "file:x" plain file names.
    char *name = must(sqlite3_mprintf("%s%s", *db->path == '/' ? "" : "./", db->path));
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int result = sqlite3_open_v2(name, &db->connection, flags, nullptr);
    sqlite3_free(name);
    if (result != SQLITE_OK)
        return sql_explain(db, why);
    sqlite3_busy_timeout(db->connection, BUSY_TIMEOUT_MS);
    sqlite3_wal_hook(db->connection, after_commit, db);
    return check_header(db, empty, why);
}

static void disconnect(database *db) {
    for (int k = 0; k < STATEMENTS; k++)
        sqlite3_finalize(db->statements[k]);
    memset(db->statements, 0, sizeof db->statements);
    sqlite3_close(db->connection);
    db->connection = nullptr;
}

static bool prepare_statements(database *db, problem *why) {
    for (int k = 0; k < STATEMENTS; k++)
        if (!sql_prepare(db, statement_sql[k], &db->statements[k], why))
            return false;
    return true;
}

bool database_connect(database *db, problem *why) {
    if (db->connection)
        return true;
    bool empty;
    bool open = open_file(db, &empty, why) && (!empty || write_empty_cache(db, false, why)) &&
                configure(db, why) && prepare_statements(db, why);
    if (open)
        db->fault = FAULT_NONE;
    else
        disconnect(db);
    return open;
}

void sql_recover(database *db) {
    if (db->connection && db->fault == FAULT_LOCKED)
        sqlite3_exec(db->connection, "ROLLBACK", nullptr, nullptr, nullptr);
    else
        disconnect(db);
}

// This is safe while others have the file open. A first statement tells the connection that the
// file is in WAL mode, if it still can, and the flag makes SQLite overlook the damage.
bool database_reset(database *db, problem *why) {
    disconnect(db);
    db->limit_recorded = false;
    bool reset = open_file(db, &(bool){false}, why);
    if (reset) {
        sqlite3_exec(db->connection, "SELECT count(*) FROM sqlite_master", nullptr, nullptr,
                     nullptr);
        sqlite3_db_config(db->connection, SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr);
        reset = write_empty_cache(db, true, why);
    }
    disconnect(db);
    return reset && database_connect(db, why);
}

database *database_create(const char *path, size_t limit) {
    database *db = ALLOCATE(database, 1);
    *db = (database){.path = path, .configured_limit = limit, .limit = limit};
    return db;
}

database_fault database_last_fault(const database *db) {
    return db->fault;
}

void database_destroy(database *db) {
    disconnect(db);
    deallocate(db);
}
