// The voxel chunks around a point, kept as the point moves.
#ifndef PD_CHUNKS_H
#define PD_CHUNKS_H

#include "client-example/fetcher.h"

// A zeroed struct is an empty set.
typedef struct {
    struct pd_chunk_slot {
        pd_chunk chunk;
        bool used;
        pd_transfer transfer;
        pd_voxels *voxels; // null until it is loaded
    } slots[PD_CHUNKS_AROUND];
    pd_manifest manifest; // of the planet that the slots belong to
    pd_surroundings report;
} pd_chunks;

// Requests the chunks around `position`, drops all others and updates `report`. The fetcher must
// have a manifest.
void pd_chunks_update(pd_chunks *set, pd_fetcher *fetcher, pd_vec3 position, int level);

// Cancels the requests and frees the chunks.
void pd_chunks_clear(pd_chunks *set, pd_fetcher *fetcher);

#endif
