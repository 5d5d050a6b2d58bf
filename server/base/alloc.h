// Heap allocation that never returns null. Running out of memory stops the thread's attempt, or
// ends the process if there is none: see attempt.h.
#ifndef ALLOC_H
#define ALLOC_H

#include <stdlib.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
constexpr size_t MEGABYTE = (size_t)1 << 20;

// Passes on the result of strdup or its like. An attempt that stops does not free such a block.
[[gnu::returns_nonnull]] void *must(void *allocation);

// Zeroed.
[[gnu::returns_nonnull]] void *allocate(size_t size);

#define ALLOCATE(type, count) ((type *)allocate(sizeof(type) * (size_t)(count)))

// Uninitialised. The size must be a multiple of the alignment.
[[gnu::returns_nonnull]] void *allocate_aligned(size_t alignment, size_t size);

// Use these in place of realloc and free, on any block, so that attempts keep track.
[[gnu::returns_nonnull]] void *reallocate(void *block, size_t size);
void deallocate(void *block);

#endif
