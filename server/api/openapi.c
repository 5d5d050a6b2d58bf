// Serves the OpenAPI document, made from the route table, and the JSON Schema of the config.
#include "common/version.h"
#include "server/api/call.h"
#include "server/base/json_writer.h"
#include "server/config/schema.h"

#define PROBLEM "{\"$ref\":\"#/components/responses/problem\"}"

static void write_path_parameters(const route *row, buffer *out) {
    if (*row->pattern != '/')
        json_raw(
            out, nullptr,
            "{\"name\":\"planet\",\"in\":\"path\",\"required\":true,\"description\":\"An id, or "
            "id@version for immutable answers\",\"schema\":{\"type\":\"string\"}}");
    for (const char *name = row->pattern; (name = strchr(name, '{')); name++)
        json_raw(out, nullptr,
                 "{\"name\":\"%.*s\",\"in\":\"path\",\"required\":true,\"schema\":{\"type\":"
                 "\"integer\"}}",
                 (int)strcspn(name + 1, "}"), name + 1);
}

static void write_query_parameters(const setting *known, buffer *out) {
    for (const setting *p = known; p->name; p++) {
        json_raw(out, nullptr, "{\"name\":\"%s\",\"in\":\"query\",\"required\":%s", p->name,
                 p->required ? "true" : "false");
        schema_of_setting(p, "schema", out);
        json_close(out, '}');
    }
}

static void write_operation(const route *row, buffer *out) {
    json_open(out, row->flags & ROUTE_POST ? "post" : "get", '{');
    if (row->flags & ROUTE_OPEN)
        json_raw(out, "security", "[]");
    json_open(out, "parameters", '[');
    write_path_parameters(row, out);
    if (row->parameters)
        write_query_parameters(row->parameters, out);
    json_close(out, ']');
    if (row->flags & ROUTE_POST)
        json_raw(out, "requestBody", "{\"required\":true,\"content\":{\"%s\":{}}}",
                 row->flags & ROUTE_BATCH ? "text/plain" : "application/json");
    json_raw(
        out, "responses",
        "{\"200\":{\"description\":\"The resource\",\"content\":{\"%s\":{}}},\"default\":" PROBLEM
        "}}",
        row->media_type);
}

static void write_components(buffer *out) {
    json_raw(out, "components",
             "{\"securitySchemes\":{\"bearer\":{\"type\":\"http\",\"scheme\":\"bearer\"},"
             "\"key\":{\"type\":\"apiKey\",\"in\":\"query\",\"name\":\"key\"}},"
             "\"responses\":{\"problem\":{\"description\":\"An error, as in RFC 9457\",\"content\":"
             "{\"application/problem+json\":{\"schema\":{\"type\":\"object\",\"required\":"
             "[\"status\",\"detail\"],\"properties\":{\"status\":{\"type\":\"integer\"},"
             "\"title\":{\"type\":\"string\"},\"detail\":{\"type\":\"string\"}}}}}}}}");
}

// The rows for one path's methods are next to each other in the table, and share one object here.
produce_result produce_openapi(resource *r, arena *scratch, buffer *out, problem *why) {
    const char *root = api_call_of(r)->service->settings->public_url;
    buffer_text(
        out, "{\"openapi\":\"3.1.0\",\"info\":{\"title\":\"planetd\",\"version\":\"" PLANETD_VERSION
             "\"}");
    json_raw(out, "servers", "[{");
    json_string(out, "url", "%s", *root ? root : ".");
    buffer_text(out, "}]");
    json_raw(out, "security", "[%s{\"bearer\":[]},{\"key\":[]}]",
             catalog_has_keys(api_call_of(r)->service->planets) ? "" : "{},");
    write_components(out);
    json_open(out, "paths", '{');
    for (const route *row = routes; row->pattern; row++) {
        if (row == routes || strcmp(row[-1].pattern, row->pattern) != 0)
            json_raw(out, nullptr, "\"%s%s%s\":{",
                     *row->pattern == '/' ? "" : PLANETS_PATH "/{planet}",
                     *row->pattern && *row->pattern != '/' ? "/" : "", row->pattern);
        write_operation(row, out);
        if (!row[1].pattern || strcmp(row[1].pattern, row->pattern) != 0)
            json_close(out, '}');
    }
    buffer_text(out, "}}\n");
    return PRODUCE_DONE;
}

produce_result produce_config_schema(resource *r, arena *scratch, buffer *out, problem *why) {
    schema_of_config(out);
    return PRODUCE_DONE;
}
