// Writes a glTF scene's JSON, and wraps it and the binary data in a GLB container.
#include "server/encode/gltf.h"

#include "server/base/alloc.h"
#include "server/base/json_writer.h"
#include "server/encode/gltf_arrays.h"

#include <assert.h>

enum { GLB_MAGIC = 0x46546c67, GLB_VERSION = 2 };
enum { JSON_CHUNK = 0x4e4f534a, BINARY_CHUNK = 0x004e4942 };

// glTF's codes for samplers.
enum { LINEAR = 9729, LINEAR_MIPMAP_LINEAR = 9987, CLAMP_TO_EDGE = 33071 };

#define SPECULAR_EXTENSION "KHR_materials_specular"

static bool has_meshes(const gltf_scene *scene) {
    for (int k = 0; k < scene->node_count; k++)
        if (scene->nodes[k].primitive_count > 0)
            return true;
    return false;
}

static bool needs_specular_extension(const gltf_material *material) {
    return material->specular != 1;
}

static void write_asset(json_writer *json) {
    json_begin_object(json, "asset");
    json_text(&json->text, "version", "2.0");
    json_text(&json->text, "generator", "planetd");
    json_end(json);
}

static void write_extension_list(json_writer *json, const char *key, bool meshopt, bool specular) {
    if (!meshopt && !specular)
        return;
    json_begin_array(json, key);
    if (meshopt) {
        json_text(&json->text, nullptr, GLTF_MESHOPT_EXTENSION);
        json_text(&json->text, nullptr, "KHR_mesh_quantization");
    }
    if (specular)
        json_text(&json->text, nullptr, SPECULAR_EXTENSION);
    json_end(json);
}

static void write_extensions(json_writer *json, const gltf_scene *scene, bool meshopt) {
    bool specular = false;
    for (int k = 0; k < scene->material_count; k++)
        specular |= needs_specular_extension(&scene->materials[k]);
    write_extension_list(json, "extensionsUsed", meshopt, specular);
    write_extension_list(json, "extensionsRequired", meshopt, false);
}

// There is one scene, and every node is a root of it.
static void write_scenes(json_writer *json, const gltf_scene *scene) {
    json_number(&json->text, "scene", 0);
    json_begin_array(json, "scenes");
    json_begin_object(json, nullptr);
    json_begin_array(json, "nodes");
    for (int k = 0; k < scene->node_count; k++)
        json_number(&json->text, nullptr, k);
    json_end(json);
    json_end(json);
    json_end(json);
}

static void write_nodes(json_writer *json, const gltf_scene *scene) {
    int mesh_count = 0;
    json_begin_array(json, "nodes");
    for (int k = 0; k < scene->node_count; k++) {
        const gltf_node *node = &scene->nodes[k];
        json_begin_object(json, nullptr);
        json_text(&json->text, "name", node->name);
        if (node->primitive_count > 0) {
            json_number(&json->text, "mesh", mesh_count++);
            json_vec3(&json->text, "translation", pd_planet_to_y_up(node->origin));
        }
        json_end(json);
    }
    json_end(json);
}

static void write_primitive(json_writer *json, const mesh *part, int material, double grain,
                            gltf_arrays *arrays) {
    json_begin_object(json, nullptr);
    json_number(&json->text, "material", material);
    json_begin_object(json, "attributes");
    json_number(&json->text, "POSITION", gltf_add_positions(arrays, part, grain));
    json_number(&json->text, "NORMAL", gltf_add_normals(arrays, part));
    if (part->tangents)
        json_number(&json->text, "TANGENT", gltf_add_tangents(arrays, part));
    if (part->uvs)
        json_number(&json->text, "TEXCOORD_0", gltf_add_uvs(arrays, part));
    if (part->colours)
        json_number(&json->text, "COLOR_0", gltf_add_colours(arrays, part));
    json_end(json);
    json_number(&json->text, "indices", gltf_add_indices(arrays, part));
    json_end(json);
}

static void write_meshes(json_writer *json, const gltf_scene *scene, gltf_arrays *arrays) {
    json_begin_array(json, "meshes");
    for (const gltf_node *node = scene->nodes; node < scene->nodes + scene->node_count; node++) {
        if (node->primitive_count == 0)
            continue;
        json_begin_object(json, nullptr);
        json_begin_array(json, "primitives");
        for (int k = 0; k < node->primitive_count; k++) {
            gltf_primitive primitive = node->primitives[k];
            write_primitive(json, primitive.triangles, (int)(primitive.material - scene->materials),
                            node->grain, arrays);
        }
        json_end(json);
        json_end(json);
    }
    json_end(json);
}

static void write_texture_reference(json_writer *json, const char *key, const gltf_scene *scene,
                                    const gltf_texture *texture) {
    if (!texture)
        return;
    json_begin_object(json, key);
    json_number(&json->text, "index", (int)(texture - scene->textures));
    json_end(json);
}

static void write_material(json_writer *json, const gltf_scene *scene,
                           const gltf_material *material) {
    json_begin_object(json, nullptr);
    json_text(&json->text, "name", material->name);
    if (needs_specular_extension(material)) {
        json_begin_object(json, "extensions");
        json_begin_object(json, SPECULAR_EXTENSION);
        json_decimal(&json->text, "specularFactor", material->specular);
        json_end(json);
        json_end(json);
    }
    json_begin_object(json, "pbrMetallicRoughness");
    // glTF's default is metal, which clients draw nearly black.
    json_number(&json->text, "metallicFactor", 0);
    json_decimal(&json->text, "roughnessFactor", material->roughness);
    write_texture_reference(json, "baseColorTexture", scene, material->colour_texture);
    json_end(json);
    write_texture_reference(json, "normalTexture", scene, material->normal_texture);
    json_end(json);
}

static void write_materials(json_writer *json, const gltf_scene *scene) {
    json_begin_array(json, "materials");
    for (int k = 0; k < scene->material_count; k++)
        write_material(json, scene, &scene->materials[k]);
    json_end(json);
}

// Each texture has the image of the same index, and all share one sampler.
static void write_textures(json_writer *json, const gltf_scene *scene, gltf_arrays *arrays) {
    json_begin_array(json, "images");
    for (int k = 0; k < scene->texture_count; k++) {
        json_begin_object(json, nullptr);
        json_number(&json->text, "bufferView", gltf_add_bytes(arrays, scene->textures[k].bytes));
        json_text(&json->text, "mimeType", scene->textures[k].media_type);
        json_end(json);
    }
    json_end(json);

    json_begin_array(json, "samplers");
    json_begin_object(json, nullptr);
    json_number(&json->text, "magFilter", LINEAR);
    json_number(&json->text, "minFilter", LINEAR_MIPMAP_LINEAR);
    json_number(&json->text, "wrapS", CLAMP_TO_EDGE);
    json_number(&json->text, "wrapT", CLAMP_TO_EDGE);
    json_end(json);
    json_end(json);

    json_begin_array(json, "textures");
    for (int k = 0; k < scene->texture_count; k++) {
        json_begin_object(json, nullptr);
        json_number(&json->text, "source", k);
        json_number(&json->text, "sampler", 0);
        json_end(json);
    }
    json_end(json);
}

// Writes the meshes and all that they refer to. Returns the binary chunk's data.
static buffer write_content(json_writer *json, const gltf_scene *scene, bool meshopt,
                            arena *scratch) {
    gltf_arrays arrays = gltf_begin_arrays(meshopt, scratch);
    write_meshes(json, scene, &arrays);
    write_materials(json, scene);
    if (scene->texture_count > 0)
        write_textures(json, scene, &arrays);
    return gltf_finish_arrays(&arrays, json);
}

// `file` holds the binary data, which may be very large, so it is moved up within its own buffer to
// make room for the headers and the JSON.
static void wrap_in_glb(buffer *file, buffer *json) {
    size_t binary_size = file->size;
    buffer_align(json, ' ');
    uint32_t json_size = (uint32_t)json->size;
    if (binary_size)
        buffer_append(json, (uint32_t[]){(uint32_t)binary_size, BINARY_CHUNK}, sizeof(uint32_t[2]));

    struct {
        uint32_t magic, version, file_size, json_size, json_type;
    } header = {.magic = GLB_MAGIC,
                .version = GLB_VERSION,
                .file_size = (uint32_t)(sizeof header + json->size + binary_size),
                .json_size = json_size,
                .json_type = JSON_CHUNK};
    buffer_extend(file, sizeof header + json->size);
    memmove(file->bytes + sizeof header + json->size, file->bytes, binary_size);
    memcpy(mempcpy(file->bytes, &header, sizeof header), json->bytes, json->size);
}

void gltf_encode(const gltf_scene *scene, bool meshopt, buffer *out, arena *scratch) {
    assert(!out->bytes && scene->node_count > 0);
    bool has_content = has_meshes(scene); // glTF forbids empty lists
    json_writer json = {};
    json_begin_object(&json, nullptr);
    write_asset(&json);
    if (has_content)
        write_extensions(&json, scene, meshopt);
    write_scenes(&json, scene);
    write_nodes(&json, scene);
    if (has_content)
        *out = write_content(&json, scene, meshopt, scratch);
    json_end(&json);
    assert(json.depth == 0);
    wrap_in_glb(out, &json.text);
    deallocate(json.text.bytes);
}
