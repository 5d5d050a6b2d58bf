// What the unit tests share: cmocka, seeded draws, and planets from JSON.
#ifndef SUPPORT_H
#define SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "server/base/alloc.h"
#include "server/definition/definition_reader.h"
#include "server/terrain/planet/planet.h"

#define assert_at_most(value, limit)                                                               \
    do {                                                                                           \
        double value_ = (value), limit_ = (limit);                                                 \
        if (!(value_ <= limit_))                                                                   \
            fail_msg("%s = %.17g exceeds %s = %.17g", #value, value_, #limit, limit_);             \
    } while (0)

#define assert_near(a, b, tolerance) assert_at_most(fabs((double)(a) - (double)(b)), tolerance)

// Every test program draws the same sequence on every run.
double draw(double low, double high);
int draw_below(int count);
pd_vec3 draw_direction(void);
pd_tile draw_tile(int level);

// The tile of a level that is `along` tiles from the start of one side of a face.
pd_tile edge_tile(int face, pd_side side, int level, int along);

// The column and row that lie `along` samples clockwise on one side of a raster of `cells` cells.
void side_sample(pd_side side, int cells, int along, int *column, int *row);

// Single quotes in the JSON stand for double quotes. The id is supplied.
[[gnu::format(printf, 1, 2)]] planet *make_planet(const char *format, ...);

// Planets of each mapping, from 100 m to 100,000 km, gentle and very steep.
enum { SAMPLE_PLANETS = 14 };
const planet *sample_planet(int index);

static inline const terrain *sample_ground(int index) {
    return &sample_planet(index)->ground;
}

// A file of up to a megabyte. The caller frees its bytes.
buffer read_fixture(const char *path);

// Emptied by each call.
arena *fresh_scratch(void);

#endif
