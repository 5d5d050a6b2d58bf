#include "server/base/arena.h"

#include "server/base/alloc.h"

#include <assert.h>
#include <sanitizer/asan_interface.h>

// Only the pages that a job touches become resident.
#define CAPACITY (32 * MEGABYTE)
enum { ALIGNMENT = 64 };

arena arena_create(void) {
    arena scratch = {must(aligned_alloc(ALIGNMENT, CAPACITY)), CAPACITY};
    arena_rewind(&scratch, 0);
    return scratch;
}

void arena_destroy(arena *scratch) {
    free(scratch->memory);
}

// A gap always follows, in which AddressSanitizer catches overruns.
void *arena_take(arena *scratch, size_t size) {
    char *block = scratch->memory + scratch->used;
    scratch->used += (size / ALIGNMENT + 1) * ALIGNMENT;
    assert(scratch->used <= CAPACITY);
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

void arena_rewind(arena *scratch, size_t used) {
    ASAN_POISON_MEMORY_REGION(scratch->memory + used, scratch->used - used);
    scratch->used = used;
}
