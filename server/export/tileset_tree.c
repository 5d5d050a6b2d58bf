// Works out the boxes, errors and contents of one tileset's nodes.
#include "server/export/tileset_tree.h"

#include "server/base/buffer.h"
#include "server/base/integers.h"
#include "server/terrain/caves/density_bounds.h"
#include "server/terrain/planet/occupied_chunks.h"
#include "server/terrain/planet/tile_bounds.h"

enum { LEVELS_PER_TILESET = 3 };

// A client refines a tile when its error spans 16 pixels, by default. Counting this many texels as
// error keeps each texel under three pixels where the ground is smooth.
constexpr int TEXELS_OF_ERROR = 6;
// A chunk's error is this many cells, which is about how far its walls move. A strict bound would
// be useless, because a finer level may open a passage in solid ground.
constexpr double CELLS_OF_ERROR = 1.5;
// The bounds of valleys allow for the deepest gorge everywhere. Stating no more than this many
// cells, which only such gorges exceed, saves clients two thirds of their tiles.
constexpr double VALLEY_ERROR_IN_CELLS = 3;
// A mesh's error exceeds its chunks' by this factor. 3d-tiles-renderer stalls where they are equal.
constexpr double ERROR_MARGIN = 1.01;
// The planet's own error is this many radii. That is 16 diameters, so it spans those 16 pixels, and
// the planet is drawn, as soon as the planet spans one.
constexpr int PLANET_ERROR_IN_RADII = 32;

typedef struct {
    const planet *world;
    ancestor_cache *ancestors;
    int last_level; // of this tileset
    buffer nodes;
    arena *scratch;
} builder;

static double chunk_error(const planet *world, int level) {
    const terrain *ground = &world->ground;
    return fmax(
        bounds_level_error(ground, level + PD_CHUNK_DEPTH - PD_MESH_DEPTH, world->max_height),
        CELLS_OF_ERROR * pd_spacing(ground->shape, level + PD_CHUNK_DEPTH));
}

static double texture_error(const terrain *ground, int level) {
    return TEXELS_OF_ERROR * pd_spacing(ground->shape, level + PD_TILE_DEPTH);
}

static double level_error(const planet *world, int level) {
    const terrain *ground = &world->ground;
    if (level == terrain_finest_mesh(ground))
        return 0;
    if (level >= caves_first_level(world->caves))
        return chunk_error(world, level);
    double error =
        fmax(bounds_level_error(ground, level, world->max_height), texture_error(ground, level));
    return world->caves ? fmax(error, ERROR_MARGIN * chunk_error(world, level + 1)) : error;
}

static pd_box chunk_box(const planet *world, pd_chunk chunk) {
    return pd_chunk_box(world->ground.shape, chunk,
                        world->min_height - level_skirt_depth(world, chunk.tile.level),
                        world->max_height);
}

// Gentle ground has less error than the worst of its level, so clients need fewer tiles of it.
// Where chunks follow, their errors are by level, and the meshes' must stay above those.
static tileset_node tile_node(const builder *b, pd_tile tile, content_kind kind) {
    tile_bounds extent = tile_bounds_among_siblings(b->world, tile, b->ancestors);
    double error = level_error(b->world, tile.level);
    if (!b->world->caves)
        error = fmin(error, fmax(extent.loose_error, texture_error(&b->world->ground, tile.level)));
    if (!b->world->caves && b->world->ground.has_landforms)
        error = fmin(error, VALLEY_ERROR_IN_CELLS *
                                pd_spacing(b->world->ground.shape, tile.level + PD_MESH_DEPTH));
    return (tileset_node){
        .box = extent.box, .error = error, .content = {.kind = kind, .at = {.tile = tile}}};
}

static int node_count(const builder *b) {
    return (int)(b->nodes.size / sizeof(tileset_node));
}

// Returns the node's index. Those added before end_node is called with it are its descendants.
static int add_node(builder *b, tileset_node node) {
    buffer_append(&b->nodes, &node, sizeof node);
    return node_count(b) - 1;
}

static void end_node(builder *b, int index) {
    ((tileset_node *)b->nodes.bytes)[index].descendants = node_count(b) - index - 1;
}

static int add_content(builder *b, pd_box box, content_kind kind, pd_chunk at) {
    return add_node(b, (tileset_node){.box = box,
                                      .error = level_error(b->world, at.tile.level),
                                      .content = {.kind = kind, .at = at}});
}

static void add_chunk(builder *b, pd_chunk chunk, const density_bounds *known) {
    if (!density_bounds_may_show(known, block_of_chunk(chunk, PD_CHUNK_DEPTH)))
        return;
    pd_box box = chunk_box(b->world, chunk);
    int node = add_content(b, box, CONTENT_CHUNK, chunk);
    if (chunk.tile.level < b->last_level) {
        for (int k = 0; k < PD_CHUNK_CHILDREN; k++)
            add_chunk(b, pd_chunk_child(chunk, k), known);
    } else if (chunk.tile.level < terrain_finest_mesh(&b->world->ground)) {
        add_content(b, box, CONTENT_CHUNK_TILESET, chunk);
    }
    end_node(b, node);
}

// The density is bounded once, for the chunk and for all that this tileset has below it.
static void add_octree(builder *b, pd_chunk chunk) {
    size_t mark = b->scratch->used;
    density_bounds known = density_bounds_sample(
        b->world->caves, block_of_chunk(chunk, PD_CHUNK_DEPTH), 0, WANT_WATER, b->scratch);
    add_chunk(b, chunk, &known);
    arena_rewind(b->scratch, mark);
}

static void add_chunks_over(builder *b, pd_tile tile) {
    shell_list shells = shells_of_tile(b->world, tile, b->scratch);
    for (int k = 0; k < shells.count; k++)
        add_octree(b, (pd_chunk){tile, shells.at[k]});
    deallocate(shells.at);
}

static void add_tile(builder *b, pd_tile tile) {
    int first_chunk_level = caves_first_level(b->world->caves);
    if (tile.level >= first_chunk_level) {
        add_chunks_over(b, tile);
        return;
    }
    tileset_node mesh_node = tile_node(b, tile, CONTENT_MESH);
    int node = add_node(b, mesh_node);
    if (tile.level < min_int(b->last_level, first_chunk_level - 1)) {
        for (int k = 0; k < 4; k++)
            add_tile(b, pd_tile_child(tile, k));
    } else if (tile.level < terrain_finest_mesh(&b->world->ground)) {
        mesh_node.content.kind = CONTENT_TILE_TILESET;
        add_node(b, mesh_node);
    }
    end_node(b, node);
}

static void add_planet_root(builder *b) {
    const planet *world = b->world;
    pd_shape shape = world->ground.shape;
    double error =
        PLANET_ERROR_IN_RADII * (shape.radius + fabs(world->max_height)) + level_error(world, 0);
    double equator = shape.radius + world->max_height + level_skirt_depth(world, 0);
    pd_box box = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                  .half = {equator, equator, equator - shape.radius + shape.polar_radius}};
    int root =
        add_node(b, (tileset_node){.box = box, .error = error, .content = {.kind = CONTENT_NONE}});
    for (int face = 0; face < PD_FACES; face++)
        add_tile(b, (pd_tile){face});
    end_node(b, root);
}

static void add_tile_root(builder *b, pd_tile parent) {
    int root = add_node(b, tile_node(b, parent, CONTENT_NONE));
    for (int k = 0; k < 4; k++)
        add_tile(b, pd_tile_child(parent, k));
    end_node(b, root);
}

static void add_chunk_root(builder *b, pd_chunk parent) {
    int root = add_content(b, chunk_box(b->world, parent), CONTENT_NONE, parent);
    for (int k = 0; k < PD_CHUNK_CHILDREN; k++)
        add_octree(b, pd_chunk_child(parent, k));
    end_node(b, root);
}

tileset_level_range tileset_levels(const planet *world, content_kind kind) {
    int finest = terrain_finest_mesh(&world->ground);
    int first_chunk_level = caves_first_level(world->caves);
    if (kind == CONTENT_CHUNK_TILESET)
        return (tileset_level_range){.first = first_chunk_level, .last = finest - 1};
    return (tileset_level_range){.first = 0, .last = min_int(finest, first_chunk_level) - 1};
}

tileset_tree tileset_build(const planet *world, tileset_content which, arena *scratch) {
    size_t mark = scratch->used;
    int first_level = which.kind == CONTENT_PLANET_TILESET ? 0 : which.at.tile.level + 1;
    builder b = {.world = world,
                 .ancestors = tile_bounds_cache(world, scratch),
                 .last_level = min_int(first_level + LEVELS_PER_TILESET - 1,
                                       terrain_finest_mesh(&world->ground)),
                 .scratch = scratch};
    if (which.kind == CONTENT_PLANET_TILESET)
        add_planet_root(&b);
    else if (which.kind == CONTENT_TILE_TILESET)
        add_tile_root(&b, which.at.tile);
    else
        add_chunk_root(&b, which.at);
    arena_rewind(scratch, mark);
    return (tileset_tree){
        .world = world, .kind = which.kind, .root = (tileset_node *)b.nodes.bytes};
}

void tileset_destroy(tileset_tree *tree) {
    deallocate(tree->root);
}
