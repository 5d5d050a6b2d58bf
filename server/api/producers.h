// The producers that the route table names, by the file that holds them.
#ifndef PRODUCERS_H
#define PRODUCERS_H

#include "server/api/resource.h"

// status.c
producer produce_health, produce_readiness, produce_metrics;

// descriptions.c
producer produce_openapi, produce_config_schema;

// manifest.c
producer produce_planet_list, produce_manifest;

// heights.c
producer produce_height_ptile, produce_height_f32, produce_height_png, produce_height_r16;
producer produce_water_ptile, produce_water_f32;

// looks.c
producer produce_color_png, produce_color_jpg, produce_normal_png, produce_surface_png;

// meshes.c
producer produce_mesh_glb, produce_mesh_obj;

// voxels.c
producer produce_voxel_glb, produce_voxel_sdf;

// tile_info.c
producer produce_tile_info;

// tileset.c
producer produce_tileset_root, produce_tileset_branch, produce_tileset_chunk;

// web_maps.c
producer produce_terrarium_json, produce_color_json, produce_terrarium_xyz, produce_color_xyz;

// select.c, sample.c and rays.c
producer produce_selection, produce_sample, produce_samples, produce_ray_hits;

// geography.c
producer produce_regions, produce_rivers;

// globes.c, maps.c and patches.c
producer produce_globe_glb, produce_globe_obj, produce_globe_cells;
producer produce_map_color, produce_map_height, produce_map_normal;
producer produce_patch_f32, produce_patch_r16, produce_patch_png, produce_patch_color,
    produce_patch_surface, produce_patch_mesh, produce_patch_info;
bool check_globe(const resource *r, problem *why);
bool check_cells(const resource *r, problem *why);
bool check_patch(const resource *r, problem *why);

// viewer.c
producer produce_viewer_page, produce_viewer_script;

#endif
