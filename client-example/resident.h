// The resident set: a hash table of fixed capacity, with a slot for each tile that is loaded or
// wanted.
#ifndef PD_RESIDENT_H
#define PD_RESIDENT_H

#include "common/ptile.h"

typedef struct pd_slot {
    pd_tile tile;
    pd_heights *heights; // null until it is loaded
    double min_height, max_height;
    bool requested;
    long last_wanted_frame;
    struct pd_slot *next; // in the same bucket
} pd_slot;

typedef struct {
    pd_slot *slots, **buckets;
    int count, capacity, loaded;
    int eviction_cursor; // the slot that was reused last
} pd_resident;

// Returns false when out of memory. Call pd_resident_destroy in either case.
bool pd_resident_init(pd_resident *set, int capacity);
void pd_resident_clear(pd_resident *set);
void pd_resident_destroy(pd_resident *set);

// Returns null if the tile has no slot.
pd_slot *pd_resident_find(const pd_resident *set, pd_tile tile);

// Adds a tile that has no slot. When the set is full, this evicts a tile that was not wanted in
// `frame`, and there must be one.
pd_slot *pd_resident_add(pd_resident *set, pd_tile tile, long frame);

// Decodes a .ptile into its slot. Returns null, or a static error message.
const char *pd_resident_load(pd_resident *set, pd_slot *slot, const void *ptile, size_t size);

#endif
