#include "server/terrain/water/nearby_reaches.h"

#include "server/terrain/water/reach_index.h"

// The next grid pulls half as far, from samples that the warp can put this much further out.
#define SEARCH_SPACINGS (PULL_SPACINGS / 2 + 2.0f)

float loops_resolved(const reach *r, float spacing) {
    return pd_smoothstep(r->loop_length / spacing / 4 - 0.75f);
}

// Also gives the squared distance from the middle one to the furthest.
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

static void note_reach(const reach *r, void *context) {
    nearby_reaches *b = context;
    pd_vec3 middle = vectors_get((vectors){b->x, b->y, b->z}, b->count / 2);
    double across = pd_dot(middle, r->across),
           beyond = fmax(0, fabs(pd_dot(middle, r->along)) - r->half_length);
    double limit = b->range + reach_girth(r) / b->radius;
    if (across * across + beyond * beyond > limit * limit)
        return;
    if (b->near_count < MAX_NEAR)
        b->near[b->near_count] = r;
    b->near_count++;
}

// A reach has no effect at all beyond its range, so it does not matter how samples are grouped.
// Those that lie far apart are halved, down to a single sample if need be.
static void visit_block(nearby_reaches *b, int start, int count,
                        void (*act)(const nearby_reaches *b)) {
    float spread;
    b->start = start;
    b->count = count;
    b->near_count = 0;
    displace(b, &spread);
    b->range = 1.01 * (sqrtf(spread) + SEARCH_SPACINGS * b->spacing / b->radius);
    reach_index_visit(b->network, vectors_get((vectors){b->x, b->y, b->z}, count / 2), b->range,
                      note_reach, b);
    if (count > 1 && b->near_count > (count > PD_LANES ? 2 * PD_LANES : MAX_NEAR)) {
        int half = count > PD_LANES ? pd_round_up(count / 2, PD_LANES) : count / 2;
        visit_block(b, start, half, act);
        visit_block(b, start + half, count - half, act);
    } else if (b->near_count > 0) {
        b->near_count = b->near_count < MAX_NEAR ? b->near_count : MAX_NEAR;
        b->met_any = true;
        act(b);
    }
}

// Where samples are far apart, short pieces of single rows meet the fewest reaches.
bool nearby_reaches_visit(const river_network *network, pd_shape shape, const strip *samples,
                          void (*act)(const nearby_reaches *b)) {
    nearby_reaches b;
    b.network = network;
    b.radius = shape.radius;
    b.samples = samples;
    b.met_any = false;
    b.spacing = (float)pd_spacing(shape, samples->area.depth);
    int columns = samples->area.columns;
    bool sparse = columns > PD_LANES && (float)columns * b.spacing > 16 * network->valley_width;
    int run = sparse ? columns : samples->count, piece = sparse ? 2 * PD_LANES : BLOCK;
    for (int end = run; end - run < window_samples(samples->area); end += run)
        for (int start = end - run; start < end; start += piece)
            visit_block(&b, start, end - start < piece ? end - start : piece, act);
    return b.met_any;
}
