// One HTTP request on libcurl's multi interface, with its response kept in memory.
#ifndef PD_TRANSFER_H
#define PD_TRANSFER_H

#include <curl/curl.h>
#include <stdint.h>

// A zeroed transfer is idle.
typedef struct {
    CURL *handle; // null when idle
    uint8_t *bytes;
    size_t size;
    bool done;
    long status;       // the HTTP status once it is done, or 0 if no response came
    const char *error; // why no response came, or null
} pd_transfer;

// `key` may be empty. `body` makes it a POST, and is copied. False when out of memory.
bool pd_transfer_start(pd_transfer *t, CURLM *multi, const char *url, const char *key,
                       const char *body);

// Cancels the transfer if it is running, frees its response and makes it idle.
void pd_transfer_end(pd_transfer *t, CURLM *multi);

// Does what can be done without waiting, and marks the transfers that finish as done.
void pd_transfers_advance(CURLM *multi);

#endif
