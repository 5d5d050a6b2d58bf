#include "server/mesh/chunk_mesh.h"

#include "server/mesh/chunk_skirts.h"

// What turns differences between a column's samples and their neighbours into a gradient.
typedef struct {
    float across[3], down[3], up[3];
} frame;

static frame *frames_of(const density_block *r, double spacing, arena *scratch) {
    int row = r->space.area.columns, count = window_samples(r->space.area);
    frame *frames = ARENA_ARRAY(scratch, frame, count);
    for (int k = row; k < count - row; k++) {
        pd_vec3 up = vectors_get(r->over.up, k);
        pd_vec3 across = pd_sub(vectors_get(r->over.foot, k + 1), vectors_get(r->over.foot, k - 1));
        pd_vec3 down =
            pd_sub(vectors_get(r->over.foot, k + row), vectors_get(r->over.foot, k - row));
        double scale = 2 * spacing / pd_dot(pd_cross(across, down), up);
        vec3_to_floats(pd_scale(pd_cross(down, up), scale), frames[k].across);
        vec3_to_floats(pd_scale(pd_cross(up, across), scale), frames[k].down);
        vec3_to_floats(up, frames[k].up);
    }
    return frames;
}

// `narrowing` is how much closer the columns are at height 0 than here.
static inline void add_slope(const density_block *r, const frame *f, int sample, float narrowing,
                             float weight, float sum[3]) {
    const float *at = r->density + sample;
    int row = r->space.area.columns;
    float across = (at[-1] - at[1]) * narrowing, down = (at[-row] - at[row]) * narrowing;
    float up = at[-r->stride] - at[r->stride];
    for (int axis = 0; axis < 3; axis++)
        sum[axis] += weight * (across * f->across[axis] + down * f->down[axis] + up * f->up[axis]);
}

static void place_vertices(const density_block *r, const pd_isosurface *found, const frame *frames,
                           float radius, pd_vec3 origin, chunk_mesh *out) {
    const float faint = (float)r->grain / 64; // an upward slope, for where the field has none
    int first = density_block_first(r, 1);
    for (int k = 0; k < found->vertex_count; k++) {
        int solid = first + found->crossings[k].solid, empty = first + found->crossings[k].empty;
        float t = pd_crossing_fraction(r->density[solid], r->density[empty]);
        vec3_to_floats(pd_sub(density_block_vertex(r, solid, empty, t), origin),
                       out->triangles.positions[k]);
        vertex_site site = {
            pd_mix((float)r->heights[solid / r->stride], (float)r->heights[empty / r->stride], t),
            pd_mix(r->cover[solid], r->cover[empty], t),
            t,
            {(uint16_t)(solid % r->stride), (uint16_t)(empty % r->stride)}};
        out->sites[k] = site;

        const frame *near = &frames[site.columns[0]];
        float narrowing = radius / (radius + site.height);
        float slope[3] = {faint * near->up[0], faint * near->up[1], faint * near->up[2]};
        add_slope(r, near, solid, narrowing, 1 - t, slope);
        add_slope(r, &frames[site.columns[1]], empty, narrowing, t, slope);
        memcpy(out->triangles.normals[k], slope, sizeof slope);
    }
}

PD_KERNEL(normalise, (float (*normals)[3], int count), (normals, count)) {
    const float rounder = 0x1.8p23f * (float)NORMAL_GRAIN;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float *n = normals[k], scale = 1 / sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
        for (int axis = 0; axis < 3; axis++)
            n[axis] = (n[axis] * scale + rounder) - rounder;
    }
}

chunk_mesh chunk_mesh_build(const density_block *r, pd_shape shape, pd_vec3 origin, double skirt,
                            arena *scratch) {
    pd_isosurface *found = arena_take(scratch, sizeof *found);
    pd_field field = density_block_field(r, 1);
    pd_isosurface_extract(&field, found);
    if (skirt > 0)
        chunk_skirts_add(&field, (float)skirt, found);
    chunk_mesh out = {mesh_take(MESH_GROUND, (mesh_room){found->vertex_count}, scratch),
                      ARENA_ARRAY(scratch, vertex_site, found->vertex_count)};
    out.triangles.vertex_count = found->vertex_count;
    out.triangles.index_count = found->index_count;
    out.triangles.indices = found->indices;
    place_vertices(r, found, frames_of(r, pd_spacing(shape, r->space.area.depth), scratch),
                   (float)shape.radius, origin, &out);
    normalise(out.triangles.normals, found->vertex_count);
    return out;
}
