// The OpenAPI document and the JSON Schemas, from the route table and the field tables.
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "protocol/base/embedded.h"
#include "protocol/document/types.h"
#include "protocol/fields/schema.h"
#include "server/api/call.h"

enum { NAME_SIZE = 128 };

extern const ff_embedded ff_reply_schemas[];

static void write_reference(ff_json_writer *json, const char *key, const char *format, ...)
    FF_PRINTF(3);

static void write_reference(ff_json_writer *json, const char *key, const char *format, ...) {
    char target[NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(target, sizeof target, format, arguments);
    va_end(arguments);
    ff_json_begin_object(json, key);
    ff_json_string(json, "$ref", target);
    ff_json_end_object(json);
}

static void write_content(ff_json_writer *json, ff_route_content content) {
    char types[2 * NAME_SIZE];
    snprintf(types, sizeof types, "%s", content.types);
    ff_json_begin_object(json, "content");
    for (char *rest = types, *type; (type = strsep(&rest, " "));) {
        ff_json_begin_object(json, type);
        if (content.schema) {
            write_reference(json, "schema", "#/components/schemas/%s", content.schema);
        }
        ff_json_end_object(json);
    }
    ff_json_end_object(json);
}

static void begin_parameter(ff_json_writer *json, const char *name, const char *place) {
    ff_json_begin_object(json, NULL);
    ff_json_string(json, "name", name);
    ff_json_string(json, "in", place);
}

static void write_text_parameter(ff_json_writer *json, const char *name, const char *place) {
    begin_parameter(json, name, place);
    ff_json_bool(json, "required", strcmp(place, "path") == 0);
    ff_json_raw(json, "schema", "{\"type\":\"string\"}");
    ff_json_end_object(json);
}

static void write_parameters(ff_json_writer *json, const ff_route *route) {
    ff_json_begin_array(json, "parameters");
    for (const char *at = route->path; (at = strchr(at, '{')); at++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(at + 1, "}"), at + 1);
        write_text_parameter(json, name, "path");
    }
    for (size_t i = 0; route->query && i < route->query->count; i++) {
        const ff_field *field = &route->query->fields[i];
        begin_parameter(json, field->key, "query");
        ff_json_string(json, "description", field->help);
        write_reference(json, "schema", "#/components/schemas/%s/properties/%s", route->query->name,
                        field->key);
        ff_json_end_object(json);
    }
    if (route->flags & FF_ROUTE_CONDITIONAL) {
        write_text_parameter(json, "If-Match", "header");
        write_text_parameter(json, "If-None-Match", "header");
    }
    ff_json_end_array(json);
}

static void write_response(ff_json_writer *json, const char *status, const char *description,
                           ff_route_content content) {
    ff_json_begin_object(json, status);
    ff_json_string(json, "description", description);
    if (content.types) {
        write_content(json, content);
    }
    ff_json_end_object(json);
}

static void write_operation(ff_json_writer *json, const ff_route *route) {
    char method[sizeof "delete"] = {0};
    for (size_t i = 0; route->method[i]; i++) {
        method[i] = (char)tolower((unsigned char)route->method[i]);
    }
    ff_json_begin_object(json, method);
    ff_json_string(json, "operationId", route->operation);
    ff_json_string(json, "summary", route->summary);
    if (route->role == FF_ROLE_NONE) {
        ff_json_raw(json, "security", "[]");
    }
    write_parameters(json, route);
    if (route->body.types) {
        ff_json_begin_object(json, "requestBody");
        ff_json_bool(json, "required", true);
        write_content(json, route->body);
        ff_json_end_object(json);
    }
    ff_json_begin_object(json, "responses");
    bool upgrades = route->handle == ff_handle_stream;
    const char *status = upgrades ? "101" : route->reply.types ? "200" : "204";
    write_response(json, status, upgrades ? "The socket is open" : "Done", route->reply);
    if (route->flags & FF_ROUTE_CREATES) {
        write_response(json, "201", "Created", route->reply);
    }
    write_response(json, "default", "Refused or failed",
                   (ff_route_content){"application/problem+json", "Problem"});
    ff_json_end_object(json);
    ff_json_end_object(json);
}

// The routes of one path follow each other in the table.
static void write_paths(ff_json_writer *json) {
    ff_json_begin_object(json, "paths");
    for (const ff_route *route = ff_routes; route < ff_routes + ff_route_count;) {
        const char *path = route->path;
        ff_json_begin_object(json, path);
        for (; route < ff_routes + ff_route_count && strcmp(route->path, path) == 0; route++) {
            write_operation(json, route);
        }
        ff_json_end_object(json);
    }
    ff_json_end_object(json);
}

static void write_error_codes(ff_json_writer *json) {
    ff_json_begin_object(json, "ErrorCode");
    ff_json_string(json, "type", "string");
    ff_json_begin_array(json, "enum");
    for (ff_code code = FF_OK + 1; code < FF_ERROR_COUNT; code++) {
        ff_json_string(json, NULL, ff_code_name(code));
    }
    ff_json_end_array(json);
    ff_json_end_object(json);
}

static void write_components(ff_json_writer *json, const cJSON *replies) {
    static const ff_type *const types[] = {&ff_request_type,     &ff_stream_type, &ff_scene_type,
                                           &ff_scene_patch_type, &ff_drake_form,  &ff_upload_query,
                                           &ff_page_query,       &ff_atlas_query, &ff_skybox_query,
                                           &ff_picture_query,    &ff_batch_type};
    ff_json_begin_object(json, "components");
    ff_json_raw(json, "securitySchemes", "{\"token\":{\"type\":\"http\",\"scheme\":\"bearer\"}}");
    ff_json_begin_object(json, "schemas");
    ff_schema_write_components(json, types, FF_COUNT(types));
    FF_JSON_EACH(schema, replies) {
        ff_json_value(json, schema->string, schema);
    }
    write_error_codes(json);
    ff_json_end_object(json);
    ff_json_end_object(json);
}

static bool write_openapi(ff_call *call) {
    cJSON *replies = ff_json_parse(ff_reply_schemas[0].bytes, NULL, &call->error);
    if (!replies) {
        return false;
    }
    ff_json_writer json = {&call->reply};
    ff_json_begin_object(&json, NULL);
    ff_json_string(&json, "openapi", "3.1.0");
    ff_json_raw(&json, "info",
                "{\"title\":\"farframe\",\"version\":\"" FF_VERSION "\","
                "\"summary\":\"Renders scenes to colour, depth and ids\","
                "\"license\":{\"name\":\"MIT\",\"identifier\":\"MIT\"}}");
    ff_json_raw(&json, "servers", "[{\"url\":\"/\"}]");
    ff_json_raw(&json, "security", "[{\"token\":[]},{}]");
    write_paths(&json);
    write_components(&json, replies);
    ff_json_end_object(&json);
    cJSON_Delete(replies);
    ff_call_tag(call, ff_buffer_bytes(&call->reply));
    return true;
}

void ff_handle_openapi(ff_call *call) {
    ff_call_run(call, FF_LANE_QUICK, write_openapi, ff_call_reply);
}

static bool write_schema(ff_call *call) {
    ff_schema_write(&(ff_json_writer){&call->reply}, call->state);
    call->type = "application/schema+json";
    ff_call_tag(call, ff_buffer_bytes(&call->reply));
    return true;
}

static void reply_with_schema(ff_call *call, const ff_type *type) {
    call->state = (void *)type;
    ff_call_run(call, FF_LANE_QUICK, write_schema, ff_call_reply);
}

void ff_handle_scene_schema(ff_call *call) {
    reply_with_schema(call, &ff_scene_type);
}

void ff_handle_request_schema(ff_call *call) {
    reply_with_schema(call, &ff_request_type);
}
