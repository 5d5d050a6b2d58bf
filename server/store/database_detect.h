// Tells a cache from any other file by its bytes alone. SQLite must not be asked, because even a
// read may roll back a journal, or merge and delete a write-ahead log.
#ifndef DATABASE_DETECT_H
#define DATABASE_DETECT_H

#include "server/base/problem.h"

#include <stdint.h>

#define APPLICATION_ID 1347178052 // "PLND"
#define SCHEMA_VERSION 1

// The start of a SQLite file, padded with zeros. Its numbers are big-endian.
typedef struct {
    char magic[16];
    uint8_t layout[44];
    uint32_t user_version, incremental_vacuum, application_id;
} database_header;

// Fails unless the header is that of a cache whose schema is known.
bool database_check_header(const database_header *header, problem *why);

// Fails if the path is no regular file, or if it is missing or empty and another database's journal
// or log lies beside it. SQLite would delete those.
bool database_check_path(const char *path, problem *why);

// Whether this is a cache of any schema, or the log or the index of one. The process must have no
// cache open, because closing a file drops all its locks on that file.
bool database_owns_file(const char *path);

#endif
