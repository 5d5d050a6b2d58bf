// Writes shapes on the sphere as GeoJSON geometry (RFC 7946).
#ifndef GEOJSON_H
#define GEOJSON_H

#include "common/cube.h"
#include "server/base/buffer.h"

// The features of a document go between these two.
void geojson_open_collection(buffer *out);
void geojson_close_collection(buffer *out);

// Opens a feature's object and writes its type. The caller closes it.
void geojson_open_feature(buffer *out);

// These write the key "geometry" for a LineString, whose positions go between them.
void geojson_open_line(buffer *out);
void geojson_close_line(buffer *out);

// Writes [lon, lat], precise to about a centimetre on Earth.
void geojson_position(buffer *out, pd_lat_lon place);

// Writes the key "geometry" for a convex ring that runs counter-clockwise. A ring across the
// antimeridian is cut in two, and one around a pole is closed along the edge of the map.
void geojson_polygon(buffer *out, const pd_vec3 *ring, int count);

#endif
