// Each poll makes two cuts: the one that the view wants, and the part of it that has arrived.
#include "client-example/planet_client.h"

#include "client-example/chunks.h"
#include "client-example/stitch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_MEMORY_MB = 256 };

// A tile's stamp has pd_stitch_stamp in this many low bits, and the planet's version above them.
enum { STITCH_STAMP_BITS = 16 };

// Finer levels may lie outside a tile's range of heights by about this many of its sample spacings.
constexpr double HEIGHT_MARGIN_SPACINGS = 2.0;

struct pd_client {
    pd_resident resident;
    pd_fetcher fetcher;
    pd_chunks around;
    pd_cut wanted, shown;
    pd_shown_tile *tiles;
    pd_frame frame;
    long frame_number;
};

static int clamp_int(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

const char *pd_version(void) {
    return PLANETD_VERSION;
}

// The six faces are always kept, even if they do not fit.
static int tiles_that_fit(int memory_mb) {
    size_t tiles = ((size_t)memory_mb << 20) / sizeof(pd_heights);
    return tiles < PD_FACES ? PD_FACES : tiles > INT_MAX ? INT_MAX : (int)tiles;
}

pd_client *pd_client_open(pd_client_options options) {
    int capacity = tiles_that_fit(options.memory_mb > 0 ? options.memory_mb : DEFAULT_MEMORY_MB);
    int max_splits = (capacity - PD_FACES) / 4;
    pd_client *c = calloc(1, sizeof *c);
    if (!c)
        return nullptr;
    c->frame.tiles = c->tiles = calloc((size_t)capacity, sizeof *c->tiles);
    if (c->tiles && pd_resident_init(&c->resident, capacity) &&
        pd_cut_init(&c->wanted, max_splits) && pd_cut_init(&c->shown, max_splits) &&
        pd_fetcher_init(&c->fetcher, options, &c->resident, &c->frame))
        return c;
    pd_client_close(c);
    return nullptr;
}

void pd_client_close(pd_client *client) {
    pd_chunks_clear(&client->around, &client->fetcher);
    pd_fetcher_destroy(&client->fetcher);
    pd_resident_destroy(&client->resident);
    pd_cut_destroy(&client->wanted);
    pd_cut_destroy(&client->shown);
    free(client->tiles);
    free(client);
}

static const pd_slot *loaded_slot(const pd_client *c, pd_tile tile) {
    const pd_slot *slot = pd_resident_find(&c->resident, tile);
    return slot && slot->heights ? slot : nullptr;
}

static bool height_range(void *context, pd_tile tile, double *min, double *max) {
    const pd_client *c = context;
    const pd_slot *slot = loaded_slot(c, tile);
    if (!slot)
        return false;
    const pd_manifest *m = c->frame.manifest;
    double margin = HEIGHT_MARGIN_SPACINGS * pd_spacing(m->shape, tile.level + PD_TILE_DEPTH);
    *min = fmax(slot->min_height - margin, m->min_height);
    *max = fmin(slot->max_height + margin, m->max_height);
    return true;
}

// Selects the view's tiles and requests those that are missing. All slots that are still wanted are
// marked first, so that adding a tile cannot evict one of them.
static void select_wanted_tiles(pd_client *c, const pd_view *view) {
    const pd_manifest *m = c->frame.manifest;
    pd_lod_planet planet = {.shape = m->shape,
                            .max_level = m->max_level,
                            .min_height = m->min_height,
                            .heights = height_range,
                            .context = c};
    if (view)
        pd_lod_select(&planet, view, &c->wanted);
    else
        pd_cut_clear(&c->wanted);
    long frame = ++c->frame_number;
    for (int index = 0; index < pd_cut_size(&c->wanted); index++) {
        pd_slot *slot = pd_resident_find(&c->resident, pd_cut_tile(&c->wanted, index));
        if (slot)
            slot->last_wanted_frame = frame;
    }
    pd_fetcher_cancel(&c->fetcher, frame);
    for (int index = 0; index < pd_cut_size(&c->wanted); index++)
        if (!pd_resident_find(&c->resident, pd_cut_tile(&c->wanted, index)))
            pd_resident_add(&c->resident, pd_cut_tile(&c->wanted, index), frame);
    pd_fetcher_request(&c->fetcher, &c->wanted);
}

static bool all_loaded(const pd_client *c, int first, int count) {
    for (int index = first; index < first + count; index++)
        if (!loaded_slot(c, pd_cut_tile(&c->wanted, index)))
            return false;
    return true;
}

// Makes the shown cut from the wanted splits whose children are loaded, and lists its leaves.
static void select_shown_tiles(pd_client *c) {
    pd_cut_clear(&c->shown);
    c->frame.tile_count = 0;
    c->frame.complete = all_loaded(c, 0, pd_cut_size(&c->wanted));
    if (!all_loaded(c, 0, PD_FACES))
        return;
    for (int k = 0; k < c->wanted.count; k++)
        if (all_loaded(c, PD_FACES + 4 * k, 4) && pd_cut_allows(&c->shown, c->wanted.splits[k]))
            pd_cut_split(&c->shown, c->wanted.splits[k]);

    uint64_t version = strtoull(c->frame.manifest->version, nullptr, 16);
    for (int index = 0; index < pd_cut_size(&c->shown); index++) {
        pd_tile tile = pd_cut_tile(&c->shown, index);
        if (!pd_cut_is_split(&c->shown, tile))
            c->tiles[c->frame.tile_count++] = (pd_shown_tile){
                .heights = loaded_slot(c, tile)->heights,
                .stamp = version << STITCH_STAMP_BITS | pd_stitch_stamp(&c->shown, tile)};
    }
}

const pd_frame *pd_client_poll(pd_client *client, const pd_view *view) {
    pd_fetcher_receive(&client->fetcher);
    if (client->frame.manifest) {
        select_wanted_tiles(client, view);
        select_shown_tiles(client);
    }
    client->frame.resident = client->resident.loaded;
    return &client->frame;
}

const pd_surroundings *pd_client_chunks(pd_client *client, pd_vec3 position, int level) {
    const pd_manifest *m = client->frame.manifest;
    if (m && m->has_caves)
        pd_chunks_update(&client->around, &client->fetcher, position,
                         clamp_int(level, 0, m->max_level + PD_MESH_EXTRA_LEVELS));
    else
        client->around.report = (pd_surroundings){.complete = m};
    return &client->around.report;
}

void pd_client_wait(pd_client *client, int max_milliseconds) {
    for (int k = 0; k < PD_CONNECTIONS; k++)
        if (client->fetcher.fetches[k].transfer.done)
            return;
    curl_multi_poll(client->fetcher.multi, nullptr, 0, max_milliseconds, nullptr);
}

void pd_client_mesh(const pd_client *client, pd_tile tile, pd_mesh *mesh) {
    pd_stitch(client->frame.manifest->shape, &client->shown, &client->resident, tile, mesh);
}
