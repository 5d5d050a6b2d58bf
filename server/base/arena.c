#include "server/base/arena.h"

arena arena_create(void) {
    arena scratch = {.memory = allocate_aligned(ARENA_ALIGNMENT, ARENA_CAPACITY)};
    ASAN_POISON_MEMORY_REGION(scratch.memory, ARENA_CAPACITY);
    return scratch;
}

void arena_destroy(arena *scratch) {
    arena_rewind(scratch, 0);
    deallocate(scratch->memory);
}

void *arena_take_from_heap(arena *scratch, size_t size) {
    arena_overflow *note =
        must(scratch->used < ARENA_CAPACITY ? scratch->memory + scratch->used : nullptr);
    void *piece = allocate_aligned(ARENA_ALIGNMENT, arena_padded(size));
    ASAN_UNPOISON_MEMORY_REGION(note, sizeof *note);
    *note = (arena_overflow){.older = scratch->newest, .piece = piece};
    scratch->newest = note;
    scratch->used += ARENA_ALIGNMENT;
    return piece;
}

void arena_free_newest(arena *scratch) {
    deallocate(scratch->newest->piece);
    scratch->newest = scratch->newest->older;
}
