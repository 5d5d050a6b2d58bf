#include "server/terrain/valleys/sample_blocks.h"

#include "server/base/attempt.h"

constexpr double UNITS_PER_SPACING = 4096;
// Allows for the curvature of the planet across a block.
constexpr float RADIUS_SLACK = 1.05f;

typedef struct {
    window area;
    uint32_t *position[3];
    float metres_per_unit;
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

static void place_samples(cutter *c, pd_mapping mapping, double scale) {
    enum { SAMPLES_AT_ONCE = 512 };
    window area = c->area;
    for (int axis = 0; axis < 3; axis++)
        c->position[axis] = ARENA_ARRAY(c->scratch, uint32_t, window_samples(area) + PD_LANES);
    window_axes axes = window_prepare_axes(area, mapping, c->scratch);
    int rows_at_once = 1 + SAMPLES_AT_ONCE / area.columns;
    vectors directions = vectors_take(rows_at_once * area.columns, c->scratch);
    for (int row = 0; row < area.rows; row += rows_at_once) {
        int rows = min_int(rows_at_once, area.rows - row);
        window_directions(&axes, row, rows, directions);
        row_to_fixed(directions, rows * area.columns, scale, c->position, row * area.columns);
    }
}

static stream_line line_of(const stream_piece *piece, float radius, double scale) {
    float3 chord = float3_from(pd_sub(piece->at[1], piece->at[0]));
    float length = float3_length(chord);
    float3 along = float3_scale(chord, radius / (float)scale / length);
    return (stream_line){.start = {to_fixed(piece->at[0].x, scale), to_fixed(piece->at[0].y, scale),
                                   to_fixed(piece->at[0].z, scale)},
                         .along = along,
                         .across = float3_cross(float3_from(piece->at[0]), along),
                         .length = length * radius,
                         .inverse_length = 1 / (length * radius),
                         .piece = piece};
}

// The distance in metres from one sample of a block to its furthest corner.
static float radius_around(const cutter *c, const sample_block *b, int centre) {
    float furthest = 0;
    for (int corner = 0; corner < 4; corner++) {
        int at = (b->row + corner / 2 * (b->rows - 1)) * c->area.columns + b->column +
                 corner % 2 * (b->columns - 1);
        float squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            float apart = (float)(int32_t)(c->position[axis][at] - c->position[axis][centre]);
            squared += apart * apart;
        }
        furthest = squared > furthest ? squared : furthest;
    }
    return RADIUS_SLACK * sqrtf(furthest) * c->metres_per_unit;
}

static void visit(const cutter *c, sample_block *b) {
    int used = b->columns * b->rows;
    b->count = pd_round_up(used, pd_simd_lanes());
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t *first = c->position[axis] + b->row * c->area.columns + b->column;
        for (ptrdiff_t row = 0; row < b->rows; row++)
            for (int k = 0; k < b->columns; k++)
                b->position[axis][row * b->columns + k] = first[row * c->area.columns + k];
        for (int k = used; k < b->count; k++)
            b->position[axis][k] = *first;
    }
    c->visitor.visit(b, c->visitor.context);
}

// Keeps the lines that are near a block, and halves it until it is small enough.
static void cut(const cutter *c, sample_block *b, const stream_line *const *lines, int count) {
    size_t mark = c->scratch->used;
    int column = b->column, row = b->row, columns = b->columns, rows = b->rows;
    int centre = (row + rows / 2) * c->area.columns + column + columns / 2, near_count = 0;
    float radius = radius_around(c, b, centre);
    const stream_line **near = ARENA_ARRAY(c->scratch, const stream_line *, count + 1);
    for (int k = 0; k < count; k++) {
        float limit = radius + lines[k]->reach;
        near[near_count] = lines[k];
        near_count += stream_line_locate(lines[k], c->position[0][centre], c->position[1][centre],
                                         c->position[2][centre])
                          .distance_squared < limit * limit;
    }
    if (near_count > 0 && columns * rows <= BLOCK_SAMPLES) {
        b->near = near;
        b->near_count = near_count;
        visit(c, b);
    } else if (near_count > 0) {
        attempt_checkpoint();
        for (int half = 0; half < 2; half++) {
            bool across = columns >= rows;
            int first = across ? columns / 2 : rows / 2;
            b->column = column + (across ? half * first : 0);
            b->row = row + (across ? 0 : half * first);
            b->columns = !across ? columns : half ? columns - first : first;
            b->rows = across ? rows : half ? rows - first : first;
            cut(c, b, near, near_count);
        }
    }
    arena_rewind(c->scratch, mark);
}

void sample_blocks_visit(const valley_plan *plan, window area, piece_list pieces,
                         block_visitor visitor, arena *scratch) {
    size_t mark = scratch->used;
    // Differences must fit 31 bits, across a window and across the widest river.
    double unit = fmax(pd_spacing(plan->shape, area.depth) / UNITS_PER_SPACING,
                       plan->octaves[0].edge * 0x1p-32);
    double scale = plan->radius / unit;
    cutter c = {
        .area = area, .metres_per_unit = (float)unit, .visitor = visitor, .scratch = scratch};
    place_samples(&c, plan->shape.mapping, scale);
    stream_line *lines = ARENA_ARRAY(scratch, stream_line, pieces.count);
    const stream_line **all = ARENA_ARRAY(scratch, const stream_line *, pieces.count);
    for (int k = 0; k < pieces.count; k++) {
        lines[k] = line_of(&pieces.at[k], plan->radius, scale);
        lines[k].reach = visitor.reach(&pieces.at[k], visitor.context);
        all[k] = &lines[k];
    }
    sample_block whole;
    whole.column = whole.row = 0;
    whole.columns = area.columns;
    whole.rows = area.rows;
    cut(&c, &whole, all, pieces.count);
    arena_rewind(scratch, mark);
}
