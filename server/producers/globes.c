// The whole planet as one mesh, or as cells.
#include "server/producers/globes.h"

#include "server/base/json.h"
#include "server/encode/gltf_model.h"
#include "server/encode/obj.h"
#include "server/mesh/globe_model.h"
#include "server/producers/maps.h"
#include "server/producers/parameters.h"
#include "server/producers/producers.h"
#include "server/terrain/climate/climate.h"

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

static int detail_of(const resource *r) {
    return r->query.detail < 0 ? details[r->query.base].usual : r->query.detail;
}

static globe_base grid_of(const resource *r) {
    parameters q = r->query;
    return (globe_base){q.base,    detail_of(r),          q.jitter,
                        q.centers, r->world->ground.seed, map_canvas(r, MAP_CUBE).width};
}

static bool base_works(const planet_definition *definition, base_kind base) {
    return base != BASE_VOXEL || definition_has_layer(definition, &caves_layer);
}

static int most_detail(const planet_definition *definition, base_kind base, mesh_shading shading) {
    int most = shading == SHADING_FLAT ? details[base].most_flat : details[base].most;
    int finest = definition->ground.max_level + PD_MESH_EXTRA_LEVELS;
    return base == BASE_VOXEL && finest < most ? finest : most;
}

void globes_describe(const planet_definition *definition, buffer *out) {
    const char *const *names = setting_find(globe_parameters, "base")->choices;
    json_open(out, "globes", '{');
    for (base_kind base = 0; names[base]; base++)
        if (base_works(definition, base))
            json_raw(out, names[base], "{\"min_detail\":%d,\"max_detail\":%d}", details[base].least,
                     most_detail(definition, base, SHADING_SMOOTH));
    json_close(out, '}');
}

bool globe_exceeds_default(const resource *r) {
    return r->query.detail > details[r->query.base].usual;
}

bool check_globe(const resource *r, problem *why) {
    const planet_definition *definition = r->definition;
    parameters q = r->query;
    int detail = detail_of(r), least = details[q.base].least;
    int most = most_detail(definition, q.base, q.shading);
    if (!base_works(definition, q.base))
        return FAIL(why, "base: %s has no caves layer, and so no voxels", r->definition->id);
    if (detail < least || detail > most)
        return FAIL(why, "detail: must be from %d to %d for this base%s, not %d", least, most,
                    q.shading == SHADING_FLAT ? " with flat shading" : "", detail);
    return true;
}

static bool build(const resource *r, globe_options *options, model *m, arena *scratch,
                  problem *why) {
    parameters q = r->query;
    double core = terrain_core(r->world->ground.shape), lowest = r->world->min_height;
    if (lowest * q.exaggeration < core)
        return FAIL(why,
                    "exaggeration: must be at most %.4g here, or the ground could pass the centre",
                    core / lowest);
    options->scale = isnan(q.radius) ? 1 : q.radius / r->world->ground.shape.radius;
    options->exaggeration = q.exaggeration;
    options->water = q.water;
    int limit = options->flat ? MAX_FLAT_TRIANGLES : MAX_TRIANGLES;
    return globe_model(r->world, *options, limit, m, scratch) ||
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
    gltf_encode_model(&m, q.compression, out, scratch);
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
    sampler_read(&(sampler){.world = r->world,
                            .depth = sampler_depth(ground, globe_spacing(ground, graph.count))},
                 graph.sites, graph.count, found, scratch);
    buffer_text(out, "{\"cells\":[");
    for (int k = 0; k < graph.count; k++)
        write_cell(&graph, k, &found, out);
    buffer_text(out, "]}\n");
    regions_destroy(&graph);
    return PRODUCE_DONE;
}
