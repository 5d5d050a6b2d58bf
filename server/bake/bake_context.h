// What all parts of one bake share: the planet, where its tiles go, and which shard of them to
// make.
#ifndef BAKE_CONTEXT_H
#define BAKE_CONTEXT_H

#include "server/api/call.h"
#include "server/bake/output_folder.h"

typedef struct {
    service *service;
    served_planet *served;
    const output_folder *folder; // or null to fill the cache
    int shard, shards;           // `shard` counts from 0
} bake_context;

// Each of these takes a path under the planet's URL.

// Release `out` whatever the result.
bool bake_context_parse(const bake_context *bake, const char *path, api_call *out, problem *why);

// Waits for one resource, in the form in which this bake stores it. The caller releases it.
blob *bake_context_fetch(const bake_context *bake, const char *path, problem *why);

bool bake_context_is_in_shard(const bake_context *bake, const char *path);

// Files are plain, and the cache holds compressed bytes.
static inline form bake_context_form(const bake_context *bake, const api_call *call) {
    return call_form(call, !bake->folder);
}

#endif
