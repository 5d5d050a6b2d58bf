// A level holds the detail that it can carry: no less, no finer, and in no favoured direction.
#include "tests/unit/support.h"

#include "server/terrain/core/synthesis.h"

#include <complex.h>

enum { N = PD_TILE_SIDE };

static const double *heights_of(const terrain *ground, pd_tile tile, arena *scratch) {
    return synthesise(ground, window_of_tile(tile, PD_TILE_DEPTH), WANT_HEIGHT, scratch).height;
}

static double peak_of(const terrain *ground, pd_tile tile) {
    const double *h = heights_of(ground, tile, fresh_scratch());
    double peak = 0;
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        peak = fmax(peak, fabs(h[k]));
    return peak;
}

static void an_octave_appears_where_its_cell_spans_three_spacings(void **state) {
    double spacing = pd_spacing((pd_shape){6371000}, 10 + PD_TILE_DEPTH);
    for (int short_of = 0; short_of < 2; short_of++) {
        planet *world =
            make_planet("'terrain':[{'type':'fbm','wavelength':%f,'amplitude':50,'gain':0}]",
                        spacing * (short_of ? 2.99 : 3.01));
        assert_near(peak_of(&world->ground, draw_tile(9 + short_of)), 0, 0);
        assert_near(peak_of(&world->ground, draw_tile(10 + short_of)), 48, 2);
        planet_destroy(world);
    }
}

static void heights_are_whole_steps_with_new_detail_at_every_level(void **state) {
    for (int index = 0; index < 4; index++) {
        const terrain *ground = sample_ground(index);
        for (int level = 1; level <= ground->max_level; level++) {
            arena *scratch = fresh_scratch();
            pd_tile parent = pd_face_to_tile(
                pd_direction_to_face(ground->shape.mapping, sample_planet(index)->relief.summit),
                level - 1);
            const double *coarse = heights_of(ground, parent, scratch);
            const double *fine = heights_of(ground, pd_tile_child(parent, 0), scratch);
            double step = pd_height_step(ground->shape, level + PD_TILE_DEPTH), change = 0;
            for (int k = 0; k < PD_TILE_SAMPLES; k++) {
                assert_true(fine[k] / step == floor(fine[k] / step));
                if (k % N % 2 == 0 && k / N % 2 == 0)
                    change = fmax(change, fabs(fine[k] - coarse[k / N / 2 * N + k % N / 2]));
            }
            assert_true(change > 2 * step);
        }
    }
}

// float32 steps by 1 mm at this height, which would leave every sample on a multiple of 8 steps.
static void high_ground_has_no_terraces(void **state) {
    planet *world = make_planet("'terrain':[{'type':'fbm','wavelength':8e6,'amplitude':20000,"
                                "'gain':0.55}]");
    const terrain *ground = &world->ground;
    pd_tile tile = pd_face_to_tile(pd_direction_to_face(PD_SPHERIFIED, world->relief.summit), 20);
    const double *h = heights_of(ground, tile, fresh_scratch());
    assert_true(h[0] > 8192);
    int residues[8] = {};
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        residues[(int64_t)(h[k] * 0x1p13) % 8]++;
    for (int k = 0; k < 8; k++)
        assert_near(residues[k], PD_TILE_SAMPLES / 8.0, PD_TILE_SAMPLES / 80.0);
    planet_destroy(world);
}

// At one spatial frequency, in cycles per sample, through a Hann window.
static double power_at(const double *h, double frequency, double angle) {
    double complex across[N], sum = 0;
    for (int k = 0; k < N; k++)
        across[k] =
            pow(sin(PD_PI * k / (N - 1)), 2) * cexp(2 * PD_PI * I * frequency * cos(angle) * k);
    for (int row = 0; row < N; row++) {
        double complex line = 0;
        for (int k = 0; k < N; k++)
            line += across[k] * (h[row * N + k] - h[PD_TILE_SAMPLES / 2]);
        sum += line * pow(sin(PD_PI * row / (N - 1)), 2) *
               cexp(2 * PD_PI * I * frequency * sin(angle) * row);
    }
    return pow(cabs(sum), 2);
}

// At a face's centre the grid is square, so any bias there is the method's own.
static void the_spectrum_is_isotropic_and_ends_below_nyquist(void **state) {
    enum { ANGLES = 8, SEEDS = 12, PROBES = 16 };
    double power[ANGLES] = {0}, total = 0, nyquist = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        planet *world = make_planet(
            "'seed':%d,'terrain':[{'type':'fbm','wavelength':8e6,'amplitude':80000}]", seed);
        for (int face = 0; face < PD_FACES; face += 2) {
            const double *h =
                heights_of(&world->ground, (pd_tile){face, 16, 1 << 15, 1 << 15}, fresh_scratch());
            for (int k = 0; k < ANGLES * PROBES / 2; k++) {
                double frequency = 0.06 + 0.02 * (k >> 3);
                double p =
                    power_at(h, frequency, PD_PI * (k % ANGLES) / ANGLES) * pow(frequency, 3.6);
                power[k % ANGLES] += p;
                total += p;
            }
            nyquist += power_at(h, 0.48, draw(0, PD_PI)) * pow(0.48, 3.6) * ANGLES * PROBES / 2;
        }
        planet_destroy(world);
    }
    for (int k = 0; k < ANGLES; k++)
        assert_near(power[k] * ANGLES / total, 1, 0.2);
    assert_at_most(nyquist / total, 0.15);
}

// Otherwise the ground would rise or sink as a client descends through the levels.
static void finer_ridges_keep_the_mean_height(void **state) {
    planet *world = make_planet("'terrain':[{'type':'ridged','wavelength':1e6,'amplitude':1e5}]");
    double drift = 0, change = 0;
    for (int face = 0; face < PD_FACES; face++) {
        arena *scratch = fresh_scratch();
        const double *coarse = heights_of(&world->ground, (pd_tile){face}, scratch);
        const double *fine = heights_of(&world->ground, (pd_tile){face, 1}, scratch);
        for (int k = 0; k < 128 * 128; k++) {
            double added = fine[(k / 128 * N + k % 128) * 2L] - coarse[k / 128 * N + k % 128];
            drift += added;
            change += fabs(added);
        }
    }
    assert_at_most(fabs(drift), 0.1 * change);
    planet_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_octave_appears_where_its_cell_spans_three_spacings),
        cmocka_unit_test(heights_are_whole_steps_with_new_detail_at_every_level),
        cmocka_unit_test(high_ground_has_no_terraces),
        cmocka_unit_test(the_spectrum_is_isotropic_and_ends_below_nyquist),
        cmocka_unit_test(finer_ridges_keep_the_mean_height),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
