// Clips the segments of streams to a tile and to the land, and links what remains into lines.
#include "server/terrain/query/watercourses.h"

#include "server/base/buffer.h"
#include "server/terrain/core/window_box.h"

#include <stdlib.h>

enum { BISECTIONS = 40 };

// A segment is cut wherever it passes from one zone to another.
typedef struct {
    pd_tile tile;
    bool west; // of longitude 0
} zone;

// The part of a segment that lies in one zone of the tile.
typedef struct part {
    pd_vec3 start; // it comes first, so that parts can be ordered and found by it
    stream_point end;
    bool west;
    int inflows;
    const struct part *next; // that starts at its end, or null
} part;

typedef struct {
    const terrain *ground;
    pd_tile tile;
    window_box box;
    buffer parts;
} clipper;

static zone zone_of(const clipper *c, pd_vec3 at) {
    pd_face_point point = pd_direction_to_face(c->ground->shape.mapping, at);
    return (zone){.tile = pd_face_to_tile(point, c->tile.level), .west = at.y < 0};
}

static bool is_in(const clipper *c, zone z, pd_vec3 at) {
    zone found = zone_of(c, at);
    return pd_tile_equal(found.tile, z.tile) && found.west == z.west;
}

// The fraction at which a segment leaves the zone that it is in at the fraction `inside`, or 1.
static double find_exit(const clipper *c, zone z, stream_point upper, stream_point lower,
                        double inside) {
    double outside = 1;
    if (is_in(c, z, lower.at))
        return outside;
    for (int k = 0; k < BISECTIONS; k++) {
        double middle = (inside + outside) / 2;
        if (is_in(c, z, stream_point_between(upper, lower, middle).at))
            inside = middle;
        else
            outside = middle;
    }
    return outside;
}

// Every tile walks a segment from its upper end in the same steps, so all find the same cuts.
static void clip_segment(stream_point upper, stream_point lower, void *context) {
    clipper *c = context;
    double sea_level = c->ground->sea_level;
    if (upper.bank < sea_level || !window_box_is_near(&c->box, (pd_vec3[]){upper.at, lower.at}, 2,
                                                      pd_distance(upper.at, lower.at)))
        return;
    if (lower.bank < sea_level)
        lower = stream_point_between(upper, lower,
                                     (upper.bank - sea_level) / (upper.bank - lower.bank));
    pd_vec3 start = upper.at;
    for (double done = 0; done < 1;) {
        zone z = zone_of(c, start);
        done = find_exit(c, z, upper, lower, done);
        part found = {
            .start = start, .end = stream_point_between(upper, lower, done), .west = z.west};
        if (pd_tile_equal(z.tile, c->tile) && pd_distance(start, found.end.at) > 0)
            buffer_append(&c->parts, &found, sizeof found);
        start = found.end.at;
    }
}

static int by_start(const void *one, const void *other) {
    const pd_vec3 *a = one, *b = other;
    double apart = a->x != b->x ? a->x - b->x : a->y != b->y ? a->y - b->y : a->z - b->z;
    return (apart > 0) - (apart < 0);
}

// No link crosses the antimeridian.
static void link_parts(part *parts, int count) {
    qsort(parts, (size_t)count, sizeof *parts, by_start);
    for (part *p = parts; p < parts + count; p++) {
        part *next = bsearch(&p->end.at, parts, (size_t)count, sizeof *parts, by_start);
        if (next && (next->west == p->west || next->start.x > 0)) {
            p->next = next;
            next->inflows++;
        }
    }
}

// A cut on the antimeridian gets the longitude of the part's own side.
static pd_lat_lon place_on(const part *p, pd_vec3 at) {
    pd_lat_lon place = pd_direction_to_lat_lon(at);
    place.lon = copysign(place.lon, p->west ? -1 : 1);
    return place;
}

// Follows the parts from `p` down to the next junction, and puts their points in `points`.
static watercourse trace_line(const part *p, pd_lat_lon *points) {
    watercourse line = {.points = points};
    points[line.count++] = place_on(p, p->start);
    do {
        points[line.count++] = place_on(p, p->end.at);
        line.flow = p->end.flow;
        line.width = p->end.width;
        p = p->next;
    } while (p && p->inflows == 1);
    return line;
}

watercourse_list watercourses_of(const planet *world, pd_tile tile, arena *scratch) {
    clipper c = {
        .ground = &world->ground,
        .tile = tile,
        .box = window_box_around(window_of_tile(tile, PD_TILE_DEPTH), world->ground.shape.mapping)};
    stream_segments_visit(world, tile, clip_segment, &c, scratch);
    part *parts = (part *)c.parts.bytes;
    if (!parts)
        return (watercourse_list){};
    int count = (int)(c.parts.size / sizeof *parts);
    link_parts(parts, count);
    watercourse_list lines = {.at = ARENA_ARRAY(scratch, watercourse, count)};
    pd_lat_lon *points = ARENA_ARRAY(scratch, pd_lat_lon, 2 * count);
    for (const part *p = parts; p < parts + count; p++) {
        if (p->inflows == 1)
            continue;
        lines.at[lines.count] = trace_line(p, points);
        points += lines.at[lines.count++].count;
    }
    deallocate(parts);
    return lines;
}
