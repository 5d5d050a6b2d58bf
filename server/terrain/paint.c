#include "server/terrain/paint.h"

#include "common/simd.h"

enum { RUN = 6 * PD_LANES, RED = 0, GREEN, BLUE, ALPHA, CHANNELS };

// How far the tint moves each input of the colour, as a share of that input.
#define HEIGHT_JITTER 0.3f
#define SLOPE_JITTER 0.3f
#define SHADE_JITTER 0.22f

// A gradient as a start and a sum of clamped ramps, which needs no table look-up.
typedef struct {
    int count;
    float start[CHANNELS];
    struct {
        float from, scale, rise[CHANNELS];
    } ramps[MAX_STOPS];
} ramp_sum;

typedef struct {
    ramp_sum height, slope, water;
    float noise, datum;
    bool with_water;
} brush;

static float channel_of(uint32_t rgba, int channel) {
    return (float)(rgba >> 8 * (ALPHA - channel) & 0xff) / (channel == ALPHA ? 255.0f : 1);
}

// Slopes are compared by their sines, which a normal gives cheaply.
static ramp_sum ramps_of(const gradient *g, bool degrees) {
    ramp_sum sum = {g->count - 1};
    for (int c = 0; c < CHANNELS; c++)
        sum.start[c] = channel_of(g->stops[0].rgba, c);
    for (int k = 0; k < sum.count; k++) {
        const gradient_stop *a = &g->stops[k], *b = a + 1;
        double from = degrees ? sin(a->at * PD_DEGREE) : a->at;
        double to = degrees ? sin(b->at * PD_DEGREE) : b->at;
        sum.ramps[k].from = (float)from;
        sum.ramps[k].scale = (float)(1 / fmax(to - from, 1e-9));
        for (int c = 0; c < CHANNELS; c++)
            sum.ramps[k].rise[c] = channel_of(b->rgba, c) - channel_of(a->rgba, c);
    }
    return sum;
}

// Lays a gradient over the colours, by its alpha times `cover`.
PD_INLINE void overlay(const ramp_sum *sum, const float *input, const float *cover,
                       float colour[ALPHA][RUN]) {
    float coat[CHANNELS][RUN];
    for (int c = 0; c < CHANNELS; c++)
        for (int k = 0; k < RUN; k++)
            coat[c][k] = sum->start[c];
    for (int r = 0; r < sum->count; r++) {
        for (int k = 0; k < RUN; k++) {
            float t = pd_clamp((input[k] - sum->ramps[r].from) * sum->ramps[r].scale, 0, 1);
            for (int c = 0; c < CHANNELS; c++)
                coat[c][k] += t * sum->ramps[r].rise[c];
        }
    }
    for (int c = 0; c < ALPHA; c++)
        for (int k = 0; k < RUN; k++)
            colour[c][k] = pd_mix(colour[c][k], coat[c][k], coat[ALPHA][k] * cover[k]);
}

PD_KERNEL(paint_run, (const brush *b, const surface *s, int start, int count, uint8_t *pixels),
          (b, s, start, count, pixels)) {
    float height[RUN] = {0}, slope[RUN] = {0}, depth[RUN] = {0}, wet[RUN] = {0}, tint[RUN] = {0};
    float everywhere[RUN], colour[ALPHA][RUN] = {{0}};
    attributes about = s->samples.about;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        int at = start + k;
        float up = (float)pd_dot(vectors_get(s->normal, at), vectors_get(s->direction, at));
        tint[k] = b->noise * about.tint[at];
        height[k] =
            b->datum + ((float)s->samples.height[at] - b->datum) * (1 + HEIGHT_JITTER * tint[k]);
        slope[k] = sqrtf(pd_clamp(1 - up * up, 0, 1)) * (1 + SLOPE_JITTER * tint[k]);
        depth[k] = (float)(about.water[at] - s->samples.height[at]);
        wet[k] = depth[k] > 0 ? 1 : 0;
    }
    for (int k = 0; k < RUN; k++)
        everywhere[k] = 1;
    overlay(&b->height, height, everywhere, colour);
    overlay(&b->slope, slope, everywhere, colour);
    for (int c = 0; c < ALPHA; c++)
        for (int k = 0; k < RUN; k++)
            colour[c][k] *= 1 + SHADE_JITTER * tint[k];
    if (b->with_water)
        overlay(&b->water, depth, wet, colour);
    for (int k = 0; k < count; k++)
        for (int c = 0; c < ALPHA; c++)
            pixels[3 * k + c] = (uint8_t)(int)pd_clamp(colour[c][k] + 0.5f, 0, UINT8_MAX);
}

void paint(const terrain *ground, const palette *colours, const surface *s, bool water,
           uint8_t *pixels) {
    brush b = {ramps_of(&colours->height, false),
               ramps_of(&colours->slope, true),
               ramps_of(&colours->water, false),
               (float)colours->noise,
               isnan(ground->sea_level) ? 0 : (float)ground->sea_level,
               water};
    for (int row = 0; row < s->area.rows; row++) {
        for (int column = 0; column < s->area.columns; column += RUN) {
            int count = s->area.columns - column < RUN ? s->area.columns - column : RUN;
            paint_run(&b, s, surface_index(s, column, row), count, pixels);
            pixels += 3 * count;
        }
    }
}
