// The voxel chunks around a point, kept as the point moves.
#ifndef PD_CHUNKS_H
#define PD_CHUNKS_H

#include "client-example/fetcher.h"

// Zeroed at first.
typedef struct {
    struct pd_chunk_slot {
        pd_chunk chunk;
        bool used;
        pd_transfer transfer;
        pd_voxels *voxels; // NULL until it is loaded
    } slots[PD_CHUNKS_AROUND];
    pd_manifest manifest; // of the planet that the slots belong to
    pd_surroundings report;
} pd_chunks;

// The fetcher must have a manifest.
void pd_chunks_update(pd_chunks *set, pd_fetcher *f, pd_vec3 position, int level);

void pd_chunks_clear(pd_chunks *set, pd_fetcher *f);

#endif
