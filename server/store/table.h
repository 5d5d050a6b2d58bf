// A hash table from text keys to nodes that their owners embed. It has no lock of its own.
#ifndef TABLE_H
#define TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef struct table_node {
    struct table_node *next;
    uint64_t hash;
    const char *key;
} table_node;

typedef struct {
    table_node **buckets;
    size_t bucket_count, count;
    uint64_t seed; // random, because clients choose the keys
} table;

table table_create(void);
void table_destroy(table *t);

table_node *table_find(const table *t, const char *key);

// `key` must outlive the node's stay.
void table_insert(table *t, table_node *node, const char *key);
void table_remove(table *t, table_node *node);

#endif
