// The binary half of a glTF: a mesh's arrays, plain or compressed, with their views and accessors.
#ifndef GLTF_ARRAYS_H
#define GLTF_ARRAYS_H

#include "server/base/arena.h"
#include "server/mesh/mesh.h"

#include <stdbool.h>

typedef struct {
    bool meshopt;
    arena *scratch;
    size_t mark; // to which the scratch goes back after each array
    buffer binary, views, accessors;
    int count;           // of views; each accessor has the view of the same index
    size_t decoded_size; // of all that is compressed
} gltf_arrays;

// Each returns the index of its accessor.
int gltf_add_positions(gltf_arrays *arrays, const mesh *part, double grain);
int gltf_add_normals(gltf_arrays *arrays, const mesh *part);
int gltf_add_tangents(gltf_arrays *arrays, const mesh *part);
int gltf_add_uvs(gltf_arrays *arrays, const mesh *part);
int gltf_add_colours(gltf_arrays *arrays, const mesh *part);
int gltf_add_indices(gltf_arrays *arrays, const mesh *part);

// Returns the index of a view with no accessor, so it comes after all those.
int gltf_add_bytes(gltf_arrays *arrays, const buffer *bytes);

// Writes the JSON's accessors, views and buffers. Only `binary` is left for the caller to free.
void gltf_finish_arrays(gltf_arrays *arrays, buffer *json);

#endif
