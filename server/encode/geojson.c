// Writes the parts of GeoJSON documents. Polygons may not cross the antimeridian.
#include "server/encode/geojson.h"

#include "server/base/json_writer.h"

enum { PLACES = 7, MAX_HALVINGS = 12 };

// GeoJSON's edges are straight on the map, so those that span more longitude than this are halved.
constexpr double LONGEST_EDGE = 3.0; // degrees

typedef struct {
    buffer points; // of pd_lat_lon
    int count;
    int cuts[2], cut_count; // each cut is the first point after an antimeridian crossing
} outline;

void geojson_open_collection(buffer *out) {
    buffer_text(out, "{\"type\":\"FeatureCollection\",\"features\":[");
}

void geojson_close_collection(buffer *out) {
    buffer_text(out, "]}\n");
}

void geojson_open_feature(buffer *out) {
    json_open(out, nullptr, '{');
    json_text(out, "type", "Feature");
}

void geojson_open_line(buffer *out) {
    json_open(out, "geometry", '{');
    json_text(out, "type", "LineString");
    json_open(out, "coordinates", '[');
}

void geojson_close_line(buffer *out) {
    json_close(out, ']');
    json_close(out, '}');
}

void geojson_position(buffer *out, pd_lat_lon place) {
    json_open(out, nullptr, '[');
    buffer_decimal(out, place.lon, PLACES);
    buffer_text(out, ",");
    buffer_decimal(out, place.lat, PLACES);
    json_close(out, ']');
}

static void add_point(outline *o, pd_lat_lon point) {
    buffer_append(&o->points, &point, sizeof point);
    o->count++;
}

// Adds `from`, and the points that are needed between it and `to`.
static void add_edge(outline *o, pd_vec3 from, pd_vec3 to, int halvings) {
    pd_lat_lon start = pd_direction_to_lat_lon(from);
    double turn = pd_direction_to_lat_lon(to).lon - start.lon;
    if (fabs(remainder(turn, 360)) > LONGEST_EDGE && halvings < MAX_HALVINGS) {
        pd_vec3 middle = pd_unit(pd_add(from, to));
        add_edge(o, from, middle, halvings + 1);
        add_edge(o, middle, to, halvings + 1);
        return;
    }
    add_point(o, start);
    if (fabs(turn) > 180 && o->cut_count < 2) {
        double lat =
            pd_direction_to_lat_lon(pd_along(pd_scale(from, fabs(to.y)), to, fabs(from.y))).lat;
        add_point(o, (pd_lat_lon){lat, copysign(180, start.lon)});
        o->cuts[o->cut_count++] = o->count;
        add_point(o, (pd_lat_lon){lat, -copysign(180, start.lon)});
    }
}

// Writes the points from `start` round to the one before `end`. An outline with a single cut
// circles a pole.
static void write_ring(buffer *out, const char *key, const outline *o, int start, int end) {
    const pd_lat_lon *points = (const pd_lat_lon *)o->points.bytes, first = points[start];
    json_open(out, key, '[');
    json_open(out, nullptr, '[');
    int k = start;
    do
        geojson_position(out, points[k]);
    while ((k = (k + 1) % o->count) != end);
    if (o->cut_count == 1) {
        double pole = first.lon < 0 ? 90 : -90;
        geojson_position(out, (pd_lat_lon){pole, -first.lon});
        geojson_position(out, (pd_lat_lon){pole, first.lon});
    }
    geojson_position(out, first);
    json_close(out, ']');
    json_close(out, ']');
}

void geojson_polygon(buffer *out, const pd_vec3 *ring, int count) {
    outline o = {};
    for (int k = 0; k < count; k++)
        add_edge(&o, ring[k], ring[(k + 1) % count], 0);
    json_open(out, "geometry", '{');
    json_text(out, "type", o.cut_count == 2 ? "MultiPolygon" : "Polygon");
    if (o.cut_count == 2) {
        json_open(out, "coordinates", '[');
        write_ring(out, nullptr, &o, o.cuts[0], o.cuts[1]);
        write_ring(out, nullptr, &o, o.cuts[1], o.cuts[0]);
        json_close(out, ']');
    } else if (o.count > 0) {
        write_ring(out, "coordinates", &o, o.cuts[0], o.cuts[0]);
    }
    json_close(out, '}');
    deallocate(o.points.bytes);
}
