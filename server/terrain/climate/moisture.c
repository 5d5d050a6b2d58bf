// Air leaves the sea wet, and dries as it travels over land: slowly with the wind, fast against it,
// and fastest uphill, which leaves rain shadows.
#include "server/terrain/climate/moisture.h"

#include "common/simd.h"
#include "server/base/alloc.h"
#include "server/base/heap.h"
#include "server/base/random.h"
#include "server/terrain/core/noise.h"

// The distances, in radii, and the climb, in Earth's metres, that each take half of the moisture.
constexpr double WITH_THE_WIND = 0.9;
constexpr double AGAINST_THE_WIND = 0.2;
constexpr double UPHILL = 3500.0;

// Latitudes, as sines. The dry belts are centred on the horse latitudes. The wind blows from the
// west between those and the polar latitudes, and from the east elsewhere.
constexpr float HORSE_LATITUDE = 0.43f;
constexpr double POLAR_LATITUDE = 0.88;
constexpr float DRY_BELT_WIDTH = 0.26f; // to either side
constexpr float DRY_BELT_SHIFT = 0.2f;  // for each unit of the weather's noise

// The share of the moisture that is lost in the middle of a belt.
constexpr float DRY_BELT_DEPTH = 0.72f;

enum { SMOOTHING_ROUNDS = 2, WEATHER_OCTAVES = 4 };

// Noise that makes some regions wetter than others.
static const spectrum weather = {.wavelength = 0.5, .amplitude = 0.5, .gain = 0.7};

// How much drier air gets on its way from one region to a neighbour.
static double drying(const terrain *ground, const geography *geo, int from, int to) {
    pd_vec3 site = geo->graph->sites[from], step = pd_sub(geo->graph->sites[to], site);
    double length = pd_length(step), eastward = (site.x * step.y - site.y * step.x) / length;
    bool westerly = fabs(site.z) > HORSE_LATITUDE && fabs(site.z) < POLAR_LATITUDE;
    double tailwind = (1 + (westerly ? eastward : -eastward)) / 2;
    double climb = geo->height[to] - fmax(geo->height[from], ground->sea_level);
    return length * (tailwind / WITH_THE_WIND + (1 - tailwind) / AGAINST_THE_WIND) +
           fmax(climb, 0) / (UPHILL * relief_scale(ground->shape));
}

// For each region, the least drying on any path from the sea, by Dijkstra's algorithm.
static float *dryness_of(const terrain *ground, const geography *geo) {
    const regions *graph = geo->graph;
    float *dryness = ALLOCATE(float, graph->count);
    heap open = {};
    for (int r = 0; r < graph->count; r++)
        dryness[r] = geo->height[r] < ground->sea_level ? 0 : INFINITY;
    for (int r = 0; r < graph->count; r++)
        if (geography_is_shore(geo, ground->sea_level, r))
            heap_push(&open, (heap_entry){.key = 0, .index = r});
    while (open.count > 0) {
        heap_entry from = heap_pop(&open);
        if (from.key != dryness[from.index]) // a wetter path has reached it since it was queued
            continue;
        for (int edge = graph->first[from.index]; edge < graph->first[from.index + 1]; edge++) {
            int to = graph->around[edge];
            float further = dryness[to] > from.key
                                ? (float)(from.key + drying(ground, geo, from.index, to))
                                : INFINITY;
            if (further < dryness[to]) {
                dryness[to] = further;
                heap_push(&open, (heap_entry){.key = further, .index = to});
            }
        }
    }
    deallocate(open.entries);
    return dryness;
}

float *moisture_spread(const terrain *ground, const geography *geo) {
    const regions *graph = geo->graph;
    uint64_t seed = random_branch(ground->seed, "weather");
    float *moisture = dryness_of(ground, geo);
    float *noise = noise_field(graph->sites, graph->count, weather, WEATHER_OCTAVES, &seed);
    for (int r = 0; r < graph->count; r++) {
        float off_belt =
            fabsf(fabsf((float)graph->sites[r].z) - HORSE_LATITUDE + DRY_BELT_SHIFT * noise[r]);
        float belt = 1 - DRY_BELT_DEPTH * (1 - pd_smoothstep(off_belt / DRY_BELT_WIDTH));
        moisture[r] = pd_clamp(belt * (1 + noise[r]) / (1 + moisture[r]), 0, 1);
    }
    deallocate(noise);
    regions_smooth(graph, moisture, SMOOTHING_ROUNDS);
    return moisture;
}
