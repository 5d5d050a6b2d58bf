// Writes a GeoJSON FeatureCollection, and yields to other jobs between its items.
#include "server/producers/feature_collection.h"

#include "common/clock.h"
#include "server/base/alloc.h"
#include "server/encode/geojson.h"

static bool check_count(const resource *r, feature_source source, problem *why) {
    if (source.count < 0)
        return FAIL_WITH(why, STATUS_NOT_FOUND, "%s has no layer that makes %s", r->definition->id,
                         source.items);
    return source.count <= source.max_count ||
           FAIL(why, "%s has %d %s, and GeoJSON is made of at most %d", r->definition->id,
                source.count, source.items, source.max_count);
}

produce_result feature_collection_write(resource *r, feature_source source, arena *scratch,
                                        buffer *out, problem *why) {
    if (!check_count(r, source, why))
        return PRODUCE_FAILED;
    if (!r->progress) {
        r->progress = ALLOCATE(int, 1);
        geojson_open_collection(out);
    }
    int *done = r->progress;
    for (double end = pd_seconds() + SLICE_SECONDS; *done < source.count; ++*done) {
        if (pd_seconds() > end)
            return PRODUCE_MORE;
        source.write(r->world, *done, scratch, out);
        arena_rewind(scratch, 0);
    }
    geojson_close_collection(out);
    return PRODUCE_DONE;
}
