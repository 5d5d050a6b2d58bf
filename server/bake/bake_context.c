// Turns the paths of a bake into calls of the API, and divides them among shards.
#include "server/bake/bake_context.h"

#include <string.h>
#include <xxhash.h>

bool bake_job_parse(const bake_job *job, const char *path, api_call *out, problem *why) {
    return call_parse_under(job->service, job->served, path, strlen(path), out, why);
}

blob *bake_job_fetch(const bake_job *job, const char *path, problem *why) {
    api_call call;
    blob *body = bake_job_parse(job, path, &call, why)
                     ? call_await(&call, bake_job_form(job, &call), why)
                     : nullptr;
    call_release(&call);
    return body;
}

bool bake_job_is_in_shard(const bake_job *job, const char *path) {
    return XXH3_64bits(path, strlen(path)) % (uint64_t)job->shards == (uint64_t)job->shard;
}
