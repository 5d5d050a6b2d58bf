// Binary glTF 2.0.
#ifndef GLTF_H
#define GLTF_H

#include "server/base/arena.h"
#include "server/mesh/mesh.h"

#include <stdbool.h>

// `out` must be empty. With `meshopt`, positions are rounded to the model's grain and normals to 8
// bits, and the file needs EXT_meshopt_compression and KHR_mesh_quantization.
void gltf_encode(const model *m, bool meshopt, buffer *out, arena *scratch);

#endif
