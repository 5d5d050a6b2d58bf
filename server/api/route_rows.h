// Every URL, as ROUTE(pattern, name, media type, producer, flags, parameters, check). A new format
// is one producer and one row. The includer defines ROUTE.

ROUTE("height/" TILE ".ptile", "height", PTILE, produce_height_ptile, 0)
ROUTE("height/" TILE ".f32", "height_f32", BINARY, produce_height_f32, ROUTE_GZIP)
ROUTE("height/" TILE ".png", "height_png", PNG, produce_height_png, 0, range_parameters)
ROUTE("height/" TILE ".r16", "height_r16", BINARY, produce_height_r16, ROUTE_GZIP, range_parameters)
ROUTE("mesh/" TILE ".glb", "mesh", GLB, produce_mesh_glb, ROUTE_GZIP | DEEP, glb_parameters)
ROUTE("mesh/" TILE ".obj", "mesh_obj", OBJ, produce_mesh_obj, ROUTE_GZIP | DEEP, obj_parameters)
ROUTE("water/" TILE ".ptile", "water", PTILE, produce_water_ptile, 0)
ROUTE("water/" TILE ".f32", "water_f32", BINARY, produce_water_f32, ROUTE_GZIP)
ROUTE("color/" TILE ".png", "color", PNG, produce_color_png, DEEP, color_parameters, check_theme)
ROUTE("color/" TILE ".jpg", "color_jpg", "image/jpeg", produce_color_jpg, DEEP, color_parameters,
      check_theme)
ROUTE("normal/" TILE ".png", "normal", PNG, produce_normal_png, DEEP)
ROUTE("surface/" TILE ".png", "surface", PNG, produce_surface_png, DEEP)
ROUTE("tile/" TILE ".json", "tile", JSON, produce_tile_info, ROUTE_GZIP | DEEP)
ROUTE("voxel/" CHUNK ".glb", "voxel", GLB, produce_voxel_glb, ROUTE_GZIP | DEEP, glb_parameters,
      check_voxels)
ROUTE("voxel/" CHUNK ".sdf", "voxel_sdf", BINARY, produce_voxel_sdf, ROUTE_GZIP | DEEP, NULL,
      check_voxels)
ROUTE("tileset.json", "tileset", JSON, produce_tileset_root, TILESET, glb_parameters)
ROUTE("tileset/" TILE ".json", NULL, JSON, produce_tileset_branch, TILESET, glb_parameters)
ROUTE("tileset/" CHUNK ".json", NULL, JSON, produce_tileset_chunk, TILESET, glb_parameters)
ROUTE("xyz/terrarium.json", "terrarium_tilejson", JSON, produce_terrarium_json, ROUTE_IMMEDIATE)
ROUTE("xyz/color.json", "color_tilejson", JSON, produce_color_json, ROUTE_IMMEDIATE,
      color_parameters, check_theme)
ROUTE("xyz/terrarium/{z}/{x}/{y}.png", NULL, PNG, produce_terrarium_xyz, DEEP)
ROUTE("xyz/color/{z}/{x}/{y}.png", NULL, PNG, produce_color_xyz, DEEP, color_parameters,
      check_theme)
ROUTE("select", "select", JSON, produce_selection, QUERY, view_parameters)
ROUTE("sample", "sample", JSON, produce_sample, ROUTE_UNCACHED, point_parameters)
ROUTE("sample", NULL, JSON, produce_samples, ROUTE_POST | QUERY, level_parameters)
ROUTE("raycast", "raycast", JSON, produce_ray_hits, ROUTE_POST | QUERY, level_parameters)
ROUTE("regions.geojson", "regions", GEOJSON, produce_regions, ROUTE_GZIP)
ROUTE("rivers.geojson", "rivers", GEOJSON, produce_rivers, ROUTE_GZIP)
ROUTE("globe.glb", "globe", GLB, produce_globe_glb, EXPORT | ROUTE_GZIP, globe_parameters,
      check_globe)
ROUTE("globe.obj", "globe_obj", OBJ, produce_globe_obj, EXPORT | ROUTE_GZIP, globe_obj_parameters,
      check_globe)
ROUTE("globe.json", "globe_cells", JSON, produce_globe_cells, EXPORT | ROUTE_GZIP, cell_parameters,
      check_cells)
ROUTE("map/color.png", "map_color", PNG, produce_map_color, EXPORT, color_map_parameters,
      check_theme)
ROUTE("map/height.png", "map_height", PNG, produce_map_height, EXPORT, height_map_parameters)
ROUTE("map/normal.png", "map_normal", PNG, produce_map_normal, EXPORT, map_parameters)
ROUTE("patch/height.r16", "patch_r16", BINARY, produce_patch_r16, EXPORT | ROUTE_GZIP,
      height_patch_parameters, check_patch)
ROUTE("patch/height.png", "patch_png", PNG, produce_patch_png, EXPORT, height_patch_parameters,
      check_patch)
ROUTE("patch/height.f32", "patch_f32", BINARY, produce_patch_f32, EXPORT | ROUTE_GZIP,
      patch_parameters, check_patch)
ROUTE("patch/color.png", "patch_color", PNG, produce_patch_color, EXPORT, color_patch_parameters,
      check_patch)
ROUTE("patch/surface.png", "patch_surface", PNG, produce_patch_surface, EXPORT, patch_parameters,
      check_patch)
ROUTE("patch/mesh.glb", "patch_mesh", GLB, produce_patch_mesh, EXPORT | ROUTE_GZIP,
      mesh_patch_parameters, check_patch_mesh)
ROUTE("patch/info.json", "patch_info", JSON, produce_patch_info, EXPORT, height_patch_parameters,
      check_patch)
ROUTE("", "manifest", JSON, produce_manifest, ROUTE_IMMEDIATE)

ROUTE("/", NULL, "text/html; charset=utf-8", produce_viewer_page, ROUTE_IMMEDIATE)
ROUTE("/viewer.js", NULL, "text/javascript; charset=utf-8", produce_viewer_script, ROUTE_IMMEDIATE)
ROUTE(PLANETS_PATH, NULL, JSON, produce_planet_list, ROUTE_IMMEDIATE)
ROUTE("/openapi.json", NULL, JSON, produce_openapi, ROUTE_IMMEDIATE)
ROUTE("/config.schema.json", NULL, "application/schema+json", produce_config_schema,
      ROUTE_IMMEDIATE)
ROUTE("/healthz", NULL, TEXT, produce_health, ROUTE_IMMEDIATE | ROUTE_OPEN)
ROUTE("/readyz", NULL, TEXT, produce_readiness, ROUTE_IMMEDIATE | ROUTE_OPEN)
ROUTE("/metrics", NULL, "text/plain; version=0.0.4; charset=utf-8", produce_metrics,
      ROUTE_IMMEDIATE)
