// One thread's scratch memory, handed out in order and taken back all at once. Small pieces come
// from one block, and large ones from the heap, so a job takes only as much as it needs.
#ifndef ARENA_H
#define ARENA_H

#include "server/base/alloc.h"

#include <stddef.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

// Only the pages that a job touches become resident. The end of the block is kept for the notes of
// pieces that are on the heap.
enum { ARENA_CAPACITY = 48 << 20, ARENA_NOTES = 4 << 20, ARENA_ALIGNMENT = 64 };

// Stands in the block for a piece that is on the heap.
typedef struct arena_overflow {
    struct arena_overflow *older;
    void *piece;
} arena_overflow;

typedef struct pd_scratch {
    char *memory;
    size_t used;
    arena_overflow *newest; // or null
} arena;

arena arena_create(void);
void arena_destroy(arena *scratch);

// The slow paths of the two functions below.
[[gnu::returns_nonnull]] void *arena_take_from_heap(arena *scratch, size_t size);
void arena_free_newest(arena *scratch);

// A gap always follows a piece, in which AddressSanitizer catches overruns.
static inline size_t arena_padded(size_t size) {
    return (size / ARENA_ALIGNMENT + 1) * ARENA_ALIGNMENT;
}

// Uninitialised and aligned for any vector. Running out of memory is as for `allocate`.
[[gnu::malloc, gnu::returns_nonnull]] static inline void *arena_take(arena *scratch, size_t size) {
    if (4 * arena_padded(size) + scratch->used > ARENA_CAPACITY - ARENA_NOTES)
        return arena_take_from_heap(scratch, size);
    char *piece = scratch->memory + scratch->used;
    scratch->used += arena_padded(size);
    ASAN_UNPOISON_MEMORY_REGION(piece, size);
    return piece;
}

#define ARENA_ARRAY(scratch, type, count)                                                          \
    ((type *)arena_take(scratch, sizeof(type) * (size_t)(count)))

// Takes back everything handed out since `used` had this value.
static inline void arena_rewind(arena *scratch, size_t used) {
    while (scratch->newest && (char *)scratch->newest >= scratch->memory + used)
        arena_free_newest(scratch);
    ASAN_POISON_MEMORY_REGION(scratch->memory + used, scratch->used - used);
    scratch->used = used;
}

#endif
