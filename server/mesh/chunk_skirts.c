// Builds a chunk's skirts by marching squares over each of its six faces.
#include "server/mesh/chunk_skirts.h"

#include <string.h>

enum { SIDE = PD_CHUNK_SIDE };

typedef struct {
    const pd_field *field;
    pd_isosurface *mesh;
    int axis, place;               // the face is at this place along this axis
    int u, v;                      // its own axes, counter-clockwise from outside
    int32_t vertex_of[SIDE][SIDE]; // the vertex at each sample, or -1
} face;

static const int cell_corners[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};

static int sample_at(const face *f, int u, int v) {
    const int *strides = f->field->strides;
    return f->place * strides[f->axis] + u * strides[f->u] + v * strides[f->v];
}

static uint32_t corner_vertex(face *f, int u, int v) {
    if (f->vertex_of[v][u] < 0) {
        f->vertex_of[v][u] = f->mesh->vertex_count++;
        f->mesh->crossings[f->vertex_of[v][u]] =
            (pd_crossing){.solid = sample_at(f, u, v), .empty = sample_at(f, u, v)};
    }
    return (uint32_t)f->vertex_of[v][u];
}

// Returns the surface's vertex on the side of a cell that follows its corner k.
static uint32_t side_vertex(const face *f, int u, int v, int k) {
    int at[3];
    at[f->axis] = f->place;
    at[f->u] = u + (k == 1);
    at[f->v] = v + (k == 2);
    return f->mesh->vertex_at[at[2]][at[1]][at[0]][k % 2 ? f->v : f->u];
}

// Adds one polygon for each run of solid corners. `solid` has a bit for each corner.
static void cover_cell(face *f, int u, int v, int solid) {
    const int all = 0xf;
    for (int first = 0; first < (solid == all ? 1 : 4); first++) {
        if (solid != all && (!(solid >> first & 1) || solid >> (first + 3) % 4 & 1))
            continue;
        uint32_t polygon[5];
        int count = 0, k = first;
        for (; k < first + 4 && solid >> k % 4 & 1; k++)
            polygon[count++] =
                corner_vertex(f, u + cell_corners[k % 4][0], v + cell_corners[k % 4][1]);
        if (solid != all) {
            polygon[count++] = side_vertex(f, u, v, (k + 3) % 4);
            polygon[count++] = side_vertex(f, u, v, (first + 3) % 4);
        }
        for (k = 2; k < count; k++) {
            memcpy(f->mesh->indices + f->mesh->index_count,
                   (uint32_t[]){polygon[0], polygon[k - 1], polygon[k]}, 3 * sizeof(uint32_t));
            f->mesh->index_count += 3;
        }
    }
}

static void cover_face(face *f, float limit) {
    uint64_t solid[SIDE] = {0}, shallow[SIDE] = {};
    for (int v = 0; v < SIDE; v++) {
        for (int u = 0; u < SIDE; u++) {
            float density = f->field->density[sample_at(f, u, v)];
            solid[v] |= (uint64_t)(density > 0) << u;
            shallow[v] |= (uint64_t)(density < limit) << u;
        }
    }
    memset(f->vertex_of, -1, sizeof f->vertex_of);
    for (int v = 0; v < SIDE - 1; v++) {
        uint64_t any = solid[v] | solid[v + 1], near = shallow[v] | shallow[v + 1];
        for (uint32_t left = (uint32_t)((any | any >> 1) & (near | near >> 1)); left;
             left &= left - 1) {
            int u = __builtin_ctz(left), corners = 0;
            for (int k = 0; k < 4; k++)
                corners |= (int)(solid[v + cell_corners[k][1]] >> (u + cell_corners[k][0]) & 1)
                           << k;
            cover_cell(f, u, v, corners);
        }
    }
}

void chunk_skirts_add(const pd_field *field, float limit, pd_isosurface *mesh) {
    for (int axis = 0; axis < 3; axis++)
        for (int far = 0; far < 2; far++)
            cover_face(&(face){.field = field,
                               .mesh = mesh,
                               .axis = axis,
                               .place = far * (SIDE - 1),
                               .u = (axis + 1 + far) % 3,
                               .v = (axis + 2 - far) % 3},
                       limit);
}
