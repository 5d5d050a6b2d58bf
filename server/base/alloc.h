// Heap allocation that never returns NULL: running out of memory ends the process.
#ifndef ALLOC_H
#define ALLOC_H

#include <stdlib.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define MEGABYTE ((size_t)1 << 20)

// Passes on the result of malloc, strdup or their like.
__attribute__((returns_nonnull)) void *must(void *allocation);

// Zeroed.
__attribute__((returns_nonnull)) void *allocate(size_t size);

#define ALLOCATE(type, count) ((type *)allocate(sizeof(type) * (size_t)(count)))

#endif
