// Runs a stream of one planet's resources through the store, a few at a time, and shows progress.
#ifndef OVEN_H
#define OVEN_H

#include "server/api/resource.h"

typedef struct {
    service *service;
    const planet *world;
    const char *folder; // for files; or NULL, to fill the cache
    int shard, shards;  // counted from 0
    double expected;    // tiles
} oven_options;

typedef struct oven oven;

oven *oven_open(oven_options options);

// Paths are under the planet's URL. This skips one of another shard, or whose file is there, and
// may wait for room. False once any has failed.
bool oven_add(oven *o, const char *path);

// Keeps the first cause only. It is safe from any thread.
void oven_fail(oven *o, const problem *why);

// Waits for the rest, and for the last commit.
bool oven_close(oven *o, problem *why);

// One resource, at once. The caller releases it.
blob *oven_fetch(const oven_options *options, const char *path, bool gzip, problem *why);

// Writes a file that is never seen half done. A query at the end of its name is left off.
bool oven_save(const char *folder, const char *name, const void *bytes, size_t size, problem *why);

#endif
