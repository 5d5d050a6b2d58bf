// What one job has made or found, and each form of it that has been asked for.
#ifndef PRODUCT_H
#define PRODUCT_H

#include "server/base/alloc.h"
#include "server/base/arena.h"
#include "server/base/problem.h"
#include "server/store/memory.h"

// A larger body goes to a temporary file, so that it cannot crowd tiles out of memory.
#define MAX_IN_MEMORY (16 * MEGABYTE)

// Of all such files that are still being read.
#define MAX_SPOOLED (4096 * MEGABYTE)

// Where the products of one store are kept.
typedef struct {
    atomic_size_t *in_memory; // the ledger of all blobs in memory
    size_t memory_limit;      // past which even small answers go to temporary files
    atomic_size_t spooled;    // the ledger of those
    atomic_bool spool_failing;
} product_space;

typedef struct {
    product_space *space;
    bool compressible;
    blob *record; // the zlib stream, as SQLite holds it
    blob *forms[FORMS];
} product;

// Takes over the buffer as the plain form.
void product_adopt(product *p, buffer *plain);

// Makes the record from the plain form, unless it is there. False if memory is short.
bool product_make_record(product *p, arena *scratch, problem *why);

// Makes a form that it lacks. False if memory is short, or the record does not inflate.
bool product_make(product *p, form wanted, arena *scratch, problem *why);

void product_release(product *p);

#endif
