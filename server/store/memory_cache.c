// A hash table of cached replies, with a list that orders them by last use.
#include "server/store/memory_cache.h"

#include "server/base/alloc.h"

#include <string.h>

typedef struct memory_entry {
    hash_table_node node; // first, so that a node is its entry
    TAILQ_ENTRY(memory_entry) age;
    blob *forms[FORMS];
    char key[];
} memory_entry;

void memory_cache_init(memory_cache *cache, size_t limit) {
    *cache = (memory_cache){.entries = hash_table_create(), .limit = limit};
    TAILQ_INIT(&cache->by_age);
}

static void evict_down_to(memory_cache *cache, size_t limit) {
    memory_entry *next = TAILQ_FIRST(&cache->by_age);
    while (next && cache->byte_count > limit) {
        memory_entry *oldest = next;
        next = TAILQ_NEXT(oldest, age);
        TAILQ_REMOVE(&cache->by_age, oldest, age);
        hash_table_remove(&cache->entries, &oldest->node);
        for (int f = 0; f < FORMS; f++)
            blob_release(oldest->forms[f]);
        deallocate(oldest);
    }
}

void memory_cache_destroy(memory_cache *cache) {
    evict_down_to(cache, 0);
    hash_table_destroy(&cache->entries);
}

// Finds the key's entry, and marks it as the most recently used.
static memory_entry *touch(memory_cache *cache, const char *key) {
    memory_entry *entry = (memory_entry *)hash_table_find(&cache->entries, key);
    if (entry) {
        TAILQ_REMOVE(&cache->by_age, entry, age);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, age);
    }
    return entry;
}

blob *memory_cache_find(memory_cache *cache, const char *key, form wanted) {
    memory_entry *entry = touch(cache, key);
    return entry && entry->forms[wanted] ? blob_retain(entry->forms[wanted]) : nullptr;
}

void memory_cache_insert(memory_cache *cache, const char *key, form given, blob *body) {
    memory_entry *entry = touch(cache, key);
    if (!entry) {
        size_t size = strlen(key) + 1;
        entry = allocate(sizeof *entry + size);
        hash_table_insert(&cache->entries, &entry->node, memcpy(entry->key, key, size));
        TAILQ_INSERT_TAIL(&cache->by_age, entry, age);
    }
    if (!entry->forms[given])
        entry->forms[given] = blob_retain(body);
    evict_down_to(cache, cache->limit);
}
