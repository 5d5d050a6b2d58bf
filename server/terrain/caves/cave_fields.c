// Refines the caves' fields: each depth interpolates the one before, and adds its own terms.
#include "server/terrain/caves/cave_fields.h"

#include "server/base/deterministic_trig.h"
#include "server/terrain/core/upsample.h"

block block_of_chunk(pd_chunk chunk, int detail) {
    return (block){.area = window_of_tile(chunk.tile, detail),
                   .floor = chunk.shell * (INT64_C(1) << detail),
                   .planes = (1 << detail) + 1};
}

block block_covering(block space, int depth) {
    int shift = space.area.depth - depth;
    int64_t floor = space.floor >> shift, top = -(-(space.floor + space.planes - 1) >> shift);
    return (block){.area = window_covering(space.area, depth),
                   .floor = floor,
                   .planes = (int)(top - floor) + 1};
}

block block_grow(block space, int margin) {
    return (block){.area = window_grow(space.area, margin),
                   .floor = space.floor - margin,
                   .planes = space.planes + 2 * margin};
}

static int stride_of(window area) {
    return pd_round_up(window_samples(area), PD_LANES);
}

static float *take_planes(int count, int stride, arena *scratch) {
    int samples = count * stride;
    return ARENA_ARRAY(scratch, float, samples + UPSAMPLE_SLACK);
}

static float *zeroed_field(const cave_fields *v, arena *scratch) {
    return memset(take_planes(v->space.planes, v->stride, scratch), 0,
                  (size_t)(v->space.planes * v->stride) * sizeof(float));
}

PD_KERNEL(fill_between, (const float *below, ptrdiff_t stride, float *out), (below, stride, out)) {
    PD_INDEPENDENT
    for (ptrdiff_t k = 0; k < stride; k++)
        out[k] = UPSAMPLE_MIDPOINT(float, FILTER_NARROW, below + k, stride);
}

// Interpolates a field within each coarse plane, and then between the planes.
static void upsample_field(const cave_fields *coarse, const cave_fields *fine, cave_field field,
                           arena *scratch) {
    size_t mark = scratch->used;
    int count = coarse->space.planes;
    float *spread = take_planes(count, fine->stride, scratch);
    const float **from = ARENA_ARRAY(scratch, const float *, count);
    float **to = ARENA_ARRAY(scratch, float *, count);
    for (int k = 0; k < count; k++) {
        from[k] = coarse->fields[field] + k * coarse->stride;
        to[k] = spread + k * fine->stride;
    }
    upsample_floats(&(upsampling){.filter = FILTER_NARROW,
                                  .from = coarse->space.area,
                                  .strip = fine->space.area},
                    from, to, count, scratch);
    for (int k = 0; k < fine->space.planes; k++) {
        int64_t plane = fine->space.floor + k;
        const float *below = spread + ((plane >> 1) - coarse->space.floor) * fine->stride;
        float *out = fine->fields[field] + k * fine->stride;
        if (plane & 1)
            fill_between(below, fine->stride, out);
        else
            memcpy(out, below, (size_t)fine->stride * sizeof *out);
    }
    arena_rewind(scratch, mark);
}

PD_KERNEL(add_term,
          (const cave_term *term, const cave_fields *v, const verticals *over, double spacing),
          (term, v, over, spacing)) {
    octave o = term->noise;
    verticals c = *over;
    int stride = v->stride;
    for (int plane = 0; plane < v->space.planes; plane++) {
        double height = (double)(v->space.floor + plane) * spacing;
        float *values = v->fields[term->field] + plane * stride;
        if (term->period > 0) {
            float wave = o.amplitude * (float)on_circle(height / term->period).y;
            for (int k = 0; k < stride; k++)
                values[k] += wave;
            continue;
        }
        PD_INDEPENDENT
        for (int k = 0; k < stride; k++)
            values[k] += o.amplitude * simplex_at(&o, verticals_point(c, k, height));
    }
}

cave_fields cave_fields_refine(const caves *c, pd_shape shape, const cave_fields *coarse,
                               block space, arena *scratch) {
    cave_fields v = {.space = space, .stride = stride_of(space.area)};
    for (cave_field field = 0; field < CAVE_FIELDS; field++) {
        if (coarse->fields[field]) {
            v.fields[field] = take_planes(space.planes, v.stride, scratch);
            upsample_field(coarse, &v, field, scratch);
        }
    }
    verticals over = {};
    for (const cave_term *t = c->terms; t < c->terms + c->term_count; t++) {
        if (t->depth != space.area.depth)
            continue;
        if (!over.up.x)
            over = window_verticals(space.area, shape, scratch);
        if (!v.fields[t->field])
            v.fields[t->field] = zeroed_field(&v, scratch);
        add_term(t, &v, &over, pd_spacing(shape, t->depth));
    }
    return v;
}

// Refines through every depth from that of the first term to the block's own.
static cave_fields synthesise_from_top(const caves *c, pd_shape shape, block space,
                                       arena *scratch) {
    cave_fields coarse = {};
    int depth = space.area.depth;
    if (c->term_count > 0 && c->terms[0].depth < depth)
        coarse = synthesise_from_top(
            c, shape, block_grow(block_covering(space, depth - 1), FILTER_NARROW), scratch);
    return cave_fields_refine(c, shape, &coarse, space, scratch);
}

cave_fields cave_fields_complete(cave_fields v, arena *scratch) {
    for (cave_field field = 0; field < CAVE_FIELDS; field++)
        if (!v.fields[field])
            v.fields[field] = zeroed_field(&v, scratch);
    return v;
}

cave_fields cave_fields_synthesise(const caves *c, pd_shape shape, block space, arena *scratch) {
    return cave_fields_complete(synthesise_from_top(c, shape, space, scratch), scratch);
}

cave_fields cave_fields_with_border(const caves *c, pd_shape shape, block inner, arena *scratch) {
    cave_fields v = cave_fields_synthesise(c, shape, block_grow(inner, 1), scratch);
    border borders[PD_SIDES];
    for (border *b = borders, *end = b + window_borders(inner.area, borders); b < end; b++) {
        size_t mark = scratch->used;
        cave_fields there = cave_fields_synthesise(
            c, shape, (block){.area = b->there, .floor = v.space.floor, .planes = v.space.planes},
            scratch);
        for (cave_field field = 0; field < CAVE_FIELDS; field++)
            for (int plane = 0; plane < v.space.planes; plane++)
                for (int k = 0; k < window_samples(b->there); k++)
                    v.fields[field][plane * v.stride + b->first + k * b->step] =
                        there.fields[field][plane * there.stride + k];
        arena_rewind(scratch, mark);
    }
    return v;
}
