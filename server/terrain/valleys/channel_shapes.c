#include "server/terrain/valleys/channel_shapes.h"

constexpr float WATER_EDGE = 0.3f;   // in half widths beyond the shore, which is under the bank
constexpr float THINNEST_WET = 1.1f; // the half width, in spacings, of a channel that holds water

// A stream that is too thin for that is drawn in colour, and stronger than its true share of a
// sample. These scale the root of its half width in spacings, and hide the faintest.
constexpr float THIN_STREAM_BOOST = 1.5f;
constexpr float THIN_STREAM_CUTOFF = 0.12f;
constexpr float THIN_STREAM_CORE = 0.6f;  // in half widths, within which it has that full strength
constexpr float THIN_STREAM_LIMIT = 1.6f; // the half width, in spacings, at which it starts to go

// In spacings, so that the thinnest stream marks an unbroken line.
constexpr float FLOW_REACH = 0.6f;

// The banks are fully damp once the fourth root of the half width in spacings reaches this.
constexpr float DAMP_ROOT = 0.4f;

typedef struct {
    float height; // of the bed or the bank
    float pull;   // from 0 to 1
} profile;

// The bed is a parabola that ends at the top of the banks. It fades out under the sea.
PD_INLINE profile profile_at(const carving *how, nearby_water water, int k) {
    float half_width = water.half_width[k], depth = channel_depth(half_width);
    float across = pd_clamp(1 + water.outside[k] / (half_width + FLT_MIN), 0, BANK_EDGE);
    float resolved = pd_smoothstep(half_width * (1 / (THINNEST_CARVED * how->scale.spacing)) - 1);
    float beyond = water.outside[k] - (BANK_EDGE - 1) * half_width;
    float ashore =
        pd_smoothstep(1 + (water.bank[k] - how->sea_level) / (DROWNED_DEPTHS * depth + FLT_MIN));
    return (profile){.height = water.bank[k] +
                               resolved * depth * pd_at_most(across * across - (1 + FREEBOARD), 0),
                     .pull = ashore * pd_at_least(resolved, how->all_streams) *
                             (1 - pd_smoothstep(beyond * (1 / (BANK_REACH * how->scale.edge))))};
}

PD_KERNEL(carve_wanted,
          (carving how, nearby_water water, const float *own, float *wanted, const strip *samples),
          (how, water, own, wanted, samples)) {
    const double *height = samples->height;
    int count = window_samples(samples->area);
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        profile p = profile_at(&how, water, k);
        wanted[k] = pd_mix(wanted[k], p.height - (float)(height[k] - own[k]), p.pull);
        how.ruggedness[k] *= 1 - p.pull;
    }
}

void channels_carve_wanted(const carving *how, nearby_water water, const float *own, float *wanted,
                           const strip *samples) {
    carve_wanted(*how, water, own, wanted, samples);
}

PD_KERNEL(carve, (carving how, nearby_water water, float limit, double *height, int count),
          (how, water, limit, height, count)) {
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        profile p = profile_at(&how, water, k);
        height[k] += pd_clamp(p.pull * (float)(p.height - height[k]), -limit, limit);
        how.ruggedness[k] *= 1 - p.pull;
    }
}

void channels_carve(const carving *how, nearby_water water, float limit, const strip *samples) {
    carve(*how, water, limit, samples->height, samples->count);
}

PD_KERNEL(fill, (const valley_plan *plan, nearby_water water, const strip *samples),
          (plan, water, samples)) {
    strip s = *samples;
    valley_scale scale = valley_scale_of(plan, s.area.depth);
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float half_width = water.half_width[k];
        bool wet = (water.outside[k] < WATER_EDGE * half_width) &
                   (half_width > THINNEST_WET * scale.spacing);
        double level = wet ? water.bank[k] - valley_freeboard(half_width) : -INFINITY;
        s.about.water[k] = level > s.about.water[k] ? level : s.about.water[k];
    }
}

void channels_fill(const valley_plan *plan, nearby_water water, const strip *samples) {
    fill(plan, water, samples);
}

PD_KERNEL(draw, (const valley_plan *plan, nearby_water water, const strip *samples),
          (plan, water, samples)) {
    strip s = *samples;
    valley_scale scale = valley_scale_of(plan, s.area.depth);
    float sea_level = plan->sea_level;
    float per_spacing = 1 / scale.spacing, per_bank = 1 / (BANK_REACH * scale.edge);
    float root_flow_per_metre = 1 / plan->half_width_per_root_flow;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float share = water.half_width[k] * per_spacing, root = sqrtf(share);
        float line =
            1 - pd_smoothstep(water.outside[k] * per_spacing + (1 - THIN_STREAM_CORE) * share);
        line *= water.bank[k] > sea_level ? 1.0f : 0.0f;
        s.about.river[k] = pd_clamp(THIN_STREAM_BOOST * root - THIN_STREAM_CUTOFF, 0, 1) * line *
                           (1 - pd_smoothstep(share - THIN_STREAM_LIMIT));
        float root_flow = water.half_width[k] * root_flow_per_metre;
        s.about.flow[k] = water.outside[k] * per_spacing < FLOW_REACH ? root_flow * root_flow : 0;
        float damp = (1 - pd_smoothstep(water.outside[k] * per_bank)) *
                     pd_at_most(sqrtf(root) * (1 / DAMP_ROOT), 1);
        s.about.damp[k] = pd_mix(s.about.damp[k], 1, damp);
    }
}

void channels_draw(const valley_plan *plan, nearby_water water, const strip *samples) {
    draw(plan, water, samples);
}

PD_KERNEL(fill_disc, (pd_vec3 middle, double chord, double level, const strip *samples),
          (middle, chord, level, samples)) {
    strip s = *samples;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        pd_vec3 apart = pd_sub(vectors_get(s.direction, k), middle);
        double here = pd_dot(apart, apart) < chord * chord ? level : -INFINITY;
        s.about.water[k] = here > s.about.water[k] ? here : s.about.water[k];
    }
}

void lake_fill(const valley_plan *plan, const lake *filled, const strip *samples) {
    fill_disc(filled->at, filled->radius / plan->radius, filled->level, samples);
}
