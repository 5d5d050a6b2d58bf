// What becomes of the hillslopes at small scales: cliffs, beaches and rough rock.
//
// A sample's ruggedness is its sides' steepness, from 0 to about 1, and is greatest on the crests.
#ifndef WEATHERING_H
#define WEATHERING_H

#include "server/terrain/core/noise.h"
#include "server/terrain/valleys/hillslopes.h"

// Brings the ruggedness up to date with a depth's hillslopes.
void weathering_measure(hillslopes slopes, bool is_first, float *ruggedness, int count);

// Steps rugged sides into cliffs and ledges. The beds of rock are `thickness` metres apart.
void weathering_cut_ledges(hillslopes slopes, float thickness, int count);

// See sea_cliffs.h.
void weathering_cut_coast(hillslopes slopes, float sea_level, int count);

// Adds an octave of noise, whose amplitude is given as its wavelength.
void weathering_roughen(const octave *next, const float *ruggedness, const strip *samples);

// The amplitude of that noise over its wavelength.
float weathering_roughness(float wavelength, float ruggedness);

// Sets the strip's `bare` and `sand`.
void weathering_describe(const valley_plan *plan, const float *ruggedness, const strip *samples);

#endif
