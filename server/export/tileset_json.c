// The JSON of a tileset, and the relative links in it.
#include "server/export/tileset_json.h"

#include "server/base/json_writer.h"

// These match the patterns of the routes.
static const struct {
    const char *name, *extension;
    bool has_tile, has_shell;
    const char *way_up; // from a tileset's URL to the parent of the planet's URL
} paths[] = {
    [CONTENT_MESH] = {.name = "mesh", .extension = "glb", .has_tile = true},
    [CONTENT_CHUNK] = {.name = "voxel", .extension = "glb", .has_tile = true, .has_shell = true},
    [CONTENT_PLANET_TILESET] = {.name = "tileset", .extension = "json", .way_up = "../"},
    [CONTENT_TILE_TILESET] = {.name = "tileset",
                              .extension = "json",
                              .has_tile = true,
                              .way_up = "../../../../../"},
    [CONTENT_CHUNK_TILESET] = {.name = "tileset",
                               .extension = "json",
                               .has_tile = true,
                               .has_shell = true,
                               .way_up = "../../../../../../"},
};

void tileset_content_path(tileset_content content, const char *query, buffer *out) {
    buffer_text(out, paths[content.kind].name);
    if (paths[content.kind].has_tile)
        buffer_format(out, "/" PD_TILE_FORMAT, PD_TILE_FIELDS(content.at.tile));
    if (paths[content.kind].has_shell)
        buffer_format(out, "/%d", content.at.shell);
    buffer_format(out, ".%s%s", paths[content.kind].extension, query);
}

// A link is `way_up`, `folder`, a slash, the content's path and `query`. None needs escaping.
typedef struct {
    const char *way_up, *folder, *query;
} link_format;

static void write_content(json_writer *json, tileset_content content, const link_format *links) {
    json_begin_object(json, "content");
    json_raw(&json->text, "uri", "\"%s%s/", links->way_up, links->folder);
    tileset_content_path(content, links->query, &json->text);
    buffer_text(&json->text, "\"");
    json_end(json);
}

// 3D Tiles forbids an empty list of children.
static void write_node(json_writer *json, tileset_node *node, bool is_root,
                       const link_format *links) {
    json_begin_object(json, is_root ? "root" : nullptr);
    json_begin_object(json, "boundingVolume");
    json_box(&json->text, "box", &node->box);
    json_end(json);
    json_decimal(&json->text, "geometricError", node->error);
    if (is_root)
        json_text(&json->text, "refine", "REPLACE");
    if (node->content.kind != CONTENT_NONE)
        write_content(json, node->content, links);
    if (node->descendants > 0 && !node->pruned) {
        json_begin_array(json, "children");
        for (tileset_node *child = node + 1; child < tileset_subtree_end(node);
             child = tileset_subtree_end(child))
            write_node(json, child, false, links);
        json_end(json);
    }
    json_end(json);
}

static void write_ellipsoid(json_writer *json, const planet *world) {
    pd_shape shape = world->ground.shape;
    json_raw(&json->text, "extensionsUsed", "[\"3DTILES_ellipsoid\"]");
    json_begin_object(json, "extensions");
    json_begin_object(json, "3DTILES_ellipsoid");
    json_text(&json->text, "body", world->definition->id);
    json_vec3(&json->text, "radii", (pd_vec3){shape.radius, shape.radius, shape.polar_radius});
    json_end(json);
    json_end(json);
}

static void write_tileset(const tileset_tree *tree, link_format links, buffer *out) {
    json_writer json = {};
    json_begin_object(&json, nullptr);
    json_raw(&json.text, "asset", "{\"version\":\"1.1\"}");
    json_decimal(&json.text, "geometricError", tree->root->error);
    if (tree->kind == CONTENT_PLANET_TILESET)
        write_ellipsoid(&json, tree->world);
    write_node(&json, tree->root, true, &links);
    json_end(&json);
    buffer_append(out, json.text.bytes, json.text.size);
    buffer_text(out, "\n");
    deallocate(json.text.bytes);
}

void tileset_write_for_daemon(const tileset_tree *tree, const char *query, buffer *out) {
    const planet_definition *definition = tree->world->definition;
    buffer folder = {};
    buffer_format(&folder, "%s@%s", definition->id, definition->version);
    write_tileset(tree,
                  (link_format){.way_up = paths[tree->kind].way_up,
                                .folder = (char *)folder.bytes,
                                .query = query},
                  out);
    deallocate(folder.bytes);
}

void tileset_write_for_folder(const tileset_tree *tree, const char *folder, buffer *out) {
    const char *way_up = tree->kind == CONTENT_PLANET_TILESET ? "" : paths[tree->kind].way_up;
    write_tileset(tree, (link_format){.way_up = way_up, .folder = folder, .query = ""}, out);
}
