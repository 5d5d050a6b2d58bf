// Converts a mesh's arrays to glTF's types and axes, and compresses them with meshoptimizer.
#include "server/encode/gltf_arrays.h"

#include "common/simd.h"

#include <meshoptimizer.h>

// glTF's codes for component types and for the targets of buffer views.
enum {
    BYTE = 5120,
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    VERTICES = 34962,
    INDICES = 34963
};

enum { MANTISSA_BITS = 24 };  // in meshopt's exponential filter, with the sign
enum { OCTAHEDRAL_BITS = 8 }; // for each component of a compressed unit vector

// With compression, the views refer to a second buffer that has no data until a client decodes it.
enum { STORED_BUFFER = 0, DECODED_BUFFER = 1 };

typedef struct {
    const void *data; // indices to be compressed have 32 bits each, whatever the stride
    int count, stride, component, target;
    const char *type;
    const char *filter; // meshopt's, or null
} array;

// EXT_meshopt_compression requires these versions, which differ from the library's defaults.
[[gnu::constructor]] static void choose_meshopt_versions(void) {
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

gltf_arrays gltf_begin_arrays(bool meshopt, arena *scratch) {
    gltf_arrays arrays = {.meshopt = meshopt, .scratch = scratch, .mark = scratch->used};
    json_begin_array(&arrays.views, nullptr);
    json_begin_array(&arrays.accessors, nullptr);
    return arrays;
}

static void write_byte_range(json_writer *json, int buffer_index, size_t start, size_t size) {
    json_number(&json->text, "buffer", buffer_index);
    json_number(&json->text, "byteOffset", (double)start);
    json_number(&json->text, "byteLength", (double)size);
}

static void write_compression(json_writer *json, array a, size_t start, size_t size) {
    json_begin_object(json, "extensions");
    json_begin_object(json, GLTF_MESHOPT_EXTENSION);
    write_byte_range(json, STORED_BUFFER, start, size);
    json_number(&json->text, "byteStride", a.stride);
    json_number(&json->text, "count", a.count);
    json_text(&json->text, "mode", a.target == INDICES ? "TRIANGLES" : "ATTRIBUTES");
    json_text(&json->text, "filter", a.filter ? a.filter : "NONE");
    json_end(json);
    json_end(json);
}

// Returns the view's index.
static int add_view(gltf_arrays *arrays, array a) {
    json_writer *json = &arrays->views;
    size_t start = arrays->binary.size, size = (size_t)a.count * (size_t)a.stride;
    json_begin_object(json, nullptr);
    if (arrays->meshopt)
        write_byte_range(json, DECODED_BUFFER, arrays->decoded_size, size);
    else
        write_byte_range(json, STORED_BUFFER, start, size);
    json_number(&json->text, "target", a.target);
    if (a.target == VERTICES)
        json_number(&json->text, "byteStride", a.stride);
    if (arrays->meshopt) {
        compress(&arrays->binary, a);
        write_compression(json, a, start, arrays->binary.size - start);
        arrays->decoded_size += (size + 3) / 4 * 4; // views start at multiples of four bytes
    } else {
        buffer_append(&arrays->binary, a.data, size);
    }
    json_end(json);
    buffer_align(&arrays->binary, 0);
    return arrays->view_count++;
}

// Returns the accessor's index. `range` is the three minima and then the three maxima, or null.
static int add_array(gltf_arrays *arrays, array a, const double *range) {
    json_writer *json = &arrays->accessors;
    json_begin_object(json, nullptr);
    json_number(&json->text, "bufferView", add_view(arrays, a));
    json_number(&json->text, "componentType", a.component);
    json_text(&json->text, "type", a.type);
    json_number(&json->text, "count", a.count);
    if (a.target == VERTICES && a.component != FLOAT)
        json_bool(&json->text, "normalized", true);
    if (range) {
        json_numbers(&json->text, "min", range, 3);
        json_numbers(&json->text, "max", range + 3, 3);
    }
    json_end(json);
    arena_rewind(arrays->scratch, arrays->mark);
    return arrays->accessor_count++;
}

// Describes a vertex attribute that has `width` floats for each vertex, from 2 to 4.
static array float_attribute(const void *values, int count, int width) {
    static const char *const types[] = {[2] = "VEC2", [3] = "VEC3", [4] = "VEC4"};
    return (array){.data = values,
                   .count = count,
                   .stride = width * (int)sizeof(float),
                   .component = FLOAT,
                   .target = VERTICES,
                   .type = types[width]};
}

// Copies vectors into glTF's frame, where y is up, with `stride` floats for each.
static float *to_y_up(gltf_arrays *arrays, float (*vectors)[3], int count, int stride) {
    float *out = ARENA_ARRAY(arrays->scratch, float, count *stride);
    for (int k = 0; k < count; k++) {
        out[k * stride + stride - 1] = 1; // a tangent's handedness
        vec3_to_floats(pd_planet_to_y_up(floats_to_vec3(vectors[k])), &out[k * stride]);
    }
    return out;
}

static void find_range(const float *values, int count, double range[6]) {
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
    float *values = to_y_up(arrays, part->positions, count, 3);
    double range[6];
    find_range(values, count, range);
    array a = float_attribute(values, count, 3);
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
    float *values = to_y_up(arrays, vectors, count, arrays->meshopt ? 4 : width);
    array a = float_attribute(values, count, width);
    if (arrays->meshopt) {
        int8_t *packed = ARENA_ARRAY(arrays->scratch, int8_t, 4 * count);
        a.data = packed;
        a.stride = sizeof(int8_t[4]);
        a.component = BYTE;
        a.filter = "OCTAHEDRAL";
        meshopt_encodeFilterOct(packed, (size_t)count, (size_t)a.stride, OCTAHEDRAL_BITS, values);
    }
    return add_array(arrays, a, nullptr);
}

int gltf_add_normals(gltf_arrays *arrays, const mesh *part) {
    return add_unit_vectors(arrays, part->normals, part->vertex_count, 3);
}

int gltf_add_tangents(gltf_arrays *arrays, const mesh *part) {
    return add_unit_vectors(arrays, part->tangents, part->vertex_count, 4);
}

int gltf_add_uvs(gltf_arrays *arrays, const mesh *part) {
    return add_array(arrays, float_attribute(part->uvs, part->vertex_count, 2), nullptr);
}

// The sRGB transfer function of IEC 61966-2-1, for a value from 0 to 1.
static double srgb_to_linear(double srgb) {
    const double linear_limit = 0.04045, slope = 12.92, offset = 0.055, scale = 1.055, gamma = 2.4;
    return srgb <= linear_limit ? srgb / slope : pow((srgb + offset) / scale, gamma);
}

// glTF's vertex colours are linear, so they need 16 bits to keep dark shades apart.
int gltf_add_colours(gltf_arrays *arrays, const mesh *part) {
    uint16_t linear[UINT8_MAX + 1];
    for (int k = 0; k <= UINT8_MAX; k++)
        linear[k] = (uint16_t)lrint(srgb_to_linear((double)k / UINT8_MAX) * UINT16_MAX);
    int count = part->vertex_count;
    uint16_t *values = ARENA_ARRAY(arrays->scratch, uint16_t, 4 * count);
    for (int k = 0; k < count; k++) {
        for (int c = 0; c < 3; c++)
            values[4 * k + c] = linear[part->colours[k][c]];
        values[4 * k + 3] = (uint16_t)(part->colours[k][3] * (UINT16_MAX / UINT8_MAX));
    }
    array a = {.data = values,
               .count = count,
               .stride = sizeof(uint16_t[4]),
               .component = UNSIGNED_SHORT,
               .target = VERTICES,
               .type = "VEC4"};
    return add_array(arrays, a, nullptr);
}

int gltf_add_indices(gltf_arrays *arrays, const mesh *part) {
    array a = {.data = part->indices,
               .count = part->index_count,
               .stride = sizeof(uint16_t),
               .component = UNSIGNED_SHORT,
               .target = INDICES,
               .type = "SCALAR"};
    if (part->vertex_count > UINT16_MAX) {
        a.stride = sizeof(uint32_t);
        a.component = UNSIGNED_INT;
    } else if (!arrays->meshopt) {
        uint16_t *narrow = ARENA_ARRAY(arrays->scratch, uint16_t, a.count);
        for (int k = 0; k < a.count; k++)
            narrow[k] = (uint16_t)part->indices[k];
        a.data = narrow;
    }
    return add_array(arrays, a, nullptr);
}

int gltf_add_bytes(gltf_arrays *arrays, const buffer *bytes) {
    json_begin_object(&arrays->views, nullptr);
    write_byte_range(&arrays->views, STORED_BUFFER, arrays->binary.size, bytes->size);
    json_end(&arrays->views);
    buffer_append(&arrays->binary, bytes->bytes, bytes->size);
    buffer_align(&arrays->binary, 0);
    return arrays->view_count++;
}

static void write_decoded_buffer(json_writer *json, size_t size) {
    json_begin_object(json, nullptr);
    json_number(&json->text, "byteLength", (double)size);
    json_begin_object(json, "extensions");
    json_begin_object(json, GLTF_MESHOPT_EXTENSION);
    json_bool(&json->text, "fallback", true);
    json_end(json);
    json_end(json);
    json_end(json);
}

// Closes a list, copies it into the document and frees it.
static void move_list(json_writer *json, const char *key, json_writer *list) {
    json_end(list);
    json_embed(json, key, list);
    deallocate(list->text.bytes);
}

buffer gltf_finish_arrays(gltf_arrays *arrays, json_writer *json) {
    move_list(json, "accessors", &arrays->accessors);
    move_list(json, "bufferViews", &arrays->views);
    json_begin_array(json, "buffers");
    json_begin_object(json, nullptr);
    json_number(&json->text, "byteLength", (double)arrays->binary.size);
    json_end(json);
    if (arrays->meshopt)
        write_decoded_buffer(json, arrays->decoded_size);
    json_end(json);
    return arrays->binary;
}
