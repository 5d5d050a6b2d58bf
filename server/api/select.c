// The tiles that a camera needs.
#include "common/lod.h"
#include "server/api/producers.h"
#include "server/base/alloc.h"
#include "server/base/json.h"
#include "server/terrain/descent.h"
#include "server/terrain/probe.h"

enum { MAX_SPLITS = 8192 };

static bool heights_of(void *tree, pd_tile tile, double *min, double *max) {
    bounds extent = descent_bounds(tree, tile);
    *min = extent.min_height;
    *max = extent.max_height;
    return true;
}

static pd_view view_of(const resource *r, arena *scratch) {
    const terrain *ground = &r->world->ground;
    parameters q = r->query;
    pd_lat_lon place = {q.lat, q.lon};
    pd_vec3 up = pd_lat_lon_to_direction(place);
    double floor = probe_ground(ground, up, terrain_finest_depth(ground), scratch).height;
    pd_view view = {.position = pd_geodetic_to_position(ground->shape, up, floor + q.alt),
                    .fov = q.fov,
                    .aspect = q.aspect,
                    .pixels = q.pixels,
                    .error = q.error};
    if (!isnan(q.heading) || !isnan(q.pitch))
        pd_view_aim(&view, place, isnan(q.heading) ? 0 : q.heading, isnan(q.pitch) ? 0 : q.pitch);
    return view;
}

static void write_leaves(const pd_cut *cut, buffer *out) {
    json_open(out, NULL, '{');
    json_open(out, "tiles", '[');
    for (int index = 0; index < pd_cut_size(cut); index++) {
        pd_tile tile = pd_cut_tile(cut, index);
        if (!pd_cut_is_split(cut, tile))
            json_raw(out, NULL, "\"" PD_TILE_FORMAT "\"", PD_TILE_FIELDS(tile));
    }
    buffer_text(out, "]}\n");
}

produce_result produce_selection(resource *r, arena *scratch, buffer *out, problem *why) {
    const terrain *ground = &r->world->ground;
    pd_view view = view_of(r, scratch);
    pd_lod_planet world = {ground->shape, ground->max_level, ground->min_height, heights_of,
                           descent_begin(ground, BASE_DEPTH, WANT_HEIGHT, scratch)};
    pd_cut cut;
    must(pd_cut_init(&cut, MAX_SPLITS) ? &cut : NULL);
    bool whole = pd_lod_select(&world, &view, &cut);
    if (whole)
        write_leaves(&cut, out);
    else
        problem_set(why, STATUS_MALFORMED,
                    "this view needs more than %d tiles; raise error or fov, or lower pixels",
                    PD_FACES + 3 * MAX_SPLITS);
    pd_cut_destroy(&cut);
    return whole ? PRODUCE_DONE : PRODUCE_FAILED;
}
