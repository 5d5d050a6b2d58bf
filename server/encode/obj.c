// Writes Wavefront OBJ. Numbers are formatted straight into the buffer, since printf is too slow.
#include "server/encode/obj.h"

#include "server/base/attempt.h"

#include <string.h>

// Nine significant digits keep the full precision of a float32.
enum { POSITION_DIGITS = 9, UNIT_PLACES = 6, COLOUR_PLACES = 3, MAX_LINE = 8 * MAX_DECIMAL };

// Returns the decimal places that give the largest coordinate POSITION_DIGITS digits.
static int position_places(const mesh *part) {
    float largest = 1;
    for (int k = 0; k < part->vertex_count; k++)
        for (int axis = 0; axis < 3; axis++)
            largest = fmaxf(largest, fabsf(part->positions[k][axis]));
    return POSITION_DIGITS - 1 - (int)fminf(log10f(largest), POSITION_DIGITS - 1);
}

static char *put_numbers(char *at, const double *values, int count, int places) {
    for (int k = 0; k < count; k++) {
        *at++ = ' ';
        at = put_decimal(at, values[k], places);
    }
    return at;
}

static char *put_vector(char *at, const float vector[3], int places) {
    pd_vec3 v = pd_planet_to_y_up(floats_to_vec3(vector));
    return put_numbers(at, (double[]){v.x, v.y, v.z}, 3, places);
}

// About once a megabyte, this lets a job that must stop do so.
static char *begin_line(buffer *out, const char *keyword) {
    if (out->size % MEGABYTE < MAX_LINE)
        attempt_checkpoint();
    return stpcpy(buffer_reserve(out, MAX_LINE), keyword);
}

static void end_at(buffer *out, const char *end) {
    out->size = (size_t)(end - (char *)out->bytes);
}

static void add_vertices(buffer *out, const mesh *part) {
    for (int k = 0, places = position_places(part); k < part->vertex_count; k++) {
        char *at = put_vector(begin_line(out, "\nv"), part->positions[k], places);
        if (part->colours)
            for (int c = 0; c < 3; c++)
                at = put_numbers(at, &(double){part->colours[k][c] / (double)UINT8_MAX}, 1,
                                 COLOUR_PLACES);
        end_at(out, at);
    }
    for (int k = 0; k < part->vertex_count; k++)
        end_at(out, put_vector(begin_line(out, "\nvn"), part->normals[k], UNIT_PLACES));
    if (!part->uvs)
        return;
    for (int k = 0; k < part->vertex_count; k++)
        end_at(out, put_numbers(begin_line(out, "\nvt"),
                                (double[]){part->uvs[k][0], 1 - part->uvs[k][1]}, 2, UNIT_PLACES));
}

// Position, UV and normal have the same index.
static char *put_corner(char *at, const mesh *part, double index) {
    char digits[MAX_DECIMAL] = "";
    ptrdiff_t length = put_decimal(digits, index, 0) - digits;
    for (int k = 0; k < 3; k++) {
        *at++ = k ? '/' : ' ';
        memcpy(at, digits, sizeof digits);
        at += k == 1 && !part->uvs ? 0 : length;
    }
    return at;
}

static void add_mesh(buffer *out, const mesh *part, int first_vertex) {
    buffer_format(out, "o %s", part->name);
    add_vertices(out, part);
    const uint8_t *fan = part->fans;
    int left = 0; // how many of the current polygon's triangles are still to be written
    for (const uint32_t *t = part->indices; t < part->indices + part->index_count; t += 3, left--) {
        bool continues = left > 0;
        if (!continues)
            left = fan ? *fan++ : 1;
        char *at = begin_line(out, continues ? "" : "\nf");
        for (int k = continues ? 2 : 0; k < 3; k++)
            at = put_corner(at, part, first_vertex + (double)t[k]);
        end_at(out, at);
    }
    buffer_text(out, "\n");
}

void obj_encode(const model *m, buffer *out) {
    pd_vec3 origin = pd_planet_to_y_up(m->origin);
    buffer_format(out, "# origin %.17g %.17g %.17g\n", origin.x, origin.y, origin.z);
    add_mesh(out, &m->ground, 1);
    if (m->water.vertex_count)
        add_mesh(out, &m->water, 1 + m->ground.vertex_count);
}
