// Every URL that the generator answers, as ROUTE(pattern, producer, the other fields of a `route`).
// A new format is one producer and one row. The includer defines ROUTE.

ROUTE("height/" TILE_PATH ".ptile", produce_height_ptile, .media_type = MEDIA_PTILE,
      .name = "height", .address = ADDRESS_TILE)
ROUTE("height/" TILE_PATH ".f32", produce_height_f32, .media_type = MEDIA_BINARY,
      .name = "height_f32", .address = ADDRESS_TILE, .flags = ROUTE_GZIP)
ROUTE("height/" TILE_PATH ".png", produce_height_png, .media_type = MEDIA_PNG, .name = "height_png",
      .address = ADDRESS_TILE, .parameters = range_parameters)
ROUTE("height/" TILE_PATH ".r16", produce_height_r16, .media_type = MEDIA_BINARY,
      .name = "height_r16", .address = ADDRESS_TILE, .flags = ROUTE_GZIP,
      .parameters = range_parameters)
ROUTE("mesh/" TILE_PATH ".glb", produce_mesh_glb, .media_type = MEDIA_GLB, .name = "mesh",
      .address = ADDRESS_TILE, .flags = ROUTE_GZIP | ROUTE_MESH_LEVELS,
      .parameters = glb_parameters)
ROUTE("mesh/" TILE_PATH ".obj", produce_mesh_obj, .media_type = MEDIA_OBJ, .name = "mesh_obj",
      .address = ADDRESS_TILE, .flags = ROUTE_GZIP | ROUTE_MESH_LEVELS,
      .parameters = obj_parameters)
ROUTE("water/" TILE_PATH ".ptile", produce_water_ptile, .media_type = MEDIA_PTILE, .name = "water",
      .address = ADDRESS_TILE)
ROUTE("water/" TILE_PATH ".f32", produce_water_f32, .media_type = MEDIA_BINARY, .name = "water_f32",
      .address = ADDRESS_TILE, .flags = ROUTE_GZIP)
ROUTE("color/" TILE_PATH ".png", produce_color_png, .media_type = MEDIA_PNG, .name = "color",
      .address = ADDRESS_TILE, .flags = ROUTE_MESH_LEVELS, .parameters = color_parameters,
      .check = check_theme)
ROUTE("color/" TILE_PATH ".jpg", produce_color_jpg, .media_type = "image/jpeg", .name = "color_jpg",
      .address = ADDRESS_TILE, .flags = ROUTE_MESH_LEVELS, .parameters = color_parameters,
      .check = check_theme)
ROUTE("normal/" TILE_PATH ".png", produce_normal_png, .media_type = MEDIA_PNG, .name = "normal",
      .address = ADDRESS_TILE, .flags = ROUTE_MESH_LEVELS)
ROUTE("surface/" TILE_PATH ".png", produce_surface_png, .media_type = MEDIA_PNG, .name = "surface",
      .address = ADDRESS_TILE, .flags = ROUTE_MESH_LEVELS)
ROUTE("materials/" TILE_PATH ".png", produce_materials_png, .media_type = MEDIA_PNG,
      .name = "materials", .address = ADDRESS_TILE, .flags = ROUTE_MESH_LEVELS)
ROUTE("streams/" TILE_PATH ".geojson", produce_streams, .media_type = MEDIA_GEOJSON,
      .name = "streams", .address = ADDRESS_TILE, .flags = ROUTE_GZIP)
ROUTE("tile/" TILE_PATH ".json", produce_tile_info, .media_type = MEDIA_JSON, .name = "tile",
      .address = ADDRESS_TILE, .flags = ROUTE_GZIP | ROUTE_MESH_LEVELS)
ROUTE("voxel/" CHUNK_PATH ".glb", produce_voxel_glb, .media_type = MEDIA_GLB, .name = "voxel",
      .address = ADDRESS_CHUNK, .flags = ROUTE_GZIP | ROUTE_MESH_LEVELS,
      .parameters = glb_parameters, .check = check_voxels)
ROUTE("voxel/" CHUNK_PATH ".sdf", produce_voxel_sdf, .media_type = MEDIA_BINARY,
      .name = "voxel_sdf", .address = ADDRESS_CHUNK, .flags = ROUTE_GZIP | ROUTE_MESH_LEVELS,
      .check = check_voxels)
ROUTE("tileset.json", produce_tileset_root, .media_type = MEDIA_JSON, .name = "tileset",
      .flags = TILESET_FLAGS, .parameters = glb_parameters)
ROUTE("tileset/" TILE_PATH ".json", produce_tileset_branch, .media_type = MEDIA_JSON,
      .address = ADDRESS_TILE, .flags = TILESET_FLAGS, .parameters = glb_parameters)
ROUTE("tileset/" CHUNK_PATH ".json", produce_tileset_chunk, .media_type = MEDIA_JSON,
      .address = ADDRESS_CHUNK, .flags = TILESET_FLAGS, .parameters = glb_parameters)
ROUTE("xyz/terrarium/{z}/{x}/{y}.png", produce_terrarium_xyz, .media_type = MEDIA_PNG,
      .address = ADDRESS_WEB_MAP, .flags = ROUTE_MESH_LEVELS)
ROUTE("xyz/color/{z}/{x}/{y}.png", produce_color_xyz, .media_type = MEDIA_PNG,
      .address = ADDRESS_WEB_MAP, .flags = ROUTE_MESH_LEVELS, .parameters = color_parameters,
      .check = check_theme)
ROUTE("select", produce_selection, .media_type = MEDIA_JSON, .name = "select",
      .flags = ROUTE_UNCACHED | ROUTE_GZIP, .parameters = view_parameters)
ROUTE("sample", produce_sample, .media_type = MEDIA_JSON, .name = "sample", .flags = ROUTE_UNCACHED,
      .parameters = point_parameters)
ROUTE("sample", produce_samples, .media_type = MEDIA_JSON,
      .flags = ROUTE_POST | ROUTE_UNCACHED | ROUTE_GZIP, .parameters = level_parameters)
ROUTE("raycast", produce_ray_hits, .media_type = MEDIA_JSON, .name = "raycast",
      .flags = ROUTE_POST | ROUTE_UNCACHED | ROUTE_GZIP, .parameters = level_parameters)
ROUTE("regions.geojson", produce_regions, .media_type = MEDIA_GEOJSON, .name = "regions",
      .flags = ROUTE_GZIP)
ROUTE("rivers.geojson", produce_rivers, .media_type = MEDIA_GEOJSON, .name = "rivers",
      .flags = ROUTE_GZIP)
ROUTE("globe.glb", produce_globe_glb, .media_type = MEDIA_GLB, .name = "globe",
      .flags = ROUTE_EXPORT | ROUTE_GZIP, .parameters = globe_parameters, .check = check_globe)
ROUTE("globe.obj", produce_globe_obj, .media_type = MEDIA_OBJ, .name = "globe_obj",
      .flags = ROUTE_EXPORT | ROUTE_GZIP, .parameters = globe_obj_parameters, .check = check_globe)
ROUTE("globe.json", produce_globe_cells, .media_type = MEDIA_JSON, .name = "globe_cells",
      .flags = ROUTE_EXPORT | ROUTE_GZIP, .parameters = cell_parameters, .check = check_cells)
ROUTE("map/color.png", produce_map_color, .media_type = MEDIA_PNG, .name = "map_color",
      .flags = ROUTE_EXPORT, .parameters = color_map_parameters, .check = check_theme)
ROUTE("map/height.png", produce_map_height, .media_type = MEDIA_PNG, .name = "map_height",
      .flags = ROUTE_EXPORT, .parameters = height_map_parameters)
ROUTE("map/normal.png", produce_map_normal, .media_type = MEDIA_PNG, .name = "map_normal",
      .flags = ROUTE_EXPORT, .parameters = map_parameters)
ROUTE("patch/height.r16", produce_patch_r16, .media_type = MEDIA_BINARY, .name = "patch_r16",
      .flags = ROUTE_EXPORT | ROUTE_GZIP, .parameters = height_patch_parameters,
      .check = check_patch)
ROUTE("patch/height.png", produce_patch_png, .media_type = MEDIA_PNG, .name = "patch_png",
      .flags = ROUTE_EXPORT, .parameters = height_patch_parameters, .check = check_patch)
ROUTE("patch/height.f32", produce_patch_f32, .media_type = MEDIA_BINARY, .name = "patch_f32",
      .flags = ROUTE_EXPORT | ROUTE_GZIP, .parameters = patch_parameters, .check = check_patch)
ROUTE("patch/water.f32", produce_patch_water, .media_type = MEDIA_BINARY, .name = "patch_water",
      .flags = ROUTE_EXPORT | ROUTE_GZIP, .parameters = patch_parameters, .check = check_patch)
ROUTE("patch/color.png", produce_patch_color, .media_type = MEDIA_PNG, .name = "patch_color",
      .flags = ROUTE_EXPORT, .parameters = color_patch_parameters, .check = check_patch)
ROUTE("patch/surface.png", produce_patch_surface, .media_type = MEDIA_PNG, .name = "patch_surface",
      .flags = ROUTE_EXPORT, .parameters = patch_parameters, .check = check_patch)
ROUTE("patch/normal.png", produce_patch_normal, .media_type = MEDIA_PNG, .name = "patch_normal",
      .flags = ROUTE_EXPORT, .parameters = patch_parameters, .check = check_patch)
ROUTE("patch/materials.png", produce_patch_materials, .media_type = MEDIA_PNG,
      .name = "patch_materials", .flags = ROUTE_EXPORT, .parameters = patch_parameters,
      .check = check_patch)
ROUTE("patch/flow.png", produce_patch_flow, .media_type = MEDIA_PNG, .name = "patch_flow",
      .flags = ROUTE_EXPORT, .parameters = patch_parameters, .check = check_patch)
ROUTE("patch/mesh.glb", produce_patch_mesh, .media_type = MEDIA_GLB, .name = "patch_mesh",
      .flags = ROUTE_EXPORT | ROUTE_GZIP, .parameters = mesh_patch_parameters,
      .check = check_patch_mesh)
ROUTE("patch/info.json", produce_patch_info, .media_type = MEDIA_JSON, .name = "patch_info",
      .flags = ROUTE_EXPORT, .parameters = height_patch_parameters, .check = check_patch)
