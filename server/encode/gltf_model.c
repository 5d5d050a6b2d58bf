// Chooses the glTF nodes, materials and textures for a model's ground and water.
#include "server/encode/gltf_model.h"

#include "server/encode/gltf.h"

enum { PARTS = 2 };

// At full specular strength, water mirrors the client's sky, which turns a distant sea grey.
static const gltf_material part_materials[PARTS] = {
    [MESH_GROUND] = {.name = "ground", .roughness = 1, .specular = 1},
    [MESH_WATER] = {.name = "water", .roughness = 0.3, .specular = 0.15},
};

void gltf_encode_model(const model *m, bool meshopt, buffer *out, arena *scratch) {
    const mesh *parts[PARTS] = {[MESH_GROUND] = &m->ground, [MESH_WATER] = &m->water};
    gltf_texture textures[2];
    gltf_material materials[PARTS];
    gltf_primitive primitives[PARTS];
    gltf_node nodes[PARTS];
    gltf_scene scene = {.nodes = nodes, .materials = materials, .textures = textures};

    gltf_texture *colours = nullptr, *normals = nullptr;
    if (m->jpeg.size) {
        colours = &textures[scene.texture_count++];
        *colours = (gltf_texture){.media_type = "image/jpeg", .bytes = &m->jpeg};
    }
    if (m->normal_png.size) {
        normals = &textures[scene.texture_count++];
        *normals = (gltf_texture){.media_type = "image/png", .bytes = &m->normal_png};
    }

    // Each part is a primitive with its own material. A node is named after its first part.
    for (int kind = 0; kind < PARTS; kind++) {
        const mesh *part = parts[kind];
        if (part->vertex_count == 0)
            continue;
        int k = scene.material_count++;
        materials[k] = part_materials[kind];
        materials[k].colour_texture = colours;
        materials[k].normal_texture = part->tangents ? normals : nullptr;
        primitives[k] = (gltf_primitive){.triangles = part, .material = &materials[k]};
        if (scene.node_count == 0 || !m->single_mesh)
            nodes[scene.node_count++] = (gltf_node){.name = part->name,
                                                    .origin = m->origin,
                                                    .grain = m->grain,
                                                    .primitives = &primitives[k]};
        nodes[scene.node_count - 1].primitive_count++;
    }
    if (scene.node_count == 0)
        nodes[scene.node_count++] = (gltf_node){.name = "nothing"};
    gltf_encode(&scene, meshopt, out, scratch);
}
