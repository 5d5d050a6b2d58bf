#include "server/encode/gltf.h"

#include "server/base/alloc.h"
#include "server/encode/json.h"

#include <stdbool.h>

// glTF's own codes.
enum { UNSIGNED_SHORT = 5123, FLOAT = 5126, VERTEX_TARGET = 34962, INDEX_TARGET = 34963 };
enum { GLB_MAGIC = 0x46546c67, JSON_CHUNK = 0x4e4f534a, BINARY_CHUNK = 0x004e4942 };

// The arrays of the JSON grow side by side with the binary chunk.
typedef struct {
    buffer binary, views, accessors;
    int count; // each accessor has the view of the same index
} document;

// Declares the bytes since `start` as an accessor, which is left open for more keys.
static int open_accessor(document *doc, size_t start, int target, int component, const char *type,
                         int count) {
    json_raw(&doc->views, NULL,
             "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"target\":%d}", start,
             doc->binary.size - start, target);
    buffer_align(&doc->binary, 0);
    json_raw(&doc->accessors, NULL,
             "{\"bufferView\":%d,\"componentType\":%d,\"type\":\"%s\",\"count\":%d", doc->count,
             component, type, count);
    return doc->count++;
}

static int add_vectors(document *doc, float (*vectors)[3], int count, bool with_bounds) {
    size_t start = doc->binary.size;
    float(*turned)[3] = buffer_extend(&doc->binary, (size_t)count * sizeof *turned);
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int k = 0; k < count; k++) {
        vec3_to_floats(pd_planet_to_y_up(floats_to_vec3(vectors[k])), turned[k]);
        for (int axis = 0; with_bounds && axis < 3; axis++) {
            low[axis] = turned[k][axis] < low[axis] ? turned[k][axis] : low[axis];
            high[axis] = turned[k][axis] > high[axis] ? turned[k][axis] : high[axis];
        }
    }
    int accessor = open_accessor(doc, start, VERTEX_TARGET, FLOAT, "VEC3", count);
    if (with_bounds) {
        json_numbers(&doc->accessors, "min", low, 3);
        json_numbers(&doc->accessors, "max", high, 3);
    }
    json_close(&doc->accessors, '}');
    return accessor;
}

static int add_uvs(document *doc, const mesh *part) {
    size_t start = doc->binary.size;
    buffer_append(&doc->binary, part->uvs, (size_t)part->vertex_count * sizeof *part->uvs);
    int accessor = open_accessor(doc, start, VERTEX_TARGET, FLOAT, "VEC2", part->vertex_count);
    json_close(&doc->accessors, '}');
    return accessor;
}

static int add_indices(document *doc, const mesh *part) {
    size_t start = doc->binary.size;
    uint16_t *indices = buffer_extend(&doc->binary, (size_t)part->index_count * sizeof *indices);
    for (int k = 0; k < part->index_count; k++)
        indices[k] = (uint16_t)part->indices[k];
    int accessor =
        open_accessor(doc, start, INDEX_TARGET, UNSIGNED_SHORT, "SCALAR", part->index_count);
    json_close(&doc->accessors, '}');
    return accessor;
}

static void add_mesh(document *doc, const mesh *part, buffer *json) {
    int positions = add_vectors(doc, part->positions, part->vertex_count, true);
    int normals = add_vectors(doc, part->normals, part->vertex_count, false);
    int uvs = add_uvs(doc, part);
    int indices = add_indices(doc, part);
    json_raw(json, "meshes",
             "[{\"primitives\":[{\"attributes\":{\"POSITION\":%d,\"NORMAL\":%d,\"TEXCOORD_0\":%d},"
             "\"indices\":%d,\"material\":0}]}]",
             positions, normals, uvs, indices);
}

static void add_chunk(buffer *out, uint32_t type, const buffer *content) {
    buffer_append(out, (uint32_t[]){(uint32_t)content->size, type}, 2 * sizeof(uint32_t));
    buffer_append(out, content->bytes, content->size);
}

void gltf_encode(const model *m, buffer *out) {
    document doc = {0};
    buffer json = {0};
    json_open(&json, NULL, '{');
    json_raw(&json, "asset", "{\"version\":\"2.0\",\"generator\":\"planetd\"}");
    json_raw(&json, "scene", "0");
    json_raw(&json, "scenes", "[{\"nodes\":[0]}]");
    json_raw(&json, "nodes", "[{\"name\":\"%s\",\"mesh\":0", m->ground.name);
    json_vec3(&json, "translation", pd_planet_to_y_up(m->origin));
    buffer_text(&json, "}]");
    add_mesh(&doc, &m->ground, &json);
    json_raw(&json, "materials", "[{\"pbrMetallicRoughness\":{\"metallicFactor\":0}}]");
    json_raw(&json, "accessors", "[%.*s]", (int)doc.accessors.size, doc.accessors.bytes);
    json_raw(&json, "bufferViews", "[%.*s]", (int)doc.views.size, doc.views.bytes);
    json_raw(&json, "buffers", "[{\"byteLength\":%zu}]", doc.binary.size);
    json_close(&json, '}');
    buffer_align(&json, ' ');

    size_t size = 7 * sizeof(uint32_t) + json.size + doc.binary.size;
    buffer_reserve(out, size);
    buffer_append(out, (uint32_t[]){GLB_MAGIC, 2, (uint32_t)size}, 3 * sizeof(uint32_t));
    add_chunk(out, JSON_CHUNK, &json);
    add_chunk(out, BINARY_CHUNK, &doc.binary);
    free(json.bytes);
    free(doc.binary.bytes);
    free(doc.views.bytes);
    free(doc.accessors.bytes);
}
