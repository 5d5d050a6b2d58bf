// Every URL. A new format is one producer and one row.
#include "server/api/producers.h"

#define TILE "{face}/{level}/{x}/{y}"
#define CHUNK TILE "/{shell}"
#define GLB "model/gltf-binary"
#define BINARY "application/octet-stream"
#define JSON "application/json"
#define GEOJSON "application/geo+json"
#define PNG "image/png"
#define PTILE "application/vnd.planetd.ptile"
#define TEXT "text/plain; charset=utf-8"

static const char *const off_or_on[] = {"0", "1", NULL};

static const setting range_parameters[] = {
    {SETTING(parameters, min, SETTING_NUMBER), UNSET, -1e9, 1e9, "metres"},
    {SETTING(parameters, max, SETTING_NUMBER), UNSET, -1e9, 1e9, "metres"},
    {0},
};

static const char *const compressions[] = {"none", "meshopt", NULL};
static const char *const themes[] = {"color", "biomes", "plates", NULL};
static const char *const colorings[] = {"texture", "vertex", "none", NULL};

#define SKIRTS                                                                                     \
    { SETTING(parameters, skirts, SETTING_CHOICE), 1, .choices = off_or_on }
#define WATER                                                                                      \
    { SETTING(parameters, water, SETTING_CHOICE), 1, .choices = off_or_on }
#define LEVEL                                                                                      \
    { SETTING(parameters, level, SETTING_INTEGER), UNSET, 0, PD_MAX_LEVEL }
#define LAT                                                                                        \
    { SETTING(parameters, lat, SETTING_NUMBER), UNSET, -90, 90, "degrees" }
#define LON                                                                                        \
    { SETTING(parameters, lon, SETTING_NUMBER), UNSET, -180, 360, "degrees" }

static const setting color_parameters[] = {
    WATER, {SETTING(parameters, show, SETTING_CHOICE), SHOW_COLOR, .choices = themes}, {0}};
static const setting obj_parameters[] = {SKIRTS, WATER, {0}};
static const setting level_parameters[] = {LEVEL, {0}};
static const setting point_parameters[] = {LAT, LON, LEVEL, {0}};

static const setting glb_parameters[] = {
    SKIRTS,
    WATER,
    {SETTING(parameters, colors, SETTING_CHOICE), COLORS_TEXTURE, .choices = colorings},
    {SETTING(parameters, compression, SETTING_CHOICE), 0, .choices = compressions},
    {0},
};

static const setting view_parameters[] = {
    LAT,
    LON,
    {SETTING(parameters, alt, SETTING_NUMBER), UNSET, 0, 1e12, "metres"},
    {SETTING(parameters, heading, SETTING_NUMBER), UNSET, -360, 360, "degrees"},
    {SETTING(parameters, pitch, SETTING_NUMBER), UNSET, -90, 90, "degrees"},
    {SETTING(parameters, fov, SETTING_NUMBER), 60, 1, 170, "degrees"},
    {SETTING(parameters, aspect, SETTING_NUMBER), 16.0 / 9, 0.1, 10},
    {SETTING(parameters, pixels, SETTING_NUMBER), 1080, 1, 16384},
    {SETTING(parameters, error, SETTING_NUMBER), 4, 0.1, 1000, "pixels"},
    {0},
};

enum {
    DEEP = ROUTE_MESH_LEVELS,
    TILESET = ROUTE_GZIP | ROUTE_URGENT,
    QUERY = ROUTE_UNCACHED | ROUTE_GZIP,
};

const route routes[] = {
    {"height/" TILE ".ptile", "height", PTILE, produce_height_ptile},
    {"height/" TILE ".f32", "height_f32", BINARY, produce_height_f32, ROUTE_GZIP},
    {"height/" TILE ".png", "height_png", PNG, produce_height_png, 0, range_parameters},
    {"height/" TILE ".r16", "height_r16", BINARY, produce_height_r16, ROUTE_GZIP, range_parameters},
    {"mesh/" TILE ".glb", "mesh", GLB, produce_mesh_glb, ROUTE_GZIP | DEEP, glb_parameters},
    {"mesh/" TILE ".obj", "mesh_obj", "model/obj", produce_mesh_obj, ROUTE_GZIP | DEEP,
     obj_parameters},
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
    {"", "manifest", JSON, produce_manifest, ROUTE_IMMEDIATE},

    {"/", NULL, "text/html; charset=utf-8", produce_viewer_page, ROUTE_IMMEDIATE},
    {"/viewer.js", NULL, "text/javascript; charset=utf-8", produce_viewer_script, ROUTE_IMMEDIATE},
    {PLANETS_PATH, NULL, JSON, produce_planet_list, ROUTE_IMMEDIATE},
    {"/healthz", NULL, TEXT, produce_health, ROUTE_IMMEDIATE},
    {"/readyz", NULL, TEXT, produce_readiness, ROUTE_IMMEDIATE},
    {"/metrics", NULL, "text/plain; version=0.0.4; charset=utf-8", produce_metrics,
     ROUTE_IMMEDIATE},
    {0},
};
