// Pulls the ground near rivers to the profile of their beds, banks and valley sides.
#include "server/terrain/water/nearby_reaches.h"

constexpr float BANK_SHARE = 0.5f; // of the depth, by which banks stand above the water
// The share of the steering's slope that a valley replaces. Replacing all of it would leave erosion
// with no slope to follow there.
constexpr float SLOPE_DAMPING = 0.35f;

// The profiles of this many reaches are kept between the two passes. Any more are computed twice.
enum { KEPT_PROFILES = 16 };

// For each sample: a height, the weight with which the ground is pulled to it, and the slope there.
// In a reach's profile the height is absolute. In the record of the strongest pull so far, it is
// the amount by which the ground must move.
typedef struct {
    double height[BLOCK];
    float weight[BLOCK], x[BLOCK], y[BLOCK], z[BLOCK];
} pull;

// The cross-section of one reach's bed, banks and valley sides, under each sample.
PD_KERNEL(find_profile, (const nearby_reaches *b, const reach *from, pull *out), (b, from, out)) {
    reach r = *from;
    float looped = loops_resolved(from, b->spacing);
    double radius = b->radius;
    float spacing = b->spacing, valley_width = b->network->valley_width;
    int count = b->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        reach_position at =
            reach_position_of(&r, radius, spacing, looped, (pd_vec3){b->x[k], b->y[k], b->z[k]});
        float outside = pd_clamp(at.distance - BANK_EDGE * at.half_width, 0, INFINITY);
        out->weight[k] = 1 - pd_smoothstep(outside / (PULL_SPACINGS * spacing));

        float inner = at.distance * at.distance, outer = at.half_width * at.half_width;
        float bed = pd_mix(BANK_SHARE, (inner - outer) / (outer + inner / BANK_SHARE),
                           channel_resolved(at.half_width, spacing));
        float easing = 1 / (outside + valley_width);
        out->height[k] =
            at.level + (channel_depth(at.half_width) * bed + at.valley_depth * outside * easing);

        float tilt = pd_clamp(outside / spacing, 0, 1) * at.valley_depth * valley_width * easing *
                     easing / (at.distance + spacing);
        out->x[k] = tilt * (at.across * (float)r.across.x + at.beyond * (float)r.along.x);
        out->y[k] = tilt * (at.across * (float)r.across.y + at.beyond * (float)r.along.y);
        out->z[k] = tilt * (at.across * (float)r.across.z + at.beyond * (float)r.along.z);
    }
}

// Keeps, for each sample, the strongest pull in one direction: `sign` is 1 for up and -1 for down.
PD_KERNEL(pull_towards,
          (const nearby_reaches *b, const pull *to, float strength, float sign, pull *best),
          (b, to, strength, sign, best)) {
    const double *height = b->samples->height + b->start;
    int count = b->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float weight = strength * to->weight[k];
        double change = weight * (to->height[k] - height[k]), was = best->height[k];
        float taken = sign * (float)(change - was) > 0 ? 1 : 0, kept = 1 - taken;
        best->height[k] = taken * change + kept * was;
        best->weight[k] = taken * weight + kept * best->weight[k];
        best->x[k] = taken * to->x[k] + kept * best->x[k];
        best->y[k] = taken * to->y[k] + kept * best->y[k];
        best->z[k] = taken * to->z[k] + kept * best->z[k];
    }
}

PD_KERNEL(apply_pull, (const nearby_reaches *b, const pull *best), (b, best)) {
    const strip *s = b->samples;
    int start = b->start, count = b->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++)
        s->height[start + k] += best->height[k];
    const float *slopes[] = {best->x, best->y, best->z};
    if (!s->steering)
        return;
    for (int axis = 0; axis < 3; axis++) {
        float *slope = s->steering[SLOPE_X + axis] + start;
        PD_INDEPENDENT
        for (int k = 0; k < count; k++)
            slope[k] +=
                best->weight[k] * (slopes[axis][k] - SLOPE_DAMPING * best->weight[k] * slope[k]);
    }
}

PD_KERNEL(clear_pull, (pull * best, int count), (best, count)) {
    for (int first = 0; first < count; first += PD_LANES) {
        PD_INDEPENDENT
        for (int k = first; k < first + PD_LANES; k++)
            best->height[k] = best->weight[k] = best->x[k] = best->y[k] = best->z[k] = 0;
    }
}

// Banks are raised first, so that where rivers meet, no bank stands in a channel.
void valley_carve(const nearby_reaches *b) {
    pull profiles[KEPT_PROFILES + 1], best; // the last profile is shared by those not kept
    for (int sign = 1; sign >= -1; sign -= 2) {
        clear_pull(&best, b->count);
        for (int k = 0; k < b->near_count; k++) {
            pull *profile = &profiles[min_int(k, KEPT_PROFILES)];
            if (sign > 0 || k >= KEPT_PROFILES)
                find_profile(b, b->near[k], profile);
            pull_towards(b, profile, sign > 0 ? b->near[k]->bank_strength : 1, (float)sign, &best);
        }
        apply_pull(b, &best);
    }
}
