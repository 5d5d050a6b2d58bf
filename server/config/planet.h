// A planet as served: its definition made ready, under an id and a version.
#ifndef PLANET_H
#define PLANET_H

#include "server/config/reader.h"
#include "server/terrain/palette.h"
#include "server/terrain/places.h"

#include <stdatomic.h>

enum { MAX_ID_LENGTH = 64, VERSION_LENGTH = 16 };
#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_-"

// Immutable and reference-counted, so that a job keeps its planet for as long as it needs it.
typedef struct {
    atomic_int references;
    char id[MAX_ID_LENGTH + 1];
    char version[VERSION_LENGTH + 1]; // a fingerprint of all that shapes the planet's output
    uint64_t data_digest;             // of what its files hold
    uint64_t source_digest;           // of its JSON, and of the path of the file that held that
    buffer files;                     // those that it names
    terrain ground;
    palette colours;
    places sights;
} planet;

extern const setting planet_settings[];

// `definition` is a JSON object. Returns one reference, or NULL. `previous` is NULL, or a list that
// ends with NULL. One of those is returned if neither its JSON nor its files have changed.
planet *planet_read(const cJSON *definition, source_file holder, planet *const *previous,
                    problem *why);

planet *planet_retain(planet *world);
void planet_release(planet *world);

#endif
