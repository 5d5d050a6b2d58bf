#include "server/store/memory.h"

#include "server/base/alloc.h"

#include <string.h>

typedef struct memory_entry {
    table_node node; // first, so that a node is its entry
    TAILQ_ENTRY(memory_entry) age;
    blob *forms[FORMS];
    char key[];
} memory_entry;

void memory_init(memory *cache, size_t limit) {
    *cache = (memory){.entries = table_create(), .limit = limit};
    TAILQ_INIT(&cache->by_age);
}

static void evict_down_to(memory *cache, size_t limit) {
    memory_entry *next = TAILQ_FIRST(&cache->by_age);
    while (next && cache->ledger > limit) {
        memory_entry *oldest = next;
        next = TAILQ_NEXT(oldest, age);
        TAILQ_REMOVE(&cache->by_age, oldest, age);
        table_remove(&cache->entries, &oldest->node);
        for (int f = 0; f < FORMS; f++)
            blob_release(oldest->forms[f]);
        deallocate(oldest);
    }
}

void memory_destroy(memory *cache) {
    evict_down_to(cache, 0);
    table_destroy(&cache->entries);
}

static memory_entry *touch(memory *cache, const char *key) {
    memory_entry *entry = (memory_entry *)table_find(&cache->entries, key);
    if (entry) {
        TAILQ_REMOVE(&cache->by_age, entry, age);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, age);
    }
    return entry;
}

blob *memory_find(memory *cache, const char *key, form wanted) {
    memory_entry *entry = touch(cache, key);
    return entry && entry->forms[wanted] ? blob_retain(entry->forms[wanted]) : NULL;
}

void memory_insert(memory *cache, const char *key, form given, blob *body) {
    memory_entry *entry = touch(cache, key);
    if (!entry) {
        size_t size = strlen(key) + 1;
        entry = allocate(sizeof *entry + size);
        table_insert(&cache->entries, &entry->node, memcpy(entry->key, key, size));
        TAILQ_INSERT_TAIL(&cache->by_age, entry, age);
    }
    if (!entry->forms[given])
        entry->forms[given] = blob_retain(body);
    evict_down_to(cache, cache->limit);
}
