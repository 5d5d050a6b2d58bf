// Declares each query parameter once, with its default and range, and lists those of each route.
#include "server/producers/parameters.h"

static const char *const off_or_on[] = {"0", "1", nullptr};
static const char *const compressions[] = {"none", "meshopt", nullptr};
static const char *const themes[] = {"color", "biomes", "plates", nullptr};
static const char *const colorings[] = {"texture", "vertex", "none", nullptr};
static const char *const shadings[] = {"smooth", "flat", nullptr};
static const char *const projections[] = {"equirect", "ico", "cube", nullptr};
static const char *const bases[] = {"ico",      "uv",      "normalized", "spherified", "goldberg",
                                    "delaunay", "voronoi", "voxel",      nullptr};

// The arguments after a number's name are its default, minimum, maximum and unit.
// clang-format off
#define NUMBER(name, ...) {SETTING(parameters, name, SETTING_NUMBER), __VA_ARGS__}
#define INTEGER(name, ...) {SETTING(parameters, name, SETTING_INTEGER), __VA_ARGS__}
#define CHOICE(name, initial, names) {SETTING(parameters, name, SETTING_CHOICE), initial, .choices = (names)}
// clang-format on

#define RANGE NUMBER(min, UNSET, -1e9, 1e9, "metres"), NUMBER(max, UNSET, -1e9, 1e9, "metres")
#define SKIRTS CHOICE(skirts, 1, off_or_on)
#define WATER CHOICE(water, 1, off_or_on)
#define LOOK WATER, CHOICE(show, SHOW_COLOR, themes)
#define COLORS CHOICE(colors, COLORS_TEXTURE, colorings)
#define COMPRESSION CHOICE(compression, 0, compressions)
#define LEVEL INTEGER(level, UNSET, 0, PD_MAX_LEVEL)
#define PLACE                                                                                      \
    NUMBER(lat, UNSET, -90, 90, "degrees", .required = true),                                      \
        NUMBER(lon, UNSET, -180, 360, "degrees", .required = true)
#define WIDTH INTEGER(width, UNSET, 6, 16384, "pixels")
#define MAP CHOICE(projection, MAP_EQUIRECT, projections), WIDTH
#define PATCH PLACE, NUMBER(size, UNSET, 0.01, 2e8, "metres"), INTEGER(samples, 1025, 2, 8193)
#define GRID(default_base)                                                                         \
    CHOICE(base, default_base, bases), INTEGER(detail, UNSET, 0, 2000000),                         \
        NUMBER(jitter, 0.5, 0, 1), CHOICE(centers, CENTERS_CIRCUMCENTER, center_names)
#define GLOBE                                                                                      \
    GRID(BASE_ICO), NUMBER(radius, UNSET, 0.001, 1e9), NUMBER(exaggeration, 1, 0, 1000), WATER,    \
        CHOICE(shading, SHADING_SMOOTH, shadings), COLORS

const setting range_parameters[] = {RANGE, {0}};
const setting color_parameters[] = {LOOK, {0}};
const setting obj_parameters[] = {SKIRTS, WATER, {0}};
const setting glb_parameters[] = {SKIRTS, WATER, COLORS, COMPRESSION, {0}};
const setting level_parameters[] = {LEVEL, {0}};
const setting point_parameters[] = {PLACE, LEVEL, {0}};

const setting view_parameters[] = {
    PLACE,
    NUMBER(alt, UNSET, 0, 1e12, "metres", .required = true),
    NUMBER(heading, UNSET, -360, 360, "degrees"),
    NUMBER(pitch, UNSET, -90, 90, "degrees"),
    NUMBER(fov, 60, 1, 170, "degrees"),
    NUMBER(aspect, 16.0 / 9, 0.1, 10),
    NUMBER(pixels, 1080, 1, 16384),
    NUMBER(error, 4, 0.1, 1000, "pixels"),
    {0},
};

const setting globe_parameters[] = {GLOBE, WIDTH, COMPRESSION, {0}};
const setting globe_obj_parameters[] = {GLOBE, {0}};
const setting cell_parameters[] = {GRID(BASE_GOLDBERG), {0}};
const setting map_parameters[] = {MAP, {0}};
const setting color_map_parameters[] = {MAP, LOOK, {0}};
const setting height_map_parameters[] = {MAP, RANGE, {0}};
const setting patch_parameters[] = {PATCH, {0}};
const setting color_patch_parameters[] = {PATCH, LOOK, {0}};
const setting height_patch_parameters[] = {PATCH, RANGE, {0}};
const setting mesh_patch_parameters[] = {PATCH, WATER, COLORS, COMPRESSION, {0}};
