#include "server/mesh/globe.h"

#include "server/mesh/voxel.h"
#include "server/terrain/sampler.h"
#include "server/terrain/sounding.h"

#include <stdlib.h>

// A hull of directions, and what lies at each of its points.
typedef struct {
    const terrain *ground;
    globe_options options;
    hull grid;
    buffer heights; // double
    buffer colours; // uint8_t[3], or empty
} globe;

static pd_vec3 place(const globe *g, int point, double height) {
    return pd_scale(pd_geodetic_to_position(g->ground->shape, hull_points(&g->grid)[point],
                                            height * g->options.exaggeration),
                    g->options.scale);
}

static void add_chunk(globe *g, pd_chunk chunk, arena *scratch) {
    model m = voxel_model(g->ground, chunk,
                          (grid_options){.vertex_colours = g->options.vertex_colours}, scratch);
    int *points = ARENA_ARRAY(scratch, int, m.ground.vertex_count);
    for (int k = 0; k < m.ground.vertex_count; k++) {
        points[k] =
            hull_point(&g->grid, pd_add(m.origin, floats_to_vec3(m.ground.positions[k])), true);
        if (points[k] < hull_vertex_count(&g->grid))
            continue;
        hull_vertex(&g->grid, (hull_corner){points[k]}, false);
        if (m.ground.colours)
            buffer_append(&g->colours, m.ground.colours[k], 3);
    }
    for (const uint32_t *t = m.ground.indices; t < m.ground.indices + m.ground.index_count; t += 3)
        hull_triangle(&g->grid, points[t[0]], points[t[1]], points[t[2]]);
}

static bool weld_chunks(globe *g, int max_triangles, arena *scratch) {
    int level = g->options.grid.detail, side = 1 << level;
    size_t mark = scratch->used;
    for (int k = 0; k < PD_FACES * side * side; k++) {
        pd_tile tile = {k / (side * side), level, k % side, k / side % side};
        shell_list shells = sounding_shells(g->ground, tile, scratch);
        for (int s = 0; s < shells.count; s++) {
            add_chunk(g, (pd_chunk){tile, shells.at[s]}, scratch);
            arena_rewind(scratch, mark);
        }
        deallocate(shells.at);
        if (hull_index_count(&g->grid) / 3 > max_triangles)
            return false;
    }
    for (int k = 0; k < hull_point_count(&g->grid); k++) {
        pd_geodetic at = pd_position_to_geodetic(g->ground->shape, hull_points(&g->grid)[k]);
        hull_points(&g->grid)[k] = at.direction;
        buffer_append(&g->heights, &at.height, sizeof at.height);
    }
    return true;
}

static void survey(globe *g, bool heights, arena *scratch) {
    size_t count = (size_t)hull_point_count(&g->grid);
    const palette *colours = g->options.vertex_colours;
    sampler s = {g->ground, colours, g->options.water,
                 sampler_depth(g->ground, globe_spacing(g->ground, (int)count))};
    readings out = {.height = heights ? buffer_extend(&g->heights, count * sizeof(double)) : NULL,
                    .colour = colours ? buffer_extend(&g->colours, 3 * count) : NULL};
    sampler_read(&s, hull_points(&g->grid), (int)count, out, scratch);
}

static void *copy_of(const buffer *list, arena *scratch) {
    return list->size ? memcpy(arena_take(scratch, list->size), list->bytes, list->size) : NULL;
}

// With no `heights`, it is the sea.
static mesh lay_out(const globe *g, const double *heights, arena *scratch) {
    const hull *h = &g->grid;
    mesh_room room = {hull_vertex_count(h), .uvs = base_has_uvs(g->options.grid.kind),
                      .colours = g->colours.size};
    mesh part = mesh_take(heights ? MESH_GROUND : MESH_WATER, room, scratch);
    part.vertex_count = room.vertices;
    part.index_count = hull_index_count(h);
    part.indices = copy_of(&h->indices, scratch);
    part.fans = copy_of(&h->fans, scratch);
    for (int k = 0; k < part.vertex_count; k++) {
        hull_corner corner = hull_corners(h)[k];
        vec3_to_floats(
            place(g, corner.point, heights ? heights[corner.point] : g->ground->sea_level),
            part.positions[k]);
        vec3_to_floats(hull_points(h)[corner.point], part.normals[k]);
        if (part.uvs)
            memcpy(part.uvs[k], corner.uv, sizeof corner.uv);
        if (room.colours)
            mesh_set_colour(&part, k, g->colours.bytes + 3 * corner.point);
    }
    return part;
}

// Summed at points, not at vertices, so that a seam of the UVs does not show.
static void smooth_normals(const hull *h, mesh *part, arena *scratch) {
    size_t mark = scratch->used, size = (size_t)hull_point_count(h) * sizeof(pd_vec3);
    pd_vec3 *sums = memset(arena_take(scratch, size), 0, size);
    for (int k = 0; k < part->index_count; k += 3) {
        pd_vec3 area = mesh_triangle_area(part, k);
        for (int c = 0; c < 3; c++) {
            pd_vec3 *sum = &sums[hull_corners(h)[part->indices[k + c]].point];
            *sum = pd_add(*sum, area);
        }
    }
    for (int k = 0; k < part->vertex_count; k++)
        mesh_set_normal(part, k, sums[hull_corners(h)[k].point]);
    arena_rewind(scratch, mark);
}

static mesh sea_of(const globe *g, arena *scratch) {
    if (g->options.grid.kind != BASE_VOXEL)
        return lay_out(g, NULL, scratch);
    globe sea = {g->ground, g->options};
    sea.grid = base_build((globe_base){BASE_SPHERIFIED, PD_CHUNK_CELLS << g->options.grid.detail,
                                       .texture_width = 1});
    survey(&sea, false, scratch);
    mesh part = lay_out(&sea, NULL, scratch);
    hull_destroy(&sea.grid);
    deallocate(sea.colours.bytes);
    return part;
}

static model finish(const globe *g, arena *scratch) {
    globe_options o = g->options;
    model m = {.grain = ldexp(1, ilogb(o.scale * g->ground->shape.radius) - 18),
               .ground = lay_out(g, (double *)g->heights.bytes, scratch)};
    if (o.flat)
        mesh_flatten(&m.ground, scratch);
    else if (o.normal_mapped)
        mesh_add_tangents(&m.ground, scratch);
    else
        smooth_normals(&g->grid, &m.ground, scratch);
    if (o.water && g->ground->sea_level > g->ground->min_height)
        m.water = sea_of(g, scratch);
    return m;
}

bool globe_model(const terrain *ground, globe_options options, int max_triangles, model *out,
                 arena *scratch) {
    globe g = {ground, options};
    bool fits = true;
    if (options.grid.kind == BASE_VOXEL) {
        fits = weld_chunks(&g, max_triangles, scratch);
    } else {
        g.grid = base_build(options.grid);
        survey(&g, true, scratch);
    }
    *out = fits && g.heights.size ? finish(&g, scratch) : (model){0};
    hull_destroy(&g.grid);
    deallocate(g.heights.bytes);
    deallocate(g.colours.bytes);
    return fits;
}
