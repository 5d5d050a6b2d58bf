#include "server/terrain/core/window.h"

#include "common/simd.h"

window window_of_tile(pd_tile tile, int detail) {
    int side = (1 << detail) + 1;
    return (window){.face = tile.face,
                    .depth = tile.level + detail,
                    .i = (int64_t)tile.x << detail,
                    .j = (int64_t)tile.y << detail,
                    .columns = side,
                    .rows = side};
}

window window_grow(window area, int margin) {
    area.i -= margin;
    area.j -= margin;
    area.columns += 2 * margin;
    area.rows += 2 * margin;
    return area;
}

window window_covering(window area, int depth) {
    int shift = area.depth - depth;
    int64_t i = area.i >> shift, j = area.j >> shift;
    int64_t last_i = -(-(area.i + area.columns - 1) >> shift);
    int64_t last_j = -(-(area.j + area.rows - 1) >> shift);
    return (window){.face = area.face,
                    .depth = depth,
                    .i = i,
                    .j = j,
                    .columns = (int)(last_i - i) + 1,
                    .rows = (int)(last_j - j) + 1};
}

// `line` is a row or column of the grown window.
static border border_along(window grown, window line) {
    int last = window_samples(line) - 1, step = line.rows == 1 ? 1 : grown.columns;
    int start = (int)((line.j - grown.j) * grown.columns + line.i - grown.i);
    pd_grid_point a = pd_grid_fold(window_point(line, 0)),
                  b = pd_grid_fold(window_point(line, last));
    bool reversed = b.i < a.i || b.j < a.j;
    pd_grid_point low = reversed ? b : a, high = reversed ? a : b;
    window there = {.face = low.face,
                    .depth = low.depth,
                    .i = low.i,
                    .j = low.j,
                    .columns = (int)(high.i - low.i) + 1,
                    .rows = (int)(high.j - low.j) + 1};
    return (border){
        .there = there, .first = start + reversed * last * step, .step = reversed ? -step : step};
}

static window row_at(window area, int64_t j) {
    area.j = j;
    area.rows = 1;
    return area;
}

static window column_at(window area, int64_t i) {
    area.i = i;
    area.columns = 1;
    return area;
}

int window_borders(window area, border found[PD_SIDES]) {
    window grown = window_grow(area, 1);
    int64_t edge = INT64_C(1) << area.depth;
    int count = 0;
    if (area.j == 0)
        found[count++] = border_along(grown, row_at(area, -1));
    if (area.j + area.rows > edge)
        found[count++] = border_along(grown, row_at(area, edge + 1));
    if (area.i == 0)
        found[count++] = border_along(grown, column_at(area, -1));
    if (area.i + area.columns > edge)
        found[count++] = border_along(grown, column_at(area, edge + 1));
    return count;
}

pd_vec3 window_direction(window area, pd_mapping mapping, int column, int row) {
    return pd_grid_to_direction(mapping, window_point(area, row * area.columns + column));
}

sphere_cap window_cap(window area, pd_mapping mapping) {
    sphere_cap cap = {.centre = window_direction(area, mapping, area.columns / 2, area.rows / 2)};
    for (int corner = 0; corner < 4; corner++) {
        pd_vec3 far = window_direction(area, mapping, corner % 2 * (area.columns - 1),
                                       corner / 2 * (area.rows - 1));
        cap.chord = fmax(cap.chord, pd_distance(cap.centre, far));
    }
    return cap;
}

// Padding columns repeat the last one, which keeps them inside the mapping's domain.
PD_INLINE void fill_columns(pd_mapping mapping, window_axes a, int count) {
    static const double steps[PD_LANES / 2] = {0, 1, 2, 3, 4, 5, 6, 7};
    double last = (double)(a.area.i + a.area.columns - 1);
    for (ptrdiff_t first = 0; first < count; first += PD_LANES / 2) {
        PD_INDEPENDENT
        for (ptrdiff_t k = 0; k < PD_LANES / 2; k++) {
            double column = (double)(a.area.i + first) + steps[k];
            pd_cube_axis axis = pd_cube_axis_at(
                mapping, pd_grid_to_coordinate(a.area.depth, column < last ? column : last));
            a.warped[first + k] = axis.warped;
            a.shrink[first + k] = axis.shrink;
        }
    }
}

PD_KERNEL(fill_axes, (const window_axes *axes, int count), (axes, count)) {
    if (axes->mapping == PD_S2)
        fill_columns(PD_S2, *axes, count);
    else
        fill_columns(PD_SPHERIFIED, *axes, count);
}

window_axes window_prepare_axes(window area, pd_mapping mapping, arena *scratch) {
    int count = pd_round_up(area.columns, PD_LANES / 2);
    window_axes axes = {area, mapping, ARENA_ARRAY(scratch, double, count),
                        ARENA_ARRAY(scratch, double, count)};
    fill_axes(&axes, count);
    return axes;
}

vectors vectors_take(int count, arena *scratch) {
    return (vectors){ARENA_ARRAY(scratch, double, count + PD_LANES),
                     ARENA_ARRAY(scratch, double, count + PD_LANES),
                     ARENA_ARRAY(scratch, double, count + PD_LANES)};
}

PD_INLINE void fill_rows(pd_mapping mapping, window_axes a, int first_row, int rows, vectors out) {
    pd_face_frame frame = pd_face_frames[a.area.face];
    int count = pd_round_up(a.area.columns, PD_LANES / 2);
    for (int row = 0; row < rows; row++) {
        double down = pd_grid_to_coordinate(a.area.depth, (double)(a.area.j + first_row + row));
        pd_cube_axis v = pd_cube_axis_at(a.mapping, -down);
        PD_INDEPENDENT
        for (int column = 0; column < count; column++) {
            pd_cube_axis u = {a.warped[column], a.shrink[column]};
            vectors_set(out, row * a.area.columns + column,
                        pd_cube_direction(mapping, frame, u, v));
        }
    }
}

// The branch is taken outside the loops. Once warped, s2 is the same as normalized.
PD_KERNEL(fill_directions, (const window_axes *axes, int first_row, int rows, vectors out),
          (axes, first_row, rows, out)) {
    if (axes->mapping == PD_SPHERIFIED)
        fill_rows(PD_SPHERIFIED, *axes, first_row, rows, out);
    else
        fill_rows(PD_NORMALIZED, *axes, first_row, rows, out);
}

void window_directions(const window_axes *axes, int first_row, int rows, vectors out) {
    fill_directions(axes, first_row, rows, out);
}

PD_KERNEL(place_feet, (const verticals *over, int count, pd_shape shape), (over, count, shape)) {
    verticals c = *over;
    for (int k = count; k < pd_round_up(count, PD_LANES); k++)
        vectors_set(c.up, k, vectors_get(c.up, 0));
    PD_INDEPENDENT
    for (int k = 0; k < pd_round_up(count, PD_LANES); k++)
        vectors_set(c.foot, k, pd_geodetic_to_position(shape, vectors_get(c.up, k), 0));
}

verticals verticals_through(vectors directions, int count, pd_shape shape, arena *scratch) {
    verticals over = {directions, vectors_take(count, scratch)};
    place_feet(&over, count, shape);
    return over;
}

verticals window_verticals(window area, pd_shape shape, arena *scratch) {
    window_axes axes = window_prepare_axes(area, shape.mapping, scratch);
    vectors directions = vectors_take(window_samples(area), scratch);
    window_directions(&axes, 0, area.rows, directions);
    return verticals_through(directions, window_samples(area), shape, scratch);
}
