#include "server/bake/area.h"

#include "server/base/alloc.h"
#include "server/base/random.h"

enum { MOST_COUNTED = 4096 };

static pd_vec3 direction_at(const bake_area *area, pd_tile tile, double right, double down) {
    return pd_face_to_direction(area->mapping, pd_tile_to_face(tile, right, down));
}

// By the cap around the tile.
bool area_meets(const bake_area *area, pd_tile tile) {
    pd_vec3 middle = direction_at(area, tile, 0.5, 0.5);
    double chord = 0;
    for (int corner = 0; corner < 4; corner++)
        chord = fmax(chord, pd_distance(middle, direction_at(area, tile, corner & 1, corner >> 1)));
    double angle = 2 * asin(chord / 2), radius = angle / PD_DEGREE;
    pd_lat_lon at = pd_direction_to_lat_lon(middle);
    if (at.lat + radius < area->south || at.lat - radius > area->north)
        return false;
    if (fabs(at.lat) + radius >= 90)
        return true;
    double half = asin(fmin(1, sin(angle) / cos(at.lat * PD_DEGREE))) / PD_DEGREE;
    return fabs(remainder(at.lon - area->west - area->span / 2, 360)) <= half + area->span / 2;
}

double area_count(const bake_area *area, int level, pd_tile *samples, int sample_count) {
    pd_tile *room = ALLOCATE(pd_tile, 8 * MOST_COUNTED), *tiles = room;
    int count = 0, reached = 0;
    for (int face = 0; face < PD_FACES; face++)
        count += area_meets(area, tiles[count] = (pd_tile){face});
    for (; reached < level && count <= MOST_COUNTED; reached++) {
        pd_tile *finer = room + (tiles == room ? 4 * MOST_COUNTED : 0);
        int children = 4 * count;
        count = 0;
        for (int k = 0; k < children; k++)
            count += area_meets(area, finer[count] = pd_tile_child(tiles[k / 4], k % 4));
        tiles = finer;
    }
    uint64_t seed = 0;
    for (int k = 0; k < sample_count; k++) {
        samples[k] = tiles[(2 * k + 1) * count / (2 * sample_count)];
        while (samples[k].level < level)
            samples[k] = pd_tile_child(samples[k], (int)(random_next(&seed) % 4));
    }
    deallocate(room);
    return ldexp(count, 2 * (level - reached));
}
