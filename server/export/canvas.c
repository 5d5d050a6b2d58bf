#include "server/export/canvas.h"

#include "server/mesh/mesh.h"

enum { BLOCK_SIDE = 256, BLOCK_PIXELS = BLOCK_SIDE * BLOCK_SIDE };

typedef struct {
    const canvas *on;
    int column, row, columns, rows;
    pd_vec3 *directions;
} piece;

static piece first_piece(const canvas *c, arena *scratch) {
    return (piece){c, -BLOCK_SIDE, .directions = ARENA_ARRAY(scratch, pd_vec3, BLOCK_PIXELS)};
}

// Moves on to the next block and reads it. False after the last.
static bool read_piece(piece *p, readings out, arena *scratch) {
    const canvas *c = p->on;
    p->column += BLOCK_SIDE;
    if (p->column >= c->width) {
        p->column = 0;
        p->row += BLOCK_SIDE;
    }
    if (p->row >= c->height)
        return false;
    p->columns = (int)fmin(BLOCK_SIDE, c->width - p->column);
    p->rows = (int)fmin(BLOCK_SIDE, c->height - p->row);
    for (int row = 0; row < p->rows; row++)
        c->project(c, p->column, p->row + row, p->columns, p->directions + row * p->columns);
    sampler_read(&c->source, p->directions, p->columns * p->rows, out, scratch);
    return true;
}

static void paste(const piece *p, const void *block, size_t size, void *whole) {
    size_t length = (size_t)p->columns * size;
    for (size_t row = 0; row < (size_t)p->rows; row++)
        memcpy((char *)whole +
                   (((size_t)p->row + row) * (size_t)p->on->width + (size_t)p->column) * size,
               (const char *)block + row * length, length);
}

void canvas_heights(const canvas *c, double *height, double *water, arena *scratch) {
    readings out = {ARENA_ARRAY(scratch, double, BLOCK_PIXELS),
                    water ? ARENA_ARRAY(scratch, double, BLOCK_PIXELS) : NULL};
    for (piece p = first_piece(c, scratch); read_piece(&p, out, scratch);) {
        paste(&p, out.height, sizeof *height, height);
        if (water)
            paste(&p, out.water, sizeof *water, water);
    }
}

PD_KERNEL(to_16_bits,
          (const double *heights, int count, double min, double scale, uint16_t *values),
          (heights, count, min, scale, values)) {
    for (int k = 0; k < count; k++) {
        double value = (heights[k] - min) * scale + 0.5;
        value = value > 0 ? value : 0;
        values[k] = (uint16_t)(int32_t)(value < UINT16_MAX ? value : UINT16_MAX);
    }
}

void heights_to_16_bits(const double *heights, int count, double min, double max,
                        uint16_t *values) {
    to_16_bits(heights, count, min, min < max ? UINT16_MAX / (max - min) : 0, values);
}

image canvas_grey(const canvas *c, double min, double max, arena *scratch) {
    image picture = image_take(c->width, c->height, IMAGE_GREY16, scratch);
    readings out = {ARENA_ARRAY(scratch, double, BLOCK_PIXELS)};
    uint16_t *values = ARENA_ARRAY(scratch, uint16_t, BLOCK_PIXELS);
    for (piece p = first_piece(c, scratch); read_piece(&p, out, scratch);) {
        heights_to_16_bits(out.height, p.columns * p.rows, min, max, values);
        paste(&p, values, sizeof *values, picture.pixels);
    }
    return picture;
}

image canvas_colours(const canvas *c, arena *scratch) {
    image picture = image_take(c->width, c->height, IMAGE_RGB, scratch);
    readings out = {.colour = arena_take(scratch, BLOCK_PIXELS * sizeof *out.colour)};
    for (piece p = first_piece(c, scratch); read_piece(&p, out, scratch);)
        paste(&p, out.colour, sizeof *out.colour, picture.pixels);
    return picture;
}

image canvas_surface(const canvas *c, arena *scratch) {
    image picture = image_take(c->width, c->height, IMAGE_RGBA, scratch);
    readings out = {.surface = arena_take(scratch, BLOCK_PIXELS * sizeof *out.surface)};
    for (piece p = first_piece(c, scratch); read_piece(&p, out, scratch);)
        paste(&p, out.surface, sizeof *out.surface, picture.pixels);
    return picture;
}

// A point a little way along the row gives the tangent.
static void to_tangent_space(const piece *p, readings found, double exaggeration) {
    float(*normals)[3] = found.normal;
    double radius = p->on->source.world->ground.shape.radius;
    const double step = 0.01;
    pd_vec3 beside[BLOCK_SIDE];
    for (int row = 0, at = 0; row < p->rows; row++) {
        p->on->project(p->on, p->column + step, p->row + row, p->columns, beside);
        for (int k = 0; k < p->columns; k++, at++) {
            pd_vec3 out = p->directions[at], n = floats_to_vec3(normals[at]);
            pd_vec3 up = pd_cross(out, beside[k]);
            double steepening = exaggeration * (radius + found.height[at]) /
                                (radius + exaggeration * found.height[at]);
            up = pd_scale(up, steepening / (pd_length(up) + 1e-300));
            vec3_to_floats(
                pd_unit((pd_vec3){pd_dot(n, pd_cross(up, out)), pd_dot(n, up), pd_dot(n, out)}),
                normals[at]);
        }
    }
}

static void paste_normals(const piece *p, readings found, image picture, arena *scratch) {
    size_t mark = scratch->used;
    uint8_t *bytes = arena_take(scratch, 3 * BLOCK_PIXELS);
    for (int k = 0; k < 3 * p->columns * p->rows; k++)
        bytes[k] = component_to_byte(((float *)found.normal)[k]);
    paste(p, bytes, 3, picture.pixels);
    arena_rewind(scratch, mark);
}

image canvas_normals(const canvas *c, arena *scratch) {
    image picture = image_take(c->width, c->height, IMAGE_RGB, scratch);
    readings out = {.normal = arena_take(scratch, BLOCK_PIXELS * sizeof *out.normal)};
    for (piece p = first_piece(c, scratch); read_piece(&p, out, scratch);)
        paste_normals(&p, out, picture, scratch);
    return picture;
}

image canvas_tangent_normals(const canvas *c, double exaggeration, arena *scratch) {
    image picture = image_take(c->width, c->height, IMAGE_RGB, scratch);
    readings out = {ARENA_ARRAY(scratch, double, BLOCK_PIXELS),
                    .normal = arena_take(scratch, BLOCK_PIXELS * sizeof *out.normal)};
    for (piece p = first_piece(c, scratch); read_piece(&p, out, scratch);) {
        to_tangent_space(&p, out, exaggeration);
        paste_normals(&p, out, picture, scratch);
    }
    return picture;
}
