// Turns the paths of a bake into calls of the API, and divides them among shards.
#include "server/bake/bake_context.h"

#include <string.h>
#include <xxhash.h>

bool bake_context_parse(const bake_context *bake, const char *path, api_call *out, problem *why) {
    return call_parse_under(bake->service, bake->served, path, strlen(path), out, why);
}

blob *bake_context_fetch(const bake_context *bake, const char *path, problem *why) {
    api_call call;
    blob *body = bake_context_parse(bake, path, &call, why)
                     ? call_await(&call, bake_context_form(bake, &call), why)
                     : nullptr;
    call_release(&call);
    return body;
}

bool bake_context_is_in_shard(const bake_context *bake, const char *path) {
    return XXH3_64bits(path, strlen(path)) % (uint64_t)bake->shards == (uint64_t)bake->shard;
}
