// The route table: dispatch, access, metrics and the OpenAPI document all follow from it.
#pragma once

#include "protocol/fields/type.h"
#include "server/api/access.h"

typedef struct ff_call ff_call;

enum { FF_PATH_ARGUMENTS = 2 };

typedef enum {
    FF_ROUTE_PROBE = 1,       // answered even when the daemon is full or draining
    FF_ROUTE_SIGNED = 2,      // a signature may stand in for the token
    FF_ROUTE_LATE_TOKEN = 4,  // the token may follow in a message
    FF_ROUTE_CONDITIONAL = 8, // honours If-Match and If-None-Match
    FF_ROUTE_CREATES = 16,    // answers 201 for something new
    FF_ROUTE_BASIC = 32 // the token may be the password in the URL, for clients that set no headers
} ff_route_flag;

// For the OpenAPI document.
typedef struct {
    const char *types;  // media types, separated by spaces; NULL: no content
    const char *schema; // a component's name, or NULL
} ff_route_content;

typedef struct {
    const char *method; // GET serves HEAD as well
    const char *path;   // {name} stands for the text up to the next literal
    const char *operation;
    ff_role role;
    void (*handle)(ff_call *call);
    const char *summary;
    unsigned flags;
    const ff_type *query; // NULL: the query is ignored
    ff_route_content body, reply;
} ff_route;

extern const ff_route ff_routes[];
extern const size_t ff_route_count;

// Whether the path fits the route's, and if so the text of its arguments.
bool ff_route_matches(const ff_route *route, const char *path,
                      ff_bytes arguments[FF_PATH_ARGUMENTS]);

// The handlers, each of which finishes its call sooner or later, and their queries.
void ff_handle_upload(ff_call *call);
void ff_handle_list_assets(ff_call *call);
void ff_handle_get_asset(ff_call *call);
void ff_handle_delete_asset(ff_call *call);
void ff_handle_baked_picture(ff_call *call);
void ff_handle_list_scenes(ff_call *call);
void ff_handle_get_scene(ff_call *call);
void ff_handle_get_numbered_scene(ff_call *call);
void ff_handle_write_scene(ff_call *call);
void ff_handle_delete_scene(ff_call *call);
void ff_handle_render(ff_call *call);
void ff_handle_batch(ff_call *call);
void ff_handle_picture(ff_call *call);
void ff_handle_stream(ff_call *call);
void ff_handle_drake(ff_call *call);
void ff_handle_info(ff_call *call);
void ff_handle_health(ff_call *call);
void ff_handle_readiness(ff_call *call);
void ff_handle_metrics(ff_call *call);
void ff_handle_openapi(ff_call *call);
void ff_handle_scene_schema(ff_call *call);
void ff_handle_request_schema(ff_call *call);
void ff_handle_viewer(ff_call *call);

extern const ff_type ff_upload_query, ff_page_query, ff_atlas_query, ff_skybox_query,
    ff_picture_query, ff_drake_form;
