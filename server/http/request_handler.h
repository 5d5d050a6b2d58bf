// The life of one request, as libmicrohttpd's callbacks. Their context is the `traffic`.
#ifndef REQUEST_HANDLER_H
#define REQUEST_HANDLER_H

#include "server/api/call.h"
#include "server/http/access_log.h"

#include <microhttpd.h>

typedef struct {
    service *service;
    access_log *log;         // or null
    atomic_int in_flight;    // requests admitted before `service->stopping`, until they complete
    atomic_int suspended;    // connections that wait for the store
    atomic_bool out_of_time; // once set, no connection is suspended and every job is dropped
    atomic_size_t uploaded;  // bytes of the bodies of open requests
} traffic;

// How many bytes a request needs in its connection.
extern const size_t request_size;

void *request_begin(void *context, const char *target, struct MHD_Connection *mhd);

enum MHD_Result request_handle(void *context, struct MHD_Connection *mhd, const char *url,
                               const char *method, const char *version, const char *upload,
                               size_t *upload_size, void **state);

void request_end(void *context, struct MHD_Connection *mhd, void **state,
                 enum MHD_RequestTerminationCode reason);

#endif
