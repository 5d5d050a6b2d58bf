// Encodes a model as Wavefront OBJ. Vertices are relative to the model's origin, which a comment
// gives. Colours follow the positions, as Blender and MeshLab read them.
#ifndef OBJ_H
#define OBJ_H

#include "server/base/buffer.h"
#include "server/mesh/mesh.h"

void obj_encode(const model *m, buffer *out);

#endif
