// Each poll makes two cuts: the one that the view wants, and the part of it that has arrived.
#include "client-example/planet_client.h"

#include "client-example/chunks.h"
#include "client-example/stitch.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_MEMORY_MB = 256, STAMP_BITS = 16 };

// Finer levels may pass a tile's own samples by about this many of its spacings.
#define HEIGHT_MARGIN 2.0

struct pd_client {
    pd_resident resident;
    pd_fetcher fetcher;
    pd_chunks around;
    pd_cut wanted, shown;
    pd_shown_tile *tiles;
    pd_frame frame;
    long frame_number;
};

const char *pd_version(void) {
    return PLANETD_VERSION;
}

pd_client *pd_client_open(pd_client_options options) {
    size_t memory = (size_t)(options.memory_mb > 0 ? options.memory_mb : DEFAULT_MEMORY_MB) << 20;
    int capacity = (int)fmax(PD_FACES, (double)memory / sizeof(pd_heights));
    int max_splits = (capacity - PD_FACES) / 4;
    pd_client *c = calloc(1, sizeof *c);
    if (!c)
        return NULL;
    c->frame.tiles = c->tiles = calloc((size_t)capacity, sizeof *c->tiles);
    if (c->tiles && pd_resident_init(&c->resident, capacity) &&
        pd_cut_init(&c->wanted, max_splits) && pd_cut_init(&c->shown, max_splits) &&
        pd_fetcher_init(&c->fetcher, options, &c->resident, &c->frame))
        return c;
    pd_client_close(c);
    return NULL;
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

static const pd_slot *loaded(const pd_client *c, pd_tile tile) {
    const pd_slot *slot = pd_resident_find(&c->resident, tile);
    return slot && slot->heights ? slot : NULL;
}

static bool heights_of(void *context, pd_tile tile, double *min, double *max) {
    const pd_client *c = context;
    const pd_slot *slot = loaded(c, tile);
    if (!slot)
        return false;
    const pd_manifest *m = c->frame.manifest;
    double margin = HEIGHT_MARGIN * pd_spacing(m->shape, tile.level + PD_TILE_DEPTH);
    *min = fmax(slot->min_height - margin, m->min_height);
    *max = fmin(slot->max_height + margin, m->max_height);
    return true;
}

// Slots that are still wanted are all marked before any is reused.
static void want_tiles(pd_client *c, const pd_view *view) {
    const pd_manifest *m = c->frame.manifest;
    if (view)
        pd_lod_select(&(pd_lod_planet){m->shape, m->max_level, m->min_height, heights_of, c}, view,
                      &c->wanted);
    else
        pd_cut_clear(&c->wanted);
    long frame = ++c->frame_number;
    for (int index = 0; index < pd_cut_size(&c->wanted); index++) {
        pd_slot *slot = pd_resident_find(&c->resident, pd_cut_tile(&c->wanted, index));
        if (slot)
            slot->wanted_in = frame;
    }
    pd_fetcher_cancel(&c->fetcher, frame);
    for (int index = 0; index < pd_cut_size(&c->wanted); index++)
        if (!pd_resident_find(&c->resident, pd_cut_tile(&c->wanted, index)))
            pd_resident_add(&c->resident, pd_cut_tile(&c->wanted, index), frame);
    pd_fetcher_request(&c->fetcher, &c->wanted);
}

static bool all_loaded(const pd_client *c, int first, int count) {
    for (int index = first; index < first + count; index++)
        if (!loaded(c, pd_cut_tile(&c->wanted, index)))
            return false;
    return true;
}

static void show_tiles(pd_client *c) {
    pd_cut_clear(&c->shown);
    c->frame.tile_count = 0;
    c->frame.complete = all_loaded(c, 0, pd_cut_size(&c->wanted));
    if (!all_loaded(c, 0, PD_FACES))
        return;
    for (int k = 0; k < c->wanted.count; k++)
        if (all_loaded(c, PD_FACES + 4 * k, 4) && pd_cut_allows(&c->shown, c->wanted.splits[k]))
            pd_cut_split(&c->shown, c->wanted.splits[k]);

    uint64_t version = strtoull(c->frame.manifest->version, NULL, 16);
    for (int index = 0; index < pd_cut_size(&c->shown); index++) {
        pd_tile tile = pd_cut_tile(&c->shown, index);
        if (!pd_cut_is_split(&c->shown, tile))
            c->tiles[c->frame.tile_count++] = (pd_shown_tile){
                loaded(c, tile)->heights, version << STAMP_BITS | pd_stitch_stamp(&c->shown, tile)};
    }
}

const pd_frame *pd_client_poll(pd_client *client, const pd_view *view) {
    pd_fetcher_receive(&client->fetcher);
    if (client->frame.manifest) {
        want_tiles(client, view);
        show_tiles(client);
    }
    client->frame.resident = client->resident.loaded;
    return &client->frame;
}

const pd_surroundings *pd_client_chunks(pd_client *client, pd_vec3 position, int level) {
    const pd_manifest *m = client->frame.manifest;
    if (m && m->has_caves)
        pd_chunks_update(&client->around, &client->fetcher, position,
                         (int)fmax(0, fmin(level, m->max_level + PD_MESH_EXTRA_LEVELS)));
    else
        client->around.report = (pd_surroundings){.complete = m};
    return &client->around.report;
}

void pd_client_wait(pd_client *client, int max_milliseconds) {
    for (int k = 0; k < PD_CONNECTIONS; k++)
        if (client->fetcher.fetches[k].transfer.done)
            return;
    curl_multi_poll(client->fetcher.multi, NULL, 0, max_milliseconds, NULL);
}

void pd_client_mesh(const pd_client *client, pd_tile tile, pd_mesh *mesh) {
    pd_stitch(client->frame.manifest->shape, &client->shown, &client->resident, tile, mesh);
}
