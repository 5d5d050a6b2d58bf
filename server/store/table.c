#include "server/store/table.h"

#include "server/base/alloc.h"

#include <string.h>
#include <sys/random.h>
#include <xxhash.h>

enum { FIRST_BUCKET_COUNT = 1024 };

table table_create(void) {
    table t = {allocate(FIRST_BUCKET_COUNT * sizeof(table_node *)), FIRST_BUCKET_COUNT};
    if (getentropy(&t.seed, sizeof t.seed) != 0)
        abort();
    return t;
}

void table_destroy(table *t) {
    deallocate(t->buckets);
}

static uint64_t hash_of(const table *t, const char *key) {
    return XXH3_64bits_withSeed(key, strlen(key), t->seed);
}

static table_node **bucket_of(const table *t, uint64_t hash) {
    return &t->buckets[hash & (t->bucket_count - 1)];
}

table_node *table_find(const table *t, const char *key) {
    uint64_t hash = hash_of(t, key);
    table_node *node = *bucket_of(t, hash);
    while (node && (node->hash != hash || strcmp(node->key, key) != 0))
        node = node->next;
    return node;
}

static void push(table *t, table_node *node) {
    node->next = *bucket_of(t, node->hash);
    *bucket_of(t, node->hash) = node;
}

static void grow(table *t) {
    table old = *t;
    t->bucket_count *= 2;
    t->buckets = allocate(t->bucket_count * sizeof(table_node *));
    for (size_t k = 0; k < old.bucket_count; k++) {
        for (table_node *node = old.buckets[k], *next; node; node = next) {
            next = node->next;
            push(t, node);
        }
    }
    table_destroy(&old);
}

void table_insert(table *t, table_node *node, const char *key) {
    if (++t->count > t->bucket_count)
        grow(t);
    node->key = key;
    node->hash = hash_of(t, key);
    push(t, node);
}

void table_remove(table *t, table_node *node) {
    table_node **link = bucket_of(t, node->hash);
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
    t->count--;
}
