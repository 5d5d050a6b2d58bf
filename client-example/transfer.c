#include "client-example/transfer.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_RESPONSE_BYTES = 16 << 20, CONNECT_SECONDS = 5, STALL_SECONDS = 20 };

static size_t append_to_response(char *bytes, size_t unit, size_t count, void *context) {
    pd_transfer *t = context;
    uint8_t *grown =
        t->size + count <= MAX_RESPONSE_BYTES ? realloc(t->bytes, t->size + count + 1) : nullptr;
    if (!grown)
        return 0;
    memcpy(grown + t->size, bytes, count);
    t->bytes = grown;
    t->size += count;
    return count;
}

bool pd_transfer_start(pd_transfer *t, CURLM *multi, const char *url, const char *key,
                       const char *body) {
    CURL *handle = t->handle = curl_easy_init();
    if (!handle)
        return false;
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, append_to_response);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, t);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, body ? nullptr : "gzip");
    if (*key) {
        curl_easy_setopt(handle, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(handle, CURLOPT_XOAUTH2_BEARER, key);
    }
    if (body)
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, body);
    if (curl_multi_add_handle(multi, handle) == CURLM_OK)
        return true;
    pd_transfer_end(t, multi);
    return false;
}

void pd_transfer_end(pd_transfer *t, CURLM *multi) {
    if (t->handle) {
        curl_multi_remove_handle(multi, t->handle);
        curl_easy_cleanup(t->handle);
    }
    free(t->bytes);
    *t = (pd_transfer){};
}

void pd_transfers_advance(CURLM *multi) {
    int count;
    curl_multi_perform(multi, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(multi, &count));) {
        pd_transfer *t;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &t);
        t->done = true;
        if (message->data.result == CURLE_OK)
            curl_easy_getinfo(message->easy_handle, CURLINFO_RESPONSE_CODE, &t->status);
        else
            t->error = curl_easy_strerror(message->data.result);
    }
}
