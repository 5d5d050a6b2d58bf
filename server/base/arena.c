#include "server/base/arena.h"

#include "server/base/alloc.h"

arena arena_of_size(size_t capacity) {
    arena scratch = {must(aligned_alloc(ARENA_ALIGNMENT, capacity)), 0, capacity};
    ASAN_POISON_MEMORY_REGION(scratch.memory,
                              capacity < ARENA_CAPACITY ? capacity : ARENA_CAPACITY);
    return scratch;
}

void arena_destroy(arena *scratch) {
    free(scratch->memory);
}
