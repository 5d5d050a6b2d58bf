// The client's tiles in memory, and those on their way.
#ifndef PD_RESIDENT_H
#define PD_RESIDENT_H

#include "common/ptile.h"

typedef struct pd_slot {
    pd_tile tile;
    pd_heights *heights; // NULL until it is loaded
    double min_height, max_height;
    bool requested;
    long wanted_in; // the last frame that wanted it
    struct pd_slot *next;
} pd_slot;

typedef struct {
    pd_slot *slots, **buckets;
    int count, capacity, loaded;
    int hand; // where the search for a slot to reuse goes on
} pd_resident;

bool pd_resident_init(pd_resident *set, int capacity);
void pd_resident_clear(pd_resident *set);
void pd_resident_destroy(pd_resident *set);

pd_slot *pd_resident_find(const pd_resident *set, pd_tile tile);

// When the set is full, this reuses a slot that `frame` does not want. There must be one.
pd_slot *pd_resident_add(pd_resident *set, pd_tile tile, long frame);

// Returns NULL, or what is wrong with the bytes.
const char *pd_resident_load(pd_resident *set, pd_slot *slot, const void *ptile, size_t size);

#endif
