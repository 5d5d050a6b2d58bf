#include "server/terrain/valleys/hillslopes.h"

// In spacings: a valley's bottom is rounded over the first, and its bed spreads over the second.
constexpr float ROUNDING = 0.45f;
constexpr float BED_SPREAD = 0.7f;
// Crests are round on gentle ground, and sharpen between these shares of the greatest steepness.
constexpr float ROUND_CRESTS = 0.2f;
constexpr float SHARP_CRESTS = 0.55f;
constexpr float SHARPEST = 0.85f;
// In edges: how much more a gentle valley's bottom is rounded.
constexpr float SWALE_ROUNDING = 0.3f;
// Each bed is extended by this share of the gradient around it, or the blend would make terraces.
constexpr float TILT = 0.8f;
constexpr float FAINTEST = 1e-3f; // in reciprocal reaches: the least weight that counts in full
constexpr float CREST_DISTANCE = 0.4f; // from the streams, typically, in edges

typedef struct {
    float edge, spacing, steepness;
    int stride;
    hillslopes out;
} shaper;

typedef struct {
    float weight[BLOCK_SAMPLES], bed[BLOCK_SAMPLES], side[BLOCK_SAMPLES], presence[BLOCK_SAMPLES];
    float steepness[BLOCK_SAMPLES], cliff_top[BLOCK_SAMPLES], nearest[BLOCK_SAMPLES];
} sums;

PD_INLINE void add_line(const shaper *s, const sample_block *b, const stream_line *from,
                        sums *sum) {
    stream_line line = *from;
    const stream_piece *p = line.piece;
    float bed = p->bed[0], fall = (p->bed[1] - bed) / line.length,
          side = (p->side[0] + p->side[1]) / 2;
    float floor = p->floor, inverse_reach = 1 / (line.reach * line.reach);
    float tilt_along = TILT * float3_dot(p->gradient, line.heading),
          tilt_across = TILT * float3_dot(p->gradient, line.left);
    float steepness = p->steepness, cliff_top = p->cliff_top, spread = BED_SPREAD * s->spacing;
    const uint32_t *first = b->position[line.axes[0]], *second = b->position[line.axes[1]];
    int count = b->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        line_position at = stream_line_locate(&line, first[k], second[k]);
        float fade = pd_at_least(1 - at.distance_squared * inverse_reach, 0);
        float distance = sqrtf(at.distance_squared), presence = fade * fade;
        float weight = presence / (distance + spread);
        // The floor fades with the weight, so that a line does not drop out with a step.
        float outside = distance - floor * fade;
        sum->weight[k] += weight;
        sum->bed[k] +=
            weight * (bed + fall * at.down + tilt_along * at.beyond + tilt_across * at.across);
        sum->side[k] += weight * side;
        sum->steepness[k] += weight * steepness;
        sum->cliff_top[k] += weight * cliff_top;
        sum->presence[k] += presence;
        sum->nearest[k] = outside < sum->nearest[k] ? outside : sum->nearest[k];
    }
}

PD_KERNEL(shape_block, (const sample_block *b, void *context), (b, context)) {
    const shaper s = *(const shaper *)context;
    float range = SIDE_REACH * s.edge;
    float faintest = FAINTEST / range;
    sums sum;
    int count = b->count;
    for (int k = 0; k < count; k++) {
        sum.weight[k] = sum.bed[k] = sum.side[k] = sum.presence[k] = sum.steepness[k] =
            sum.cliff_top[k] = 0;
        sum.nearest[k] = range;
    }
    for (int k = 0; k < b->near_count; k++)
        add_line(&s, b, b->near[k], &sum);

    float height[BLOCK_SAMPLES], cover[BLOCK_SAMPLES], steep[BLOCK_SAMPLES], crest[BLOCK_SAMPLES];
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float scale = 1 / (sum.weight[k] + FLT_MIN), side = sum.side[k] * scale;
        steep[k] = sum.steepness[k] * scale * (1 / s.steepness);
        float sharp = SHARPEST * pd_smoothstep((steep[k] - ROUND_CRESTS) *
                                               (1 / (SHARP_CRESTS - ROUND_CRESTS)));
        float distance = pd_mix(sum.presence[k] * scale - BED_SPREAD * s.spacing,
                                pd_at_least(sum.nearest[k], 0), sharp);
        float rounding =
            ROUNDING * s.spacing + SWALE_ROUNDING * s.edge * (1 - sharp * (1 / SHARPEST));
        float rounded = sqrtf(distance * distance + rounding * rounding) - rounding;
        height[k] = sum.bed[k] * scale + side * rounded;
        sum.cliff_top[k] *= scale;
        cover[k] = pd_clamp(sum.weight[k] * (1 / faintest), 0, 1);
        crest[k] = pd_at_most(distance * (1 / (CREST_DISTANCE * s.edge)), 1);
    }
    sample_block_store(b, height, s.stride, s.out.height);
    sample_block_store(b, cover, s.stride, s.out.cover);
    sample_block_store(b, steep, s.stride, s.out.steepness);
    sample_block_store(b, crest, s.stride, s.out.crest);
    sample_block_store(b, sum.cliff_top, s.stride, s.out.cliff_top);
}

static float side_reach(const stream_piece *piece, void *context) {
    return piece->range;
}

hillslopes hillslopes_make(const valley_plan *plan, const sample_grid *grid, arena *scratch) {
    window area = grid->area;
    valley_scale scale = valley_scale_of(plan, area.depth);
    const valley_octave *o = &plan->octaves[scale.octave];
    shaper s = {.edge = o->edge,
                .spacing = scale.spacing,
                .steepness = plan->steepness / o->steepening,
                .stride = area.columns};
    size_t size = (size_t)(window_samples(area) + PD_LANES) * sizeof(float);
    float **arrays[] = {&s.out.height, &s.out.cover, &s.out.steepness, &s.out.crest,
                        &s.out.cliff_top};
    for (int k = 0; k < COUNT_OF(arrays); k++)
        *arrays[k] = memset(arena_take(scratch, size), 0, size);
    size_t mark = scratch->used;
    sample_blocks_visit(plan, grid, pieces_of_valleys(plan, area, scratch),
                        (block_visitor){.reach = side_reach, .visit = shape_block, .context = &s},
                        scratch);
    arena_rewind(scratch, mark);
    return s.out;
}
