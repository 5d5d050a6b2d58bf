// Samples a raster one square block at a time. The sampler is fastest on directions that lie close
// together, and its scratch memory then stays small however large the raster is.
#include "server/export/projected_raster.h"

#include "server/base/integers.h"
#include "server/export/flow_encoding.h"
#include "server/export/height_encodings.h"
#include "server/mesh/mesh.h"

enum { BLOCK_SIDE = 256, BLOCK_PIXELS = BLOCK_SIDE * BLOCK_SIDE };

// Pixels along the row to the point that gives a pixel's tangent.
constexpr double TANGENT_STEP = 0.01;
// Keeps a division finite at a pole, where the tangent has no length.
constexpr double TINY_LENGTH = 1e-300;

// The block of a raster that was read last.
typedef struct {
    const projected_raster *raster;
    int column, row, columns, rows;
    pd_vec3 *directions;
} block_cursor;

// The cursor starts just before the first block.
static block_cursor start_blocks(const projected_raster *raster, arena *scratch) {
    return (block_cursor){.raster = raster,
                          .column = -BLOCK_SIDE,
                          .directions = ARENA_ARRAY(scratch, pd_vec3, BLOCK_PIXELS)};
}

// Returns false if there are no more blocks.
static bool read_next_block(block_cursor *at, readings out, arena *scratch) {
    const pixel_grid *grid = &at->raster->grid;
    at->column += BLOCK_SIDE;
    if (at->column >= grid->width) {
        at->column = 0;
        at->row += BLOCK_SIDE;
    }
    if (at->row >= grid->height)
        return false;
    at->columns = min_int(BLOCK_SIDE, grid->width - at->column);
    at->rows = min_int(BLOCK_SIDE, grid->height - at->row);
    for (int row = 0; row < at->rows; row++)
        grid->to_directions(grid, at->column, at->row + row, at->columns,
                            at->directions + row * at->columns);
    sampler_read(&at->raster->source, at->directions, at->columns * at->rows, out, scratch);
    return true;
}

// Copies a block's pixels to their place in the whole raster.
static void copy_block(const block_cursor *at, const void *pixels, size_t pixel_size, void *whole) {
    size_t length = (size_t)at->columns * pixel_size, width = (size_t)at->raster->grid.width;
    for (size_t row = 0; row < (size_t)at->rows; row++)
        memcpy((char *)whole + (((size_t)at->row + row) * width + (size_t)at->column) * pixel_size,
               (const char *)pixels + row * length, length);
}

void render_heights(const projected_raster *raster, double *height, double *water, arena *scratch) {
    readings out = {.height = ARENA_ARRAY(scratch, double, BLOCK_PIXELS),
                    .water = water ? ARENA_ARRAY(scratch, double, BLOCK_PIXELS) : nullptr};
    for (block_cursor at = start_blocks(raster, scratch); read_next_block(&at, out, scratch);) {
        copy_block(&at, out.height, sizeof *height, height);
        if (water)
            copy_block(&at, out.water, sizeof *water, water);
    }
}

image render_grey16(const projected_raster *raster, double min, double max, arena *scratch) {
    image picture = image_take(raster->grid.width, raster->grid.height, IMAGE_GREY16, scratch);
    readings out = {.height = ARENA_ARRAY(scratch, double, BLOCK_PIXELS)};
    uint16_t *values = ARENA_ARRAY(scratch, uint16_t, BLOCK_PIXELS);
    for (block_cursor at = start_blocks(raster, scratch); read_next_block(&at, out, scratch);) {
        heights_to_16_bits(out.height, at.columns * at.rows, min, max, values);
        copy_block(&at, values, sizeof *values, picture.pixels);
    }
    return picture;
}

// Renders a reading that the sampler gives as finished pixels. `block` is its array in `out`.
static image render_pixels(const projected_raster *raster, image_format format, readings out,
                           const void *block, size_t pixel_size, arena *scratch) {
    image picture = image_take(raster->grid.width, raster->grid.height, format, scratch);
    for (block_cursor at = start_blocks(raster, scratch); read_next_block(&at, out, scratch);)
        copy_block(&at, block, pixel_size, picture.pixels);
    return picture;
}

image render_colours(const projected_raster *raster, arena *scratch) {
    readings out = {.colour = arena_take(scratch, BLOCK_PIXELS * sizeof *out.colour)};
    return render_pixels(raster, IMAGE_RGB, out, out.colour, sizeof *out.colour, scratch);
}

image render_surface(const projected_raster *raster, arena *scratch) {
    readings out = {.surface = arena_take(scratch, BLOCK_PIXELS * sizeof *out.surface)};
    return render_pixels(raster, IMAGE_RGBA, out, out.surface, sizeof *out.surface, scratch);
}

image render_materials(const projected_raster *raster, arena *scratch) {
    readings out = {.materials = arena_take(scratch, BLOCK_PIXELS * sizeof *out.materials)};
    return render_pixels(raster, IMAGE_RGBA, out, out.materials, sizeof *out.materials, scratch);
}

image render_flow(const projected_raster *raster, arena *scratch) {
    image picture = image_take(raster->grid.width, raster->grid.height, IMAGE_GREY8, scratch);
    readings out = {.flow = ARENA_ARRAY(scratch, float, BLOCK_PIXELS)};
    uint8_t *codes = ARENA_ARRAY(scratch, uint8_t, BLOCK_PIXELS);
    for (block_cursor at = start_blocks(raster, scratch); read_next_block(&at, out, scratch);) {
        for (int k = 0; k < at.columns * at.rows; k++)
            codes[k] = flow_to_byte(out.flow[k]);
        copy_block(&at, codes, sizeof *codes, picture.pixels);
    }
    return picture;
}

// Rewrites a block's normals in place, with slopes as steep as the exaggerated mesh has them.
static void to_tangent_space(const block_cursor *at, readings found, double exaggeration) {
    const pixel_grid *grid = &at->raster->grid;
    double radius = at->raster->source.world->ground.shape.radius;
    pd_vec3 beside[BLOCK_SIDE];
    for (int row = 0, pixel = 0; row < at->rows; row++) {
        grid->to_directions(grid, at->column + TANGENT_STEP, at->row + row, at->columns, beside);
        for (int k = 0; k < at->columns; k++, pixel++) {
            pd_vec3 outward = at->directions[pixel], normal = floats_to_vec3(found.normal[pixel]);
            double height = found.height[pixel];
            double steepening = exaggeration * (radius + height) / (radius + exaggeration * height);
            pd_vec3 bitangent = pd_cross(outward, beside[k]);
            bitangent = pd_scale(bitangent, steepening / (pd_length(bitangent) + TINY_LENGTH));
            pd_vec3 local = {pd_dot(normal, pd_cross(bitangent, outward)),
                             pd_dot(normal, bitangent), pd_dot(normal, outward)};
            vec3_to_floats(pd_unit(local), found.normal[pixel]);
        }
    }
}

static void copy_normals(const block_cursor *at, readings found, image picture, arena *scratch) {
    size_t mark = scratch->used;
    uint8_t *bytes = arena_take(scratch, 3 * BLOCK_PIXELS);
    for (int k = 0; k < 3 * at->columns * at->rows; k++)
        bytes[k] = component_to_byte(((float *)found.normal)[k]);
    copy_block(at, bytes, 3, picture.pixels);
    arena_rewind(scratch, mark);
}

image render_normals(const projected_raster *raster, arena *scratch) {
    image picture = image_take(raster->grid.width, raster->grid.height, IMAGE_RGB, scratch);
    readings out = {.normal = arena_take(scratch, BLOCK_PIXELS * sizeof *out.normal)};
    for (block_cursor at = start_blocks(raster, scratch); read_next_block(&at, out, scratch);)
        copy_normals(&at, out, picture, scratch);
    return picture;
}

image render_tangent_normals(const projected_raster *raster, double exaggeration, arena *scratch) {
    image picture = image_take(raster->grid.width, raster->grid.height, IMAGE_RGB, scratch);
    readings out = {.height = ARENA_ARRAY(scratch, double, BLOCK_PIXELS),
                    .normal = arena_take(scratch, BLOCK_PIXELS * sizeof *out.normal)};
    for (block_cursor at = start_blocks(raster, scratch); read_next_block(&at, out, scratch);) {
        to_tangent_space(&at, out, exaggeration);
        copy_normals(&at, out, picture, scratch);
    }
    return picture;
}
