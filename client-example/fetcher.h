// Keeps the manifest current, downloads the tiles that are wanted, and retries after failures.
#ifndef PD_FETCHER_H
#define PD_FETCHER_H

#include "client-example/planet_client.h"
#include "client-example/resident.h"
#include "client-example/transfer.h"

enum { PD_CONNECTIONS = 8, PD_BATCH_TILES = 16, PD_MAX_URL = 2048, PD_MAX_PATH = 48 };

// One request for tiles: a GET of one, or a batch of several. It is idle when `count` is 0.
typedef struct {
    pd_transfer transfer;
    pd_tile tiles[PD_BATCH_TILES];
    int count;
    size_t consumed; // bytes of the response that have been handled
} pd_fetch;

typedef struct {
    CURLM *multi;
    char url[PD_MAX_URL]; // without a version
    char key[128];
    bool batch;
    pd_resident *resident;
    pd_frame *report;

    pd_manifest manifest;
    pd_transfer manifest_transfer;
    double manifest_due;    // when to fetch it next, by pd_seconds
    double backoff_seconds; // the wait after the next failure
    bool healthy;           // no request has failed since the last manifest came
    char error[512];
    pd_fetch fetches[PD_CONNECTIONS];
} pd_fetcher;

// Returns false if libcurl cannot start. The fetcher keeps the manifest, error and
// counters of `report` up to date.
bool pd_fetcher_init(pd_fetcher *f, pd_client_options options, pd_resident *resident,
                     pd_frame *report);
void pd_fetcher_destroy(pd_fetcher *f);

// Starts a request for a path under the planet's version. `body` is null for a GET.
bool pd_fetcher_start(pd_fetcher *f, pd_transfer *t, const char *path, const char *body);

// Reports a failure, and holds back new requests until the manifest has come again.
void pd_fetcher_fail(pd_fetcher *f, const char *cause);

// Whether a finished transfer succeeded. If not, that is reported as a failure.
bool pd_fetcher_check(pd_fetcher *f, const pd_transfer *t);

// Handles the responses that have arrived. A new version of the planet empties the resident set.
void pd_fetcher_receive(pd_fetcher *f);

// Cancels the requests for tiles that this frame does not want.
void pd_fetcher_cancel(pd_fetcher *f, long frame);

// Requests the cut's missing tiles, in its order. Every tile of the cut must have a resident slot.
void pd_fetcher_request(pd_fetcher *f, const pd_cut *wanted);

#endif
