// Streams a planet from planetd. An engine calls pd_client_poll once a frame, and draws the tiles
// that it lists. Nothing here blocks or starts a thread of its own; use a client from one thread.
#ifndef PD_PLANET_CLIENT_H
#define PD_PLANET_CLIENT_H

#include "../common/chunk.h"
#include "../common/lod.h"
#include "../common/ptile.h"
#include "../common/version.h"

PD_BEGIN_C

// The PLANETD_VERSION of the library in use. A shared library may be newer than these headers.
const char *pd_version(void);

typedef struct pd_client pd_client;

typedef struct {
    const char *url; // of a planet, such as http://127.0.0.1:8080/v1/planets/terra
    int memory_mb;   // for tiles of 264 KB each, which limits detail; 0 means 256
    bool batch;      // fetch by POST batch, instead of by GETs that a CDN can cache
    const char *key; // the API key, or NULL if the daemon needs none
} pd_client_options;

typedef struct {
    char version[32]; // changes whenever the planet does
    pd_shape shape;
    int max_level;
    double min_height, max_height; // metres
    bool has_caves;
} pd_manifest;

typedef struct {
    const pd_heights *heights; // its `tile` is the tile's address
    uint64_t stamp;            // changes when the tile's mesh must be built again
} pd_shown_tile;

// The result of a poll. It and all that it points to are valid until the next poll.
typedef struct {
    const pd_manifest *manifest; // NULL until the server has answered
    // These cover the planet once, or there are none yet. A tile stays until its four children are
    // in, and tiles that share a side are at most one level apart.
    const pd_shown_tile *tiles;
    int tile_count;
    bool complete;     // the view has all the detail that it asked for and memory allows
    const char *error; // why the last request failed, or NULL; the client retries

    int resident;                     // tiles in memory
    long requests, cancelled, loaded; // since the client was opened, as are the bytes
    size_t bytes;
} pd_frame;

// Copies the options' strings, and sends nothing before the first poll. Returns NULL when out of
// memory.
pd_client *pd_client_open(pd_client_options options);
void pd_client_close(pd_client *client);

// Handles responses, and requests the tiles that a view needs. `view` may be NULL, to fetch only
// the manifest and the six faces.
const pd_frame *pd_client_poll(pd_client *client, const pd_view *view);

enum { PD_CHUNKS_AROUND = 27 };

// The result of pd_client_chunks, which is valid until that is called again.
typedef struct {
    const pd_voxels *chunks[PD_CHUNKS_AROUND]; // those that have arrived
    int count;
    bool complete; // all have arrived
} pd_surroundings;

// Keeps the densities of the chunk that holds a position, and of those that touch it, for physics
// or digging. Call it after each poll. `level` is clamped between 0 and max_level + 2. A planet
// without caves has no chunks. <planetd/isosurface.h> turns densities into triangles.
const pd_surroundings *pd_client_chunks(pd_client *client, pd_vec3 position, int level);

// For programs with nothing to draw: sleeps until there is something to poll for.
void pd_client_wait(pd_client *client, int max_milliseconds);

// The arrays are the caller's, with room for (cells + 1)² vertices and 6 cells² indices.
typedef struct {
    int cells;          // along a side: a power of two from 4 to 256, the same for all tiles
    pd_vec3 *positions; // row by row, in the planet frame
    uint32_t *indices;  // triangles, counter-clockwise from outside
    int index_count;
} pd_mesh;

// Builds the mesh of a tile of the current frame. Its border has exactly the positions and edges of
// the tiles around it, so all the frame's meshes together are watertight with no skirts.
void pd_client_mesh(const pd_client *client, pd_tile tile, pd_mesh *mesh);

PD_END_C

#endif
