// Produces the watercourses of a tile as GeoJSON lines.
#include "server/base/json_writer.h"
#include "server/encode/geojson.h"
#include "server/producers/route_handlers.h"
#include "server/terrain/query/watercourses.h"

static void write_line(const watercourse *line, buffer *out) {
    geojson_open_feature(out);
    json_open(out, "properties", '{');
    json_raw(out, "flow", "%.4g", line->flow);
    json_raw(out, "width", "%.4g", line->width);
    json_close(out, '}');
    geojson_open_line(out);
    for (int k = 0; k < line->count; k++)
        geojson_position(out, line->points[k]);
    geojson_close_line(out);
    json_close(out, '}');
}

produce_result produce_streams(resource *r, arena *scratch, buffer *out, problem *why) {
    watercourse_list lines = watercourses_of(r->world, r->tile, scratch);
    geojson_open_collection(out);
    for (int k = 0; k < lines.count; k++)
        write_line(&lines.at[k], out);
    geojson_close_collection(out);
    return PRODUCE_DONE;
}
