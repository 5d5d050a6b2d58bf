// Every URL. A new format is one producer and one row.
#include "server/api/producers.h"

#define TILE "{face}/{level}/{x}/{y}"
#define BINARY "application/octet-stream"
#define JSON "application/json"
#define TEXT "text/plain; charset=utf-8"

static const char *const off_or_on[] = {"0", "1", NULL};

static const setting range_parameters[] = {
    {SETTING(parameters, min, SETTING_NUMBER), UNSET, -1e9, 1e9, "metres"},
    {SETTING(parameters, max, SETTING_NUMBER), UNSET, -1e9, 1e9, "metres"},
    {0},
};

static const setting mesh_parameters[] = {
    {SETTING(parameters, skirts, SETTING_CHOICE), 1, .choices = off_or_on},
    {0},
};

const route routes[] = {
    {"height/" TILE ".ptile", "height", "application/vnd.planetd.ptile", produce_height_ptile},
    {"height/" TILE ".f32", "height_f32", BINARY, produce_height_f32, ROUTE_GZIP},
    {"height/" TILE ".png", "height_png", "image/png", produce_height_png, 0, range_parameters},
    {"height/" TILE ".r16", "height_r16", BINARY, produce_height_r16, ROUTE_GZIP, range_parameters},
    {"mesh/" TILE ".glb", "mesh", "model/gltf-binary", produce_mesh_glb,
     ROUTE_GZIP | ROUTE_MESH_LEVELS, mesh_parameters},
    {"mesh/" TILE ".obj", "mesh_obj", "model/obj", produce_mesh_obj, ROUTE_GZIP | ROUTE_MESH_LEVELS,
     mesh_parameters},
    {"tile/" TILE ".json", "tile", JSON, produce_tile_info, ROUTE_GZIP | ROUTE_MESH_LEVELS},
    {"", "manifest", JSON, produce_manifest, ROUTE_IMMEDIATE},

    {PLANETS_PATH, NULL, JSON, produce_planet_list, ROUTE_IMMEDIATE},
    {"/healthz", NULL, TEXT, produce_health, ROUTE_IMMEDIATE},
    {"/readyz", NULL, TEXT, produce_readiness, ROUTE_IMMEDIATE},
    {"/metrics", NULL, "text/plain; version=0.0.4; charset=utf-8", produce_metrics,
     ROUTE_IMMEDIATE},
    {0},
};
