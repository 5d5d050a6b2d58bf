// A chained hash table that doubles when it has more nodes than buckets.
#include "server/store/hash_table.h"

#include "server/base/alloc.h"

#include <string.h>
#include <sys/random.h>
#include <xxhash.h>

enum { FIRST_BUCKET_COUNT = 1024 };

hash_table hash_table_create(void) {
    hash_table t = {.buckets = allocate(FIRST_BUCKET_COUNT * sizeof(hash_table_node *)),
                    .bucket_count = FIRST_BUCKET_COUNT};
    if (getentropy(&t.seed, sizeof t.seed) != 0)
        abort();
    return t;
}

void hash_table_destroy(hash_table *t) {
    deallocate(t->buckets);
}

static uint64_t hash_of(const hash_table *t, const char *key) {
    return XXH3_64bits_withSeed(key, strlen(key), t->seed);
}

static hash_table_node **bucket_of(const hash_table *t, uint64_t hash) {
    return &t->buckets[hash & (t->bucket_count - 1)];
}

hash_table_node *hash_table_find(const hash_table *t, const char *key) {
    uint64_t hash = hash_of(t, key);
    hash_table_node *node = *bucket_of(t, hash);
    while (node && (node->hash != hash || strcmp(node->key, key) != 0))
        node = node->next;
    return node;
}

static void push(hash_table *t, hash_table_node *node) {
    node->next = *bucket_of(t, node->hash);
    *bucket_of(t, node->hash) = node;
}

static void grow(hash_table *t) {
    hash_table old = *t;
    t->bucket_count *= 2;
    t->buckets = allocate(t->bucket_count * sizeof(hash_table_node *));
    for (size_t k = 0; k < old.bucket_count; k++) {
        for (hash_table_node *node = old.buckets[k], *next; node; node = next) {
            next = node->next;
            push(t, node);
        }
    }
    hash_table_destroy(&old);
}

void hash_table_insert(hash_table *t, hash_table_node *node, const char *key) {
    if (++t->count > t->bucket_count)
        grow(t);
    node->key = key;
    node->hash = hash_of(t, key);
    push(t, node);
}

void hash_table_remove(hash_table *t, hash_table_node *node) {
    hash_table_node **link = bucket_of(t, node->hash);
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
    t->count--;
}
