// The temperature at a latitude and a height, and where snow and ice begin.
#ifndef TEMPERATURE_H
#define TEMPERATURE_H

#include "common/simd.h"

// Yearly means in degrees Celsius, after Earth's.
constexpr float CLIMATE_EQUATOR = 28.0f;
constexpr float CLIMATE_POLE = -24.0f;
constexpr float CLIMATE_LAPSE_PER_METRE = 0.0058f;
constexpr float CLIMATE_SNOW = -8.0f;     // snow lies all year below this
constexpr float CLIMATE_SEA_ICE = -14.0f; // and water stays frozen below this

// The yearly mean in degrees Celsius, at a height in metres.
PD_INLINE float climate_temperature(float sine_of_latitude, float height_above_sea) {
    float squared = sine_of_latitude * sine_of_latitude;
    float poleward = squared * (0.5f + 0.5f * squared); // the mean of sine^2 and sine^4
    return pd_mix(CLIMATE_EQUATOR, CLIMATE_POLE, poleward) -
           CLIMATE_LAPSE_PER_METRE * (height_above_sea > 0 ? height_above_sea : 0);
}

#endif
