#include "server/terrain/core/probe.h"

#include <stdlib.h>

enum {
    MAX_WINDOW_SIDE = 320,
    SAMPLES_PER_PROBE = 1000, // synthesising for one probe alone costs about this many samples
};

static inline probe probe_at(pd_face_point point, int depth, int index) {
    int64_t cells = INT64_C(1) << depth;
    double x = (1 + point.u) / 2 * (double)cells, y = (1 - point.v) / 2 * (double)cells;
    int64_t i = (int64_t)x - (x >= (double)cells), j = (int64_t)y - (y >= (double)cells);
    return (probe){.cell = {point.face, depth, i, j},
                   .right = (float)(x - (double)i),
                   .down = (float)(y - (double)j),
                   .index = index};
}

probe probe_locate(pd_mapping mapping, pd_vec3 direction, int depth, int index) {
    return probe_at(pd_direction_to_face(mapping, direction), depth, index);
}

PD_INLINE void unmap_run(pd_mapping mapping, const pd_vec3 *directions, int count, int face,
                         double *u, double *v) {
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        pd_face_point point = pd_direction_on_face(mapping, directions[k], face);
        u[k] = point.u;
        v[k] = point.v;
    }
}

// Neighbours in the list are mostly on one face, and such runs are unmapped as vectors.
PD_KERNEL(locate_runs,
          (pd_mapping mapping, const pd_vec3 *directions, int count, int depth, probe *out),
          (mapping, directions, count, depth, out)) {
    enum { RUN = 8 * PD_LANES };
    double u[RUN], v[RUN];
    for (int start = 0, length; start < count; start += length) {
        int face = pd_face_under(directions[start]);
        for (length = 1; length < RUN && start + length < count &&
                         pd_face_under(directions[start + length]) == face;)
            length++;
        if (mapping == PD_SPHERIFIED)
            unmap_run(PD_SPHERIFIED, directions + start, length, face, u, v);
        else
            unmap_run(mapping, directions + start, length, face, u, v);
        for (int k = 0; k < length; k++)
            out[start + k] = probe_at((pd_face_point){face, u[k], v[k]}, depth, start + k);
    }
}

void probe_locate_all(pd_mapping mapping, const pd_vec3 *directions, int count, int depth,
                      probe *out) {
    locate_runs(mapping, directions, count, depth, out);
}

enum { BY_FACE, BY_COLUMN, BY_ROW, KEYS };

static int64_t key_of(const probe *p, int key) {
    return key == BY_FACE ? p->cell.face : key == BY_COLUMN ? p->cell.i : p->cell.j;
}

// Moves the probes whose key is at most `limit` to the front, and counts them.
static int partition(probe *probes, int count, int key, int64_t limit) {
    int front = 0;
    for (int k = 0; k < count; k++) {
        if (key_of(&probes[k], key) <= limit) {
            probe moved = probes[k];
            probes[k] = probes[front];
            probes[front++] = moved;
        }
    }
    return front;
}

// In Z order, the axis whose indices differ in the higher bit decides.
static int by_place(const void *one, const void *other) {
    const pd_grid_point *a = &((const probe *)one)->cell, *b = &((const probe *)other)->cell;
    int64_t across = a->i ^ b->i, down = a->j ^ b->j;
    int key = a->face != b->face                          ? BY_FACE
              : across < down && across < (across ^ down) ? BY_ROW
                                                          : BY_COLUMN;
    return (key_of(one, key) > key_of(other, key)) - (key_of(one, key) < key_of(other, key));
}

void probe_sort(probe *probes, int count) {
    qsort(probes, (size_t)count, sizeof *probes, by_place);
}

void probe_groups(probe *probes, int count, probe_visitor *visit, void *context, arena *scratch) {
    if (count == 0)
        return;
    int64_t low[KEYS] = {INT64_MAX, INT64_MAX, INT64_MAX}, high[KEYS] = {};
    for (int k = 0; k < count; k++) {
        for (int key = 0; key < KEYS; key++) {
            int64_t value = key_of(&probes[k], key);
            low[key] = value < low[key] ? value : low[key];
            high[key] = value > high[key] ? value : high[key];
        }
    }
    int64_t columns = high[BY_COLUMN] - low[BY_COLUMN] + 2, rows = high[BY_ROW] - low[BY_ROW] + 2;
    int key = low[BY_FACE] < high[BY_FACE] ? BY_FACE : columns > rows ? BY_COLUMN : BY_ROW;
    if (key == BY_FACE || columns > MAX_WINDOW_SIDE || rows > MAX_WINDOW_SIDE ||
        columns * rows > (int64_t)count * SAMPLES_PER_PROBE) {
        int front = partition(probes, count, key, (low[key] + high[key]) / 2);
        probe_groups(probes, front, visit, context, scratch);
        probe_groups(probes + front, count - front, visit, context, scratch);
        return;
    }
    size_t mark = scratch->used;
    window area = {.face = probes->cell.face,
                   .depth = probes->cell.depth,
                   .i = low[BY_COLUMN],
                   .j = low[BY_ROW],
                   .columns = (int)columns,
                   .rows = (int)rows};
    visit(area, probes, count, context);
    arena_rewind(scratch, mark);
}

facet probe_facet(const probe *p) {
    pd_grid_point first = p->cell, last = p->cell, side = p->cell;
    last.i++;
    last.j++;
    if (p->right > p->down) {
        side.i++;
        return (facet){{first, last, side}, {1.0 - p->right, p->down, (double)p->right - p->down}};
    }
    side.j++;
    return (facet){{first, side, last}, {1.0 - p->down, (double)p->down - p->right, p->right}};
}

double probe_height(const heightfield *samples, const probe *p) {
    facet f = probe_facet(p);
    double height = 0;
    for (int k = 0; k < 3; k++)
        height += f.weights[k] *
                  samples->height[heightfield_index(samples, f.corners[k].i, f.corners[k].j)];
    return height;
}

contact probe_contact(const terrain *ground, const heightfield *samples, const probe *p,
                      pd_vec3 direction) {
    facet f = probe_facet(p);
    pd_vec3 corners[3];
    double water = 0, wet_weight = 0;
    for (int k = 0; k < 3; k++) {
        int index = heightfield_index(samples, f.corners[k].i, f.corners[k].j);
        corners[k] = pd_geodetic_to_position(
            ground->shape, pd_grid_to_direction(ground->shape.mapping, f.corners[k]),
            samples->height[index]);
        if (samples->about.water[index] > samples->height[index] && f.weights[k] > 0) {
            water += f.weights[k] * samples->about.water[index];
            wet_weight += f.weights[k];
        }
    }
    pd_vec3 normal =
        pd_unit(pd_cross(pd_sub(corners[1], corners[0]), pd_sub(corners[2], corners[0])));
    pd_vec3 foot = pd_geodetic_to_position(ground->shape, direction, 0);
    double height = pd_dot(pd_sub(corners[0], foot), normal) / pd_dot(direction, normal);
    water = wet_weight > 0 && water / wet_weight > height ? water / wet_weight : NAN;
    return (contact){.position = pd_along(foot, direction, height),
                     .normal = normal,
                     .height = height,
                     .water = water};
}

contact probe_ground(const terrain *ground, pd_vec3 direction, int depth, arena *scratch) {
    size_t mark = scratch->used;
    probe p = probe_locate(ground->shape.mapping, direction, depth, 0);
    heightfield samples = synthesise(ground, probe_window(&p), WANT_WATER, scratch);
    contact found = probe_contact(ground, &samples, &p, direction);
    arena_rewind(scratch, mark);
    return found;
}
