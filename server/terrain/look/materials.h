// What the ground is made of. The default colours follow from the same shares.
#ifndef MATERIALS_H
#define MATERIALS_H

#include "server/terrain/climate/biomes.h"
#include "server/terrain/core/surface_normals.h"
#include "server/terrain/look/palette.h"

// The first four are the channels of an image, and soil is what they leave.
typedef enum {
    MATERIAL_ROCK,
    MATERIAL_SCREE,
    MATERIAL_SAND,
    MATERIAL_SNOW,
    MATERIAL_SOIL,
    MATERIALS
} material;

extern const char *const material_names[MATERIALS];

// Writes the shares of each sample of `s->area`, row by row. Those of a sample sum to 255. The
// surface needs WANT_LOOK.
void materials_weigh(const terrain *ground, const palette *colours, const surface *s,
                     uint8_t (*shares)[MATERIALS]);

// The rest is shared with painting.

enum { COVER_RUN = 17 * PD_LANES };

// What decides the cover of a run of samples, broken up by noise. Slopes are sines.
typedef struct {
    float height[COVER_RUN], slope[COVER_RUN];
    float exposure[COVER_RUN]; // the slope, raised on bare crests and lowered where plants hold on
    float temperature[COVER_RUN], moisture[COVER_RUN];
    float beach[COVER_RUN]; // from 0 to 1
} cover_run;

// `start` is a surface_index, and `count` is at most COVER_RUN. `noise` is the palette's.
void cover_gather(const terrain *ground, const surface *s, float noise, int start, int count,
                  cover_run *out);

// The share of the land that snow covers. It lies where it is cold enough, except on cliffs.
constexpr float THAW = 2; // degrees Celsius over which it melts

PD_INLINE float snow_share(float temperature, float exposure) {
    const float steepest = 0.68f, blend = 0.36f;
    return (1 - share_past(temperature, CLIMATE_SNOW, THAW)) *
           (1 - share_past(exposure, steepest, blend));
}

#endif
