// One thread's scratch memory: bounded, handed out in order and taken back all at once.
#ifndef ARENA_H
#define ARENA_H

#include <assert.h>
#include <stddef.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

// Only the pages that a job touches become resident.
enum { ARENA_CAPACITY = 48 << 20, ARENA_ALIGNMENT = 64 };

typedef struct {
    char *memory;
    size_t used, capacity;
} arena;

arena arena_of_size(size_t capacity);

static inline arena arena_create(void) {
    return arena_of_size(ARENA_CAPACITY);
}

void arena_destroy(arena *scratch);

// Uninitialised and aligned for any vector. Running out is a bug, and asserts. A gap always
// follows, in which AddressSanitizer catches overruns.
__attribute__((malloc, returns_nonnull)) static inline void *arena_take(arena *scratch,
                                                                        size_t size) {
    char *block = scratch->memory + scratch->used;
    scratch->used += (size / ARENA_ALIGNMENT + 1) * ARENA_ALIGNMENT;
    assert(scratch->used <= scratch->capacity);
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

#define ARENA_ARRAY(scratch, type, count)                                                          \
    ((type *)arena_take(scratch, sizeof(type) * (size_t)(count)))

// Takes back everything handed out since `used` had this value.
static inline void arena_rewind(arena *scratch, size_t used) {
    ASAN_POISON_MEMORY_REGION(scratch->memory + used, scratch->used - used);
    scratch->used = used;
}

#endif
