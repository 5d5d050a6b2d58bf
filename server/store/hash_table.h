// A hash table from text keys to nodes that their owners embed. It has no lock of its own.
#ifndef HASH_TABLE_H
#define HASH_TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef struct hash_table_node {
    struct hash_table_node *next;
    uint64_t hash;
    const char *key;
} hash_table_node;

typedef struct {
    hash_table_node **buckets;
    size_t bucket_count, count;
    uint64_t seed; // random, because clients choose the keys
} hash_table;

hash_table hash_table_create(void);
void hash_table_destroy(hash_table *t);

hash_table_node *hash_table_find(const hash_table *t, const char *key);

// `key` is not copied, and must stay valid until the node is removed.
void hash_table_insert(hash_table *t, hash_table_node *node, const char *key);
void hash_table_remove(hash_table *t, hash_table_node *node);

#endif
