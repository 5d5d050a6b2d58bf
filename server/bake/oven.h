// Runs a stream of one planet's resources through the store, a few at a time, and shows progress.
#ifndef OVEN_H
#define OVEN_H

#include "server/api/resource.h"
#include "server/bake/site.h"

typedef struct {
    service *service;
    const planet *world;
    const bake_site *site; // for files; or NULL, to fill the cache
    int shard, shards;     // counted from 0
    double expected;       // tiles
} oven_options;

typedef struct oven oven;

// Until it is closed, SIGINT, SIGTERM and SIGHUP only stop new work, unless one comes twice.
oven *oven_open(oven_options options);

// Paths are under the planet's URL. This skips one of another shard, or whose file is there, and
// may wait for room. False once any has failed.
bool oven_add(oven *o, const char *path);

// Keeps the first cause only. It is safe from any thread.
void oven_fail(oven *o, const problem *why);

// Waits for all that was added. False if any has failed.
bool oven_drain(oven *o);

// Waits for the rest, and for the last commit. After a signal, it then ends the process by that.
bool oven_close(oven *o, problem *why);

// One resource, at once. The caller releases it.
blob *oven_fetch(const oven_options *options, const char *path, bool gzip, problem *why);

bool oven_parse(const oven_options *options, const char *path, resource *out, problem *why);
bool oven_is_in_shard(const oven_options *options, const char *path);

#endif
