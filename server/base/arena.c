#include "server/base/arena.h"

#include "server/base/alloc.h"

arena arena_create(void) {
    arena scratch = {must(aligned_alloc(ARENA_ALIGNMENT, ARENA_CAPACITY)), ARENA_CAPACITY};
    arena_rewind(&scratch, 0);
    return scratch;
}

void arena_destroy(arena *scratch) {
    free(scratch->memory);
}
