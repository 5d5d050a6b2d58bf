// Reads the headers of SQLite's database, journal and write-ahead log files. The layouts are those
// of https://www.sqlite.org/fileformat2.html.
#include "server/store/database_detect.h"

#include "server/base/alloc.h"
#include "server/base/buffer.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint32_t magic[2], records, nonce, original_pages;
} journal_header;

typedef struct {
    uint32_t magic, format, page_size, checkpoint, salt[2], checksum[2];
} wal_header;

typedef struct {
    uint32_t page, pages_after_commit, salt[2], checksum[2];
} frame_header;

static bool is_sqlite(const database_header *header) {
    return memcmp(header->magic, "SQLite format 3", sizeof header->magic) == 0;
}

static bool is_cache(const database_header *header) {
    return is_sqlite(header) && ntohl(header->application_id) == APPLICATION_ID;
}

bool database_check_header(const database_header *header, problem *why) {
    if (!is_sqlite(header))
        return FAIL(why, "file is not a database");
    if (!is_cache(header))
        return FAIL(why, "a SQLite file, but not a planetd cache");
    return ntohl(header->user_version) == SCHEMA_VERSION ||
           FAIL(why, "has schema version %u, and this planetd knows only version %d",
                ntohl(header->user_version), SCHEMA_VERSION);
}

static bool read_at(int file, void *bytes, size_t size, size_t offset) {
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

// The journal of a file's first transaction holds no pages, so nothing is lost with it.
static bool journal_is_foreign(int file) {
    journal_header header;
    return read_at(file, &header, sizeof header, 0) && header.original_pages != 0;
}

// A cache that is deleted after a crash leaves its write-ahead log behind. A copy of page 1 in the
// log tells whose it is. A log that has frames but no such copy counts as foreign.
static bool wal_is_foreign(int file) {
    wal_header header;
    if (!read_at(file, &header, sizeof header, 0))
        return false;
    struct {
        frame_header frame;
        database_header content;
    } entry;
    size_t offset = sizeof header;
    while (read_at(file, &entry, sizeof entry, offset)) {
        if (ntohl(entry.frame.page) == 1)
            return !is_cache(&entry.content);
        offset += sizeof entry.frame + ntohl(header.page_size);
    }
    return offset > sizeof header;
}

static bool starts_as_cache(int file) {
    database_header header;
    return read_at(file, &header, sizeof header, 0) && is_cache(&header);
}

// Applies a test to the file that is named by a path and a suffix. False if it cannot be opened.
static bool test_file(const char *path, const char *suffix, bool (*test)(int file)) {
    buffer name = {};
    buffer_format(&name, "%s%s", path, suffix);
    int file = open((char *)name.bytes, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    deallocate(name.bytes);
    if (file < 0)
        return false;
    bool result = test(file);
    close(file);
    return result;
}

// SQLite follows symbolic links before it names a journal or a log. The caller frees the result.
static char *resolve_links(const char *path) {
    char *resolved = realpath(path, nullptr);
    return resolved ? resolved : must(strdup(path));
}

static bool is_missing_or_empty(const char *path) {
    struct stat file;
    return stat(path, &file) != 0 || file.st_size == 0;
}

bool database_check_path(const char *path, problem *why) {
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return FAIL(why, "not a regular file");
    if (!is_missing_or_empty(path))
        return true;
    char *resolved = resolve_links(path);
    const char *foreign = test_file(resolved, "-journal", journal_is_foreign) ? "-journal"
                          : test_file(resolved, "-wal", wal_is_foreign)       ? "-wal"
                                                                              : nullptr;
    // Another planetd may have created the cache meanwhile, and then these files are that one's.
    bool usable =
        !foreign || !is_missing_or_empty(path) ||
        FAIL(why, "%s%s belongs to a database that is not a planetd cache", resolved, foreign);
    deallocate(resolved);
    return usable;
}

bool database_owns_file(const char *path) {
    char *resolved = resolve_links(path), *suffix = strrchr(resolved, '-');
    bool part = test_file(resolved, "", starts_as_cache);
    if (!part && suffix && (strcmp(suffix, "-wal") == 0 || strcmp(suffix, "-shm") == 0)) {
        *suffix = '\0';
        part = test_file(resolved, "", starts_as_cache);
    }
    deallocate(resolved);
    return part;
}
