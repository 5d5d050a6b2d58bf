#include "server/terrain/surface.h"

#include "common/simd.h"

#include <stdlib.h>

static pd_grid_point fold(window line, int along) {
    return pd_grid_fold((pd_grid_point){line.face, line.depth, line.i + (line.rows == 1) * along,
                                        line.j + (line.rows != 1) * along});
}

// Replaces one side of the border, which lies off the face, by the true samples next door.
static void borrow(const terrain *ground, surface *s, window line, arena *scratch) {
    size_t mark = scratch->used;
    int count = window_samples(line);
    pd_grid_point first = fold(line, 0), last = fold(line, count - 1);
    window there = {first.face,
                    first.depth,
                    first.i < last.i ? first.i : last.i,
                    first.j < last.j ? first.j : last.j,
                    (int)llabs(last.i - first.i) + 1,
                    (int)llabs(last.j - first.j) + 1};
    patch next_door = synthesise(ground, there, WANT_HEIGHT, scratch);
    int start = patch_index(&s->samples, line.i, line.j);
    for (int along = 0; along < count; along++) {
        pd_grid_point point = fold(line, along);
        int index = start + along * (line.rows == 1 ? 1 : s->samples.area.columns);
        s->samples.height[index] = next_door.height[patch_index(&next_door, point.i, point.j)];
        vectors_set(s->direction, index, pd_grid_to_direction(ground->shape.mapping, point));
    }
    arena_rewind(scratch, mark);
}

static void borrow_borders(const terrain *ground, surface *s, arena *scratch) {
    window a = s->area;
    int64_t edge = INT64_C(1) << a.depth;
    if (a.j == 0)
        borrow(ground, s, (window){a.face, a.depth, a.i, -1, a.columns, 1}, scratch);
    if (a.j + a.rows > edge)
        borrow(ground, s, (window){a.face, a.depth, a.i, edge + 1, a.columns, 1}, scratch);
    if (a.i == 0)
        borrow(ground, s, (window){a.face, a.depth, -1, a.j, 1, a.rows}, scratch);
    if (a.i + a.columns > edge)
        borrow(ground, s, (window){a.face, a.depth, edge + 1, a.j, 1, a.rows}, scratch);
}

// Adding 0 turns -0 into 0, so that equal normals have equal bytes.
PD_INLINE pd_vec3 unit_normal(pd_vec3 across, pd_vec3 up) {
    return pd_add(pd_unit(pd_cross(across, up)), (pd_vec3){0, 0, 0});
}

PD_KERNEL(place, (const surface *whole, pd_shape shape), (whole, shape)) {
    vectors direction = whole->direction, position = whole->position, normal = whole->normal;
    const double *height = whole->samples.height;
    int stride = whole->samples.area.columns, count = window_samples(whole->samples.area);
    PD_INDEPENDENT
    for (int k = 0; k < count; k++)
        vectors_set(position, k,
                    pd_geodetic_to_position(shape, vectors_get(direction, k), height[k]));
    PD_INDEPENDENT
    for (int k = stride; k < count - stride; k++) {
        pd_vec3 across = pd_sub(vectors_get(position, k + 1), vectors_get(position, k - 1));
        pd_vec3 up = pd_sub(vectors_get(position, k - stride), vectors_get(position, k + stride));
        vectors_set(normal, k, unit_normal(across, up));
    }
}

// A cube corner has three neighbours, one along each axis of the cube. All three faces take them
// in the order x, y, z, and so round alike.
static void mend_corner(surface *s, int64_t i, int64_t j) {
    window a = s->area;
    if (i < a.i || i >= a.i + a.columns || j < a.j || j >= a.j + a.rows)
        return;
    int index = patch_index(&s->samples, i, j), stride = s->samples.area.columns;
    pd_vec3 corner = vectors_get(s->direction, index), by_axis[3] = {{0}};
    const int around[] = {index - 1, index + 1, index - stride, index + stride};
    for (int k = 0; k < PD_SIDES; k++) {
        pd_vec3 d = vectors_get(s->direction, around[k]);
        int axis = fabs(d.x) < fabs(d.y) ? 0 : fabs(d.y) < fabs(d.z) ? 1 : 2;
        by_axis[axis] = vectors_get(s->position, around[k]);
    }
    pd_vec3 u = pd_sub(by_axis[1], by_axis[0]), v = pd_sub(by_axis[2], by_axis[0]);
    bool mirrored = corner.x * corner.y * corner.z < 0;
    vectors_set(s->normal, index, mirrored ? unit_normal(v, u) : unit_normal(u, v));
}

surface surface_make(const terrain *ground, window area, want wanted, arena *scratch) {
    window bordered = window_grow(area, 1);
    int count = window_samples(bordered);
    surface s = {area, synthesise(ground, bordered, wanted, scratch), vectors_take(count, scratch),
                 vectors_take(count, scratch), vectors_take(count, scratch)};
    window_axes axes = window_prepare_axes(bordered, ground->shape.mapping, scratch);
    window_directions(&axes, 0, bordered.rows, s.direction);
    borrow_borders(ground, &s, scratch);
    place(&s, ground->shape);
    int64_t edge = INT64_C(1) << area.depth;
    for (int corner = 0; corner < 4; corner++)
        mend_corner(&s, corner % 2 * edge, corner / 2 * edge);
    return s;
}
