// Writes the TileJSON documents, which tell web maps where a planet's tiles are.
#include "server/api/call.h"
#include "server/base/json_writer.h"
#include "server/export/projections.h"
#include "server/producers/query_string.h"

// An answer that holds its client's own Host must not be kept for others, so it is not immutable.
static void write_base_url(api_call *call, buffer *out) {
    const config *settings = call->service->settings;
    if (*settings->public_url) {
        buffer_format(out, "%s", settings->public_url);
        return;
    }
    call->versioned = false;
    if (call->host)
        buffer_format(out, "http://%s", call->host);
    else
        buffer_format(out, "%s", endpoint_to_url(settings->listen).text);
}

static produce_result write_tilejson(resource *r, const char *kind, const char *encoding,
                                     buffer *out) {
    buffer url = {};
    write_base_url(api_call_of(r), &url);
    buffer_format(&url, PLANETS_PATH "/%s@%s/xyz/%s/{z}/{x}/{y}.png", r->definition->id,
                  r->definition->version, kind);
    if (r->route->parameters)
        parameters_write(r->route->parameters, &r->query, &url);
    json_open(out, nullptr, '{');
    json_string(out, "tilejson", "3.0.0");
    json_string(out, "name", "%s %s", r->definition->id, kind);
    json_open(out, "tiles", '[');
    json_string(out, nullptr, "%.*s", (int)url.size, (char *)url.bytes);
    json_close(out, ']');
    json_number(out, "minzoom", 0);
    json_number(out, "maxzoom", r->definition->ground.max_level + PD_TILE_DEPTH - ZOOM_DEPTH);
    json_number(out, "tileSize", WEB_MAP_SIDE);
    if (encoding)
        json_string(out, "encoding", "%s", encoding);
    buffer_text(out, "}\n");
    deallocate(url.bytes);
    return PRODUCE_DONE;
}

produce_result produce_terrarium_json(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tilejson(r, "terrarium", "terrarium", out);
}

produce_result produce_color_json(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tilejson(r, "color", nullptr, out);
}
