// The state that all requests share: the config, the planets, the store and the metrics.
#ifndef SHARED_STATE_H
#define SHARED_STATE_H

#include "server/api/metrics.h"
#include "server/config/catalog.h"
#include "server/store/store.h"

typedef struct {
    const config *settings;
    catalog *planets;
    store *store;
    atomic_bool stopping;
    metrics counts;
} service;

// Takes the planets out of the config, which must outlive the service.
bool service_open(service *out, config *settings, store_options options, problem *why);
void service_close(service *daemon);

// A new reference to the account of the client at this address.
account *service_account(service *daemon, ip_address address);

#endif
