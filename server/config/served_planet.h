// A planet that a config names, with what a reload needs to tell whether it has changed.
#ifndef SERVED_PLANET_H
#define SERVED_PLANET_H

#include "server/definition/definition_reader.h"
#include "server/terrain/planet/planet.h"

// Immutable and reference-counted, so that a job keeps its planet for as long as it needs it.
typedef struct {
    atomic_int references;
    planet_definition *definition;
    planet *world;          // null if only the definition was asked for
    uint64_t source_digest; // a hash of its JSON, and of the path of the file that held that
    buffer files;           // the files that it names
} served_planet;

typedef struct {
    // Planets to keep if neither their JSON nor their files have changed, ended by null; or null.
    served_planet *const *previous;
    bool definitions_only; // for commands that make no tiles
} load_options;

// Returns one reference, or null.
served_planet *served_planet_load(const cJSON *json, source_file holder, load_options options,
                                  problem *why);

served_planet *served_planet_retain(served_planet *served);

// Accepts null.
void served_planet_release(served_planet *served);

#endif
