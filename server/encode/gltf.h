// Binary glTF 2.0.
#ifndef GLTF_H
#define GLTF_H

#include "server/base/buffer.h"
#include "server/mesh/mesh.h"

void gltf_encode(const model *m, buffer *out);

#endif
