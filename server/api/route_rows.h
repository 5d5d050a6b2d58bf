// Every URL that the daemon answers by itself, in the form of the generator's route_rows.h.

ROUTE("xyz/terrarium.json", produce_terrarium_json, .media_type = MEDIA_JSON,
      .name = "terrarium_tilejson", .flags = ROUTE_IMMEDIATE)
ROUTE("xyz/color.json", produce_color_json, .media_type = MEDIA_JSON, .name = "color_tilejson",
      .flags = ROUTE_IMMEDIATE, .parameters = color_parameters, .check = check_theme)
ROUTE("", produce_manifest, .media_type = MEDIA_JSON, .name = "manifest", .flags = ROUTE_IMMEDIATE)
ROUTE("/", produce_viewer_page, .media_type = "text/html; charset=utf-8", .flags = ROUTE_IMMEDIATE)
ROUTE("/viewer.js", produce_viewer_script, .media_type = "text/javascript; charset=utf-8",
      .flags = ROUTE_IMMEDIATE)
ROUTE(PLANETS_PATH, produce_planet_list, .media_type = MEDIA_JSON, .flags = ROUTE_IMMEDIATE)
ROUTE("/openapi.json", produce_openapi, .media_type = MEDIA_JSON, .flags = ROUTE_IMMEDIATE)
ROUTE("/config.schema.json", produce_config_schema, .media_type = "application/schema+json",
      .flags = ROUTE_IMMEDIATE)
ROUTE("/healthz", produce_health, .media_type = MEDIA_TEXT, .flags = ROUTE_IMMEDIATE | ROUTE_OPEN)
ROUTE("/readyz", produce_readiness, .media_type = MEDIA_TEXT, .flags = ROUTE_IMMEDIATE | ROUTE_OPEN)
ROUTE("/metrics", produce_metrics, .media_type = "text/plain; version=0.0.4; charset=utf-8",
      .flags = ROUTE_IMMEDIATE)
