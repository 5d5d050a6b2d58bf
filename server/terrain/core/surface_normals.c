#include "server/terrain/core/surface_normals.h"

#include "common/simd.h"

// Normals are found for this many rows at a time, so that their positions stay in the CPU's cache.
enum { BAND_ROWS = 24 };

// Replaces the sides of the border that lie off the face by the true samples next door.
static void copy_neighbouring_faces(const terrain *ground, surface *s, arena *scratch) {
    border borders[PD_SIDES];
    for (border *b = borders, *end = b + window_borders(s->area, borders); b < end; b++) {
        size_t mark = scratch->used;
        const double *heights = synthesise(ground, b->there, WANT_HEIGHT, scratch).height;
        for (int k = 0; k < window_samples(b->there); k++) {
            s->samples.height[b->first + k * b->step] = heights[k];
            vectors_set(s->direction, b->first + k * b->step,
                        pd_grid_to_direction(ground->shape.mapping, window_point(b->there, k)));
        }
        arena_rewind(scratch, mark);
    }
}

// Adding 0 turns -0 into 0, so that equal normals have equal bytes.
PD_INLINE float3 unit_normal(pd_vec3 across, pd_vec3 up) {
    float3 n = float3_cross(float3_from(across), float3_from(up));
    float scale = 1 / sqrtf(float3_dot(n, n));
    return (float3){n.x * scale + 0, n.y * scale + 0, n.z * scale + 0};
}

// `position` has room for a band, and a row on either side.
PD_KERNEL(find_normals,
          (const surface *whole, pd_shape shape, int first_row, int rows, vectors position),
          (whole, shape, first_row, rows, position)) {
    int stride = whole->samples.area.columns, start = (first_row - 1) * stride,
        count = (rows + 2) * stride;
    vectors direction = vectors_from(whole->direction, start);
    float_vectors normal = whole->normal;
    const double *height = whole->samples.height + start;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++)
        vectors_set(position, k,
                    pd_geodetic_to_position(shape, vectors_get(direction, k), height[k]));
    PD_INDEPENDENT
    for (int k = stride; k < count - stride; k++) {
        pd_vec3 across = pd_sub(vectors_get(position, k + 1), vectors_get(position, k - 1));
        pd_vec3 up = pd_sub(vectors_get(position, k - stride), vectors_get(position, k + stride));
        float_vectors_set(normal, start + k, unit_normal(across, up));
    }
}

// A cube corner has three neighbours, one along each axis of the cube. All three faces take them
// in the order x, y, z, and so round alike.
static void find_corner_normal(surface *s, pd_shape shape, int64_t i, int64_t j) {
    window a = s->area;
    if (i < a.i || i >= a.i + a.columns || j < a.j || j >= a.j + a.rows)
        return;
    int index = heightfield_index(&s->samples, i, j), stride = s->samples.area.columns;
    pd_vec3 corner = vectors_get(s->direction, index), by_axis[3] = {{0}};
    const int around[] = {index - 1, index + 1, index - stride, index + stride};
    for (int k = 0; k < PD_SIDES; k++) {
        pd_vec3 d = vectors_get(s->direction, around[k]);
        int axis = fabs(d.x) < fabs(d.y) ? 0 : fabs(d.y) < fabs(d.z) ? 1 : 2;
        by_axis[axis] = surface_position(s, shape, around[k]);
    }
    pd_vec3 u = pd_sub(by_axis[1], by_axis[0]), v = pd_sub(by_axis[2], by_axis[0]);
    bool mirrored = corner.x * corner.y * corner.z < 0;
    float_vectors_set(s->normal, index, mirrored ? unit_normal(v, u) : unit_normal(u, v));
}

surface surface_from_samples(const terrain *ground, heightfield samples, arena *scratch) {
    window bordered = samples.area, area = window_grow(bordered, -1);
    int count = window_samples(bordered);
    surface s = {.area = area, .samples = samples};
    s.direction = vectors_take(count, scratch);
    s.normal =
        (float_vectors){ARENA_ARRAY(scratch, float, count), ARENA_ARRAY(scratch, float, count),
                        ARENA_ARRAY(scratch, float, count)};
    window_axes axes = window_prepare_axes(bordered, ground->shape.mapping, scratch);
    window_directions(&axes, 0, bordered.rows, s.direction);
    copy_neighbouring_faces(ground, &s, scratch);
    vectors band = vectors_take((BAND_ROWS + 2) * bordered.columns, scratch);
    for (int row = 0; row < area.rows; row += BAND_ROWS)
        find_normals(&s, ground->shape, 1 + row, min_int(BAND_ROWS, area.rows - row), band);
    int64_t edge = INT64_C(1) << area.depth;
    for (int corner = 0; corner < 4; corner++)
        find_corner_normal(&s, ground->shape, corner % 2 * edge, corner / 2 * edge);
    return s;
}

surface surface_make(const terrain *ground, window area, want wanted, arena *scratch) {
    return surface_from_samples(ground, synthesise(ground, window_grow(area, 1), wanted, scratch),
                                scratch);
}
