#include "server/terrain/valleys/sample_blocks.h"

#include "server/base/attempt.h"

constexpr double MIRRORING_SHARE = 0.2; // of a face: a block that is wider may hold a mirror image
constexpr double UNITS_PER_SPACING = 4096;
// Allows for the curvature of the planet, which bends the way that a line measures a block.
constexpr float RADIUS_SLACK = 1.02f;
constexpr float SLACK_PER_RADIAN = 2;

typedef struct {
    window area;
    pd_mapping mapping;
    uint32_t *const *position;
    float metres_per_unit, planet_radius, widest_reach;
    block_visitor visitor;
    arena *scratch;
} cutter;

PD_INLINE uint32_t to_fixed(double coordinate, double scale) {
    return pd_low_bits(coordinate * scale + pd_rounder(1));
}

PD_KERNEL(row_to_fixed, (vectors directions, int count, double scale, uint32_t *const *out, int at),
          (directions, count, scale, out, at)) {
    uint32_t *x = out[0] + at, *y = out[1] + at, *z = out[2] + at;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        x[k] = to_fixed(directions.x[k], scale);
        y[k] = to_fixed(directions.y[k], scale);
        z[k] = to_fixed(directions.z[k], scale);
    }
}

sample_grid sample_grid_make(const valley_plan *plan, window area, arena *scratch) {
    enum { SAMPLES_AT_ONCE = 512 };
    // Differences must fit 31 bits, across a window and across the widest river.
    double unit = fmax(pd_spacing(plan->shape, area.depth) / UNITS_PER_SPACING,
                       plan->octaves[0].edge * 0x1p-32);
    sample_grid grid = {.area = area, .scale = plan->radius / unit};
    for (int axis = 0; axis < 3; axis++)
        grid.position[axis] = ARENA_ARRAY(scratch, uint32_t, window_samples(area) + PD_LANES);
    window_axes axes = window_prepare_axes(area, plan->shape.mapping, scratch);
    int rows_at_once = min_int(1 + SAMPLES_AT_ONCE / area.columns, area.rows);
    vectors directions = vectors_take(rows_at_once * area.columns, scratch);
    for (int row = 0; row < area.rows; row += rows_at_once) {
        int rows = min_int(rows_at_once, area.rows - row);
        window_directions(&axes, row, rows, directions);
        row_to_fixed(directions, rows * area.columns, grid.scale, grid.position,
                     row * area.columns);
    }
    return grid;
}

static stream_line line_of(const stream_piece *piece, float radius, double scale) {
    float3 chord = float3_from(pd_sub(piece->at[1], piece->at[0]));
    float3 up = float3_unit(float3_from(pd_add(piece->at[0], piece->at[1])));
    float length = float3_length(chord);
    stream_line line = {
        .length = length * radius, .heading = float3_scale(chord, 1 / length), .piece = piece};
    line.left = float3_cross(up, line.heading);
    const double start[] = {piece->at[0].x, piece->at[0].y, piece->at[0].z};
    const float normal[] = {up.x, up.y, up.z},
                along[] = {line.heading.x, line.heading.y, line.heading.z},
                across[] = {line.left.x, line.left.y, line.left.z};
    int steepest = fabsf(up.y) > fabsf(up.x);
    steepest = fabsf(up.z) > fabsf(normal[steepest]) ? 2 : steepest;
    for (int k = 0; k < 2; k++) {
        int axis = line.axes[k] = (steepest + 1 + k) % 3;
        float rise = -normal[axis] / normal[steepest], unit = radius / (float)scale;
        line.start[k] = to_fixed(start[axis], scale);
        line.along[k] = unit * (along[axis] + rise * along[steepest]);
        line.across[k] = unit * (across[axis] + rise * across[steepest]);
    }
    return line;
}

// The distance in metres from one sample of a block to its furthest corner.
static float radius_around(const cutter *c, block_extent e, int centre) {
    float furthest = 0;
    for (int corner = 0; corner < 4; corner++) {
        int at = (e.row + corner / 2 * (e.rows - 1)) * c->area.columns + e.column +
                 corner % 2 * (e.columns - 1);
        float squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            float apart = (float)(int32_t)(c->position[axis][at] - c->position[axis][centre]);
            squared += apart * apart;
        }
        furthest = squared > furthest ? squared : furthest;
    }
    float radius = sqrtf(furthest) * c->metres_per_unit;
    return radius *
           (RADIUS_SLACK + SLACK_PER_RADIAN * (radius + c->widest_reach) / c->planet_radius);
}

static void visit(const cutter *c, block_extent e, const stream_line *const *lines, int count) {
    size_t used = (size_t)e.columns * (size_t)e.rows;
    sample_block b; // An initialiser would clear all its positions.
    b.extent = e;
    b.count = pd_round_up((int)used, pd_simd_lanes());
    b.near = lines;
    b.near_count = count;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t *first = c->position[axis] + e.row * c->area.columns + e.column;
        for (ptrdiff_t row = 0; row < e.rows; row++)
            for (int k = 0; k < e.columns; k += COPY_RUN)
                memcpy(&b.position[axis][row * e.columns + k], &first[row * c->area.columns + k],
                       COPY_RUN * sizeof *first);
        for (size_t k = used; k < (size_t)b.count; k++)
            b.position[axis][k] = *first;
    }
    c->visitor.visit(&b, c->visitor.context);
}

enum { PARTS = 4 };

// Halves each side of a block that is not much shorter than the other. Some parts may be empty.
static block_extent part_of(block_extent whole, int part) {
    int left = 2 * whole.columns > whole.rows ? whole.columns / 2 : 0;
    int top = 2 * whole.rows > whole.columns ? whole.rows / 2 : 0;
    bool right = part % 2, below = part / 2;
    return (block_extent){.column = whole.column + right * left,
                          .row = whole.row + below * top,
                          .columns = right ? whole.columns - left : left,
                          .rows = below ? whole.rows - top : top};
}

// Deals the lines out to the parts of a block that they are near, until those are small enough.
static void cut(const cutter *c, block_extent whole, const stream_line *const *lines, int count) {
    if (whole.columns * whole.rows <= BLOCK_SAMPLES) {
        visit(c, whole, lines, count);
        return;
    }
    attempt_checkpoint();
    size_t mark = c->scratch->used;
    block_extent parts[PARTS];
    uint32_t centres[3][PARTS] = {};
    float radii[PARTS];
    // A line's two axes cannot tell it from its mirror image, which may be in a large block.
    bool is_large = max_int(whole.columns, whole.rows) > ldexp(MIRRORING_SHARE, c->area.depth);
    pd_vec3 directions[PARTS];
    const stream_line **near[PARTS];
    int near_counts[PARTS] = {};
    for (int part = 0; part < PARTS; part++) {
        block_extent e = parts[part] = part_of(whole, part);
        int centre = (e.row + e.rows / 2) * c->area.columns + e.column + e.columns / 2;
        for (int axis = 0; axis < 3; axis++)
            centres[axis][part] = c->position[axis][centre];
        if (is_large)
            directions[part] =
                window_direction(c->area, c->mapping, e.column + e.columns / 2, e.row + e.rows / 2);
        radii[part] = e.columns * e.rows > 0 ? radius_around(c, e, centre) : 0;
        near[part] = ARENA_ARRAY(c->scratch, const stream_line *, count + 1);
    }
    for (int k = 0; k < count; k++) {
        const stream_line *line = lines[k];
        const uint32_t *first = centres[line->axes[0]], *second = centres[line->axes[1]];
        int is_near[PARTS];
        PD_INDEPENDENT
        for (int part = 0; part < PARTS; part++) {
            float limit = radii[part] + line->reach;
            is_near[part] = stream_line_locate(line, first[part], second[part]).distance_squared <
                            limit * limit;
        }
        if (is_large)
            for (int part = 0; part < PARTS; part++)
                is_near[part] &=
                    pd_distance(directions[part], line->piece->at[0]) * c->planet_radius <
                    radii[part] + line->reach + line->length + c->widest_reach;
        for (int part = 0; part < PARTS; part++) {
            near[part][near_counts[part]] = line;
            near_counts[part] += is_near[part];
        }
    }
    for (int part = 0; part < PARTS; part++)
        if (near_counts[part] > 0 && parts[part].columns * parts[part].rows > 0)
            cut(c, parts[part], near[part], near_counts[part]);
    arena_rewind(c->scratch, mark);
}

void sample_blocks_visit(const valley_plan *plan, const sample_grid *grid, piece_list pieces,
                         block_visitor visitor, arena *scratch) {
    size_t mark = scratch->used;
    cutter c = {.area = grid->area,
                .position = grid->position,
                .metres_per_unit = (float)(plan->radius / grid->scale),
                .mapping = plan->shape.mapping,
                .planet_radius = plan->radius,
                .visitor = visitor,
                .scratch = scratch};
    stream_line *lines = ARENA_ARRAY(scratch, stream_line, pieces.count);
    const stream_line **all = ARENA_ARRAY(scratch, const stream_line *, pieces.count);
    for (int k = 0; k < pieces.count; k++) {
        lines[k] = line_of(&pieces.at[k], plan->radius, grid->scale);
        lines[k].reach = visitor.reach(&pieces.at[k], visitor.context);
        c.widest_reach = pd_at_least(lines[k].reach + lines[k].length, c.widest_reach);
        all[k] = &lines[k];
    }
    cut(&c, (block_extent){.columns = c.area.columns, .rows = c.area.rows}, all, pieces.count);
    arena_rewind(scratch, mark);
}

void sample_block_store(const sample_block *b, const float *values, int stride, float *all) {
    int columns = b->extent.columns;
    all += (ptrdiff_t)b->extent.row * stride + b->extent.column;
    for (int row = 0; row < b->extent.rows; row++, all += stride, values += columns) {
        int k = 0;
        for (; k + COPY_RUN <= columns; k += COPY_RUN)
            memcpy(all + k, values + k, COPY_RUN * sizeof *all);
        PD_INDEPENDENT
        for (; k < columns; k++)
            all[k] = values[k];
    }
}
