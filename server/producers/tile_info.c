// Produces a tile's metadata: its place, bounds, relatives in the quadtree, and voxel shells.
#include "server/producers/route_handlers.h"

#include "server/base/json_writer.h"
#include "server/mesh/tile_model.h"
#include "server/terrain/planet/occupied_chunks.h"
#include "server/terrain/planet/tile_bounds.h"

static void write_tile(buffer *out, const char *key, pd_tile tile) {
    json_string(out, key, PD_TILE_FORMAT, PD_TILE_FIELDS(tile));
}

static void write_bounds(pd_box box, buffer *out) {
    double radius = pd_length((pd_vec3){box.half[0], box.half[1], box.half[2]});
    json_open(out, "bounds", '{');
    json_box(out, "box", &box);
    json_numbers(out, "sphere", (double[]){box.centre.x, box.centre.y, box.centre.z, radius}, 4);
    json_close(out, '}');
}

static void write_corners(pd_mapping mapping, pd_tile tile, buffer *out) {
    json_open(out, "corners", '[');
    for (int corner = 0; corner < 4; corner++) {
        pd_lat_lon place = pd_direction_to_lat_lon(
            pd_face_to_direction(mapping, pd_tile_to_face(tile, corner & 1, corner >> 1)));
        json_raw(out, nullptr, "[%.12f,%.12f]", place.lat, place.lon);
    }
    json_close(out, ']');
}

static void write_relatives(pd_tile tile, int deepest, buffer *out) {
    if (tile.level > 0)
        write_tile(out, "parent", pd_tile_parent(tile));
    else
        json_raw(out, "parent", "null");
    json_open(out, "children", '[');
    if (tile.level < deepest)
        for (int child = 0; child < 4; child++)
            write_tile(out, nullptr, pd_tile_child(tile, child));
    json_close(out, ']');

    static const char *const sides[PD_SIDES] = {"top", "right", "bottom", "left"};
    json_open(out, "neighbours", '{');
    for (pd_side side = 0; side < PD_SIDES; side++) {
        pd_neighbour neighbour = pd_tile_neighbour(tile, side);
        json_open(out, sides[side], '{');
        write_tile(out, "tile", neighbour.tile);
        json_number(out, "rotation", neighbour.rotation);
        json_close(out, '}');
    }
    json_close(out, '}');
}

static void write_all_but_shells(const planet *world, pd_tile tile, buffer *out, arena *scratch) {
    const terrain *ground = &world->ground;
    ancestor_cache *cache = tile_bounds_cache(world, scratch);
    tile_bounds extent = tile_bounds_of(world, tile, cache);
    json_open(out, nullptr, '{');
    write_tile(out, "tile", tile);
    json_number(out, "min_height", extent.min_height);
    json_number(out, "max_height", extent.max_height);
    json_number(out, "geometric_error", tile_error(world, tile, cache));
    json_vec3(out, "origin", tile_origin(ground, tile, cache));
    write_bounds(extent.box, out);
    write_corners(ground->shape.mapping, tile, out);
    write_relatives(tile, terrain_finest_mesh(ground), out);
}

typedef struct {
    int count; // how many shells have been written
    int next;  // the lowest shell that is still to be looked at
} shell_progress;

// A cliff may cross thousands of shells, so they are listed in slices.
static produce_result write_shells(resource *r, arena *scratch, buffer *out, problem *why) {
    enum { MAX_SHELLS = 16384, SHELLS_PER_SLICE = 128 };
    if (!r->progress) {
        r->progress = ALLOCATE(shell_progress, 1);
        *(shell_progress *)r->progress = (shell_progress){.next = INT32_MIN};
        json_open(out, "shells", '[');
    }
    shell_progress *done = r->progress;
    shell_list shells =
        shells_of_tile_from(r->world, r->tile, done->next, SHELLS_PER_SLICE, scratch);
    for (int k = 0; k < shells.count; k++) {
        json_number(out, nullptr, shells.at[k]);
        done->next = shells.at[k] + 1;
    }
    deallocate(shells.at);
    done->count += shells.count;
    if (done->count > MAX_SHELLS) {
        problem_set(why, STATUS_MALFORMED,
                    "this tile's column has a wall of more than %d shells; ask for a coarser "
                    "tile, or follow the tileset",
                    MAX_SHELLS);
        return PRODUCE_FAILED;
    }
    if (shells.count == SHELLS_PER_SLICE)
        return PRODUCE_MORE;
    buffer_text(out, "]}\n");
    return PRODUCE_DONE;
}

produce_result produce_tile_info(resource *r, arena *scratch, buffer *out, problem *why) {
    if (!r->progress)
        write_all_but_shells(r->world, r->tile, out, scratch);
    if (r->world->caves)
        return write_shells(r, scratch, out, why);
    buffer_text(out, "}\n");
    return PRODUCE_DONE;
}
