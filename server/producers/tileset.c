// OGC 3D Tiles 1.1, as explicit tilesets of three levels each, chained down to the finest mesh.
//
// A tile on a tileset's last level has one stub child, which points to the next tileset. The stub
// and that tileset's root have no mesh, and repeat the tile's box and error: with a smaller error,
// clients would show them as holes.
//
// On a planet with caves, chunks take over from meshes at the first level that shows any, and the
// tree goes on as an octree.
#include "server/producers/producers.h"

#include "server/base/json.h"
#include "server/producers/query_string.h"
#include "server/terrain/caves/density_bounds.h"
#include "server/terrain/planet/shells.h"
#include "server/terrain/planet/tile_bounds.h"

#include <stdlib.h>

enum { LEVELS_PER_TILESET = 3 };

// A client refines a tile when its error spans 16 pixels, by default. Counting this many texels as
// error keeps each texel under three pixels where the ground is smooth.
#define TEXELS_OF_ERROR 6
// A chunk's error is this many cells, which is about how far its walls move. No bound is of use
// there, because a finer level may open a passage in solid rock.
#define CELLS_OF_ERROR 1.5
// A mesh's error exceeds its chunks' by this factor. 3d-tiles-renderer stalls where they are equal.
#define ERROR_MARGIN 1.01

typedef struct {
    const planet *world;
    ancestor_cache *tree;
    const char *climb; // from this tileset's URL to the list of planets
    const char *query;
    int last_level;
    buffer *out;
    arena *scratch;
} writer;

static double chunk_error(const planet *world, int level) {
    const terrain *ground = &world->ground;
    return fmax(
        bounds_level_error(ground, level + PD_CHUNK_DEPTH - PD_MESH_DEPTH, world->max_height),
        CELLS_OF_ERROR * pd_spacing(ground->shape, level + PD_CHUNK_DEPTH));
}

static double error_of(const planet *world, int level) {
    const terrain *ground = &world->ground;
    if (level == terrain_finest_mesh(ground))
        return 0;
    if (level >= caves_first_level(world->caves))
        return chunk_error(world, level);
    double error = fmax(bounds_level_error(ground, level, world->max_height),
                        TEXELS_OF_ERROR * pd_spacing(ground->shape, level + PD_TILE_DEPTH));
    return world->caves ? fmax(error, ERROR_MARGIN * chunk_error(world, level + 1)) : error;
}

static void open_node(buffer *out, const char *key, const pd_box *box, double error) {
    json_open(out, key, '{');
    json_open(out, "boundingVolume", '{');
    json_box(out, "box", box);
    json_close(out, '}');
    json_decimal(out, "geometricError", error);
}

// `shell` is NULL for a tile.
static void write_link(const writer *w, const char *kind, pd_tile tile, const int *shell,
                       const char *extension) {
    json_raw(w->out, "content", "{\"uri\":\"%s%s@%s/%s/" PD_TILE_FORMAT, w->climb,
             w->world->definition->id, w->world->definition->version, kind, PD_TILE_FIELDS(tile));
    if (shell)
        buffer_format(w->out, "/%d", *shell);
    buffer_format(w->out, ".%s%s\"}", extension, w->query);
}

static void write_stub(const writer *w, const pd_box *box, pd_tile tile, const int *shell) {
    open_node(w->out, NULL, box, error_of(w->world, tile.level));
    write_link(w, "tileset", tile, shell, "json");
    json_close(w->out, '}');
}

// A list of children may not be empty, so it is taken back if it stays so.
static size_t open_children(buffer *out) {
    size_t before = out->size;
    json_open(out, "children", '[');
    return before;
}

static void close_node(buffer *out, size_t before_children) {
    if (out->bytes[out->size - 1] == '[')
        out->size = before_children;
    else
        json_close(out, ']');
    json_close(out, '}');
}

static pd_box chunk_box(const planet *world, pd_chunk chunk) {
    return pd_chunk_box(world->ground.shape, chunk,
                        world->min_height - level_skirt_depth(world, chunk.tile.level),
                        world->max_height);
}

static void write_chunk(const writer *w, pd_chunk chunk, const density_bounds *known) {
    const terrain *ground = &w->world->ground;
    int level = chunk.tile.level;
    if (!density_bounds_may_show(known, block_of_chunk(chunk, PD_CHUNK_DEPTH)))
        return;
    pd_box box = chunk_box(w->world, chunk);
    open_node(w->out, NULL, &box, error_of(w->world, level));
    write_link(w, "voxel", chunk.tile, &chunk.shell, "glb");
    size_t before = open_children(w->out);
    for (int k = 0; k < PD_CHUNK_CHILDREN && level < w->last_level; k++)
        write_chunk(w, pd_chunk_child(chunk, k), known);
    if (level == w->last_level && level < terrain_finest_mesh(ground))
        write_stub(w, &box, chunk.tile, &chunk.shell);
    close_node(w->out, before);
}

// One sounding serves a chunk and all that this tileset has below it.
static void write_chunk_tree(const writer *w, pd_chunk chunk) {
    size_t mark = w->scratch->used;
    density_bounds known = density_bounds_sample(
        w->world->caves, block_of_chunk(chunk, PD_CHUNK_DEPTH), 0, WANT_WATER, w->scratch);
    write_chunk(w, chunk, &known);
    arena_rewind(w->scratch, mark);
}

static void write_column(const writer *w, pd_tile tile) {
    shell_list shells = shells_of_tile(w->world, tile, w->scratch);
    for (int k = 0; k < shells.count; k++)
        write_chunk_tree(w, (pd_chunk){tile, shells.at[k]});
    deallocate(shells.at);
}

static pd_box tile_box(const writer *w, pd_tile tile) {
    return tile_bounds_among_siblings(w->world, tile, w->tree).box;
}

// Chunks always start a tileset.
static void write_tile(const writer *w, pd_tile tile) {
    const terrain *ground = &w->world->ground;
    if (tile.level >= caves_first_level(w->world->caves)) {
        write_column(w, tile);
        return;
    }
    bool last = tile.level == w->last_level || tile.level + 1 == caves_first_level(w->world->caves);
    pd_box box = tile_box(w, tile);
    open_node(w->out, NULL, &box, error_of(w->world, tile.level));
    write_link(w, "mesh", tile, NULL, "glb");
    size_t before = open_children(w->out);
    for (int child = 0; child < 4 && !last; child++)
        write_tile(w, pd_tile_child(tile, child));
    if (last && tile.level < terrain_finest_mesh(ground))
        write_stub(w, &box, tile, NULL);
    close_node(w->out, before);
}

static void open_tileset(buffer *out, double error) {
    json_open(out, NULL, '{');
    json_raw(out, "asset", "{\"version\":\"1.1\"}");
    json_decimal(out, "geometricError", error);
}

typedef enum { OF_PLANET, OF_TILE, OF_CHUNK } tileset_kind;

static void write_root(const writer *w, const pd_box *box, double error, tileset_kind kind,
                       pd_chunk parent) {
    open_node(w->out, "root", box, error);
    json_raw(w->out, "refine", "\"REPLACE\"");
    size_t before = open_children(w->out);
    for (int k = 0; kind == OF_PLANET && k < PD_FACES; k++)
        write_tile(w, (pd_tile){k});
    for (int k = 0; kind == OF_TILE && k < 4; k++)
        write_tile(w, pd_tile_child(parent.tile, k));
    for (int k = 0; kind == OF_CHUNK && k < PD_CHUNK_CHILDREN; k++)
        write_chunk_tree(w, pd_chunk_child(parent, k));
    close_node(w->out, before);
    buffer_text(w->out, "}\n");
}

// Its error is so large that a client draws the planet for as long as it spans a pixel.
static void write_planet(const writer *w) {
    const terrain *ground = &w->world->ground;
    pd_shape shape = ground->shape;
    double error = 32 * (shape.radius + fabs(w->world->max_height)) + error_of(w->world, 0);
    double ring = shape.radius + w->world->max_height + level_skirt_depth(w->world, 0);
    pd_box box = {{0},
                  {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                  {ring, ring, ring - shape.radius + shape.polar_radius}};
    open_tileset(w->out, error);
    json_raw(w->out, "extensionsUsed", "[\"3DTILES_ellipsoid\"]");
    json_raw(w->out, "extensions", "{\"3DTILES_ellipsoid\":{\"body\":\"%s\"",
             w->world->definition->id);
    json_vec3(w->out, "radii", (pd_vec3){shape.radius, shape.radius, shape.polar_radius});
    buffer_text(w->out, "}}");
    write_root(w, &box, error, OF_PLANET, (pd_chunk){0});
}

static void write_branch(const writer *w, tileset_kind kind, pd_chunk parent) {
    pd_box box = kind == OF_TILE ? tile_box(w, parent.tile) : chunk_box(w->world, parent);
    double error = error_of(w->world, parent.tile.level);
    open_tileset(w->out, error);
    write_root(w, &box, error, kind, parent);
}

static produce_result write_tileset(const resource *r, tileset_kind kind, arena *scratch,
                                    buffer *out, problem *why) {
    static const char *const climbs[] = {"../", "../../../../../", "../../../../../../"};
    const terrain *ground = &r->world->ground;
    int level = kind == OF_PLANET ? -1 : r->tile.level, finest = terrain_finest_mesh(ground);
    int lowest = kind == OF_CHUNK ? caves_first_level(r->world->caves) : -1;
    int highest =
        (int)fmin(finest, kind == OF_TILE ? caves_first_level(r->world->caves) : finest) - 1;
    if (level < lowest || level > highest) {
        if (lowest > highest || highest < 0)
            problem_set(why, STATUS_NOT_FOUND, "%s has no tilesets of this kind",
                        r->definition->id);
        else
            problem_set(why, STATUS_NOT_FOUND, "level must be from %d to %d for such a tileset",
                        lowest < 0 ? 0 : lowest, highest);
        return PRODUCE_FAILED;
    }
    buffer query = {0};
    parameters_write(r->route->parameters, &r->query, &query);
    buffer_append(&query, "", 1);
    writer w = {r->world,
                tile_bounds_cache(r->world, scratch),
                climbs[kind],
                (char *)query.bytes,
                (int)fmin(level + LEVELS_PER_TILESET, finest),
                out,
                scratch};
    if (kind == OF_PLANET)
        write_planet(&w);
    else
        write_branch(&w, kind, (pd_chunk){r->tile, r->shell});
    deallocate(query.bytes);
    return PRODUCE_DONE;
}

produce_result produce_tileset_root(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tileset(r, OF_PLANET, scratch, out, why);
}

produce_result produce_tileset_branch(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tileset(r, OF_TILE, scratch, out, why);
}

produce_result produce_tileset_chunk(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tileset(r, OF_CHUNK, scratch, out, why);
}
