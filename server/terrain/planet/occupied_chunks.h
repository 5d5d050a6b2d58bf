// Which chunks over a tile may hold a surface.
#ifndef OCCUPIED_CHUNKS_H
#define OCCUPIED_CHUNKS_H

#include "server/terrain/planet/planet.h"

// The shells over a tile that may show, from the lowest. deallocate(at) releases them. The
// planet must have caves.
typedef struct {
    int *at, count;
} shell_list;

shell_list shells_of_tile(const planet *world, pd_tile tile, arena *scratch);

// The first `most` of them, counting from shell `from`.
shell_list shells_of_tile_from(const planet *world, pd_tile tile, int from, int most,
                               arena *scratch);

#endif
