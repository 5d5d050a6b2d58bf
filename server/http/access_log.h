// One line of JSON for each request. Network threads only gather them; another thread writes.
#ifndef ACCESS_LOG_H
#define ACCESS_LOG_H

#include "server/base/problem.h"

#include <stddef.h>

typedef struct access_log access_log;

// "-" is standard output. The path must outlive the log.
access_log *access_log_open(const char *path, problem *why);

// Writes what is left first. False if that takes over a second, as into a pipe that no one reads,
// and the log's thread is then still running. Accepts null.
bool access_log_close(access_log *log);

typedef struct {
    const char *client, *method;
    const char *path;
    const char *query; // of the known parameters only, so that it never holds a key
    unsigned status;
    size_t bytes;
    double seconds;
} access_entry;

// False if the line was dropped, because too many wait to be written.
bool access_log_add(access_log *log, access_entry entry);

#endif
