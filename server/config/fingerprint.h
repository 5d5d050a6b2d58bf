// A planet's version: a hash of its definition and of the revisions of the code that serves it.
#ifndef FINGERPRINT_H
#define FINGERPRINT_H

#include "server/config/planet.h"

enum { MAX_ENABLING_LAYERS = 2 };

typedef struct {
    const char *name; // the first word of its routes' paths under a planet
    int revision;
    // If any layer is named here, only planets with one of them can use the producer.
    const char *layers[MAX_ENABLING_LAYERS];
} producer_revision;

// Ended by a NULL name.
extern const producer_revision producer_revisions[];

// Takes the planet as it was read, before preparing fills in the defaults that follow from others.
// The hash is of values rather than text, so layout and the order of keys do not count.
uint64_t planet_fingerprint(const planet *world, const producer_revision *producers);

#endif
