// Stores a glTF's vertex and index arrays, plain or compressed, with their views and accessors.
#ifndef GLTF_ARRAYS_H
#define GLTF_ARRAYS_H

#include "server/base/arena.h"
#include "server/base/json_writer.h"
#include "server/mesh/mesh.h"

#define GLTF_MESHOPT_EXTENSION "EXT_meshopt_compression"

typedef struct {
    bool meshopt;
    arena *scratch;
    size_t mark; // the scratch is rewound to this after each array
    buffer binary;
    json_writer views, accessors; // each is an open JSON array
    int view_count, accessor_count;
    size_t decoded_size; // the total size of the compressed arrays once decoded
} gltf_arrays;

gltf_arrays gltf_begin_arrays(bool meshopt, arena *scratch);

// Each returns the index of its accessor.
int gltf_add_positions(gltf_arrays *arrays, const mesh *part, double grain);
int gltf_add_normals(gltf_arrays *arrays, const mesh *part);
int gltf_add_tangents(gltf_arrays *arrays, const mesh *part);
int gltf_add_uvs(gltf_arrays *arrays, const mesh *part);
int gltf_add_colours(gltf_arrays *arrays, const mesh *part);
int gltf_add_indices(gltf_arrays *arrays, const mesh *part);

// Stores bytes as they are, such as an image's. Returns the index of their view.
int gltf_add_bytes(gltf_arrays *arrays, const buffer *bytes);

// Writes the document's accessors, views and buffers. Returns the binary data, which the caller
// frees, and releases the rest.
buffer gltf_finish_arrays(gltf_arrays *arrays, json_writer *json);

#endif
