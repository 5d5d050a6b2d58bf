// Voxel chunks: the column over a tile, cut into shells, and the .sdf format that carries one.
// docs/caves.md specifies both.
#ifndef PD_CHUNK_H
#define PD_CHUNK_H

#include "box.h"

#include <stddef.h>

PD_BEGIN_C

enum {
    PD_CHUNK_DEPTH = 5, // a level-L chunk lies on the grid of depth L + 5
    PD_CHUNK_CELLS = 1 << PD_CHUNK_DEPTH,
    PD_CHUNK_SIDE = PD_CHUNK_CELLS + 1,
    PD_CHUNK_SAMPLES = PD_CHUNK_SIDE * PD_CHUNK_SIDE * PD_CHUNK_SIDE,
    PD_CHUNK_CHILDREN = 8,
    PD_SDF_VERSION = 1,
};

// Shell s is as thick as its tile is wide, and starts s times that above height 0.
typedef struct {
    pd_tile tile;
    int shell;
} pd_chunk;

#define PD_CHUNK_FORMAT PD_TILE_FORMAT "/%d"
#define PD_CHUNK_FIELDS(chunk) PD_TILE_FIELDS((chunk).tile), (chunk).shell

// Children 0..3 are the lower ones, in the order of the tile's.
static inline pd_chunk pd_chunk_child(pd_chunk chunk, int child) {
    return (pd_chunk){pd_tile_child(chunk.tile, child % 4), 2 * chunk.shell + child / 4};
}

// The height of one plane of a grid's lattice. Planes are one nominal spacing apart, and those
// that would pass the planet's centre stop short of it.
double pd_plane_height(pd_shape shape, int depth, int64_t plane);

// The shell of a level that holds a height.
int pd_shell_at(pd_shape shape, int level, double height);

// Holds the part of a chunk that lies between two heights.
pd_box pd_chunk_box(pd_shape shape, pd_chunk chunk, double min_height, double max_height);

// Where a column, row and plane of the chunk are in the planet frame. They may be fractions.
pd_vec3 pd_chunk_position(pd_shape shape, pd_chunk chunk, pd_vec3 sample);

typedef enum { PD_EMPTY, PD_SOLID, PD_MIXED } pd_content;

// A file is these 24 bytes and, if it is PD_MIXED, PD_CHUNK_SAMPLES floats.
typedef struct {
    char magic[4]; // "PSDF"
    uint8_t version, face, level, content;
    uint32_t x, y;
    int32_t shell;
    uint32_t reserved;
} pd_sdf_header;

typedef struct {
    pd_chunk chunk;
    pd_content content;
    // Only if it is mixed: roughly metres into the rock, and solid where above 0. Columns run
    // fastest, then rows, then planes from the bottom.
    float density[PD_CHUNK_SAMPLES];
} pd_voxels;

// Safe on any bytes. Returns NULL, or a static text that says what is wrong with them.
const char *pd_sdf_decode(const void *bytes, size_t size, pd_voxels *out);

PD_END_C

#endif
