// Writes a GeoJSON FeatureCollection in slices.
#ifndef FEATURE_COLLECTION_H
#define FEATURE_COLLECTION_H

#include "server/producers/resource.h"

typedef struct {
    const char *items; // their name in the plural, for error messages
    int count;         // negative if the planet has no layer that makes them
    int max_count;
    // Appends the features of one item, of which there may be any number.
    void (*write)(const planet *world, int index, arena *scratch, buffer *out);
} feature_source;

// Does one slice of a producer's work, and keeps its place in `r->progress`.
produce_result feature_collection_write(resource *r, feature_source source, arena *scratch,
                                        buffer *out, problem *why);

#endif
