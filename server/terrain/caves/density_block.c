// Combines the terrain's heights and the caves' fields into densities.
#include "server/terrain/caves/density_block.h"

// Vertices are rounded to a grain that is far below the least distance between two of them, yet
// coarse enough that a float holds each one's offset within its chunk exactly.
constexpr int GRAINS_PER_CELL = 4096;

// Adding this many steps to a float, and taking them away again, rounds it to a whole step.
constexpr float FLOAT_ROUNDER = 0x1.8p23f;

PD_KERNEL(add_ground,
          (const caves *cave, const cave_fields *v, const double *heights, const verticals *over),
          (cave, v, heights, over)) {
    verticals at = *over;
    int count = window_samples(v->space.area);
    cutting_plane cut = cave->cut;
    for (int plane = 0; plane < v->space.planes; plane++) {
        double height =
            pd_plane_height(cave->ground->shape, v->space.area.depth, v->space.floor + plane);
        float *body = v->fields[CAVE_BODY] + plane * v->stride;
        if (isnan(cut.distance)) {
            for (int k = 0; k < count; k++)
                body[k] += (float)(heights[k] - height);
            continue;
        }
        PD_INDEPENDENT
        for (int k = 0; k < count; k++)
            body[k] +=
                (float)depth_under_cut(cut, heights[k] - height, verticals_point(at, k, height));
    }
}

void cave_fields_add_ground(const caves *cave, const cave_fields *v, const double *heights,
                            const verticals *over) {
    add_ground(cave, v, heights, over);
}

// Writes the density over CAVE_BODY, and the cover over CAVE_ROUGH. The planet's core is solid.
PD_KERNEL(combine, (const caves *cave, const cave_fields *v, const density_block *out),
          (cave, v, out)) {
    int depth = v->space.area.depth, stride = v->stride;
    cave_shape shape = cave->shape;
    float closed = depth < cave->tunnel_depth ? INFINITY : 0;
    float rounder = FLOAT_ROUNDER * (float)pd_height_step(cave->ground->shape, depth);
    float *body = v->fields[CAVE_BODY], *rough = v->fields[CAVE_ROUGH];
    const float *side = v->fields[CAVE_SIDE], *storey = v->fields[CAVE_STOREY],
                *swell = v->fields[CAVE_SWELL];
    for (int plane = 0; plane < v->space.planes; plane++) {
        float core = (float)(terrain_core(cave->ground->shape) - out->heights[plane]);
        PD_INDEPENDENT
        for (ptrdiff_t k = plane * stride; k < (plane + 1) * stride; k++) {
            float off_axis = sqrtf(side[k] * side[k] + storey[k] * storey[k]) + closed;
            float density = cave_density(shape, body[k], rough[k], off_axis, swell[k]);
            rough[k] += body[k] - shape.threshold;
            body[k] = ((density > core ? density : core) + rounder) - rounder;
        }
    }
}

density_block density_block_of_fields(const caves *cave, cave_fields v, const double *heights,
                                      verticals over, arena *scratch) {
    int depth = v.space.area.depth;
    density_block out = {
        .space = v.space,
        .stride = v.stride,
        .over = over,
        .heights = ARENA_ARRAY(scratch, double, v.space.planes),
        .density = v.fields[CAVE_BODY],
        .cover = v.fields[CAVE_ROUGH],
        .grain = ldexp(1, ilogb(pd_spacing(cave->ground->shape, depth) / GRAINS_PER_CELL))};
    for (int plane = 0; plane < v.space.planes; plane++)
        out.heights[plane] = pd_plane_height(cave->ground->shape, depth, v.space.floor + plane);
    add_ground(cave, &v, heights, &over);
    combine(cave, &v, &out);
    return out;
}

density_block density_block_sample(const caves *cave, block space, arena *scratch) {
    const double *heights = synthesise(cave->ground, space.area, WANT_HEIGHT, scratch).height;
    verticals over = window_verticals(space.area, cave->ground->shape, scratch);
    return density_block_of_fields(
        cave, cave_fields_synthesise(cave, cave->ground->shape, space, scratch), heights, over,
        scratch);
}

density_block density_block_with_border(const caves *cave, const surface *s, block inner,
                                        arena *scratch) {
    verticals over = verticals_through(s->direction, window_samples(s->samples.area),
                                       cave->ground->shape, scratch);
    return density_block_of_fields(
        cave, cave_fields_with_border(cave, cave->ground->shape, inner, scratch), s->samples.height,
        over, scratch);
}
