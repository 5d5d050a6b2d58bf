// A finer surface is this one's interpolation plus the detail still to come. Second differences
// bound the first, and the layers' reach bounds the second.
#include "server/terrain/bounds.h"

#include "common/simd.h"
#include "server/terrain/upsample.h"

// The longest cell diagonal of any mapping, in nominal spacings.
#define LONGEST_DIAGONAL 1.85
// What is left of a second difference after one interpolation, at most.
#define BEND_DECAY 0.4

enum { LOW, HIGH, BEND_ACROSS, BEND_DOWN, TWIST, MEASURES };

PD_INLINE double larger(double a, double b) {
    return a > b ? a : b;
}

// Keeps one running maximum for each column, which vectorises where a single one would not.
PD_KERNEL(measure, (const double *corner, ptrdiff_t stride, int columns, int rows, double *most),
          (corner, stride, columns, rows, most)) {
    for (int m = 0; m < MEASURES; m++) {
        int margin = m == BEND_ACROSS || m == BEND_DOWN ? MAX_MARGIN - 1 : m == TWIST ? 1 : 0;
        ptrdiff_t step = m == BEND_DOWN ? stride : 1;
        int width = columns + 2 * margin;
        double lanes[PD_TILE_SIDE + 2 * MAX_MARGIN];
        for (int k = 0; k < width; k++)
            lanes[k] = -INFINITY;
        for (int row = -margin; row < rows + margin; row++) {
            const double *at = corner + row * stride - margin;
            if (m == LOW || m == HIGH)
                for (int k = 0; k < width; k++)
                    lanes[k] = larger(lanes[k], m == LOW ? -at[k] : at[k]);
            else if (m == TWIST)
                for (int k = 0; k < width; k++)
                    lanes[k] = larger(
                        lanes[k], fabs(at[k] - at[k + 1] - at[k + stride] + at[k + stride + 1]));
            else
                for (int k = 0; k < width; k++)
                    lanes[k] = larger(lanes[k], fabs(at[k - step] - 2 * at[k] + at[k + step]));
        }
        most[m] = -INFINITY;
        for (int k = 0; k < width; k++)
            most[m] = larger(most[m], lanes[k]);
    }
}

double bounds_sag(pd_shape shape, int depth, double height) {
    double angle = LONGEST_DIAGONAL * pd_spacing(shape, depth) / shape.radius;
    double flattest = shape.radius * shape.radius / shape.polar_radius;
    return (flattest + fmax(height, 0)) * angle * angle / 8;
}

// Rounding hides up to half a step of each sample here, and adds as much to a finer surface.
// Ground that no layer touches has neither.
static double rounding(const terrain *ground, int depth) {
    return ground->remaining[BASE_DEPTH - 1] > 0 ? 2 * pd_height_step(ground->shape, depth) : 0;
}

bounds bounds_of_window(const terrain *ground, const patch *samples, window area) {
    double most[MEASURES];
    measure(samples->height + patch_index(samples, area.i, area.j), samples->area.columns,
            area.columns, area.rows, most);
    double slack = UPSAMPLE_BULGE * (most[BEND_ACROSS] + most[BEND_DOWN]) +
                   ground->remaining[area.depth] + rounding(ground, area.depth);
    double facets = most[TWIST] / 4 + bounds_sag(ground->shape, area.depth, most[HIGH]);
    return (bounds){-most[LOW] - slack, most[HIGH] + slack, slack + facets};
}

typedef struct {
    const terrain *ground;
    window area;
    bounds extent;
} narrowing;

static void narrow(const patch *samples, void *context) {
    narrowing *n = context;
    bounds next =
        bounds_of_window(n->ground, samples, window_covering(n->area, samples->area.depth));
    n->extent = (bounds){fmax(n->extent.min_height, next.min_height),
                         fmin(n->extent.max_height, next.max_height), next.error};
}

// Every depth on the way down gives valid bounds. A child meets all of its parent's over a smaller
// window, and one more, so their intersection nests.
bounds bounds_of_tile(const terrain *ground, pd_tile tile, arena *scratch) {
    size_t mark = scratch->used;
    narrowing n = {
        ground, window_of_tile(tile, PD_MESH_DEPTH), {ground->min_height, ground->max_height}};
    synthesise_stepwise(ground, window_grow(n.area, MAX_MARGIN), narrow, &n, scratch);
    arena_rewind(scratch, mark);
    if (n.area.depth == terrain_finest_depth(ground))
        n.extent.error = 0;
    return n.extent;
}

double bounds_gap(const terrain *ground, int level) {
    int coarsest = PD_MESH_DEPTH + (level > 2 ? level - 2 : 0);
    double bend = 0;
    for (int depth = BASE_DEPTH; depth <= coarsest; depth++)
        bend = BEND_DECAY * bend + 2 * (ground->remaining[depth - 1] - ground->remaining[depth]);
    return ground->remaining[coarsest] + UPSAMPLE_BULGE * bend + rounding(ground, coarsest) +
           bounds_sag(ground->shape, coarsest, ground->max_height);
}
