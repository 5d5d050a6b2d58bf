#include "client-example/resident.h"

#include "common/simd.h"

#include <stdlib.h>
#include <string.h>

bool pd_resident_init(pd_resident *set, int capacity) {
    *set = (pd_resident){.slots = calloc((size_t)capacity, sizeof(pd_slot)),
                         .buckets = calloc((size_t)capacity, sizeof(pd_slot *)),
                         .capacity = capacity};
    return set->slots && set->buckets;
}

// The pointer to the tile's slot in its bucket's chain, or the null that ends the chain.
static pd_slot **link_to(const pd_resident *set, pd_tile tile) {
    pd_slot **link = &set->buckets[pd_tile_hash(tile) % (uint32_t)set->capacity];
    while (*link && !pd_tile_equal((*link)->tile, tile))
        link = &(*link)->next;
    return link;
}

static void evict(pd_resident *set, pd_slot *slot) {
    *link_to(set, slot->tile) = slot->next;
    set->loaded -= slot->heights != nullptr;
    free(slot->heights);
}

void pd_resident_clear(pd_resident *set) {
    while (set->count > 0)
        evict(set, &set->slots[--set->count]);
}

void pd_resident_destroy(pd_resident *set) {
    pd_resident_clear(set);
    free(set->slots);
    free(set->buckets);
}

pd_slot *pd_resident_find(const pd_resident *set, pd_tile tile) {
    return *link_to(set, tile);
}

pd_slot *pd_resident_add(pd_resident *set, pd_tile tile, long frame) {
    pd_slot *slot;
    if (set->count < set->capacity) {
        slot = &set->slots[set->count++];
    } else {
        do {
            set->eviction_cursor = (set->eviction_cursor + 1) % set->capacity;
            slot = &set->slots[set->eviction_cursor];
        } while (slot->last_wanted_frame == frame);
        evict(set, slot);
    }
    *slot = (pd_slot){.tile = tile, .last_wanted_frame = frame};
    *link_to(set, tile) = slot;
    return slot;
}

// The first offset is always 0, so the range can start there.
PD_KERNEL(find_height_range, (const pd_heights *heights, pd_slot *slot), (heights, slot)) {
    int32_t low = 0, high = 0;
    for (int k = 0; k < PD_TILE_SAMPLES; k++) {
        low = heights->offsets[k] < low ? heights->offsets[k] : low;
        high = heights->offsets[k] > high ? heights->offsets[k] : high;
    }
    slot->min_height = ((double)heights->base + low) * heights->step;
    slot->max_height = ((double)heights->base + high) * heights->step;
}

const char *pd_resident_load(pd_resident *set, pd_slot *slot, const void *ptile, size_t size) {
    pd_heights *heights = malloc(sizeof *heights);
    if (!heights)
        return "out of memory";
    const char *error = pd_ptile_decode(ptile, size, heights);
    if (error || !pd_tile_equal(heights->tile, slot->tile)) {
        free(heights);
        return error ? error : "the server sent another tile";
    }
    find_height_range(heights, slot);
    slot->heights = heights;
    set->loaded++;
    return nullptr;
}
