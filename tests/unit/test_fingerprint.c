// Which revisions enter a planet's version.
#include "tests/unit/support.h"

#include "server/api/call.h"
#include "server/definition/fingerprint.h"
#include "server/terrain/planet/layer_types.h"

#include <string.h>

// Of a definition that has one layer.
static uint64_t fingerprint_of(const layer_type *type, const producer_revision *producers) {
    planet_definition *definition = definition_create();
    definition_add_layer(definition, type);
    uint64_t hash = definition_fingerprint(definition, producers);
    definition_release(definition);
    return hash;
}

static const producer_revision *producer_named(const char *name, size_t length) {
    for (const producer_revision *row = producer_revisions; row->name; row++)
        if (strlen(row->name) == length && strncmp(row->name, name, length) == 0)
            return row;
    return nullptr;
}

static bool is_counted(const char *producer_name, const char *layer_name) {
    const layer_type *type = layer_type_named(layer_name);
    producer_revision rows[] = {*producer_named(producer_name, strlen(producer_name)), {0}};
    uint64_t before = fingerprint_of(type, rows);
    rows->revision++;
    return fingerprint_of(type, rows) != before;
}

static void every_layer_has_a_revision_that_counts(void **state) {
    for (const layer_type *const *type = layer_types; *type; type++) {
        assert_true((*type)->revision > 0);
        layer_type raised = **type;
        raised.revision++;
        assert_int_not_equal(fingerprint_of(&raised, producer_revisions),
                             fingerprint_of(*type, producer_revisions));
    }
}

static void every_route_of_a_planet_has_a_revision(void **state) {
    for (const route *row = routes; row->pattern; row++) {
        const char *path = *row->pattern ? row->pattern : row->name;
        if (*path != '/' && !producer_named(path, strcspn(path, "/.")))
            fail_msg("producer_revisions has no row for %s", path);
    }
}

static void a_producer_counts_only_where_it_can_be_used(void **state) {
    assert_true(is_counted("mesh", "fbm"));
    assert_true(is_counted("voxel", "caves"));
    assert_false(is_counted("voxel", "fbm"));
    assert_true(is_counted("regions", "plates"));
    assert_true(is_counted("regions", "rivers"));
    assert_true(is_counted("regions", "valleys"));
    assert_true(is_counted("rivers", "valleys"));
    assert_false(is_counted("rivers", "plates"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layer_has_a_revision_that_counts),
        cmocka_unit_test(every_route_of_a_planet_has_a_revision),
        cmocka_unit_test(a_producer_counts_only_where_it_can_be_used),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
