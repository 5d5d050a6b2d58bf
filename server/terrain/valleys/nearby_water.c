#include "server/terrain/valleys/nearby_water.h"

#include "server/terrain/valleys/sea_cliffs.h"

// A stream counts in full within its water, and a quarter as much at the sum of these beyond it.
constexpr float SPREAD_IN_SPACINGS = 0.4f;
constexpr float SPREAD_IN_HALF_WIDTHS = 0.2f;

typedef struct {
    const valley_plan *plan;
    float spacing, bank_reach;
    int stride;
    nearby_water out;
} finder;

static float reach_of(const stream_piece *piece, void *context) {
    const finder *f = context;
    return BANK_EDGE * valley_half_width(f->plan, piece->flow[1]) + f->bank_reach;
}

// Heights and widths are blended, so that they have no step where two streams meet, and the wider
// counts for more. A sample that is further from a line than its reach takes nothing from it.
PD_KERNEL(find_in_block, (const sample_block *b, void *context), (b, context)) {
    const finder f = *(const finder *)context;
    float weights[BLOCK_SAMPLES], bank[BLOCK_SAMPLES], half_width[BLOCK_SAMPLES],
        outside[BLOCK_SAMPLES];
    int count = b->count;
    for (int k = 0; k < count; k++) {
        weights[k] = bank[k] = half_width[k] = 0;
        outside[k] = INFINITY;
    }
    for (int n = 0; n < b->near_count; n++) {
        stream_line line = *b->near[n];
        const stream_piece *p = line.piece;
        float top = p->bed[0], fall = p->bed[1] - top,
              inverse_reach = 1 / (line.reach * line.reach);
        float narrow = valley_half_width(f.plan, p->flow[0]),
              wide = valley_half_width(f.plan, p->flow[1]);
        const uint32_t *first = b->position[line.axes[0]], *second = b->position[line.axes[1]];
        float cliff_top = p->cliff_top, sea_level = f.plan->sea_level, per_length = 1 / line.length;
        float spread = SPREAD_IN_SPACINGS * f.spacing + SPREAD_IN_HALF_WIDTHS * wide,
              least = spread * spread;
        PD_INDEPENDENT
        for (int k = 0; k < count; k++) {
            line_position at = stream_line_locate(&line, first[k], second[k]);
            float fraction = at.down * per_length;
            float here = pd_mix(narrow, wide, fraction);
            float fade = pd_at_least(1 - at.distance_squared * inverse_reach, 0);
            float beyond = sqrtf(at.distance_squared) - here, ashore = pd_at_least(beyond, 0);
            float weight = here * here * fade * least / (ashore * ashore + least);
            weight *= weight;
            beyond = fade > 0 ? beyond : INFINITY;
            weights[k] += weight;
            bank[k] += weight * sea_cliff_cut(top + fall * fraction, sea_level, cliff_top);
            half_width[k] += weight * here;
            outside[k] = beyond < outside[k] ? beyond : outside[k];
        }
    }
    for (int k = 0; k < count; k++) {
        outside[k] = weights[k] > 0 ? outside[k] : INFINITY;
        bank[k] /= weights[k] + FLT_MIN;
        half_width[k] /= weights[k] + FLT_MIN;
    }
    sample_block_store(b, outside, f.stride, f.out.outside);
    sample_block_store(b, bank, f.stride, f.out.bank);
    sample_block_store(b, half_width, f.stride, f.out.half_width);
}

nearby_water nearby_water_find(const valley_plan *plan, const sample_grid *grid, piece_list pieces,
                               arena *scratch) {
    window area = grid->area;
    valley_scale scale = valley_scale_of(plan, area.depth);
    finder f = {.plan = plan,
                .spacing = scale.spacing,
                .bank_reach = BANK_REACH * scale.edge,
                .stride = area.columns};
    int count = window_samples(area) + PD_LANES;
    f.out = (nearby_water){.outside = ARENA_ARRAY(scratch, float, count),
                           .bank = ARENA_ARRAY(scratch, float, count),
                           .half_width = ARENA_ARRAY(scratch, float, count)};
    for (int k = 0; k < count; k++) {
        f.out.outside[k] = INFINITY;
        f.out.bank[k] = f.out.half_width[k] = 0;
    }
    sample_blocks_visit(plan, grid, pieces,
                        (block_visitor){.reach = reach_of, .visit = find_in_block, .context = &f},
                        scratch);
    return f.out;
}
