// The generator as a game would use it: through its one header and its archive.
#include "server/generator/generator.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

// The linker sends the library's allocations here. The one that counts this down to 0 fails.
static long allocations_left;

static bool next_allocation_fails(void) {
    if (allocations_left == 0)
        return false;
    return --allocations_left == 0;
}

// The linker chooses these names, and must see them.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage)
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        return next_allocation_fails() ? nullptr : __real_##name arguments;                        \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *block, size_t size), (block, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage)

// The library has functions of these names inside it. They must not collide with a game's.
int allocate, paint, synthesise, pd_tile_child;

static const char small_planet[] =
    "{\"id\":\"small\",\"radius\":3000,\"sea_level\":0,\"max_level\":2,\"regions\":{\"count\":1000}"
    ","
    "\"terrain\":[{\"type\":\"plates\"},{\"type\":\"rivers\"},{\"type\":\"caves\"}]}";

static const char valley_planet[] =
    "{\"id\":\"valleys\",\"radius\":3000,\"sea_level\":0,\"max_level\":2,"
    "\"terrain\":[{\"type\":\"plates\"},{\"type\":\"valleys\"}]}";

static pd_planet *prepare(const char *json, pd_error *error) {
    pd_definition *definition = pd_definition_parse(json, strlen(json), "", error);
    pd_planet *prepared = definition ? pd_planet_prepare(definition, error) : nullptr;
    pd_definition_release(definition);
    return prepared;
}

// `bytes` is null on failure.
typedef struct {
    const char *media_type;
    char *bytes;
    size_t size;
} answer;

static answer make(const pd_planet *prepared, pd_request request, pd_error *error) {
    answer made = {};
    pd_scratch *scratch = pd_scratch_create(error);
    pd_job *job = scratch ? pd_job_create(prepared, &request, error) : nullptr;
    pd_progress progress = job ? PD_MORE : PD_FAILED;
    while (progress == PD_MORE)
        progress = pd_job_step(job, scratch, error);
    if (progress == PD_DONE) {
        made.media_type = pd_job_media_type(job);
        made.bytes = pd_job_take_result(job, &made.size);
    }
    pd_job_release(job);
    pd_scratch_release(scratch);
    return made;
}

static int prepare_small_planet(void **state) {
    *state = prepare(small_planet, &(pd_error){});
    return !*state;
}

static int release_small_planet(void **state) {
    pd_planet_release(*state);
    return 0;
}

static void a_definition_has_its_version_before_it_is_prepared(void **state) {
    const char *bare = "{\"id\":\"a\"}", *spelled = "{\"seed\":0,\"id\":\"b\",\"radius\":6371000}";
    pd_error error;
    pd_definition *a = pd_definition_parse(bare, strlen(bare), "", &error);
    pd_definition *b = pd_definition_parse(spelled, strlen(spelled), "", &error);
    assert_string_equal(pd_definition_id(a), "a");
    assert_int_equal(strlen(pd_definition_version(a)), 16);
    assert_string_equal(pd_definition_version(a), pd_definition_version(b));
    pd_definition_release(a);
    pd_definition_release(b);
}

static void a_job_makes_what_its_path_names(void **state) {
    pd_error error;
    answer heights = make(*state, (pd_request){.path = "height/0/1/1/0.f32"}, &error);
    assert_int_equal(heights.size, sizeof(float[257][257]));
    free(heights.bytes);

    const char body[] = "{\"points\":[]}", start[] = "{\"heights\":[]";
    answer samples = make(
        *state, (pd_request){.path = "sample", .body = body, .body_size = strlen(body)}, &error);
    assert_memory_equal(samples.bytes, start, strlen(start));
    assert_string_equal(samples.media_type, "application/json");
    free(samples.bytes);
}

static void bad_input_is_reported_with_its_cause(void **state) {
    pd_error error;
    assert_null(prepare("{\"id\":\"a\",\"radius\":1}", &error));
    assert_int_equal(error.status, 400);
    assert_memory_equal(error.detail, "radius: ", strlen("radius: "));
    assert_null(make(*state, (pd_request){.path = "height/0/3/0/0.f32"}, &error).bytes);
    assert_int_equal(error.status, 404);
    assert_string_equal(error.detail, "level must be a whole number from 0 to 2 here, not \"3\"");
}

static bool always(void *context) {
    return true;
}

static void a_long_job_stops_when_it_is_cancelled(void **state) {
    pd_error error;
    // The first stops within its one step, and the second between two.
    const char *paths[] = {"map/color.png?width=8192", "regions.geojson"};
    pd_planet *large =
        prepare("{\"id\":\"a\",\"regions\":{\"count\":100000},\"terrain\":[{\"type\":\"plates\"}]}",
                &error);
    for (int k = 0; k < COUNT_OF(paths); k++) {
        assert_null(
            make(large, (pd_request){.path = paths[k], .is_cancelled = always}, &error).bytes);
        assert_string_equal(error.detail, "the request was cancelled");
    }
    pd_planet_release(large);
}

static bool ran_out_of_memory(const pd_error *error) {
    bool failed = allocations_left == 0;
    allocations_left = 0;
    if (failed) {
        assert_int_equal(error->status, 503);
        assert_non_null(strstr(error->detail, "memory"));
    }
    return failed;
}

// In the tests below, LeakSanitizer also shows that a failure leaves nothing behind.

static void fail_each_allocation(const char *json) {
    for (long failing = 1;; failing++) {
        pd_error error = {};
        allocations_left = failing;
        pd_planet *prepared = prepare(json, &error);
        bool failed = ran_out_of_memory(&error);
        assert_int_equal(!prepared, failed);
        pd_planet_release(prepared);
        if (!failed) {
            assert_true(failing > 1);
            return;
        }
    }
}

static void each_allocation_of_a_planet_may_fail(void **state) {
    fail_each_allocation(small_planet);
    fail_each_allocation(valley_planet);
}

static int lowest_free_descriptor(void) {
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

static void running_out_of_memory_closes_a_heightmap(void **state) {
    pd_error error;
    answer map = make(*state, (pd_request){.path = "map/height.png?width=64"}, &error);
    int file = creat("build/generator-map.png", 0644);
    assert_int_equal(write(file, map.bytes, map.size), map.size);
    close(file);
    free(map.bytes);
    int before = lowest_free_descriptor();
    fail_each_allocation("{\"id\":\"a\",\"max_level\":0,\"terrain\":[{\"type\":\"heightmap\","
                         "\"path\":\"build/generator-map.png\"}]}");
    assert_int_equal(lowest_free_descriptor(), before);
}

// Fails each allocation of a job in turn, and returns the answer of the run in which none fails.
static answer make_despite_failures(const pd_planet *prepared, pd_request request) {
    for (long failing = 1;; failing++) {
        pd_error error = {};
        allocations_left = failing;
        answer made = make(prepared, request, &error);
        bool failed = ran_out_of_memory(&error);
        assert_int_equal(!made.bytes, failed);
        if (!failed)
            return made;
    }
}

static void each_allocation_of_a_job_may_fail(void **state) {
    const char points[] = "{\"points\":[[1,2],[3,4]]}";
    const char rays[] = "{\"rays\":[{\"origin\":[9000,0,0],\"direction\":[-1,0,0]}]}";
    const pd_request requests[] = {
        {.path = "height/0/0/0/0.ptile"},
        {.path = "color/0/0/0/0.png"},
        {.path = "mesh/0/0/0/0.glb?compression=meshopt"},
        {.path = "voxel/0/0/0/0/0.glb"},
        {.path = "tile/0/0/0/0.json"},
        {.path = "tileset.json"},
        {.path = "select?lat=0&lon=0&alt=9000"},
        {.path = "rivers.geojson"},
        {.path = "globe.glb?detail=1&width=16"},
        {.path = "globe.json?base=voronoi&detail=20"},
        {.path = "patch/mesh.glb?lat=0&lon=0&samples=9"},
        {.path = "sample", .body = points, .body_size = strlen(points)},
        {.path = "raycast", .body = rays, .body_size = strlen(rays)},
    };
    for (int k = 0; k < COUNT_OF(requests); k++)
        free(make_despite_failures(*state, requests[k]).bytes);
}

// A thread keeps its part of the valleys' network between jobs, also when one stops part-way.
static void a_job_that_fails_leaves_the_valleys_as_they_were(void **state) {
    const char *paths[] = {"height/0/2/1/1.f32", "color/3/0/0/0.png", "streams/2/1/0/0.geojson",
                           "rivers.geojson", "tileset.json"};
    pd_error error;
    pd_planet *troubled = prepare(valley_planet, &error), *calm = prepare(valley_planet, &error);
    for (int k = 0; k < COUNT_OF(paths); k++) {
        pd_request request = {.path = paths[k]};
        answer found = make_despite_failures(troubled, request);
        answer expected = make(calm, request, &error);
        assert_int_equal(found.size, expected.size);
        assert_memory_equal(found.bytes, expected.bytes, expected.size);
        free(found.bytes);
        free(expected.bytes);
    }
    pd_planet_release(troubled);
    pd_planet_release(calm);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_definition_has_its_version_before_it_is_prepared),
        cmocka_unit_test(a_job_makes_what_its_path_names),
        cmocka_unit_test(bad_input_is_reported_with_its_cause),
        cmocka_unit_test(a_long_job_stops_when_it_is_cancelled),
        cmocka_unit_test(each_allocation_of_a_planet_may_fail),
        cmocka_unit_test(running_out_of_memory_closes_a_heightmap),
        cmocka_unit_test(each_allocation_of_a_job_may_fail),
        cmocka_unit_test(a_job_that_fails_leaves_the_valleys_as_they_were),
    };
    return cmocka_run_group_tests(tests, prepare_small_planet, release_small_planet);
}
