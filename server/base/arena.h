// One thread's scratch memory: bounded, handed out in order and taken back all at once.
#ifndef ARENA_H
#define ARENA_H

#include <stddef.h>

typedef struct {
    char *memory;
    size_t used;
} arena;

arena arena_create(void);
void arena_destroy(arena *scratch);

// Uninitialised and aligned for any vector. Running out is a bug, and asserts.
__attribute__((malloc, returns_nonnull)) void *arena_take(arena *scratch, size_t size);

#define ARENA_ARRAY(scratch, type, count)                                                          \
    ((type *)arena_take(scratch, sizeof(type) * (size_t)(count)))

// Takes back everything handed out since `used` had this value.
void arena_rewind(arena *scratch, size_t used);

#endif
