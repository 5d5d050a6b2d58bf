// The memory cache of ready replies, which evicts the least recently used. It has no lock of its
// own.
#ifndef MEMORY_CACHE_H
#define MEMORY_CACHE_H

#include "server/store/blob.h"
#include "server/store/hash_table.h"

#include <sys/queue.h>

// The encodings of a reply. Each is cached just as it is sent, so a hit never compresses or
// inflates.
typedef enum { FORM_PLAIN, FORM_GZIP, FORMS } form;

typedef struct {
    hash_table entries;
    TAILQ_HEAD(, memory_entry) by_age;
    size_t limit;
    atomic_size_t byte_count; // of all live blobs, in this cache or not
} memory_cache;

void memory_cache_init(memory_cache *cache, size_t limit);
void memory_cache_destroy(memory_cache *cache);

// Returns a new reference, or null.
blob *memory_cache_find(memory_cache *cache, const char *key, form wanted);

// Retains the blob, then evicts until `byte_count` is within the limit or nothing is left.
void memory_cache_insert(memory_cache *cache, const char *key, form given, blob *body);

#endif
