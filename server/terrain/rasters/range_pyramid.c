#include "server/terrain/rasters/range_pyramid.h"

#include "server/base/alloc.h"

enum {
    SKIPPED_LEVELS = 2,
    MAX_CELLS_ACROSS = 8, // a box is looked up on the first level where it is no larger
};

typedef struct {
    int first, end;
} span;

// The cells of a finer level that a coarse cell overlaps. `coarse` and `fine` are counts of cells.
static span overlapped(int index, int coarse, int fine) {
    return (span){.first = (int)((int64_t)index * fine / coarse),
                  .end = (int)(((index + INT64_C(1)) * fine + coarse - 1) / coarse)};
}

// Widens the cells of one level by a level that is no coarser: by its ranges if `ranges` is given,
// and else by its values.
static void include_level(interval *cells, const float_raster *size, const float_raster *fine,
                          const interval *ranges) {
    for (int row = 0; row < size->height; row++) {
        span rows = overlapped(row, size->height, fine->height);
        for (int column = 0; column < size->width; column++) {
            span columns = overlapped(column, size->width, fine->width);
            interval range = cells[(ptrdiff_t)row * size->width + column];
            for (int j = rows.first; j < rows.end; j++) {
                for (int i = columns.first; i < columns.end; i++) {
                    float value = float_raster_row(fine, j)[i];
                    range = interval_union(range, ranges ? ranges[(ptrdiff_t)j * fine->width + i]
                                                         : (interval){value, value});
                }
            }
            cells[(ptrdiff_t)row * size->width + column] = range;
        }
    }
}

range_pyramid range_pyramid_build(const pyramid *values) {
    range_pyramid built = {.values = values,
                           .first_level = min_int(SKIPPED_LEVELS, values->count - 1)};
    for (int level = built.first_level; level < values->count; level++) {
        const float_raster *size = &values->levels[level];
        ptrdiff_t count = (ptrdiff_t)size->width * size->height;
        interval *cells = built.cells[level] = ALLOCATE(interval, count);
        for (ptrdiff_t k = 0; k < count; k++)
            cells[k] = EMPTY_INTERVAL;
        include_level(cells, size, size, nullptr);
        if (level > built.first_level)
            include_level(cells, size, size - 1, built.cells[level - 1]);
        else
            for (int finer = 0; finer < level; finer++)
                include_level(cells, size, &values->levels[finer], nullptr);
    }
    return built;
}

void range_pyramid_destroy(range_pyramid *ranges) {
    for (int level = 0; level < MAX_PYRAMID_LEVELS; level++)
        deallocate(ranges->cells[level]);
}

static span cells_between(double from, double to, double margin, int count) {
    return (span){.first = (int)floor((from - margin) * count),
                  .end = (int)floor((to + margin) * count) + 1};
}

interval range_pyramid_find(const range_pyramid *ranges, raster_box box, int level) {
    const float_raster *read = &ranges->values->levels[level];
    double side = fmax(box.right - box.left, box.bottom - box.top);
    level = max_int(level, ranges->first_level);
    while (level + 1 < ranges->values->count &&
           side * ranges->values->levels[level].width > MAX_CELLS_ACROSS)
        level++;
    const float_raster *size = &ranges->values->levels[level];
    span rows =
        cells_between(box.top, box.bottom, 1.0 * RASTER_BORDER / read->height, size->height);
    span columns =
        cells_between(box.left, box.right, 1.0 * RASTER_BORDER / read->width, size->width);
    // Beyond a pole, interpolation reads the opposite side of the globe.
    if (rows.first < 0 || rows.end > size->height)
        columns = (span){.first = 0, .end = size->width};
    interval range = EMPTY_INTERVAL;
    for (ptrdiff_t j = max_int(rows.first, 0); j < min_int(rows.end, size->height); j++) {
        for (int i = columns.first; i < columns.end; i++) {
            int wrapped = (i % size->width + size->width) % size->width;
            range = interval_union(range, ranges->cells[level][j * size->width + wrapped]);
        }
    }
    return range;
}
