// Opens and closes the store and the catalog together.
#include "server/api/shared_state.h"

bool service_open(service *out, config *settings, store_options options, problem *why) {
    *out = (service){.settings = settings, .store = store_open(options, why)};
    out->planets = out->store ? catalog_create(settings) : nullptr;
    return out->store;
}

void service_close(service *daemon) {
    store_close(daemon->store);
    catalog_destroy(daemon->planets);
}

account *service_account(service *daemon, ip_address address) {
    return store_account(daemon->store, ip_to_text(ip_subscriber(address)).text);
}
