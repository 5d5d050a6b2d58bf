// The memory tier: ready replies, least recently used out first. It has no lock of its own.
#ifndef MEMORY_H
#define MEMORY_H

#include "server/store/blob.h"
#include "server/store/table.h"

#include <sys/queue.h>

// A reply is kept just as it is sent, so neither kind of client costs any work on a hit.
typedef enum { FORM_PLAIN, FORM_GZIP, FORMS } form;

typedef struct {
    table entries;
    TAILQ_HEAD(, memory_entry) by_age;
    size_t limit;
    atomic_size_t ledger; // all live blobs, in this cache or not
} memory;

void memory_init(memory *cache, size_t limit);
void memory_destroy(memory *cache);

// A new reference, or NULL.
blob *memory_find(memory *cache, const char *key, form wanted);

// Retains the blob, then evicts until the ledger is within the limit or nothing is left.
void memory_insert(memory *cache, const char *key, form given, blob *body);

#endif
