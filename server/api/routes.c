// Every URL. A new format is one producer and one row.
#include "server/api/parameters.h"
#include "server/api/producers.h"

#define TILE "{face}/{level}/{x}/{y}"
#define CHUNK TILE "/{shell}"
#define OBJ "model/obj"
#define GLB "model/gltf-binary"
#define BINARY "application/octet-stream"
#define JSON "application/json"
#define GEOJSON "application/geo+json"
#define PNG "image/png"
#define PTILE "application/vnd.planetd.ptile"
#define TEXT "text/plain; charset=utf-8"

enum {
    DEEP = ROUTE_MESH_LEVELS,
    TILESET = ROUTE_GZIP | ROUTE_URGENT,
    EXPORT = ROUTE_EXPORT,
    QUERY = ROUTE_UNCACHED | ROUTE_GZIP,
};

const route routes[] = {
    {"height/" TILE ".ptile", "height", PTILE, produce_height_ptile},
    {"height/" TILE ".f32", "height_f32", BINARY, produce_height_f32, ROUTE_GZIP},
    {"height/" TILE ".png", "height_png", PNG, produce_height_png, 0, range_parameters},
    {"height/" TILE ".r16", "height_r16", BINARY, produce_height_r16, ROUTE_GZIP, range_parameters},
    {"mesh/" TILE ".glb", "mesh", GLB, produce_mesh_glb, ROUTE_GZIP | DEEP, glb_parameters},
    {"mesh/" TILE ".obj", "mesh_obj", OBJ, produce_mesh_obj, ROUTE_GZIP | DEEP, obj_parameters},
    {"water/" TILE ".ptile", "water", PTILE, produce_water_ptile},
    {"water/" TILE ".f32", "water_f32", BINARY, produce_water_f32, ROUTE_GZIP},
    {"color/" TILE ".png", "color", PNG, produce_color_png, DEEP, color_parameters},
    {"color/" TILE ".jpg", "color_jpg", "image/jpeg", produce_color_jpg, DEEP, color_parameters},
    {"normal/" TILE ".png", "normal", PNG, produce_normal_png, DEEP},
    {"surface/" TILE ".png", "surface", PNG, produce_surface_png, DEEP},
    {"tile/" TILE ".json", "tile", JSON, produce_tile_info, ROUTE_GZIP | DEEP},
    {"voxel/" CHUNK ".glb", "voxel", GLB, produce_voxel_glb, ROUTE_GZIP | DEEP, glb_parameters},
    {"voxel/" CHUNK ".sdf", "voxel_sdf", BINARY, produce_voxel_sdf, ROUTE_GZIP | DEEP},
    {"tileset.json", "tileset", JSON, produce_tileset_root, TILESET, glb_parameters},
    {"tileset/" TILE ".json", NULL, JSON, produce_tileset_branch, TILESET | DEEP, glb_parameters},
    {"tileset/" CHUNK ".json", NULL, JSON, produce_tileset_chunk, TILESET | DEEP, glb_parameters},
    {"xyz/terrarium.json", "terrarium_tilejson", JSON, produce_terrarium_json, ROUTE_IMMEDIATE},
    {"xyz/color.json", "color_tilejson", JSON, produce_color_json, ROUTE_IMMEDIATE},
    {"xyz/terrarium/{z}/{x}/{y}.png", NULL, PNG, produce_terrarium_xyz, DEEP},
    {"xyz/color/{z}/{x}/{y}.png", NULL, PNG, produce_color_xyz, DEEP},
    {"batch", "batch", "application/vnd.planetd.frames", NULL, ROUTE_POST | ROUTE_BATCH | QUERY},
    {"select", "select", JSON, produce_selection, QUERY, view_parameters},
    {"sample", "sample", JSON, produce_sample, ROUTE_UNCACHED, point_parameters},
    {"sample", NULL, JSON, produce_samples, ROUTE_POST | QUERY, level_parameters},
    {"raycast", "raycast", JSON, produce_ray_hits, ROUTE_POST | QUERY, level_parameters},
    {"regions.geojson", "regions", GEOJSON, produce_regions, ROUTE_GZIP},
    {"rivers.geojson", "rivers", GEOJSON, produce_rivers, ROUTE_GZIP},
    {"globe.glb", "globe", GLB, produce_globe_glb, EXPORT | ROUTE_GZIP, globe_parameters,
     check_globe},
    {"globe.obj", "globe_obj", OBJ, produce_globe_obj, EXPORT | ROUTE_GZIP, globe_obj_parameters,
     check_globe},
    {"globe.json", "globe_cells", JSON, produce_globe_cells, EXPORT | ROUTE_GZIP, cell_parameters,
     check_cells},
    {"map/color.png", "map_color", PNG, produce_map_color, EXPORT, color_map_parameters},
    {"map/height.png", "map_height", PNG, produce_map_height, EXPORT, height_map_parameters},
    {"map/normal.png", "map_normal", PNG, produce_map_normal, EXPORT, map_parameters},
    {"patch/height.r16", "patch_r16", BINARY, produce_patch_r16, EXPORT | ROUTE_GZIP,
     patch_parameters, check_patch},
    {"patch/height.png", "patch_png", PNG, produce_patch_png, EXPORT, patch_parameters,
     check_patch},
    {"patch/height.f32", "patch_f32", BINARY, produce_patch_f32, EXPORT | ROUTE_GZIP,
     patch_parameters, check_patch},
    {"patch/color.png", "patch_color", PNG, produce_patch_color, EXPORT, color_patch_parameters,
     check_patch},
    {"patch/surface.png", "patch_surface", PNG, produce_patch_surface, EXPORT, patch_parameters,
     check_patch},
    {"patch/mesh.glb", "patch_mesh", GLB, produce_patch_mesh, EXPORT | ROUTE_GZIP,
     mesh_patch_parameters, check_patch},
    {"patch/info.json", "patch_info", JSON, produce_patch_info, EXPORT, patch_parameters,
     check_patch},
    {"", "manifest", JSON, produce_manifest, ROUTE_IMMEDIATE},

    {"/", NULL, "text/html; charset=utf-8", produce_viewer_page, ROUTE_IMMEDIATE},
    {"/viewer.js", NULL, "text/javascript; charset=utf-8", produce_viewer_script, ROUTE_IMMEDIATE},
    {PLANETS_PATH, NULL, JSON, produce_planet_list, ROUTE_IMMEDIATE},
    {"/openapi.json", NULL, JSON, produce_openapi, ROUTE_IMMEDIATE},
    {"/config.schema.json", NULL, "application/schema+json", produce_config_schema,
     ROUTE_IMMEDIATE},
    {"/healthz", NULL, TEXT, produce_health, ROUTE_IMMEDIATE | ROUTE_OPEN},
    {"/readyz", NULL, TEXT, produce_readiness, ROUTE_IMMEDIATE | ROUTE_OPEN},
    {"/metrics", NULL, "text/plain; version=0.0.4; charset=utf-8", produce_metrics,
     ROUTE_IMMEDIATE},
    {0},
};

const char *route_methods(const route *one) {
    bool gets = false, posts = false;
    for (const route *row = routes; row->pattern; row++)
        if (strcmp(row->pattern, one->pattern) == 0)
            *(row->flags & ROUTE_POST ? &posts : &gets) = true;
    return gets && posts ? "GET, HEAD, POST, OPTIONS"
           : gets        ? "GET, HEAD, OPTIONS"
                         : "POST, OPTIONS";
}

const route *route_named(const char *name) {
    for (const route *row = routes; row->pattern; row++)
        if (row->name && strcmp(row->name, name) == 0)
            return row;
    return NULL;
}
