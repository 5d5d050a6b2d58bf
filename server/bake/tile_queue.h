// Runs a stream of one planet's resources through the store, a few at a time, and shows progress.
#ifndef TILE_QUEUE_H
#define TILE_QUEUE_H

#include "server/bake/bake_context.h"

typedef struct bake_queue bake_queue;

// The job must outlive the queue. Until the queue is closed, SIGINT, SIGTERM and SIGHUP only stop
// new work, unless one comes twice.
bake_queue *bake_queue_open(const bake_job *job, double expected_tiles);

// Queues the tile at a path under the planet's URL, unless it belongs to another shard or its file
// exists. Waits while the queue is full. Returns false after a failure or a signal.
bool bake_queue_add(bake_queue *queue, const char *path);

// Puts bytes that the caller has made into the cache, and takes over the buffer. They must be what
// the daemon would answer at that path. Every shard stores them, and they do not count as a tile.
// It waits and returns as bake_queue_add does.
bool bake_queue_add_bytes(bake_queue *queue, const char *path, buffer *bytes);

// Fails the bake. Only the first cause is kept. Any thread may call this.
void bake_queue_fail(bake_queue *queue, const problem *why);

// Waits for all that was added. Returns false if any of it failed.
bool bake_queue_drain(bake_queue *queue);

// Waits for all that was added and for the cache's last commit, prints a summary, and frees the
// queue. If a signal stopped the bake, this raises it again to end the process.
bool bake_queue_close(bake_queue *queue, problem *why);

#endif
