// The whole planet as one mesh, or as cells.
#include "server/api/globes.h"

#include "server/api/maps.h"
#include "server/api/parameters.h"
#include "server/api/producers.h"
#include "server/base/json.h"
#include "server/encode/gltf.h"
#include "server/encode/obj.h"
#include "server/mesh/globe.h"
#include "server/terrain/climate.h"

#include <stdlib.h>

enum { MAX_TRIANGLES = 6000000, MAX_FLAT_TRIANGLES = 2100000 };

// The greatest details keep within those two limits.
static const struct {
    int least, usual, most, most_flat;
    map_projection projection;
} details[] = {
    [BASE_ICO] = {0, 6, 9, 8, MAP_ICO},
    [BASE_UV] = {2, 128, 1200, 720, MAP_EQUIRECT},
    [BASE_NORMALIZED] = {1, 80, 700, 416, MAP_CUBE},
    [BASE_SPHERIFIED] = {1, 80, 700, 416, MAP_CUBE},
    [BASE_GOLDBERG] = {0, 5, 8, 7},
    [BASE_DELAUNAY] = {12, 40000, 2000000, 1000000},
    [BASE_VORONOI] = {12, 10000, 1000000, 350000},
    [BASE_VOXEL] = {0, 1, 3, 2},
};

static globe_base grid_of(const resource *r) {
    parameters q = r->query;
    return (globe_base){q.base,
                        q.detail < 0 ? details[q.base].usual : q.detail,
                        q.jitter,
                        q.centers,
                        r->world->ground.seed,
                        map_canvas(r, MAP_CUBE).width};
}

static bool base_works(const terrain *ground, base_kind base) {
    return base != BASE_VOXEL || ground->caves;
}

static int most_detail(const terrain *ground, base_kind base, mesh_shading shading) {
    int most = shading == SHADING_FLAT ? details[base].most_flat : details[base].most;
    int finest = terrain_finest_mesh(ground);
    return base == BASE_VOXEL && finest < most ? finest : most;
}

void globes_describe(const terrain *ground, buffer *out) {
    const char *const *names = setting_find(globe_parameters, "base")->choices;
    json_open(out, "globes", '{');
    for (base_kind base = 0; names[base]; base++)
        if (base_works(ground, base))
            json_raw(out, names[base], "{\"min_detail\":%d,\"max_detail\":%d}", details[base].least,
                     most_detail(ground, base, SHADING_SMOOTH));
    json_close(out, '}');
}

bool globe_exceeds_default(const resource *r) {
    return r->query.detail > details[r->query.base].usual;
}

bool check_globe(const resource *r, problem *why) {
    const terrain *ground = &r->world->ground;
    parameters q = r->query;
    int detail = grid_of(r).detail, least = details[q.base].least;
    int most = most_detail(ground, q.base, q.shading);
    if (!base_works(ground, q.base))
        return FAIL(why, "base: %s has no caves layer, and so no voxels", r->world->id);
    if (detail < least || detail > most)
        return FAIL(why, "detail: must be from %d to %d for this base%s, not %d", least, most,
                    q.shading == SHADING_FLAT ? " with flat shading" : "", detail);
    if (ground->min_height * q.exaggeration < terrain_core(ground->shape))
        return FAIL(why,
                    "exaggeration: must be at most %.4g here, or the ground could pass the centre",
                    terrain_core(ground->shape) / ground->min_height);
    return true;
}

static bool build(const resource *r, globe_options *options, model *m, arena *scratch,
                  problem *why) {
    parameters q = r->query;
    options->scale = isnan(q.radius) ? 1 : q.radius / r->world->ground.shape.radius;
    options->exaggeration = q.exaggeration;
    options->water = q.water;
    int limit = options->flat ? MAX_FLAT_TRIANGLES : MAX_TRIANGLES;
    return globe_model(&r->world->ground, *options, limit, m, scratch) ||
           FAIL(why, "detail: this level of voxels has more than %d triangles", limit);
}

// A base with no UVs gets vertex colours for its texture.
produce_result produce_globe_glb(resource *r, arena *scratch, buffer *out, problem *why) {
    parameters q = r->query;
    bool textured = q.colors == COLORS_TEXTURE && base_has_uvs(q.base),
         flat = q.shading == SHADING_FLAT;
    globe_options options = {grid_of(r), .flat = flat, .normal_mapped = textured && !flat,
                             .vertex_colours =
                                 q.colors == COLORS_NONE || textured ? NULL : &r->world->colours};
    model m;
    if (!build(r, &options, &m, scratch, why))
        return PRODUCE_FAILED;
    canvas texture = map_canvas(r, details[q.base].projection);
    size_t mark = scratch->used;
    if (textured)
        jpeg_encode(canvas_colours(&texture, scratch), &m.jpeg);
    arena_rewind(scratch, mark);
    if (options.normal_mapped)
        png_encode(canvas_tangent_normals(&texture, q.exaggeration, scratch), &m.normal_png,
                   scratch);
    arena_rewind(scratch, mark);
    gltf_encode(&m, q.compression, out, scratch);
    deallocate(m.jpeg.bytes);
    deallocate(m.normal_png.bytes);
    return PRODUCE_DONE;
}

produce_result produce_globe_obj(resource *r, arena *scratch, buffer *out, problem *why) {
    globe_options options = {grid_of(r), .flat = r->query.shading == SHADING_FLAT,
                             .vertex_colours =
                                 r->query.colors == COLORS_NONE ? NULL : &r->world->colours};
    options.grid.polygons = !options.flat;
    model m;
    if (!build(r, &options, &m, scratch, why))
        return PRODUCE_FAILED;
    obj_encode(&m, out);
    return PRODUCE_DONE;
}

static void write_place(buffer *out, const char *key, pd_vec3 direction) {
    pd_lat_lon place = pd_direction_to_lat_lon(direction);
    json_open(out, key, '[');
    json_decimal(out, NULL, place.lat);
    json_decimal(out, NULL, place.lon);
    json_close(out, ']');
}

static void write_cell(const regions *graph, int r, const readings *found, buffer *out) {
    json_open(out, NULL, '{');
    write_place(out, "center", graph->sites[r]);
    json_decimal(out, "height", round(100 * found->height[r]) / 100);
    json_raw(out, "biome", "\"%s\"", biome_names[found->surface[r][0]]);
    json_open(out, "neighbours", '[');
    for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++)
        json_number(out, NULL, graph->around[edge]);
    json_close(out, ']');
    json_open(out, "corners", '[');
    for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++)
        write_place(out, NULL, regions_corner(graph, r, edge));
    buffer_text(out, "]}");
}

bool check_cells(const resource *r, problem *why) {
    return base_has_cells(r->query.base)
               ? check_globe(r, why)
               : FAIL(why, "base: must be goldberg or voronoi, which have cells");
}

produce_result produce_globe_cells(resource *r, arena *scratch, buffer *out, problem *why) {
    const terrain *ground = &r->world->ground;
    regions graph = base_regions(grid_of(r));
    readings found = {ARENA_ARRAY(scratch, double, graph.count),
                      .surface = arena_take(scratch, (size_t)graph.count * sizeof *found.surface)};
    sampler_read(
        &(sampler){ground, .depth = sampler_depth(ground, globe_spacing(ground, graph.count))},
        graph.sites, graph.count, found, scratch);
    buffer_text(out, "{\"cells\":[");
    for (int k = 0; k < graph.count; k++)
        write_cell(&graph, k, &found, out);
    buffer_text(out, "]}\n");
    regions_destroy(&graph);
    return PRODUCE_DONE;
}
