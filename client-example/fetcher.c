// After any failure, tiles wait until the manifest has been fetched again. That one rule covers a
// server that is down, one that is overloaded, and a version that has gone.
#include "client-example/fetcher.h"

#include "common/clock.h"
#include "common/frame.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <string.h>

enum { HTTP_OK = 200, DECODES_PER_POLL = 8 };

constexpr double MANIFEST_REFRESH_SECONDS = 5.0;
constexpr double FIRST_BACKOFF_SECONDS = 0.1;
constexpr double MAX_BACKOFF_SECONDS = 2.0;
#define TILE_PATH "height/" PD_TILE_FORMAT ".ptile"

void pd_fetcher_fail(pd_fetcher *f, const char *cause) {
    snprintf(f->error, sizeof f->error, "%s", cause);
    f->report->error = f->error;
    if (f->healthy || f->manifest_transfer.done) {
        f->manifest_due = pd_seconds() + f->backoff_seconds;
        f->backoff_seconds = fmin(2 * f->backoff_seconds, MAX_BACKOFF_SECONDS);
    }
    f->healthy = false;
}

static void report_http_error(pd_fetcher *f, long status, const uint8_t *body, size_t size) {
    cJSON *problem = cJSON_ParseWithLength((const char *)body, size);
    const char *detail = cJSON_GetStringValue(cJSON_GetObjectItem(problem, "detail"));
    char cause[sizeof f->error];
    snprintf(cause, sizeof cause, "HTTP %ld: %s", status, detail ? detail : "not from planetd");
    cJSON_Delete(problem);
    pd_fetcher_fail(f, cause);
}

bool pd_fetcher_check(pd_fetcher *f, const pd_transfer *t) {
    if (t->error)
        pd_fetcher_fail(f, t->error);
    else if (t->status != HTTP_OK)
        report_http_error(f, t->status, t->bytes, t->size);
    return t->status == HTTP_OK;
}

static double number_in(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
}

static bool parse_manifest(const pd_transfer *t, pd_manifest *out) {
    cJSON *root = cJSON_ParseWithLength((const char *)t->bytes, t->size);
    const char *version = cJSON_GetStringValue(cJSON_GetObjectItem(root, "version"));
    const char *mapping = cJSON_GetStringValue(cJSON_GetObjectItem(root, "mapping"));
    double max_level = number_in(root, "max_level");
    *out = (pd_manifest){.shape = {.radius = number_in(root, "radius"),
                                   .polar_radius = number_in(root, "polar_radius")},
                         .min_height = number_in(root, "min_height"),
                         .max_height = number_in(root, "max_height"),
                         .has_caves = cJSON_IsObject(cJSON_GetObjectItem(root, "caves"))};
    bool valid = version && strlen(version) < sizeof out->version && mapping && max_level >= 0 &&
                 max_level <= PD_MAX_LEVEL && out->shape.radius >= out->shape.polar_radius &&
                 out->shape.polar_radius > 0 && out->min_height <= out->max_height;
    if (valid) {
        snprintf(out->version, sizeof out->version, "%s", version);
        out->max_level = (int)max_level;
        while (pd_mapping_names[out->shape.mapping] &&
               strcmp(pd_mapping_names[out->shape.mapping], mapping) != 0)
            out->shape.mapping++;
    }
    cJSON_Delete(root);
    return valid && pd_mapping_names[out->shape.mapping];
}

static void end_fetch(pd_fetcher *f, pd_fetch *fetch) {
    for (int k = 0; k < fetch->count; k++) {
        pd_slot *slot = pd_resident_find(f->resident, fetch->tiles[k]);
        if (slot)
            slot->requested = false;
    }
    pd_transfer_end(&fetch->transfer, f->multi);
    *fetch = (pd_fetch){};
}

static void handle_manifest(pd_fetcher *f) {
    pd_manifest fresh;
    if (!pd_fetcher_check(f, &f->manifest_transfer))
        return;
    if (!parse_manifest(&f->manifest_transfer, &fresh)) {
        pd_fetcher_fail(f, "the URL does not give a planet's manifest");
        return;
    }
    if (strcmp(fresh.version, f->manifest.version) != 0) {
        for (int k = 0; k < PD_CONNECTIONS; k++)
            end_fetch(f, &f->fetches[k]);
        pd_resident_clear(f->resident);
    }
    f->manifest = fresh;
    f->report->manifest = &f->manifest;
    f->report->error = nullptr;
    f->healthy = true;
    f->manifest_due = pd_seconds() + MANIFEST_REFRESH_SECONDS;
}

static void refresh_manifest(pd_fetcher *f) {
    pd_transfer *t = &f->manifest_transfer;
    if (t->done) {
        handle_manifest(f);
        pd_transfer_end(t, f->multi);
    }
    if (!t->handle && pd_seconds() >= f->manifest_due)
        f->report->requests += pd_transfer_start(t, f->multi, f->url, f->key, nullptr);
}

static void handle_tile(pd_fetcher *f, pd_tile tile, const uint8_t *bytes, size_t size) {
    pd_slot *slot = pd_resident_find(f->resident, tile);
    f->report->bytes += size;
    if (!slot || slot->heights)
        return;
    const char *error = pd_resident_load(f->resident, slot, bytes, size);
    if (error) {
        pd_fetcher_fail(f, error);
        return;
    }
    f->report->loaded++;
    f->backoff_seconds = FIRST_BACKOFF_SECONDS;
}

// Handles the next frame of a batch. Returns false if it has not all arrived.
static bool handle_frame(pd_fetcher *f, pd_fetch *fetch) {
    const pd_transfer *t = &fetch->transfer;
    pd_frame_header header;
    const uint8_t *body = pd_frame_next(t->bytes, t->size, &fetch->consumed, &header);
    if (!body)
        return false;
    if (header.line >= (uint32_t)fetch->count)
        pd_fetcher_fail(f, "the answer to a batch is not frames");
    else if (header.status == HTTP_OK)
        handle_tile(f, fetch->tiles[header.line], body, header.length);
    else
        report_http_error(f, header.status, body, header.length);
    return true;
}

// At most DECODES_PER_POLL tiles are decoded, so that a poll takes little of the game's frame time.
void pd_fetcher_receive(pd_fetcher *f) {
    pd_transfers_advance(f->multi);
    refresh_manifest(f);
    int budget = DECODES_PER_POLL;
    for (pd_fetch *fetch = f->fetches; fetch < f->fetches + PD_CONNECTIONS; fetch++) {
        if (f->batch) {
            while (budget > 0 && handle_frame(f, fetch))
                budget--;
        }
        if (!fetch->transfer.done || budget == 0)
            continue;
        budget--;
        if (pd_fetcher_check(f, &fetch->transfer) && !f->batch)
            handle_tile(f, fetch->tiles[0], fetch->transfer.bytes, fetch->transfer.size);
        else if (f->healthy && (fetch->consumed == 0 || fetch->consumed < fetch->transfer.size))
            pd_fetcher_fail(f, "the answer to a batch is not frames");
        end_fetch(f, fetch);
    }
}

void pd_fetcher_cancel(pd_fetcher *f, long frame) {
    for (pd_fetch *fetch = f->fetches; fetch < f->fetches + PD_CONNECTIONS; fetch++) {
        bool needed = fetch->count == 0;
        for (int k = 0; k < fetch->count; k++) {
            const pd_slot *slot = pd_resident_find(f->resident, fetch->tiles[k]);
            needed |= slot && slot->last_wanted_frame == frame;
        }
        if (!needed) {
            f->report->cancelled++;
            end_fetch(f, fetch);
        }
    }
}

bool pd_fetcher_start(pd_fetcher *f, pd_transfer *t, const char *path, const char *body) {
    char url[sizeof f->url + sizeof f->manifest.version + PD_MAX_PATH + 1];
    snprintf(url, sizeof url, "%s@%s/%.*s", f->url, f->manifest.version, PD_MAX_PATH, path);
    bool started = pd_transfer_start(t, f->multi, url, f->key, body);
    f->report->requests += started;
    return started;
}

static void start_fetch(pd_fetcher *f, pd_fetch *fetch) {
    char paths[PD_BATCH_TILES * PD_MAX_PATH], *end = paths;
    for (int k = 0; k < fetch->count; k++)
        end += snprintf(end, PD_MAX_PATH, "%s" TILE_PATH, k ? "\n" : "",
                        PD_TILE_FIELDS(fetch->tiles[k]));
    if (!pd_fetcher_start(f, &fetch->transfer, f->batch ? "batch" : paths,
                          f->batch ? paths : nullptr))
        end_fetch(f, fetch);
}

// Gives each idle connection the next tiles that are neither loaded nor requested.
static void start_fetches(pd_fetcher *f, const pd_cut *wanted) {
    int next = 0, tiles_per_fetch = f->batch ? PD_BATCH_TILES : 1;
    for (pd_fetch *fetch = f->fetches; fetch < f->fetches + PD_CONNECTIONS; fetch++) {
        if (fetch->count > 0)
            continue;
        for (; next < pd_cut_size(wanted) && fetch->count < tiles_per_fetch; next++) {
            pd_slot *slot = pd_resident_find(f->resident, pd_cut_tile(wanted, next));
            if (!slot->heights && !slot->requested) {
                slot->requested = true;
                fetch->tiles[fetch->count++] = slot->tile;
            }
        }
        if (fetch->count > 0)
            start_fetch(f, fetch);
    }
}

void pd_fetcher_request(pd_fetcher *f, const pd_cut *wanted) {
    if (f->healthy)
        start_fetches(f, wanted);
    pd_transfers_advance(f->multi);
}

// The client always follows the newest version of the planet, so it drops any @version in the URL.
bool pd_fetcher_init(pd_fetcher *f, pd_client_options options, pd_resident *resident,
                     pd_frame *report) {
    *f = (pd_fetcher){.multi = curl_multi_init(),
                      .batch = options.batch,
                      .resident = resident,
                      .report = report,
                      .backoff_seconds = FIRST_BACKOFF_SECONDS};
    snprintf(f->key, sizeof f->key, "%s", options.key ? options.key : "");
    size_t length = (size_t)snprintf(f->url, sizeof f->url, "%s", options.url);
    if (length > 0 && length < sizeof f->url && f->url[length - 1] == '/')
        f->url[length - 1] = '\0';
    char *at = strrchr(f->url, '@');
    if (at && !strchr(at, '/'))
        *at = '\0';
    return f->multi;
}

void pd_fetcher_destroy(pd_fetcher *f) {
    for (int k = 0; k < PD_CONNECTIONS; k++)
        pd_transfer_end(&f->fetches[k].transfer, f->multi);
    pd_transfer_end(&f->manifest_transfer, f->multi);
    curl_multi_cleanup(f->multi);
}
