// A planet's version: a hash of its definition and of the revisions of the code that serves it.
#ifndef FINGERPRINT_H
#define FINGERPRINT_H

#include "server/definition/definition_reader.h"

enum { MAX_ENABLING_LAYERS = 3 };

typedef struct {
    const char *name; // the first word of its routes' paths under a planet
    int revision;
    // If any layer is named here, only planets with one of them can use the producer.
    const char *layers[MAX_ENABLING_LAYERS];
} producer_revision;

// Ended by a null name.
extern const producer_revision producer_revisions[];

// The definition must be resolved. The hash is of values rather than text, so layout, the order of
// keys and spelling out a default do not count.
uint64_t definition_fingerprint(const planet_definition *definition,
                                const producer_revision *producers);

#endif
