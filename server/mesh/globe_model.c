// Builds a globe: samples the planet at the points of a sphere grid, or welds its voxel chunks.
#include "server/mesh/globe_model.h"

#include "server/mesh/chunk_model.h"
#include "server/terrain/planet/occupied_chunks.h"
#include "server/terrain/query/sampler.h"

// Compression may round positions to 2^-GRAIN_BITS of the radius.
enum { GRAIN_BITS = 18 };

// A closed mesh whose points are directions, with the height and colour at each.
typedef struct {
    const planet *world;
    globe_options options;
    mesh_builder grid;
    buffer heights; // double
    buffer colours; // uint8_t[3], or empty
} globe;

static pd_vec3 position_of(const globe *g, int point, double height) {
    return pd_scale(pd_geodetic_to_position(g->world->ground.shape,
                                            mesh_builder_points(&g->grid)[point],
                                            height * g->options.exaggeration),
                    g->options.scale);
}

static void add_chunk(globe *g, pd_chunk chunk, arena *scratch) {
    model m = chunk_model(g->world->caves, chunk,
                          (mesh_options){.vertex_colours = g->options.vertex_colours}, scratch);
    int *points = ARENA_ARRAY(scratch, int, m.ground.vertex_count);
    for (int k = 0; k < m.ground.vertex_count; k++) {
        points[k] = mesh_builder_point(
            &g->grid, pd_add(m.origin, floats_to_vec3(m.ground.positions[k])), true);
        if (points[k] < mesh_builder_vertex_count(&g->grid))
            continue;
        mesh_builder_vertex(&g->grid, (mesh_builder_corner){.point = points[k]}, false);
        if (m.ground.colours)
            buffer_append(&g->colours, m.ground.colours[k], 3);
    }
    for (const uint32_t *t = m.ground.indices; t < m.ground.indices + m.ground.index_count; t += 3)
        mesh_builder_triangle(&g->grid, points[t[0]], points[t[1]], points[t[2]]);
}

static bool weld_chunks(globe *g, int max_triangles, arena *scratch) {
    int level = g->options.grid.detail, side = 1 << level;
    size_t mark = scratch->used;
    for (int k = 0; k < PD_FACES * side * side; k++) {
        pd_tile tile = {k / (side * side), level, k % side, k / side % side};
        shell_list shells = shells_of_tile(g->world, tile, scratch);
        for (int s = 0; s < shells.count; s++) {
            add_chunk(g, (pd_chunk){tile, shells.at[s]}, scratch);
            arena_rewind(scratch, mark);
        }
        deallocate(shells.at);
        if (mesh_builder_index_count(&g->grid) / 3 > max_triangles)
            return false;
    }
    for (int k = 0; k < mesh_builder_point_count(&g->grid); k++) {
        pd_geodetic at =
            pd_position_to_geodetic(g->world->ground.shape, mesh_builder_points(&g->grid)[k]);
        mesh_builder_points(&g->grid)[k] = at.direction;
        buffer_append(&g->heights, &at.height, sizeof at.height);
    }
    return true;
}

static void sample_points(globe *g, bool heights, arena *scratch) {
    size_t count = (size_t)mesh_builder_point_count(&g->grid);
    const palette *colours = g->options.vertex_colours;
    sampler s = {
        .world = g->world,
        .water = g->options.water,
        .depth = sampler_depth(&g->world->ground, globe_spacing(&g->world->ground, (int)count))};
    readings out = {.height =
                        heights ? buffer_extend(&g->heights, count * sizeof(double)) : nullptr,
                    .colour = colours ? buffer_extend(&g->colours, 3 * count) : nullptr};
    sampler_read(&s, mesh_builder_points(&g->grid), (int)count, out, scratch);
}

static void *copy_of(const buffer *list, arena *scratch) {
    return list->size ? memcpy(arena_take(scratch, list->size), list->bytes, list->size) : nullptr;
}

// Builds the ground, or the sea if `heights` is null.
static mesh build_mesh(const globe *g, const double *heights, arena *scratch) {
    const mesh_builder *grid = &g->grid;
    mesh_capacity capacity = {.vertices = mesh_builder_vertex_count(grid),
                              .uvs = base_has_uvs(g->options.grid.kind),
                              .colours = g->colours.size};
    mesh part = mesh_take(heights ? MESH_GROUND : MESH_WATER, capacity, scratch);
    part.vertex_count = capacity.vertices;
    part.index_count = mesh_builder_index_count(grid);
    part.indices = copy_of(&grid->indices, scratch);
    part.fans = copy_of(&grid->fans, scratch);
    for (int k = 0; k < part.vertex_count; k++) {
        mesh_builder_corner corner = mesh_builder_corners(grid)[k];
        vec3_to_floats(position_of(g, corner.point,
                                   heights ? heights[corner.point] : g->world->ground.sea_level),
                       part.positions[k]);
        vec3_to_floats(mesh_builder_points(grid)[corner.point], part.normals[k]);
        if (part.uvs)
            memcpy(part.uvs[k], corner.uv, sizeof corner.uv);
        if (capacity.colours)
            mesh_set_colour(&part, k, g->colours.bytes + 3 * corner.point);
    }
    return part;
}

// Normals are summed at points, not at vertices, so that a seam of the UVs does not show.
static void smooth_normals(const mesh_builder *grid, mesh *part, arena *scratch) {
    size_t mark = scratch->used, size = (size_t)mesh_builder_point_count(grid) * sizeof(pd_vec3);
    pd_vec3 *sums = memset(arena_take(scratch, size), 0, size);
    for (int k = 0; k < part->index_count; k += 3) {
        pd_vec3 area = mesh_triangle_area(part, k);
        for (int c = 0; c < 3; c++) {
            pd_vec3 *sum = &sums[mesh_builder_corners(grid)[part->indices[k + c]].point];
            *sum = pd_add(*sum, area);
        }
    }
    for (int k = 0; k < part->vertex_count; k++)
        mesh_set_normal(part, k, sums[mesh_builder_corners(grid)[k].point]);
    arena_rewind(scratch, mark);
}

static mesh build_sea(const globe *g, arena *scratch) {
    if (g->options.grid.kind != BASE_VOXEL)
        return build_mesh(g, nullptr, scratch);
    globe sea = {.world = g->world, .options = g->options};
    sea.grid = base_build((globe_base){.kind = BASE_SPHERIFIED,
                                       .detail = PD_CHUNK_CELLS << g->options.grid.detail,
                                       .texture_width = 1});
    sample_points(&sea, false, scratch);
    mesh part = build_mesh(&sea, nullptr, scratch);
    mesh_builder_destroy(&sea.grid);
    deallocate(sea.colours.bytes);
    return part;
}

static model build_model(const globe *g, arena *scratch) {
    globe_options o = g->options;
    model m = {.grain = ldexp(1, ilogb(o.scale * g->world->ground.shape.radius) - GRAIN_BITS),
               .ground = build_mesh(g, (double *)g->heights.bytes, scratch)};
    if (o.flat)
        mesh_flatten(&m.ground, scratch);
    else if (o.normal_mapped)
        mesh_add_tangents(&m.ground, scratch);
    else
        smooth_normals(&g->grid, &m.ground, scratch);
    if (o.water && g->world->ground.sea_level > g->world->min_height)
        m.water = build_sea(g, scratch);
    return m;
}

bool globe_model(const planet *world, globe_options options, int max_triangles, model *out,
                 arena *scratch) {
    globe g = {.world = world, .options = options};
    bool fits = true;
    if (options.grid.kind == BASE_VOXEL) {
        fits = weld_chunks(&g, max_triangles, scratch);
    } else {
        g.grid = base_build(options.grid);
        sample_points(&g, true, scratch);
    }
    *out = fits && g.heights.size ? build_model(&g, scratch) : (model){};
    mesh_builder_destroy(&g.grid);
    deallocate(g.heights.bytes);
    deallocate(g.colours.bytes);
    return fits;
}
