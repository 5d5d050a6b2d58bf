// The query parameters of each kind of route.
#ifndef PARAMETERS_H
#define PARAMETERS_H

#include "server/base/setting.h"
#include "server/export/projections.h"
#include "server/mesh/sphere_grids.h"
#include "server/terrain/query/sampler.h"

typedef enum { COLORS_TEXTURE, COLORS_VERTEX, COLORS_NONE } mesh_colors;
typedef enum { SHADING_SMOOTH, SHADING_FLAT } mesh_shading;

// The values of every query parameter. A route reads those that it declares.
typedef struct {
    double min, max;
    int skirts, water, compression;
    mesh_colors colors;
    color_theme show;
    int level;
    double lat, lon, alt, heading, pitch, fov, aspect, pixels, error;
    base_kind base;
    centers centers;
    mesh_shading shading;
    map_projection projection;
    int detail, width, samples;
    double jitter, radius, exaggeration, size;
} parameters;

extern const setting range_parameters[], color_parameters[], obj_parameters[], glb_parameters[],
    level_parameters[], point_parameters[], view_parameters[], globe_parameters[],
    globe_obj_parameters[], cell_parameters[], map_parameters[], color_map_parameters[],
    height_map_parameters[], patch_parameters[], color_patch_parameters[],
    height_patch_parameters[], mesh_patch_parameters[];

#endif
