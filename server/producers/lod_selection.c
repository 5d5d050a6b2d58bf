// Answers GET select: the tiles that a camera needs.
#include "common/clock.h"
#include "common/lod.h"
#include "server/base/alloc.h"
#include "server/base/json_writer.h"
#include "server/producers/route_handlers.h"
#include "server/terrain/core/probe.h"
#include "server/terrain/planet/tile_bounds.h"

// Bounds come from a grid of 2^DETAIL cells a side over each tile's parent.
enum { MAX_SPLITS = 8192, DETAIL = BASE_DEPTH, SIDE = (1 << DETAIL) + 1 + 2 * MAX_MARGIN };

typedef struct {
    const planet *world;
    ancestor_cache *cache;
} height_source;

static bool heights_of(void *context, pd_tile tile, double *min, double *max) {
    const height_source *source = context;
    bounds extent = tile_ground_estimate(source->world, tile, DETAIL, source->cache);
    *min = extent.min_height;
    *max = extent.max_height;
    return true;
}

static pd_view view_of(const resource *r, arena *scratch) {
    const terrain *ground = &r->world->ground;
    parameters q = r->query;
    pd_lat_lon place = {q.lat, q.lon};
    pd_vec3 up = pd_lat_lon_to_direction(place);
    double ground_height = probe_ground(ground, up, terrain_finest_depth(ground), scratch).height;
    pd_view view = {.position = pd_geodetic_to_position(ground->shape, up, ground_height + q.alt),
                    .fov = q.fov,
                    .aspect = q.aspect,
                    .pixels = q.pixels,
                    .error = q.error};
    if (!isnan(q.heading) || !isnan(q.pitch))
        pd_view_aim(&view, place, isnan(q.heading) ? 0 : q.heading, isnan(q.pitch) ? 0 : q.pitch);
    return view;
}

static void write_leaves(const pd_cut *cut, buffer *out) {
    json_open(out, nullptr, '{');
    json_open(out, "tiles", '[');
    for (int index = 0; index < pd_cut_size(cut); index++) {
        pd_tile tile = pd_cut_tile(cut, index);
        if (!pd_cut_is_split(cut, tile))
            json_raw(out, nullptr, "\"" PD_TILE_FORMAT "\"", PD_TILE_FIELDS(tile));
    }
    buffer_text(out, "]}\n");
}

typedef struct {
    pd_view view;
    pd_cut cut;
    int done; // how many of the cut's tiles have been visited
} selection;

static void free_selection(void *progress) {
    pd_cut_destroy(&((selection *)progress)->cut);
    deallocate(progress);
}

static void begin_selection(resource *r, arena *scratch) {
    selection *s = r->progress = ALLOCATE(selection, 1);
    r->free_progress = free_selection;
    s->view = view_of(r, scratch);
    must(pd_cut_init(&s->cut, MAX_SPLITS) ? s : nullptr);
}

produce_result produce_selection(resource *r, arena *scratch, buffer *out, problem *why) {
    if (!r->progress)
        begin_selection(r, scratch);
    selection *s = r->progress;
    const terrain *ground = &r->world->ground;
    height_source heights = {.world = r->world,
                             .cache = ancestor_cache_create(ground, SIDE, WANT_HEIGHT, scratch)};
    pd_lod_planet world = {.shape = ground->shape,
                           .max_level = ground->max_level,
                           .min_height = r->world->min_height,
                           .heights = heights_of,
                           .context = &heights};
    for (double end = pd_seconds() + SLICE_SECONDS; s->done < pd_cut_size(&s->cut); s->done++) {
        if (pd_seconds() > end)
            return PRODUCE_MORE;
        if (!pd_lod_step(&world, &s->view, &s->cut, s->done)) {
            problem_set(why, STATUS_MALFORMED,
                        "this view needs more than %d tiles; raise error or fov, or lower pixels",
                        PD_FACES + 3 * MAX_SPLITS);
            return PRODUCE_FAILED;
        }
    }
    write_leaves(&s->cut, out);
    return PRODUCE_DONE;
}
