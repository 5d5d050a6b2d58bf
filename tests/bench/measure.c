// The benchmark's in-process measurements, of planetd and of the peers that are libraries. Each
// prints one number.
//
// measure noise LEVEL              ms for FastNoise2, loaded from $FASTNOISE2_LIB, for one tile
// measure synthesis LEVEL PLANET   ms for one tile of the planet in that file
// measure ptile LEVEL PLANET       mean bytes of a .ptile
// measure lerc LEVEL PLANET        mean bytes of the same tiles in LERC, at the same error
// measure delaunay COUNT FILE      ms to triangulate; writes the projected points to the file
// measure isosurface 0 FILE        ms to skin a field; writes its densities to the file
#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/config/config.h"
#include "server/encode/ptile.h"
#include "server/graph/delaunay.h"
#include "server/mesh/chunk_mesh.h"
#include "server/terrain/core/simplex.h"
#include "server/terrain/core/synthesis.h"

#include <Lerc_c_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 30, LERC_DOUBLE = 7 };

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static pd_tile draw_tile(int level, uint64_t *state) {
    uint64_t bits = random_next(state), mask = (UINT64_C(1) << level) - 1;
    return (pd_tile){(int)(random_next(state) % PD_FACES), level, (int)(bits & mask),
                     (int)(bits >> 32 & mask)};
}

static void *symbol(const char *name) {
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): whoever measures names the library
    void *library = dlopen(getenv("FASTNOISE2_LIB"), RTLD_NOW);
    void *found = library ? dlsym(library, name) : nullptr;
    if (!found) {
        log_line("%s", dlerror());
        exit(EXIT_FAILURE);
    }
    return found;
}

// At the best instruction set that it has.
static void *noise_node(const char *name) {
    int (*count)(void) = symbol("fnGetMetadataCount");
    const char *(*name_of)(int) = symbol("fnGetMetadataName");
    void *(*create)(int, unsigned) = symbol("fnNewFromMetadata");
    for (int id = 0; id < count(); id++)
        if (strcmp(name_of(id), name) == 0)
            return create(id, ~0U);
    abort();
}

static double time_noise(int level, uint64_t *state) {
    enum { SOURCE = 0, OCTAVES = 0, FEATURE_SCALE = 100 };
    bool (*connect)(void *, int, const void *) = symbol("fnSetNodeLookup");
    bool (*set)(void *, int, int) = symbol("fnSetVariableIntEnum");
    void (*generate)(const void *, float *, int, const float *, const float *, const float *, float,
                     float, float, int, float *) = symbol("fnGenPositionArray3D");
    void *fbm = noise_node("FractalFBm");
    if (!connect(fbm, SOURCE, noise_node("Simplex")) || !set(fbm, OCTAVES, level + 7))
        abort();

    static float x[PD_TILE_SAMPLES], y[PD_TILE_SAMPLES], z[PD_TILE_SAMPLES], out[PD_TILE_SAMPLES];
    window area = window_of_tile(draw_tile(level, state), PD_TILE_DEPTH);
    for (int k = 0; k < PD_TILE_SAMPLES; k++) {
        pd_grid_point point = {area.face, area.depth, area.i + k % area.columns,
                               area.j + k / area.columns};
        pd_vec3 p = pd_scale(pd_grid_to_direction(PD_SPHERIFIED, point), FEATURE_SCALE);
        x[k] = (float)p.x;
        y[k] = (float)p.y;
        z[k] = (float)p.z;
    }
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_ms();
        generate(fbm, out, PD_TILE_SAMPLES, x, y, z, 0, 0, 0, round, nullptr);
        best = fmin(best, cpu_ms() - start);
    }
    return best;
}

static double encoded_size(const char *codec, pd_tile tile, const double *heights, double step,
                           arena *scratch) {
    if (strcmp(codec, "lerc") == 0) {
        unsigned size = 0;
        if (lerc_computeCompressedSize(heights, LERC_DOUBLE, 1, PD_TILE_SIDE, PD_TILE_SIDE, 1, 0,
                                       nullptr, step / 2, &size) != 0)
            abort();
        return size;
    }
    buffer file = {};
    ptile_encode(tile, heights, step, &file, scratch);
    free(file.bytes);
    return (double)file.size;
}

// Each codec is given the same tiles, because they are drawn from the planet's seed.
static double measure_tiles(const char *what, int level, const terrain *ground) {
    arena scratch = arena_create();
    uint64_t state = ground->seed;
    double best = INFINITY, bytes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        pd_tile tile = draw_tile(level, &state);
        double start = cpu_ms();
        heightfield samples =
            synthesise(ground, window_of_tile(tile, PD_TILE_DEPTH), WANT_HEIGHT, &scratch);
        best = fmin(best, cpu_ms() - start);
        bytes += encoded_size(what, tile, samples.height,
                              pd_height_step(ground->shape, samples.area.depth), &scratch);
        arena_rewind(&scratch, 0);
    }
    arena_destroy(&scratch);
    return strcmp(what, "synthesis") == 0 ? best : bytes / ROUNDS;
}

static double time_delaunay(int count, const char *path) {
    region_options options;
    settings_reset(region_settings, &options);
    options.count = count;
    pd_vec3 *points = regions_scatter(options, (uint64_t)time(nullptr));
    double start = cpu_ms();
    free(delaunay_on_sphere(points, count));
    double ms = cpu_ms() - start;

    double (*plane)[2] = allocate((size_t)count * sizeof *plane);
    delaunay_project(points, count - 1, points[count - 1], plane);
    FILE *file = must(fopen(path, "wb"));
    fwrite(plane, sizeof *plane, (size_t)count - 1, file);
    fclose(file);
    free(plane);
    free(points);
    return ms;
}

// Noise that gives about 9,000 triangles.
static double time_isosurface(const char *path) {
    enum { SIDE = PD_CHUNK_SIDE };
    const pd_shape shape = {1000, 1000};
    const double wavelength_in_cells = 24;
    arena scratch = arena_create();
    block space = block_grow(block_of_chunk((pd_chunk){{0, 5, 9, 9}}, PD_CHUNK_DEPTH), 1);
    double spacing = pd_spacing(shape, space.area.depth);
    octave noise =
        simplex_octave(wavelength_in_cells * spacing, 1, &(uint64_t){(uint64_t)time(nullptr)});
    int stride = window_samples(space.area), count = stride * space.planes;
    density_block r = {space,
                       stride,
                       window_verticals(space.area, shape, &scratch),
                       ARENA_ARRAY(&scratch, double, space.planes),
                       ARENA_ARRAY(&scratch, float, count),
                       .grain = 0x1p-12};
    r.cover = r.density;
    for (int k = 0; k < count; k++) {
        r.heights[k / stride] = pd_plane_height(shape, space.area.depth, space.floor + k / stride);
        r.density[k] = simplex_at(&noise, density_block_point(&r, k));
    }
    FILE *file = must(fopen(path, "wb"));
    for (int k = 0; k < SIDE * SIDE; k++)
        fwrite(r.density + density_block_first(&r, 1) + k / SIDE * stride +
                   k % SIDE * space.area.columns,
               sizeof(float), SIDE, file);
    fclose(file);

    double best = INFINITY;
    for (size_t round = 0, mark = scratch.used; round < ROUNDS; round++) {
        double start = cpu_ms();
        chunk_mesh_build(&r, shape, density_block_point(&r, 0), 0, &scratch);
        best = fmin(best, cpu_ms() - start);
        arena_rewind(&scratch, mark);
    }
    arena_destroy(&scratch);
    return best;
}

int main(int count, char **words) {
    if (count < 3 || !pd_simd_cap(getenv("PLANETD_SIMD")))
        return EXIT_FAILURE;
    int level = (int)strtol(words[2], nullptr, 10);
    if (strcmp(words[1], "noise") == 0)
        return printf("%f\n", time_noise(level, &(uint64_t){(uint64_t)time(nullptr)})) < 0;
    if (strcmp(words[1], "delaunay") == 0)
        return printf("%f\n", time_delaunay(level, words[3])) < 0;
    if (strcmp(words[1], "isosurface") == 0)
        return printf("%f\n", time_isosurface(words[3])) < 0;
    static config settings;
    problem why;
    if (!config_load((config_source){.path = words[3]}, &settings, &why)) {
        log_line("%s", why.detail);
        return EXIT_FAILURE;
    }
    return printf("%f\n", measure_tiles(words[1], level, &settings.planets[0]->world->ground)) < 0;
}
