#include "server/encode/gltf_arrays.h"

#include "common/simd.h"
#include "server/base/json.h"

#include <meshoptimizer.h>
#include <stdlib.h>

// glTF's own codes.
enum {
    BYTE = 5120,
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    VERTICES = 34962,
    INDICES = 34963
};

enum { MANTISSA_BITS = 24 }; // signed, in meshopt's exponential filter

typedef struct {
    const void *data; // for compressed indices, 32 bits each whatever the stride
    int count, stride, component, target;
    const char *type, *filter;
} array;

// EXT_meshopt_compression fixes these versions, and the library's defaults are others.
__attribute__((constructor)) static void choose_meshopt_versions(void) {
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
}

static void compress(buffer *out, array a) {
    size_t count = (size_t)a.count, stride = (size_t)a.stride;
    size_t bound = a.target == INDICES
                       ? meshopt_encodeIndexBufferBound(count, stride == 2 ? UINT16_MAX : INT32_MAX)
                       : meshopt_encodeVertexBufferBound(count, stride);
    uint8_t *room = buffer_reserve(out, bound);
    out->size += a.target == INDICES
                     ? meshopt_encodeIndexBuffer(room, bound, a.data, count)
                     : meshopt_encodeVertexBuffer(room, bound, a.data, count, stride);
}

static void add_view(gltf_arrays *g, array a) {
    size_t start = g->binary.size, size = (size_t)a.count * (size_t)a.stride;
    json_raw(&g->views, NULL, "{\"buffer\":%d,\"byteOffset\":%zu,\"byteLength\":%zu,\"target\":%d",
             g->meshopt, g->meshopt ? g->decoded_size : start, size, a.target);
    if (a.target == VERTICES)
        json_number(&g->views, "byteStride", a.stride);
    if (g->meshopt) {
        compress(&g->binary, a);
        json_raw(&g->views, "extensions",
                 "{\"EXT_meshopt_compression\":{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,"
                 "\"byteStride\":%d,\"count\":%d,\"mode\":\"%s\",\"filter\":\"%s\"}}",
                 start, g->binary.size - start, a.stride, a.count,
                 a.target == INDICES ? "TRIANGLES" : "ATTRIBUTES", a.filter ? a.filter : "NONE");
        g->decoded_size += (size + 3) / 4 * 4;
    } else {
        buffer_append(&g->binary, a.data, size);
    }
    json_close(&g->views, '}');
    buffer_align(&g->binary, 0);
}

// `range` is the three minima and the three maxima, or NULL.
static int add_array(gltf_arrays *g, array a, const double *range) {
    add_view(g, a);
    arena_rewind(g->scratch, g->mark);
    json_raw(&g->accessors, NULL,
             "{\"bufferView\":%d,\"componentType\":%d,\"type\":\"%s\",\"count\":%d", g->count,
             a.component, a.type, a.count);
    if (a.target == VERTICES && a.component != FLOAT)
        json_raw(&g->accessors, "normalized", "true");
    if (range) {
        json_numbers(&g->accessors, "min", range, 3);
        json_numbers(&g->accessors, "max", range + 3, 3);
    }
    json_close(&g->accessors, '}');
    return g->count++;
}

// With `stride` floats for each vector.
static float *turned(gltf_arrays *g, float (*vectors)[3], int count, int stride) {
    float *out = ARENA_ARRAY(g->scratch, float, count *stride);
    for (int k = 0; k < count; k++) {
        out[k * stride + stride - 1] = 1; // a tangent's handedness
        vec3_to_floats(pd_planet_to_y_up(floats_to_vec3(vectors[k])), &out[k * stride]);
    }
    return out;
}

static void measure(const float *values, int count, double range[6]) {
    for (int axis = 0; axis < 3; axis++) {
        float low = values[axis], high = low;
        for (int k = axis; k < 3 * count; k += 3) {
            low = values[k] < low ? values[k] : low;
            high = values[k] > high ? values[k] : high;
        }
        range[axis] = low;
        range[axis + 3] = high;
    }
}

// Compressed positions stay floats, which every client handles. They share one exponent, so that
// neighbours differ only in their low bytes.
int gltf_add_positions(gltf_arrays *arrays, const mesh *part, double grain) {
    int count = part->vertex_count;
    float *values = turned(arrays, part->positions, count, 3);
    double range[6];
    measure(values, count, range);
    array a = {values, count, sizeof(float[3]), FLOAT, VERTICES, "VEC3"};
    if (!arrays->meshopt)
        return add_array(arrays, a, range);

    for (int k = 0; k < 6; k++)
        while (fabs(range[k]) / grain >= (1 << (MANTISSA_BITS - 1)) - 1)
            grain *= 2;
    for (int k = 0; k < 6; k++)
        range[k] = (range[k] + pd_rounder(grain)) - pd_rounder(grain);
    uint32_t *packed = ARENA_ARRAY(arrays->scratch, uint32_t, 3 * count);
    uint32_t exponent = (uint32_t)ilogb(grain) << MANTISSA_BITS;
    for (int k = 0; k < 3 * count; k++)
        packed[k] = exponent | pd_low_bits(values[k] + pd_rounder(grain)) % (1U << MANTISSA_BITS);
    a.data = packed;
    a.filter = "EXPONENTIAL";
    return add_array(arrays, a, range);
}

static int add_unit_vectors(gltf_arrays *arrays, float (*vectors)[3], int count, int width) {
    const char *type = width == 3 ? "VEC3" : "VEC4";
    float *values = turned(arrays, vectors, count, arrays->meshopt ? 4 : width);
    if (!arrays->meshopt)
        return add_array(arrays,
                         (array){values, count, width * (int)sizeof(float), FLOAT, VERTICES, type},
                         NULL);
    int8_t *packed = ARENA_ARRAY(arrays->scratch, int8_t, 4 * count);
    meshopt_encodeFilterOct(packed, (size_t)count, 4, 8, values);
    return add_array(arrays, (array){packed, count, 4, BYTE, VERTICES, type, "OCTAHEDRAL"}, NULL);
}

int gltf_add_normals(gltf_arrays *arrays, const mesh *part) {
    return add_unit_vectors(arrays, part->normals, part->vertex_count, 3);
}

int gltf_add_tangents(gltf_arrays *arrays, const mesh *part) {
    return add_unit_vectors(arrays, part->tangents, part->vertex_count, 4);
}

int gltf_add_uvs(gltf_arrays *arrays, const mesh *part) {
    return add_array(
        arrays, (array){part->uvs, part->vertex_count, sizeof *part->uvs, FLOAT, VERTICES, "VEC2"},
        NULL);
}

// glTF's vertex colours are linear, which needs 16 bits in the dark.
int gltf_add_colours(gltf_arrays *arrays, const mesh *part) {
    uint16_t linear[UINT8_MAX + 1];
    for (int k = 0; k <= UINT8_MAX; k++) {
        double srgb = (double)k / UINT8_MAX;
        double light = srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
        linear[k] = (uint16_t)lrint(light * UINT16_MAX);
    }
    int count = part->vertex_count;
    uint16_t *values = ARENA_ARRAY(arrays->scratch, uint16_t, 4 * count);
    for (int k = 0; k < count; k++) {
        for (int c = 0; c < 3; c++)
            values[4 * k + c] = linear[part->colours[k][c]];
        values[4 * k + 3] = (uint16_t)(part->colours[k][3] * (UINT16_MAX / UINT8_MAX));
    }
    return add_array(arrays,
                     (array){values, count, sizeof(uint16_t[4]), UNSIGNED_SHORT, VERTICES, "VEC4"},
                     NULL);
}

int gltf_add_indices(gltf_arrays *arrays, const mesh *part) {
    array a = {part->indices,  part->index_count, sizeof(uint16_t),
               UNSIGNED_SHORT, INDICES,           "SCALAR"};
    if (part->vertex_count > UINT16_MAX) {
        a.stride = sizeof(uint32_t);
        a.component = UNSIGNED_INT;
    } else if (!arrays->meshopt) {
        uint16_t *narrow = ARENA_ARRAY(arrays->scratch, uint16_t, a.count);
        for (int k = 0; k < a.count; k++)
            narrow[k] = (uint16_t)part->indices[k];
        a.data = narrow;
    }
    return add_array(arrays, a, NULL);
}

int gltf_add_bytes(gltf_arrays *arrays, const buffer *bytes) {
    json_raw(&arrays->views, NULL, "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}",
             arrays->binary.size, bytes->size);
    buffer_append(&arrays->binary, bytes->bytes, bytes->size);
    buffer_align(&arrays->binary, 0);
    return arrays->count++;
}

void gltf_finish_arrays(gltf_arrays *arrays, buffer *json) {
    json_raw(json, "accessors", "[%.*s]", (int)arrays->accessors.size, arrays->accessors.bytes);
    json_raw(json, "bufferViews", "[%.*s]", (int)arrays->views.size, arrays->views.bytes);
    json_raw(json, "buffers", "[{\"byteLength\":%zu}", arrays->binary.size);
    if (arrays->meshopt)
        json_raw(json, NULL,
                 "{\"byteLength\":%zu,\"extensions\":{\"EXT_meshopt_compression\":"
                 "{\"fallback\":true}}}",
                 arrays->decoded_size);
    json_close(json, ']');
    deallocate(arrays->views.bytes);
    deallocate(arrays->accessors.bytes);
}
