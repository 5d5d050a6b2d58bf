// Encodes a list of nodes as binary glTF 2.0.
#ifndef GLTF_H
#define GLTF_H

#include "server/base/arena.h"
#include "server/mesh/mesh.h"

// An encoded image. It is sampled linearly, with mipmaps, and clamped at its edges.
typedef struct {
    const char *media_type; // "image/jpeg" or "image/png"
    const buffer *bytes;
} gltf_texture;

// A non-metallic material. Each texture is one of the scene's, or null.
typedef struct {
    const char *name;
    double roughness; // from 0 to 1
    double specular;  // the strength of reflections, from 0 to glTF's default of 1
    const gltf_texture *colour_texture, *normal_texture;
} gltf_material;

typedef struct {
    const mesh *triangles;         // must have vertices
    const gltf_material *material; // one of the scene's
} gltf_primitive;

// A node with no primitives is written with only its name.
typedef struct {
    const char *name;
    pd_vec3 origin; // in the planet frame; the primitives' positions are relative to it
    double grain;   // compression rounds positions to this power of two, in metres
    const gltf_primitive *primitives;
    int primitive_count;
} gltf_node;

// A scene needs at least one node. Materials and textures are written only if a node has
// primitives.
typedef struct {
    const gltf_node *nodes;
    const gltf_material *materials;
    const gltf_texture *textures;
    int node_count, material_count, texture_count;
} gltf_scene;

// `out` must be empty. With `meshopt`, positions are rounded to their node's grain and normals to 8
// bits, and the file needs EXT_meshopt_compression and KHR_mesh_quantization.
void gltf_encode(const gltf_scene *scene, bool meshopt, buffer *out, arena *scratch);

#endif
