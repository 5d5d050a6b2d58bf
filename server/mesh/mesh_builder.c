#include "server/mesh/mesh_builder.h"

#include "server/base/alloc.h"
#include "server/base/random.h"

#include <string.h>

// Points and corners share the table, and their hashes differ in the lowest bit.
struct mesh_builder_slot {
    uint32_t hash;
    int after; // the entry's index plus 1, or 0 for none
};

void mesh_builder_destroy(mesh_builder *h) {
    deallocate(h->points.bytes);
    deallocate(h->corners.bytes);
    deallocate(h->indices.bytes);
    deallocate(h->fans.bytes);
    deallocate(h->slots);
}

static void grow(mesh_builder *h) {
    size_t count = h->slot_count ? 4 * h->slot_count : 1024;
    struct mesh_builder_slot *slots = ALLOCATE(struct mesh_builder_slot, count);
    for (size_t k = 0; k < h->slot_count; k++) {
        size_t at = h->slots[k].hash >> 1;
        while (h->slots[k].after && slots[at & (count - 1)].after)
            at++;
        if (h->slots[k].after)
            slots[at & (count - 1)] = h->slots[k];
    }
    deallocate(h->slots);
    h->slots = slots;
    h->slot_count = count;
}

static inline int intern(mesh_builder *h, buffer *list, const void *entry, size_t size,
                         bool shared) {
    int added = (int)(list->size / size);
    if (shared) {
        if (2 * h->used_slots >= h->slot_count)
            grow(h);
        uint64_t words[3] = {0}, state = 0;
        memcpy(words, entry, size);
        for (int k = 0; k < COUNT_OF(words); k++)
            state = random_next(&(uint64_t){state ^ words[k]});
        uint32_t hash = (uint32_t)state << 1 | (list == &h->points);
        size_t at = hash >> 1;
        struct mesh_builder_slot *slot;
        while ((slot = &h->slots[at++ & (h->slot_count - 1)])->after)
            if (slot->hash == hash &&
                memcmp(list->bytes + (size_t)(slot->after - 1) * size, entry, size) == 0)
                return slot->after - 1;
        *slot = (struct mesh_builder_slot){hash, added + 1};
        h->used_slots++;
    }
    memcpy(buffer_extend(list, size), entry, size);
    return added;
}

// Adding 0 turns -0 into 0.
int mesh_builder_point(mesh_builder *h, pd_vec3 place, bool shared) {
    place = pd_add(place, (pd_vec3){0, 0, 0});
    return intern(h, &h->points, &place, sizeof place, shared);
}

int mesh_builder_vertex(mesh_builder *h, mesh_builder_corner corner, bool shared) {
    return intern(h, &h->corners, &corner, sizeof corner, shared);
}

void mesh_builder_triangle(mesh_builder *h, int a, int b, int c) {
    const mesh_builder_corner *all = mesh_builder_corners(h);
    if (all[a].point != all[b].point && all[b].point != all[c].point &&
        all[c].point != all[a].point)
        memcpy(buffer_extend(&h->indices, sizeof(int[3])), (int[]){a, b, c}, sizeof(int[3]));
}
