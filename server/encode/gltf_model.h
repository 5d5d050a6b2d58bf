// Encodes a model's ground and water as binary glTF.
#ifndef GLTF_MODEL_H
#define GLTF_MODEL_H

#include "server/base/arena.h"
#include "server/mesh/mesh.h"

// `meshopt` and `out` are as for gltf_encode.
void gltf_encode_model(const model *m, bool meshopt, buffer *out, arena *scratch);

#endif
