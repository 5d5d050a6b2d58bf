// Splits a strip into blocks of samples that lie close together, and finds the reaches near each.
#include "server/terrain/water/nearby_reaches.h"

#include "server/terrain/water/reach_index.h"

// The search also covers the next grid. Its reaches shape the ground half as far out, and the warp
// can put its samples two spacings further away.
#define SEARCH_SPACINGS (PULL_SPACINGS / 2 + 2.0f)
constexpr double SEARCH_SLACK = 1.01; // a factor on the range, for rounding

// Loops fade in over LOOP_FADE_SPACINGS, once their length spans LOOP_FADE_START times as many.
constexpr int LOOP_FADE_SPACINGS = 4;
constexpr float LOOP_FADE_START = 0.75f;

// A strip is sparse if a row is longer than this many valley widths.
constexpr int SPARSE_ROW_IN_VALLEYS = 16;

// A block of more than one vector is split if it has more reaches than this.
enum { FEW_REACHES = 2 * PD_LANES };

float loops_resolved(const reach *r, float spacing) {
    return pd_smoothstep(r->loop_length / spacing / LOOP_FADE_SPACINGS - LOOP_FADE_START);
}

// Displaces the block's samples by the warp. `spread` gets the squared distance from the middle one
// to the furthest.
PD_KERNEL(displace, (nearby_reaches * b, float *spread), (b, spread)) {
    strip s = *b->samples;
    int start = b->start, count = b->count;
    const float *x = s.channels[WARP_X] + start, *y = s.channels[WARP_Y] + start,
                *z = s.channels[WARP_Z] + start;
    vectors out = {b->x, b->y, b->z};
    PD_INDEPENDENT
    for (int k = 0; k < count; k++)
        vectors_set(
            out, k,
            pd_unit(pd_add(vectors_get(s.direction, start + k), (pd_vec3){x[k], y[k], z[k]})));
    pd_vec3 middle = vectors_get(out, count / 2);
    uint32_t most = 0; // positive floats order as their bits do
    for (int k = 0; k < count; k++) {
        pd_vec3 apart = pd_sub(vectors_get(out, k), middle);
        float squared = (float)pd_dot(apart, apart);
        uint32_t bits;
        memcpy(&bits, &squared, sizeof bits);
        most = bits > most ? bits : most;
    }
    memcpy(spread, &most, sizeof most);
}

static void add_if_near(const reach *r, void *context) {
    nearby_reaches *b = context;
    pd_vec3 middle = vectors_get((vectors){b->x, b->y, b->z}, b->count / 2);
    double across = pd_dot(middle, r->across),
           beyond = fmax(0, fabs(pd_dot(middle, r->along)) - r->half_length);
    double limit = b->range + reach_margin(r) / b->radius;
    if (across * across + beyond * beyond > limit * limit)
        return;
    if (b->near_count < MAX_NEAR)
        b->near[b->near_count] = r;
    b->near_count++;
}

// A reach has no effect at all beyond its range, so it does not matter how samples are grouped.
// Those that lie far apart are halved, down to a single sample if need be.
static void visit_block(nearby_reaches *b, int start, int count,
                        void (*visit)(const nearby_reaches *b)) {
    float spread;
    b->start = start;
    b->count = count;
    b->near_count = 0;
    displace(b, &spread);
    b->range = SEARCH_SLACK * (sqrtf(spread) + SEARCH_SPACINGS * b->spacing / b->radius);
    reach_index_visit(b->network, vectors_get((vectors){b->x, b->y, b->z}, count / 2), b->range,
                      add_if_near, b);
    if (count > 1 && b->near_count > (count > PD_LANES ? FEW_REACHES : MAX_NEAR)) {
        int half = count > PD_LANES ? pd_round_up(count / 2, PD_LANES) : count / 2;
        visit_block(b, start, half, visit);
        visit_block(b, start + half, count - half, visit);
    } else if (b->near_count > 0) {
        b->near_count = min_int(b->near_count, MAX_NEAR);
        b->found_any = true;
        visit(b);
    }
}

// Where samples are far apart, short pieces of single rows meet the fewest reaches.
bool nearby_reaches_visit(const river_network *network, pd_shape shape, const strip *samples,
                          void (*visit)(const nearby_reaches *b)) {
    nearby_reaches b;
    b.network = network;
    b.radius = shape.radius;
    b.samples = samples;
    b.found_any = false;
    b.spacing = (float)pd_spacing(shape, samples->area.depth);
    int columns = samples->area.columns;
    bool sparse = columns > PD_LANES &&
                  (float)columns * b.spacing > SPARSE_ROW_IN_VALLEYS * network->valley_width;
    int run = sparse ? columns : samples->count, piece = sparse ? 2 * PD_LANES : BLOCK;
    for (int end = run; end - run < window_samples(samples->area); end += run)
        for (int start = end - run; start < end; start += piece)
            visit_block(&b, start, min_int(end - start, piece), visit);
    return b.found_any;
}
