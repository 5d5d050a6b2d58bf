// The producers that the route table names, by the file that holds them.
#ifndef PRODUCERS_H
#define PRODUCERS_H

#include "server/api/resource.h"

// status.c
producer produce_health, produce_readiness, produce_metrics;

// manifest.c
producer produce_planet_list, produce_manifest;

// heights.c
producer produce_height_ptile, produce_height_f32, produce_height_png, produce_height_r16;

// meshes.c
producer produce_mesh_glb, produce_mesh_obj;

// tile_info.c
producer produce_tile_info;

#endif
