// The query parameters of each kind of route.
#ifndef PARAMETERS_H
#define PARAMETERS_H

#include "server/base/setting.h"

extern const setting range_parameters[], color_parameters[], obj_parameters[], glb_parameters[],
    level_parameters[], point_parameters[], view_parameters[], globe_parameters[],
    globe_obj_parameters[], cell_parameters[], map_parameters[], color_map_parameters[],
    height_map_parameters[], patch_parameters[], color_patch_parameters[],
    height_patch_parameters[], mesh_patch_parameters[];

#endif
