#include "server/base/alloc.h"

#include "server/base/attempt.h"

void *must(void *allocation) {
    if (!allocation)
        attempt_out_of_memory();
    return allocation;
}

static void *tracked(void *allocation) {
    attempt_track(must(allocation));
    return allocation;
}

void *allocate(size_t size) {
    return tracked(calloc(1, size ? size : 1));
}

void *allocate_aligned(size_t alignment, size_t size) {
    return tracked(aligned_alloc(alignment, size));
}

void *reallocate(void *block, size_t size) {
    if (!block)
        return tracked(malloc(size ? size : 1));
    void **entry = attempt_entry(block), *moved = must(realloc(block, size ? size : 1));
    if (entry)
        *entry = moved;
    return moved;
}

void deallocate(void *block) {
    void **entry = attempt_entry(block);
    if (entry)
        *entry = nullptr;
    free(block);
}
