// Buffers the lines of the access log, and writes them from a thread. `lock` guards `waiting`. The
// file is opened anew for each write, so it can be rotated at any time.
#include "server/http/access_log.h"

#include "server/base/alloc.h"
#include "server/base/json_writer.h"
#include "server/base/thread.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

constexpr double WRITE_INTERVAL_SECONDS = 0.1;
constexpr double CLOSE_TIMEOUT_SECONDS = 1.0;
constexpr size_t MAX_WAITING_BYTES = 8 * MEGABYTE;

struct access_log {
    pthread_mutex_t lock;
    buffer waiting;
    const char *path;
    bool failing;
    ticker *writer;
};

static bool append(const char *path, const buffer *lines, problem *why) {
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "ae");
    bool written = file && (!lines->size || fwrite(lines->bytes, lines->size, 1, file) == 1);
    return (file && (file == stdout ? fflush(file) : fclose(file)) == 0 && written) ||
           FAIL(why, "access_log: cannot write %s: %s", path, strerror(errno));
}

static void write_waiting(void *context) {
    access_log *log = context;
    pthread_mutex_lock(&log->lock);
    buffer lines = log->waiting;
    log->waiting = (buffer){};
    pthread_mutex_unlock(&log->lock);
    if (!lines.size)
        return;
    problem why;
    bool failed = !append(log->path, &lines, &why);
    if (failed && !log->failing)
        log_line("%s", why.detail);
    log->failing = failed;
    deallocate(lines.bytes);
}

access_log *access_log_open(const char *path, problem *why) {
    if (!append(path, &(buffer){}, why))
        return nullptr;
    access_log *log = ALLOCATE(access_log, 1);
    pthread_mutex_init(&log->lock, nullptr);
    log->path = path;
    log->writer = ticker_start("access log", WRITE_INTERVAL_SECONDS, write_waiting, log);
    return log;
}

bool access_log_close(access_log *log) {
    if (log && !ticker_stop(log->writer, CLOSE_TIMEOUT_SECONDS))
        return false;
    deallocate(log);
    return true;
}

bool access_log_add(access_log *log, access_entry entry) {
    char now[sizeof "2000-01-01T00:00:00Z"];
    strftime(now, sizeof now, "%FT%TZ", gmtime_r(&(time_t){time(nullptr)}, &(struct tm){}));
    buffer line = {};
    json_raw(&line, nullptr, "{\"time\":\"%s\"", now);
    json_string(&line, "client", "%s", entry.client);
    json_string(&line, "method", "%s", entry.method);
    json_string(&line, "url", "%s%s", entry.path, entry.query);
    json_number(&line, "status", entry.status);
    json_number(&line, "bytes", (double)entry.bytes);
    json_decimal(&line, "seconds", entry.seconds);
    buffer_text(&line, "}\n");
    pthread_mutex_lock(&log->lock);
    bool room = log->waiting.size < MAX_WAITING_BYTES;
    if (room)
        buffer_append(&log->waiting, line.bytes, line.size);
    pthread_mutex_unlock(&log->lock);
    deallocate(line.bytes);
    return room;
}
