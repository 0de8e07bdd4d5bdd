// GET /v1/render: a query becomes a render request, and its digest the ETag.
#include <stdio.h>
#include <string.h>

#include "protocol/document/types.h"
#include "protocol/fields/color_words.h"
#include "server/api/parameters.h"
#include "server/api/picture_cache.h"
#include "server/store/assets.h"
#include "server/system/io.h"

typedef struct {
    const char *asset, *scene, *request;
    ff_maybe_uint32 width, height;
    ff_maybe_double azimuth, elevation, margin;
    bool ground_shadow, ground_shadow_given;
    const char *variant, *fit, *quality, *background, *format;
    const char *ignored;
} picture_query;

static const ff_field query_fields[] = {
    {"asset", FF_AT(picture_query, asset), &ff_text_type, "The id of a model to show on its own",
     .forms = FF_FORM(0, 0)},
    {"scene", FF_AT(picture_query, scene), &ff_text_type, "The name of a stored scene",
     .forms = FF_FORM(0, 1)},
    {"variant", FF_AT(picture_query, variant), &ff_text_type,
     "One of the asset's material variants", .forms = FF_FORM(0, 0)},
    {"request", FF_AT(picture_query, request), &ff_text_type,
     "A render request as JSON; the other parameters are merged over it"},
    {"width", FF_MAYBE(picture_query, width), FF_INTEGER(FF_AT_LEAST(1)), "In pixels"},
    {"height", FF_MAYBE(picture_query, height), FF_INTEGER(FF_AT_LEAST(1)), "In pixels"},
    {"azimuth", FF_MAYBE(picture_query, azimuth), &ff_double_type, "Degrees; 0 is on +Z, 90 on +X"},
    {"elevation", FF_MAYBE(picture_query, elevation), &ff_double_type, "Degrees above the horizon"},
    {"fit", FF_AT(picture_query, fit), &ff_text_type,
     "tight centres the silhouette and fills the frame"},
    {"margin", FF_MAYBE(picture_query, margin), &ff_double_type,
     "The share of the frame that a tight fit leaves free on each side"},
    {"quality", FF_AT(picture_query, quality), &ff_text_type, "default, best or traced"},
    {"ground_shadow", FF_FLAGGED(picture_query, ground_shadow, ground_shadow_given), &ff_bool_type,
     "Casts a shadow on an invisible floor"},
    {"background", FF_AT(picture_query, background), &ff_text_type,
     "A CSS name; rgb, rrggbb or rrggbbaa, with or without a #; transparent; or environment"},
    {"format", FF_AT(picture_query, format), &ff_text_type, "Of the colour: png, jpeg, webp, ..."},
    FF_URL_FIELDS(picture_query),
};
const ff_type ff_picture_query = {FF_STRUCT(picture_query, query_fields), .name = "PictureQuery"};

static void write_number(ff_json_writer *json, const char *key, bool given, double value) {
    if (given) {
        ff_json_number(json, key, value);
    }
}

static void write_text(ff_json_writer *json, const char *key, const char *text) {
    if (text) {
        ff_json_string(json, key, text);
    }
}

static void write_scene(ff_json_writer *json, const picture_query *query, bool is_z_up) {
    if (query->scene) {
        ff_json_string(json, "scene", query->scene);
    } else if (query->asset) {
        ff_json_begin_object(json, "scene");
        write_text(json, "up", is_z_up ? "z" : NULL);
        ff_json_begin_object(json, "nodes");
        ff_json_begin_object(json, "model");
        ff_json_string(json, "asset", query->asset);
        write_text(json, "variant", query->variant);
        ff_json_end_object(json);
        ff_json_end_object(json);
        ff_json_end_object(json);
    }
}

static void write_camera(ff_json_writer *json, const picture_query *query) {
    ff_json_begin_object(json, "camera");
    write_number(json, "width", query->width.given, query->width.value);
    write_number(json, "height", query->height.given, query->height.value);
    if (query->azimuth.given || query->elevation.given || query->fit || query->margin.given) {
        ff_json_begin_object(json, "orbit");
        write_number(json, "azimuth", query->azimuth.given, query->azimuth.value);
        write_number(json, "elevation", query->elevation.given, query->elevation.value);
        write_text(json, "fit", query->fit);
        write_number(json, "margin", query->margin.given, query->margin.value);
        ff_json_end_object(json);
    }
    ff_json_end_object(json);
}

static void write_effects(ff_json_writer *json, const picture_query *query) {
    char hex[FF_HEX_COLOR_SIZE];
    ff_json_begin_object(json, "effects");
    if (query->background) {
        ff_json_string(json, "background", ff_spell_color(query->background, hex));
    }
    if (query->ground_shadow_given) {
        ff_json_raw(json, "ground_shadow", query->ground_shadow ? "{}" : "false");
    }
    ff_json_end_object(json);
}

// The parameters other than `request`, as a merge patch on it.
static cJSON *make_patch(const picture_query *query, bool is_z_up, ff_error *error) {
    ff_buffer text = {0};
    ff_json_writer json = {&text};
    ff_json_begin_object(&json, NULL);
    write_scene(&json, query, is_z_up);
    write_camera(&json, query);
    write_effects(&json, query);
    write_text(&json, "quality", query->quality);
    if (query->format) {
        ff_json_begin_object(&json, "outputs");
        ff_json_string(&json, "color", strcmp(query->format, "jpg") == 0 ? "jpeg" : query->format);
        ff_json_end_object(&json);
    }
    ff_json_end_object(&json);
    return ff_json_take(&text, error);
}

// Equal requests of one revision give equal bytes, on one version and one device.
static bool tag_picture(ff_call *call, const cJSON *request) {
    ff_buffer identity = {0};
    ff_buffer_printf(&identity, "%s\n%s\n%s\n", FF_VERSION, (const char *)call->state,
                     call->plan.revision.text);
    ff_json_value(&(ff_json_writer){&identity}, NULL, request);
    bool failed = identity.failed;
    ff_call_tag(call, ff_buffer_bytes(&identity));
    ff_buffer_free(&identity);
    call->immutable = !call->plan.request->scene_name;
    return !failed || ff_fail_memory(&call->error);
}

static bool plan_merged(ff_call *call, ff_scope *scope, const cJSON *base, const cJSON *patch) {
    if (base && !cJSON_IsObject(base)) {
        return ff_fail(&call->error, FF_ERR_INVALID_VALUE, "`request` must be a JSON object");
    }
    const cJSON *request = ff_merge(&call->arena, &ff_request_type, base, patch);
    if (!request) {
        return ff_fail_memory(&call->error);
    }
    return ff_plan_render(scope, request, &call->plan, &call->error) && tag_picture(call, request);
}

static bool plan(ff_call *call) {
    const picture_query *query = call->query;
    ff_api *api = call->api;
    if (!query->asset && !query->scene && !query->request) {
        return ff_fail(&call->error, FF_ERR_MISSING_FIELD, "give `asset`, `scene` or `request`");
    }
    if (query->variant && !query->asset) {
        return ff_fail(&call->error, FF_ERR_MISSING_FIELD, "`variant` needs `asset`");
    }
    ff_scope scope = {api, .assets_since = ff_monotonic_seconds()};
    ff_asset_facts facts = {0};
    // What the URL itself names is a 404 if it is absent.
    if (query->asset &&
        !ff_store_find_asset(api->store, query->asset, &call->arena, &facts, &call->error)) {
        return false;
    }
    cJSON *base = NULL;
    if (query->request) {
        ff_bytes text = {(const uint8_t *)query->request, strlen(query->request)};
        base = ff_json_parse(text, &api->desc.limits, &call->error);
    }
    cJSON *patch =
        base || !query->request
            ? make_patch(query,
                         facts.is_z_up && !ff_json_member(ff_json_member(base, "scene"), "up"),
                         &call->error)
            : NULL;
    bool planned = patch && plan_merged(call, &scope, base, patch);
    cJSON_Delete(patch);
    cJSON_Delete(base);
    return planned;
}

static void render_unless_cached(ff_call *call) {
    if (ff_call_is_cached(call)) {
        ff_call_reply(call);
    } else {
        ff_call_render_once(call, ((const picture_query *)call->query)->asset);
    }
}

static const char *device_name(ff_api *api) {
    if (!*api->device) {
        ff_worker_status workers[FF_MAX_WORKERS];
        for (size_t i = ff_queue_list_workers(api->queue, workers); i-- > 0;) {
            if (workers[i].ready) {
                memcpy(api->device, workers[i].renderer, sizeof api->device);
            }
        }
    }
    return api->device;
}

void ff_handle_picture(ff_call *call) {
    call->form = FF_REPLY_FILES;
    call->state = ff_arena_text(&call->arena, device_name(call->api));
    if (!call->state) {
        ff_call_refuse(call, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return;
    }
    ff_call_run(call, FF_LANE_QUICK, plan, render_unless_cached);
}
