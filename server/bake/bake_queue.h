// Runs a stream of one planet's resources through the store, a few at a time, and shows progress.
#ifndef BAKE_QUEUE_H
#define BAKE_QUEUE_H

#include "server/api/call.h"
#include "server/bake/site.h"

typedef struct {
    service *service;
    served_planet *served;
    const bake_site *site; // for files; or NULL, to fill the cache
    int shard, shards;     // counted from 0
    double expected;       // tiles
} bake_queue_options;

typedef struct bake_queue bake_queue;

// Until it is closed, SIGINT, SIGTERM and SIGHUP only stop new work, unless one comes twice.
bake_queue *bake_queue_open(bake_queue_options options);

// Paths are under the planet's URL. This skips one of another shard, or whose file is there, and
// may wait for room. False once any has failed.
bool bake_queue_add(bake_queue *o, const char *path);

// Keeps the first cause only. It is safe from any thread.
void bake_queue_fail(bake_queue *o, const problem *why);

// Waits for all that was added. False if any has failed.
bool bake_queue_drain(bake_queue *o);

// Waits for the rest, and for the last commit. After a signal, it then ends the process by that.
bool bake_queue_close(bake_queue *o, problem *why);

// One resource, at once. The caller releases it.
blob *bake_queue_fetch(const bake_queue_options *options, const char *path, bool gzip,
                       problem *why);

bool bake_queue_parse(const bake_queue_options *options, const char *path, api_call *out,
                      problem *why);
bool bake_queue_is_in_shard(const bake_queue_options *options, const char *path);

#endif
