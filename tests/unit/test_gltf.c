// The JSON writer, and glTF scenes that have more than ground and water.
#include "tests/unit/support.h"

#include "server/base/json_writer.h"
#include "server/encode/gltf.h"

enum { GLB_JSON_SIZE_OFFSET = 12, GLB_JSON_OFFSET = 20 };

static void writer_closes_what_it_opened(void **state) {
    json_writer inner = {0}, json = {};
    json_begin_array(&inner, nullptr);
    json_text(&inner.text, nullptr, "a\"\\\n[");
    json_bool(&inner.text, nullptr, false);
    json_end(&inner);

    json_begin_object(&json, nullptr);
    json_begin_array(&json, "list");
    json_begin_object(&json, nullptr);
    json_end(&json);
    json_embed(&json, nullptr, &inner);
    json_end(&json);
    json_bool(&json.text, "last", true);
    json_end(&json);

    buffer_append(&json.text, "", 1);
    assert_string_equal(json.text.bytes, "{\"list\":[{},[\"a\\\"\\\\?[\",false]],\"last\":true}");
    deallocate(inner.text.bytes);
    deallocate(json.text.bytes);
}

static mesh unit_square(arena *scratch) {
    mesh square =
        mesh_take(MESH_GROUND, (mesh_capacity){.vertices = 4, .indices = QUAD_INDICES}, scratch);
    const pd_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    for (int k = 0; k < COUNT_OF(corners); k++) {
        vec3_to_floats(corners[k], square.positions[square.vertex_count++]);
        mesh_set_normal(&square, k, (pd_vec3){0, 0, 1});
    }
    mesh_add_quad(&square, 0, 1, 2, 3);
    return square;
}

static void assert_member(const cJSON *object, const char *key, const char *expected) {
    char *text = cJSON_PrintUnformatted(cJSON_GetObjectItem(object, key));
    assert_non_null(text);
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    assert_string_equal(text, expected);
    cJSON_free(text);
}

static void any_list_of_nodes_is_encoded(void **state) {
    arena *scratch = fresh_scratch();
    mesh square = unit_square(scratch);
    const gltf_material materials[] = {{.name = "bark", .roughness = 1, .specular = 1},
                                       {.name = "leaves", .roughness = 0.5, .specular = 1}};
    const gltf_primitive primitives[] = {{.triangles = &square, .material = &materials[1]},
                                         {.triangles = &square, .material = &materials[0]}};
    const gltf_node nodes[] = {
        {.name = "tree", .primitives = primitives, .primitive_count = 2},
        {.name = "marker"},
        {.name = "bush", .origin = {0, 0, 7}, .primitives = primitives, .primitive_count = 1},
    };
    gltf_scene scene = {.nodes = nodes,
                        .node_count = COUNT_OF(nodes),
                        .materials = materials,
                        .material_count = COUNT_OF(materials)};
    buffer file = {};
    gltf_encode(&scene, false, &file, scratch);

    uint32_t size;
    memcpy(&size, file.bytes + GLB_JSON_SIZE_OFFSET, sizeof size);
    cJSON *root = cJSON_ParseWithLength((char *)file.bytes + GLB_JSON_OFFSET, size);
    assert_member(root, "scenes", "[{'nodes':[0,1,2]}]");
    assert_member(root, "nodes",
                  "[{'name':'tree','mesh':0,'translation':[0,0,0]},{'name':'marker'},"
                  "{'name':'bush','mesh':1,'translation':[0,7,0]}]");
    assert_member(
        root, "meshes",
        "[{'primitives':[{'material':1,'attributes':{'POSITION':0,'NORMAL':1},'indices':2},"
        "{'material':0,'attributes':{'POSITION':3,'NORMAL':4},'indices':5}]},"
        "{'primitives':[{'material':1,'attributes':{'POSITION':6,'NORMAL':7},'indices':8}]}]");
    assert_member(
        root, "materials",
        "[{'name':'bark','pbrMetallicRoughness':{'metallicFactor':0,'roughnessFactor':1}},"
        "{'name':'leaves','pbrMetallicRoughness':{'metallicFactor':0,'roughnessFactor':0.5}}]");
    assert_null(cJSON_GetObjectItem(root, "extensionsUsed"));
    cJSON_Delete(root);
    deallocate(file.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writer_closes_what_it_opened),
        cmocka_unit_test(any_list_of_nodes_is_encoded),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
