// Turns a block of densities into triangles, with their positions and normals.
#include "server/mesh/chunk_mesh.h"

#include "server/mesh/chunk_skirts.h"

// The basis that turns central differences along a column's three axes into a gradient.
typedef struct {
    float across[3], down[3], up[3];
} frame;

static frame *frames_of(const density_block *samples, double spacing, arena *scratch) {
    int row = samples->space.area.columns, count = window_samples(samples->space.area);
    frame *frames = ARENA_ARRAY(scratch, frame, count);
    for (int k = row; k < count - row; k++) {
        pd_vec3 up = vectors_get(samples->over.up, k);
        pd_vec3 across =
            pd_sub(vectors_get(samples->over.foot, k + 1), vectors_get(samples->over.foot, k - 1));
        pd_vec3 down = pd_sub(vectors_get(samples->over.foot, k + row),
                              vectors_get(samples->over.foot, k - row));
        double scale = 2 * spacing / pd_dot(pd_cross(across, down), up);
        vec3_to_floats(pd_scale(pd_cross(down, up), scale), frames[k].across);
        vec3_to_floats(pd_scale(pd_cross(up, across), scale), frames[k].down);
        vec3_to_floats(up, frames[k].up);
    }
    return frames;
}

// `narrowing` is the columns' spacing at height 0 divided by their spacing at this sample.
static inline void add_slope(const density_block *samples, const frame *f, int sample,
                             float narrowing, float weight, float sum[3]) {
    const float *at = samples->density + sample;
    int row = samples->space.area.columns;
    float across = (at[-1] - at[1]) * narrowing, down = (at[-row] - at[row]) * narrowing;
    float up = at[-samples->stride] - at[samples->stride];
    for (int axis = 0; axis < 3; axis++)
        sum[axis] += weight * (across * f->across[axis] + down * f->down[axis] + up * f->up[axis]);
}

static void place_vertices(const density_block *samples, const pd_isosurface *found,
                           const frame *frames, float radius, pd_vec3 origin, chunk_mesh *out) {
    // A slight upward slope gives a normal to vertices where the density has no gradient.
    const float faint = (float)samples->grain / 64;
    int first = density_block_first(samples, 1);
    for (int k = 0; k < found->vertex_count; k++) {
        int solid = first + found->crossings[k].solid, empty = first + found->crossings[k].empty;
        float t = pd_crossing_fraction(samples->density[solid], samples->density[empty]);
        vec3_to_floats(pd_sub(density_block_vertex(samples, solid, empty, t), origin),
                       out->triangles.positions[k]);
        vertex_site site = {
            .height = pd_mix((float)samples->heights[solid / samples->stride],
                             (float)samples->heights[empty / samples->stride], t),
            .cover = pd_mix(samples->cover[solid], samples->cover[empty], t),
            .fraction = t,
            .columns = {(uint16_t)(solid % samples->stride), (uint16_t)(empty % samples->stride)}};
        out->sites[k] = site;

        const frame *near = &frames[site.columns[0]];
        float narrowing = radius / (radius + site.height);
        float slope[3] = {faint * near->up[0], faint * near->up[1], faint * near->up[2]};
        add_slope(samples, near, solid, narrowing, 1 - t, slope);
        add_slope(samples, &frames[site.columns[1]], empty, narrowing, t, slope);
        memcpy(out->triangles.normals[k], slope, sizeof slope);
    }
}

PD_KERNEL(normalise, (float (*normals)[3], int count), (normals, count)) {
    // Adding this and taking it away again rounds a float to a multiple of NORMAL_GRAIN.
    const float rounder = 0x1.8p23f * (float)NORMAL_GRAIN;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float *n = normals[k], scale = 1 / sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
        for (int axis = 0; axis < 3; axis++)
            n[axis] = (n[axis] * scale + rounder) - rounder;
    }
}

chunk_mesh chunk_mesh_build(const density_block *samples, pd_shape shape, pd_vec3 origin,
                            double skirt, arena *scratch) {
    pd_isosurface *found = arena_take(scratch, sizeof *found);
    pd_field field = density_block_field(samples, 1);
    pd_isosurface_extract(&field, found);
    if (skirt > 0)
        chunk_skirts_add(&field, (float)skirt, found);
    chunk_mesh out = {.triangles = mesh_take(
                          MESH_GROUND, (mesh_capacity){.vertices = found->vertex_count}, scratch),
                      .sites = ARENA_ARRAY(scratch, vertex_site, found->vertex_count)};
    out.triangles.vertex_count = found->vertex_count;
    out.triangles.index_count = found->index_count;
    out.triangles.indices = found->indices;
    place_vertices(samples, found,
                   frames_of(samples, pd_spacing(shape, samples->space.area.depth), scratch),
                   (float)shape.radius, origin, &out);
    normalise(out.triangles.normals, found->vertex_count);
    return out;
}
