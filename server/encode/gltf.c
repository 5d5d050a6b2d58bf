#include "server/encode/gltf.h"

#include "server/base/alloc.h"
#include "server/base/json.h"
#include "server/encode/gltf_arrays.h"
#include <assert.h>

enum { GLB_MAGIC = 0x46546c67, JSON_CHUNK = 0x4e4f534a, BINARY_CHUNK = 0x004e4942 };

#define MESHOPT "\"EXT_meshopt_compression\",\"KHR_mesh_quantization\""
#define SPECULAR "\"KHR_materials_specular\""

// Clients draw metal, the default, nearly black. At full strength, water mirrors their idea of a
// sky, which turns a distant sea grey.
#define GROUND_MATERIAL "\"pbrMetallicRoughness\":{\"metallicFactor\":0,\"roughnessFactor\":1"
#define WATER_MATERIAL                                                                             \
    "\"extensions\":{" SPECULAR ":{\"specularFactor\":0.15}},\"pbrMetallicRoughness\":{"           \
    "\"metallicFactor\":0,\"roughnessFactor\":0.3"

// Linear, with mipmaps, and clamped at the edges.
#define SAMPLER "{\"magFilter\":9729,\"minFilter\":9987,\"wrapS\":33071,\"wrapT\":33071}"

static void write_primitive(const model *m, const mesh *part, int material, gltf_arrays *arrays,
                            buffer *json) {
    json_raw(json, NULL, "{\"material\":%d", material);
    json_open(json, "attributes", '{');
    json_number(json, "POSITION", gltf_add_positions(arrays, part, m->grain));
    json_number(json, "NORMAL", gltf_add_normals(arrays, part));
    if (part->tangents)
        json_number(json, "TANGENT", gltf_add_tangents(arrays, part));
    if (part->uvs)
        json_number(json, "TEXCOORD_0", gltf_add_uvs(arrays, part));
    if (part->colours)
        json_number(json, "COLOR_0", gltf_add_colours(arrays, part));
    json_close(json, '}');
    json_number(json, "indices", gltf_add_indices(arrays, part));
    json_close(json, '}');
}

// Each part is a primitive with a material of its own. A node has the name of its first part.
static void write_parts(const model *m, gltf_arrays *arrays, buffer *json) {
    const mesh *parts[] = {m->ground.vertex_count ? &m->ground : &m->water, &m->water};
    int count = m->ground.vertex_count && m->water.vertex_count ? 2 : 1;
    int nodes = m->single_mesh ? 1 : count, parts_per_node = count / nodes;
    json_raw(json, "scene", "0");
    json_raw(json, "scenes", "[{\"nodes\":[%s]}]", nodes == 1 ? "0" : "0,1");
    json_open(json, "nodes", '[');
    for (int k = 0; k < nodes; k++) {
        json_raw(json, NULL, "{\"name\":\"%s\",\"mesh\":%d", parts[k]->name, k);
        json_vec3(json, "translation", pd_planet_to_y_up(m->origin));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "meshes", '[');
    for (int node = 0; node < nodes; node++) {
        json_raw(json, NULL, "{\"primitives\":[");
        for (int k = node; k < node + parts_per_node; k++)
            write_primitive(m, parts[k], k, arrays, json);
        buffer_text(json, "]}");
    }
    json_close(json, ']');
    json_open(json, "materials", '[');
    for (int k = 0; k < count; k++)
        json_raw(json, NULL, "{\"name\":\"%s\",%s%s}%s}", parts[k]->name,
                 parts[k] == &m->water ? WATER_MATERIAL : GROUND_MATERIAL,
                 m->jpeg.size ? ",\"baseColorTexture\":{\"index\":0}" : "",
                 parts[k]->tangents ? ",\"normalTexture\":{\"index\":1}" : "");
    json_close(json, ']');
}

static void write_textures(const model *m, gltf_arrays *arrays, buffer *json) {
    json_raw(json, "images", "[{\"bufferView\":%d,\"mimeType\":\"image/jpeg\"}",
             gltf_add_bytes(arrays, &m->jpeg));
    if (m->normal_png.size)
        json_raw(json, NULL, "{\"bufferView\":%d,\"mimeType\":\"image/png\"}",
                 gltf_add_bytes(arrays, &m->normal_png));
    json_close(json, ']');
    json_raw(json, "samplers", "[" SAMPLER "]");
    json_raw(json, "textures", "[{\"source\":0,\"sampler\":0}%s]",
             m->normal_png.size ? ",{\"source\":1,\"sampler\":0}" : "");
}

static void write_content(const model *m, gltf_arrays *arrays, buffer *json) {
    bool wet = m->water.vertex_count > 0;
    if (arrays->meshopt) {
        json_raw(json, "extensionsUsed", "[" MESHOPT "%s]", wet ? "," SPECULAR : "");
        json_raw(json, "extensionsRequired", "[" MESHOPT "]");
    } else if (wet) {
        json_raw(json, "extensionsUsed", "[" SPECULAR "]");
    }
    write_parts(m, arrays, json);
    if (m->jpeg.size)
        write_textures(m, arrays, json);
    gltf_finish_arrays(arrays, json);
}

void gltf_encode(const model *m, bool meshopt, buffer *out, arena *scratch) {
    gltf_arrays arrays = {.meshopt = meshopt, .scratch = scratch, .mark = scratch->used};
    buffer json = {0};
    json_open(&json, NULL, '{');
    json_raw(&json, "asset", "{\"version\":\"2.0\",\"generator\":\"planetd\"}");
    if (m->ground.vertex_count || m->water.vertex_count)
        write_content(m, &arrays, &json);
    else
        json_raw(&json, "scene",
                 "0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"name\":\"nothing\"}]");
    json_close(&json, '}');
    buffer_align(&json, ' ');

    // The binary chunk may be very large, so the rest is put before it where it lies.
    assert(!out->bytes);
    *out = arrays.binary;
    size_t binary = out->size;
    if (binary)
        buffer_append(&json, (uint32_t[]){(uint32_t)binary, BINARY_CHUNK}, sizeof(uint32_t[2]));
    uint32_t header[] = {GLB_MAGIC, 2, 0,
                         (uint32_t)(json.size - (binary ? sizeof(uint32_t[2]) : 0)), JSON_CHUNK};
    buffer_extend(out, sizeof header + json.size);
    header[2] = (uint32_t)out->size;
    memmove(out->bytes + sizeof header + json.size, out->bytes, binary);
    memcpy(mempcpy(out->bytes, header, sizeof header), json.bytes, json.size);
    deallocate(json.bytes);
}
