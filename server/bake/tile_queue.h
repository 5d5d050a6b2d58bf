// Runs a stream of one planet's resources through the store, a few at a time, and shows progress.
#ifndef TILE_QUEUE_H
#define TILE_QUEUE_H

#include "server/bake/bake_context.h"

typedef struct tile_queue tile_queue;

// The context must outlive the queue. Until the queue is closed, SIGINT, SIGTERM and SIGHUP only
// stop new work, unless one comes twice.
tile_queue *tile_queue_open(const bake_context *bake, double expected_tiles);

// Queues the tile at a path under the planet's URL, unless it belongs to another shard or its file
// exists. Waits while the queue is full. Returns false after a failure or a signal.
bool tile_queue_add(tile_queue *queue, const char *path);

// Puts bytes that the caller has made into the cache, and takes over the buffer. They must be what
// the daemon would answer at that path. Every shard stores them, and they do not count as a tile.
// It waits and returns as tile_queue_add does.
bool tile_queue_add_bytes(tile_queue *queue, const char *path, buffer *bytes);

// Fails the bake. Only the first cause is kept. Any thread may call this.
void tile_queue_fail(tile_queue *queue, const problem *why);

// Waits for all that was added. Returns false if any of it failed.
bool tile_queue_drain(tile_queue *queue);

// Waits for all that was added and for the cache's last commit, prints a summary, and frees the
// queue. If a signal stopped the bake, this raises it again to end the process.
bool tile_queue_close(tile_queue *queue, problem *why);

#endif
