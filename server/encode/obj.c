#include "server/encode/obj.h"

#include <string.h>

// Nine digits of the largest coordinate keep all that float32 holds of it.
enum { POSITION_DIGITS = 9, UNIT_PLACES = 6 };

static int position_places(const mesh *part) {
    float largest = 1;
    for (int k = 0; k < part->vertex_count; k++)
        for (int axis = 0; axis < 3; axis++)
            largest = fmaxf(largest, fabsf(part->positions[k][axis]));
    return POSITION_DIGITS - 1 - (int)fminf(log10f(largest), POSITION_DIGITS - 1);
}

static void add_line(buffer *out, const char *keyword, const double *values, int count,
                     int places) {
    buffer_text(out, keyword);
    for (int k = 0; k < count; k++) {
        buffer_text(out, " ");
        buffer_decimal(out, values[k], places);
    }
    buffer_text(out, "\n");
}

static void add_vectors(buffer *out, const char *keyword, float (*vectors)[3], int count,
                        int places) {
    for (int k = 0; k < count; k++) {
        pd_vec3 v = pd_planet_to_y_up(floats_to_vec3(vectors[k]));
        add_line(out, keyword, (double[]){v.x, v.y, v.z}, 3, places);
    }
}

static void add_mesh(buffer *out, const mesh *part, int first_vertex) {
    buffer_format(out, "o %s\n", part->name);
    add_vectors(out, "v", part->positions, part->vertex_count, position_places(part));
    add_vectors(out, "vn", part->normals, part->vertex_count, UNIT_PLACES);
    for (int k = 0; k < part->vertex_count; k++)
        add_line(out, "vt", (double[]){part->uvs[k][0], 1 - part->uvs[k][1]}, 2, UNIT_PLACES);

    for (int k = 0; k < part->index_count; k++) {
        buffer_text(out, k % 3 ? " " : "f ");
        size_t start = out->size;
        buffer_decimal(out, first_vertex + (double)part->indices[k], 0);
        size_t digits = out->size - start;
        for (int copy = 0; copy < 2; copy++) { // the same index for position, UV and normal
            uint8_t *next = buffer_extend(out, 1 + digits);
            *next = '/';
            memcpy(next + 1, out->bytes + start, digits);
        }
        if (k % 3 == 2)
            buffer_text(out, "\n");
    }
}

void obj_encode(const model *m, buffer *out) {
    pd_vec3 origin = pd_planet_to_y_up(m->origin);
    buffer_format(out, "# origin %.17g %.17g %.17g\n", origin.x, origin.y, origin.z);
    add_mesh(out, &m->ground, 1);
    if (m->water.vertex_count)
        add_mesh(out, &m->water, 1 + m->ground.vertex_count);
}
