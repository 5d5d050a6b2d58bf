// Tests tiles against a box of latitudes and longitudes, and counts those that meet it.
#include "server/bake/lat_lon_box.h"

#include "server/base/alloc.h"
#include "server/base/random.h"

// Once a level has more tiles in the box than this, finer levels are estimated from it.
enum { MAX_COUNTED = 4096, MAX_CHILDREN = 4 * MAX_COUNTED };

static pd_vec3 direction_at(const lat_lon_box *box, pd_tile tile, double right, double down) {
    return pd_face_to_direction(box->mapping, pd_tile_to_face(tile, right, down));
}

// This tests the smallest circle about the tile's middle that holds its corners.
bool lat_lon_box_meets(const lat_lon_box *box, pd_tile tile) {
    pd_vec3 middle = direction_at(box, tile, 0.5, 0.5);
    double chord = 0;
    for (int corner = 0; corner < 4; corner++)
        chord = fmax(chord, pd_distance(middle, direction_at(box, tile, corner & 1, corner >> 1)));
    double angle = 2 * asin(chord / 2), radius = angle / PD_DEGREE;
    pd_lat_lon at = pd_direction_to_lat_lon(middle);
    if (at.lat + radius < box->south || at.lat - radius > box->north)
        return false;
    if (fabs(at.lat) + radius >= 90)
        return true;
    double half_span = asin(fmin(1, sin(angle) / cos(at.lat * PD_DEGREE))) / PD_DEGREE;
    return fabs(remainder(at.lon - box->west - box->span / 2, 360)) <= half_span + box->span / 2;
}

double lat_lon_box_count(const lat_lon_box *box, int level, pd_tile *samples, int sample_count) {
    // The two halves of `lists` take turns to hold the tiles of one level and of the next.
    pd_tile *lists = ALLOCATE(pd_tile, 2 * MAX_CHILDREN), *tiles = lists;
    int count = 0, counted_level = 0;
    for (int face = 0; face < PD_FACES; face++)
        if (lat_lon_box_meets(box, (pd_tile){face}))
            tiles[count++] = (pd_tile){face};
    for (; counted_level < level && count <= MAX_COUNTED; counted_level++) {
        pd_tile *finer = lists + (tiles == lists ? MAX_CHILDREN : 0);
        int children = 4 * count;
        count = 0;
        for (int k = 0; k < children; k++) {
            pd_tile child = pd_tile_child(tiles[k / 4], k % 4);
            if (lat_lon_box_meets(box, child))
                finer[count++] = child;
        }
        tiles = finer;
    }
    uint64_t seed = 0;
    for (int k = 0; k < sample_count; k++) {
        samples[k] = tiles[(2 * k + 1) * count / (2 * sample_count)];
        while (samples[k].level < level)
            samples[k] = pd_tile_child(samples[k], (int)(random_next(&seed) % 4));
    }
    deallocate(lists);
    return ldexp(count, 2 * (level - counted_level));
}
