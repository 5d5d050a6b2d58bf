// OGC 3D Tiles 1.1, as explicit tilesets of three levels each, chained down to the finest mesh.
//
// A tile on a tileset's last level has one stub child, which points to the next tileset. The stub
// and that tileset's root have no mesh, and repeat the tile's box and error: with a smaller error,
// clients would show them as holes.
#include "server/api/producers.h"

#include "server/encode/json.h"
#include "server/terrain/descent.h"

#include <stdlib.h>

enum { LEVELS_PER_TILESET = 3, BOUNDS_DETAIL = PD_MESH_DEPTH };

// A client refines a tile when its error spans 16 pixels, by default. Counting this many texels as
// error keeps each texel under three pixels where the ground is smooth.
#define TEXELS_OF_ERROR 6

typedef struct {
    const planet *world;
    descent *tree;
    const char *climb; // from this tileset's URL to the list of planets
    const char *query;
    int last_level;
    buffer *out;
} writer;

static int finest_mesh(const terrain *ground) {
    return ground->max_level + PD_MESH_EXTRA_LEVELS;
}

static double error_of(const terrain *ground, int level) {
    if (level == finest_mesh(ground))
        return 0;
    return fmax(bounds_level_error(ground, level),
                TEXELS_OF_ERROR * pd_spacing(ground->shape, level + PD_TILE_DEPTH));
}

static void open_node(buffer *out, const char *key, const pd_box *box, double error) {
    json_open(out, key, '{');
    json_open(out, "boundingVolume", '{');
    json_box(out, "box", box);
    json_close(out, '}');
    json_decimal(out, "geometricError", error);
}

static void write_link(const writer *w, const char *kind, pd_tile tile, const char *extension) {
    json_raw(w->out, "content", "{\"uri\":\"%s%s@%s/%s/" PD_TILE_FORMAT ".%s%s\"}", w->climb,
             w->world->id, w->world->version, kind, PD_TILE_FIELDS(tile), extension, w->query);
}

static pd_box box_of(const writer *w, pd_tile tile) {
    return bounds_box(&w->world->ground, tile, descent_bounds(w->tree, tile));
}

static void write_tile(const writer *w, pd_tile tile) {
    const terrain *ground = &w->world->ground;
    pd_box box = box_of(w, tile);
    double error = error_of(ground, tile.level);
    open_node(w->out, NULL, &box, error);
    write_link(w, "mesh", tile, "glb");
    if (tile.level < finest_mesh(ground)) {
        json_open(w->out, "children", '[');
        for (int child = 0; child < 4 && tile.level < w->last_level; child++)
            write_tile(w, pd_tile_child(tile, child));
        if (tile.level == w->last_level) {
            open_node(w->out, NULL, &box, error);
            write_link(w, "tileset", tile, "json");
            json_close(w->out, '}');
        }
        json_close(w->out, ']');
    }
    json_close(w->out, '}');
}

static void open_tileset(buffer *out, double error) {
    json_open(out, NULL, '{');
    json_raw(out, "asset", "{\"version\":\"1.1\"}");
    json_decimal(out, "geometricError", error);
}

static void write_root(const writer *w, const pd_box *box, double error, const pd_tile *parent) {
    open_node(w->out, "root", box, error);
    json_raw(w->out, "refine", "\"REPLACE\"");
    json_open(w->out, "children", '[');
    for (int k = 0; k < (parent ? 4 : PD_FACES); k++)
        write_tile(w, parent ? pd_tile_child(*parent, k) : (pd_tile){k});
    buffer_text(w->out, "]}}\n");
}

// Its error is so large that a client draws the planet for as long as it spans a pixel.
static void write_planet(const writer *w) {
    const terrain *ground = &w->world->ground;
    pd_shape shape = ground->shape;
    double error = 32 * (shape.radius + fabs(ground->max_height)) + error_of(ground, 0);
    double ring = shape.radius + ground->max_height + bounds_gap(ground, 0);
    pd_box box = {{0},
                  {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                  {ring, ring, ring - shape.radius + shape.polar_radius}};
    open_tileset(w->out, error);
    json_raw(w->out, "extensionsUsed", "[\"3DTILES_ellipsoid\"]");
    json_raw(w->out, "extensions", "{\"3DTILES_ellipsoid\":{\"body\":\"%s\"", w->world->id);
    json_vec3(w->out, "radii", (pd_vec3){shape.radius, shape.radius, shape.polar_radius});
    buffer_text(w->out, "}}");
    write_root(w, &box, error, NULL);
}

static void write_branch(const writer *w, pd_tile tile) {
    pd_box box = box_of(w, tile);
    double error = error_of(&w->world->ground, tile.level);
    open_tileset(w->out, error);
    write_root(w, &box, error, &tile);
}

// `tile` is NULL for the whole planet.
static produce_result write_tileset(const resource *r, const pd_tile *tile, arena *scratch,
                                    buffer *out) {
    buffer query = {0};
    parameters_write(r->route->parameters, &r->query, &query);
    buffer_append(&query, "", 1);
    writer w = {r->world,
                descent_begin(&r->world->ground, BOUNDS_DETAIL, WANT_WATER, scratch),
                tile ? "../../../../../" : "../",
                (char *)query.bytes,
                (tile ? tile->level : -1) + LEVELS_PER_TILESET,
                out};
    if (tile)
        write_branch(&w, *tile);
    else
        write_planet(&w);
    free(query.bytes);
    return PRODUCE_DONE;
}

produce_result produce_tileset_root(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tileset(r, NULL, scratch, out);
}

produce_result produce_tileset_branch(resource *r, arena *scratch, buffer *out, problem *why) {
    int finest = finest_mesh(&r->world->ground);
    if (r->tile.level < finest)
        return write_tileset(r, &r->tile, scratch, out);
    problem_set(why, STATUS_NOT_FOUND, "level must be from 0 to %d for a tileset", finest - 1);
    return PRODUCE_FAILED;
}
