// Produces the JSON of 3D Tiles tilesets.
#include "server/export/tileset_json.h"
#include "server/producers/query_string.h"
#include "server/producers/route_handlers.h"

// This cannot be a route's `checker`: only a prepared planet knows the level at which chunks begin.
static bool check_level(const resource *r, content_kind kind, problem *why) {
    tileset_level_range levels = tileset_levels(r->world, kind);
    if (levels.first > levels.last)
        return FAIL_WITH(why, STATUS_NOT_FOUND, "%s has no tilesets of this kind",
                         r->definition->id);
    if (r->tile.level < levels.first || r->tile.level > levels.last)
        return FAIL_WITH(why, STATUS_NOT_FOUND, "level must be from %d to %d for such a tileset",
                         levels.first, levels.last);
    return true;
}

static produce_result produce_tileset(const resource *r, content_kind kind, arena *scratch,
                                      buffer *out, problem *why) {
    if (kind != CONTENT_PLANET_TILESET && !check_level(r, kind, why))
        return PRODUCE_FAILED;
    buffer query = {};
    parameters_write(r->route->parameters, &r->query, &query);
    buffer_append(&query, "", 1);
    tileset_tree tree = tileset_build(
        r->world, (tileset_content){.kind = kind, .at = {r->tile, r->shell}}, scratch);
    tileset_write_for_daemon(&tree, (char *)query.bytes, out);
    tileset_destroy(&tree);
    deallocate(query.bytes);
    return PRODUCE_DONE;
}

produce_result produce_tileset_root(resource *r, arena *scratch, buffer *out, problem *why) {
    return produce_tileset(r, CONTENT_PLANET_TILESET, scratch, out, why);
}

produce_result produce_tileset_branch(resource *r, arena *scratch, buffer *out, problem *why) {
    return produce_tileset(r, CONTENT_TILE_TILESET, scratch, out, why);
}

produce_result produce_tileset_chunk(resource *r, arena *scratch, buffer *out, problem *why) {
    return produce_tileset(r, CONTENT_CHUNK_TILESET, scratch, out, why);
}
