// What one job has made or found, and each form of it that has been asked for.
#ifndef JOB_RESULT_H
#define JOB_RESULT_H

#include "server/base/alloc.h"
#include "server/base/arena.h"
#include "server/base/problem.h"
#include "server/store/memory_cache.h"

// A larger body goes to a temporary file, so that it cannot crowd tiles out of memory.
constexpr size_t MAX_IN_MEMORY = 16 * MEGABYTE;

// The limit on the total size of the temporary files that are still being read.
constexpr size_t MAX_SPOOLED = 4096 * MEGABYTE;

// How much room the results of one store take, in memory and in temporary files.
typedef struct {
    atomic_size_t *in_memory;  // the bytes of all blobs in memory
    size_t memory_limit;       // past which even small answers go to temporary files
    atomic_size_t spooled;     // the bytes of all blobs in temporary files
    atomic_bool spool_failing; // whether the last attempt to use such a file failed
} result_storage;

typedef struct {
    result_storage *storage;
    bool compressible;
    blob *record; // the zlib stream, as SQLite holds it
    blob *forms[FORMS];
} job_result;

// Takes over the buffer as the plain form.
void job_result_adopt(job_result *result, buffer *plain);

// Makes the record from the plain form, unless it is there. False if memory is short.
bool job_result_make_record(job_result *result, arena *scratch, problem *why);

// Makes a form that it lacks. False if memory is short, or the record does not inflate.
bool job_result_make(job_result *result, form wanted, arena *scratch, problem *why);

void job_result_release(job_result *result);

#endif
