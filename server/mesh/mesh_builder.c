// Finds repeated points and vertices with an open-addressing hash table.
#include "server/mesh/mesh_builder.h"

#include "server/base/alloc.h"
#include "server/base/random.h"

#include <string.h>

enum { FIRST_SLOT_COUNT = 1024, SLOT_GROWTH = 4 }; // both are powers of two

// Points and corners share the table, and their hashes differ in the lowest bit.
struct mesh_builder_slot {
    uint32_t hash;
    int number; // the entry's index plus 1, or 0 for none
};

void mesh_builder_destroy(mesh_builder *builder) {
    deallocate(builder->points.bytes);
    deallocate(builder->corners.bytes);
    deallocate(builder->indices.bytes);
    deallocate(builder->fans.bytes);
    deallocate(builder->slots);
}

static void grow(mesh_builder *builder) {
    size_t count = builder->slot_count ? SLOT_GROWTH * builder->slot_count : FIRST_SLOT_COUNT;
    struct mesh_builder_slot *slots = ALLOCATE(struct mesh_builder_slot, count);
    for (size_t k = 0; k < builder->slot_count; k++) {
        size_t at = builder->slots[k].hash >> 1;
        while (builder->slots[k].number && slots[at & (count - 1)].number)
            at++;
        if (builder->slots[k].number)
            slots[at & (count - 1)] = builder->slots[k];
    }
    deallocate(builder->slots);
    builder->slots = slots;
    builder->slot_count = count;
}

// Appends an entry to `list`, unless it is shared and already there. Returns its index.
static inline int intern(mesh_builder *builder, buffer *list, const void *entry, size_t size,
                         bool shared) {
    int added = (int)(list->size / size);
    if (shared) {
        if (2 * builder->used_slots >= builder->slot_count)
            grow(builder);
        uint64_t words[3] = {0}, state = 0;
        memcpy(words, entry, size);
        for (int k = 0; k < COUNT_OF(words); k++)
            state = random_next(&(uint64_t){state ^ words[k]});
        uint32_t hash = (uint32_t)state << 1 | (list == &builder->points);
        size_t at = hash >> 1;
        struct mesh_builder_slot *slot;
        while ((slot = &builder->slots[at++ & (builder->slot_count - 1)])->number)
            if (slot->hash == hash &&
                memcmp(list->bytes + (size_t)(slot->number - 1) * size, entry, size) == 0)
                return slot->number - 1;
        *slot = (struct mesh_builder_slot){.hash = hash, .number = added + 1};
        builder->used_slots++;
    }
    memcpy(buffer_extend(list, size), entry, size);
    return added;
}

// Adding 0 turns -0 into 0, so that equal points have equal bytes.
int mesh_builder_point(mesh_builder *builder, pd_vec3 place, bool shared) {
    place = pd_add(place, (pd_vec3){0, 0, 0});
    return intern(builder, &builder->points, &place, sizeof place, shared);
}

int mesh_builder_vertex(mesh_builder *builder, mesh_builder_corner corner, bool shared) {
    return intern(builder, &builder->corners, &corner, sizeof corner, shared);
}

void mesh_builder_triangle(mesh_builder *builder, int a, int b, int c) {
    const mesh_builder_corner *all = mesh_builder_corners(builder);
    if (all[a].point != all[b].point && all[b].point != all[c].point &&
        all[c].point != all[a].point)
        memcpy(buffer_extend(&builder->indices, sizeof(int[3])), (int[]){a, b, c}, sizeof(int[3]));
}
