// What a reload may change while requests run: the planets on offer, and the keys to them.
#ifndef CATALOG_H
#define CATALOG_H

#include "server/config/config.h"

// Every call but catalog_destroy is safe from any thread.
typedef struct catalog catalog;

// How long a planet's previous version is still served.
constexpr double PREVIOUS_VERSION_SECONDS = 600.0;

// Both take the config's planets out of it.
catalog *catalog_create(config *settings);
void catalog_update(catalog *c, config *settings, double now);

// Records why a reload changed nothing, until the next catalog_update.
void catalog_set_reload_error(catalog *c, const problem *why);

// True while the last reload has failed. The message is fit for any client: it names files, but
// not the server's folders.
bool catalog_reload_error(catalog *c, problem *out);

// Lets go of the previous versions whose time is up.
void catalog_expire(catalog *c, double now);

// `name` is "id" or "id@version". Returns a new reference, or null.
served_planet *catalog_find(catalog *c, const char *name, size_t length, problem *why);

// A new reference to the current planet at this place in the config, or null past the last.
served_planet *catalog_at(catalog *c, int index);

bool catalog_has_keys(catalog *c);

// Whether this is one of the keys. The comparison takes the same time for a right and a wrong one.
bool catalog_accepts(catalog *c, const char *key);

// Truncates the text where any key first appears in it.
void catalog_cut_at_key(catalog *c, char *text);

void catalog_destroy(catalog *c);

#endif
