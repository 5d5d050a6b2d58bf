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

// A shell is a layer as thick as the tile's nominal width. Shell s starts at s times that height,
// so negative shells lie below height 0.
typedef struct {
    pd_tile tile;
    int shell;
} pd_chunk;

// For printf: "face/level/x/y/shell".
#define PD_CHUNK_FORMAT PD_TILE_FORMAT "/%d"
#define PD_CHUNK_FIELDS(chunk) PD_TILE_FIELDS((chunk).tile), (chunk).shell

// Children 0..3 are the lower half and 4..7 the upper half, each in the order of pd_tile_child.
static inline pd_chunk pd_chunk_child(pd_chunk chunk, int child) {
    return (pd_chunk){.tile = pd_tile_child(chunk.tile, child % 4),
                      .shell = 2 * chunk.shell + child / 4};
}

// The height in metres of a horizontal plane of samples. Plane 0 is at height 0, and planes are
// pd_spacing(shape, depth) apart. Very deep planes are clamped to stay above the planet's centre.
double pd_plane_height(pd_shape shape, int depth, int64_t plane);

// The shell that contains a height in metres, among the chunks of a level.
int pd_shell_at(pd_shape shape, int level, double height);

// A box that contains the part of a chunk between two heights in metres.
pd_box pd_chunk_box(pd_shape shape, pd_chunk chunk, double min_height, double max_height);

// The position in the planet frame of a sample, whose x, y and z are its column, row and plane in
// the chunk. They may be fractions.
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
    // Set only if `content` is PD_MIXED. A density is roughly the depth into the rock in metres,
    // so it is above 0 in rock. Columns run fastest, then rows, then planes from the bottom.
    float density[PD_CHUNK_SAMPLES];
} pd_voxels;

// Decodes an .sdf file, and is safe on any bytes. Returns NULL, or a static error message.
const char *pd_sdf_decode(const void *bytes, size_t size, pd_voxels *out);

PD_END_C

#endif
