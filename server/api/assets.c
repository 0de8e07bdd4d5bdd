// The routes below /v1/assets/{id}.
#include "server/store/assets.h"

#include <string.h>

#include "server/api/call.h"
#include "server/api/parameters.h"
#include "server/api/warnings.h"
#include "server/store/packs.h"

static bool describe(ff_call *call) {
    return ff_store_describe_asset(call->api->store, call->arguments[0], &call->reply,
                                   &call->error);
}

void ff_handle_get_asset(ff_call *call) {
    ff_call_run(call, FF_LANE_QUICK, describe, ff_call_reply);
}

static bool delete_asset(ff_call *call) {
    call->status = 204;
    return ff_store_delete_asset(call->api->store, call->arguments[0], &call->error);
}

static void on_asset_deleted(ff_call *call) {
    ff_queue_unload_asset(call->api->queue, call->arguments[0]);
    ff_call_reply(call);
}

void ff_handle_delete_asset(ff_call *call) {
    ff_call_run(call, FF_LANE_DISK, delete_asset, on_asset_deleted);
}

typedef struct {
    ff_picture_desc picture;
    const char *ignored;
} baking_query;

static const ff_field atlas_fields[] = {
    {"size", FF_AT(baking_query, picture.size), FF_INTEGER(FF_AT_LEAST(1)), "The side in pixels"},
    {"reflection_samples", FF_AT(baking_query, picture.reflection_samples),
     FF_INTEGER(FF_AT_LEAST(1)), "Samples for each texel of the blurred levels"},
    {"ambient_samples", FF_AT(baking_query, picture.ambient_samples), FF_INTEGER(FF_AT_LEAST(1)),
     "Samples for each texel of the diffuse section"},
    FF_URL_FIELDS(baking_query),
};
const ff_type ff_atlas_query = {FF_STRUCT(baking_query, atlas_fields), .name = "AtlasQuery",
                                .defaults =
                                    &(const baking_query){{FF_IMPORT_ATLAS, 512, 1024, 2048}}};

static const ff_field skybox_fields[] = {
    {"size", FF_AT(baking_query, picture.size), FF_INTEGER(FF_AT_LEAST(1)),
     "The side in pixels; by default a quarter of the source's width"},
    FF_URL_FIELDS(baking_query),
};
const ff_type ff_skybox_query = {FF_STRUCT(baking_query, skybox_fields), .name = "SkyboxQuery",
                                 .defaults = &(const baking_query){{FF_IMPORT_SKYBOX}}};

static bool find_face(const char *name, uint32_t *face, ff_error *error) {
    static const char *const names[] = {"px", "nx", "py", "ny", "pz", "nz"};
    for (*face = 0; *face < FF_COUNT(names); ++*face) {
        if (strcmp(names[*face], name) == 0) {
            return true;
        }
    }
    return ff_fail(error, FF_ERR_NOT_FOUND, "there is no face \"%s\": use px, nx, py, ny, pz or nz",
                   name);
}

// Makes the call's state a list of the asset's warnings.
static bool recall_warnings(ff_call *call) {
    ff_buffer text = {0};
    cJSON *description =
        ff_store_describe_asset(call->api->store, call->arguments[0], &text, &call->error)
            ? ff_json_parse(ff_buffer_bytes(&text), NULL, &call->error)
            : NULL;
    ff_buffer_free(&text);
    if (!description) {
        return false;
    }
    const cJSON *listed = ff_json_member(description, "warnings");
    const char **items = FF_NEW(&call->arena, const char *, cJSON_GetArraySize(listed));
    ff_names warnings = {items};
    bool copied = items != NULL;
    FF_JSON_EACH(warning, listed) {
        if (copied && cJSON_IsString(warning)) {
            items[warnings.count] = ff_arena_text(&call->arena, warning->valuestring);
            copied = items[warnings.count++] != NULL;
        }
    }
    cJSON_Delete(description);
    call->state = copied ? ff_arena_copy(&call->arena, &warnings, sizeof warnings) : NULL;
    return call->state || ff_fail_memory(&call->error);
}

static bool bake(ff_call *call) {
    ff_picture_desc picture = ((const baking_query *)call->query)->picture;
    picture.abandoned = &call->abandoned;
    const char *face = call->arguments[1];
    if ((face && !find_face(face, &picture.face, &call->error)) ||
        !ff_store_read_picture(call->api->store, call->arguments[0], &picture, &call->reply,
                               &call->error) ||
        !recall_warnings(call)) {
        return false;
    }
    call->type = "image/png";
    call->immutable = true;
    ff_call_tag(call, ff_buffer_bytes(&call->reply));
    return true;
}

static void send_baked(ff_call *call) {
    ff_add_warning_headers(call->exchange, NULL, *(const ff_names *)call->state);
    ff_call_reply(call);
}

void ff_handle_baked_picture(ff_call *call) {
    ff_call_run(call, FF_LANE_IMPORT, bake, send_baked);
}
