// planetd's generator as a library: from a definition to the bytes of any URL under a planet, with
// no server, cache or thread of its own.
//
//     definition -> planet -> job -> bytes
//
// A call that can fail returns NULL or PD_FAILED, and fills in `error`. That includes running out
// of memory. Definitions and planets never change, so any number of threads may share them. A job
// or a scratch belongs to one thread at a time. Every function that releases something accepts
// NULL.
#ifndef PLANETD_GENERATOR_H
#define PLANETD_GENERATOR_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int status;       // as in HTTP: 4xx for bad input, and 503 if cancelled or short of memory
    char detail[768]; // the cause, in words for whoever gave the input
} pd_error;

// A planet as its file states it. It is cheap to make, apart from reading any rasters.
typedef struct pd_definition pd_definition;

// `json` is the text of one planet. The files that it names are looked for beside `path`, which is
// that of the file that held the text, or "" for the working folder.
pd_definition *pd_definition_parse(const char *json, size_t size, const char *path,
                                   pd_error *error);

// Both strings live as long as the definition. Equal versions give equal bytes for every path.
const char *pd_definition_id(const pd_definition *definition);
const char *pd_definition_version(const pd_definition *definition);

void pd_definition_release(pd_definition *definition);

// A planet that is ready to make tiles. Preparing one with plates and rivers takes tenths of a
// second.
typedef struct pd_planet pd_planet;

// The definition may be released afterwards.
pd_planet *pd_planet_prepare(pd_definition *definition, pd_error *error);
void pd_planet_release(pd_planet *prepared);

// Working memory for jobs. Keep one for each thread.
typedef struct pd_scratch pd_scratch;

pd_scratch *pd_scratch_create(pd_error *error);
void pd_scratch_release(pd_scratch *scratch);

// The making of one answer.
typedef struct pd_job pd_job;

typedef struct {
    const char *path; // under the planet's URL, with any query, such as "mesh/0/2/1/3.glb?water=0"
    const void *body; // of a POST, or NULL for a GET
    size_t body_size;
    // Long jobs call this now and then, and fail once it is true. It may be NULL.
    bool (*is_cancelled)(void *context);
    void *context;
} pd_request;

// The planet and the request's body must outlive the job.
pd_job *pd_job_create(const pd_planet *prepared, const pd_request *request, pd_error *error);

typedef enum { PD_DONE, PD_MORE, PD_FAILED } pd_progress;

// Does the next part of the work. Call it again, from any thread, for as long as it returns
// PD_MORE, and not after that. A tile takes one step, and a long query one for each hundredth of a
// second.
pd_progress pd_job_step(pd_job *job, pd_scratch *scratch, pd_error *error);

// Such as "image/png". The string is static.
const char *pd_job_media_type(const pd_job *job);

// After PD_DONE, hands over the answer, which the caller releases with free().
void *pd_job_take_result(pd_job *job, size_t *size);

void pd_job_release(pd_job *job);

#ifdef __cplusplus
}
#endif

#endif
