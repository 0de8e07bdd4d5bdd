// POST /render, Drake's glTF render-server protocol: the form's scene becomes a transient asset,
// and its camera a render request.
#include "protocol/codec/encode/encode.h"
#include "server/api/parameters.h"
#include "server/api/render.h"
#include "server/api/warnings.h"
#include "server/net/multipart.h"
#include "server/store/assets.h"

enum { LONGEST_VALUE = 64, LABEL_CHANNELS = 4 };

typedef enum { COLOR, DEPTH, LABEL } image_type;

typedef struct {
    image_type type;
    uint32_t width, height;
    double near, far;
    ff_intrinsics intrinsics;
    double min_depth, max_depth;
    const char *scene;
} drake_form;

typedef struct {
    ff_api *api;
    drake_form form;
    ff_upload *upload;
} drake_state;

static const char *const image_types[] = {"color", "depth", "label"};

// clang-format off
static const ff_field form_fields[] = {
    {"scene", FF_AT(drake_form, scene), &ff_text_type,
     "A glTF file, Z up, with a camera on a node named Camera Node", .required = true},
    {"image_type", FF_AT(drake_form, type), FF_ENUM(image_types), .required = true},
    {"width", FF_AT(drake_form, width), FF_INTEGER(FF_AT_LEAST(1)), "Pixels", .required = true},
    {"height", FF_AT(drake_form, height), FF_INTEGER(FF_AT_LEAST(1)), "Pixels", .required = true},
    {"near", FF_AT(drake_form, near), FF_DOUBLE(FF_POSITIVE), "Metres", .required = true},
    {"far", FF_AT(drake_form, far), FF_DOUBLE(FF_POSITIVE), "Metres", .required = true},
    {"focal_x", FF_AT(drake_form, intrinsics.fx), FF_DOUBLE(FF_POSITIVE), "Pixels", .required = true},
    {"focal_y", FF_AT(drake_form, intrinsics.fy), FF_DOUBLE(FF_POSITIVE), "Pixels", .required = true},
    {"center_x", FF_AT(drake_form, intrinsics.cx), &ff_double_type, "Pixels", .required = true},
    {"center_y", FF_AT(drake_form, intrinsics.cy), &ff_double_type, "Pixels", .required = true},
    {"min_depth", FF_AT(drake_form, min_depth), &ff_double_type, "Anything nearer is 0"},
    {"max_depth", FF_AT(drake_form, max_depth), &ff_double_type, "Anything further is infinite",
     .no_default = true},
};
// clang-format on
const ff_type ff_drake_form = {FF_STRUCT(drake_form, form_fields), .name = "DrakeForm",
                               .help = "Drake's other fields are ignored",
                               .defaults = &(const drake_form){.max_depth = INFINITY}};

// What differs between the image types: the node's further members, the output and the effects.
static const struct {
    const char *node, *outputs, *effects;
} RECIPES[] = {
    // The background is the one that Drake's own renderer has.
    [COLOR] = {"", "{\"color\":\"png\"}", "{\"background\":\"#cce5ff\"}"},
    // Whatever has a label has a depth, however transparent it is.
    [DEPTH] = {"", "{\"depth\":\"raw\"}", "{\"solid_alpha\":0}"},
    [LABEL] = {",\"material_patch\":{\"*\":{\"model\":\"unlit\",\"alpha_mode\":\"opaque\"}}",
               "{\"hdr\":\"raw\"}", "{\"background\":[1,1,1],\"antialias\":\"none\"}"},
};

static bool read_form(ff_call *call, const ff_form *form, drake_form *values) {
    ff_pair pairs[FF_COUNT(form_fields)];
    size_t count = 0;
    for (const ff_field *field = form_fields; field < form_fields + FF_COUNT(pairs); field++) {
        const ff_bytes *content = ff_form_find(form, field->key);
        if (!content) {
            continue;
        }
        int length = (int)FF_MIN(content->size, LONGEST_VALUE);
        const char *text = ff_arena_printf(&call->arena, "%.*s", length, content->data);
        if (!text) {
            return ff_fail_memory(&call->error);
        }
        pairs[count++] = (ff_pair){field->key, text};
    }
    const drake_form *read = ff_read_parameters(&ff_drake_form, pairs, count, &call->query_tree,
                                                &call->arena, &call->error);
    if (read) {
        *values = *read;
    }
    return read;
}

static cJSON *make_request(const drake_form *form, const char *asset, ff_error *error) {
    const ff_intrinsics *lens = &form->intrinsics;
    ff_buffer text = {0};
    ff_buffer_printf(
        &text,
        "{\"scene\":{\"up\":\"z\",\"nodes\":{\"scene\":{\"asset\":\"%s\"%s}}},"
        "\"outputs\":%s,\"effects\":%s,"
        "\"camera\":{\"node\":\"scene\",\"part\":\"Camera Node\",\"width\":%u,\"height\":%u,"
        "\"near\":%.17g,\"far\":%.17g,"
        "\"intrinsics\":{\"fx\":%.17g,\"fy\":%.17g,\"cx\":%.17g,\"cy\":%.17g}}}",
        asset, RECIPES[form->type].node, RECIPES[form->type].outputs, RECIPES[form->type].effects,
        form->width, form->height, form->near, form->far, lens->fx, lens->fy, lens->cx, lens->cy);
    return ff_json_take(&text, error);
}

static bool import_scene(ff_call *call, ff_bytes scene, ff_asset_id *id) {
    drake_state *state = call->state;
    ff_upload_desc desc = {.name = "scene.gltf",
                           .transient = true,
                           .unpainted = state->form.type == LABEL,
                           .abandoned = &call->abandoned};
    ff_upload_result result = {0};
    ff_buffer description = {0};
    bool imported = ff_upload_create(call->api->store, &desc, &state->upload, &call->error) &&
                    ff_upload_write(state->upload, scene, &call->error) &&
                    ff_upload_finish(state->upload, &result, &description, &call->error);
    ff_buffer_free(&description);
    *id = result.id;
    return imported;
}

static bool plan(ff_call *call) {
    drake_state *state = call->state;
    const ff_exchange *exchange = call->exchange;
    ff_form form;
    ff_asset_id id;
    bool imported = ff_form_read(ff_head_header(&exchange->head, "Content-Type"),
                                 ff_buffer_bytes(&exchange->body), &form, &call->error) &&
                    read_form(call, &form, &state->form) &&
                    import_scene(call, *ff_form_find(&form, "scene"), &id);
    cJSON *request = imported ? make_request(&state->form, id.text, &call->error) : NULL;
    bool planned =
        request && ff_plan_render(&(ff_scope){call->api}, request, &call->plan, &call->error);
    cJSON_Delete(request);
    if (!planned && ff_code_status(call->error.code) == 422) {
        call->error.code = FF_ERR_BAD_REQUEST; // the protocol knows no other kind
    }
    return planned;
}

static bool encode_depth(ff_call *call, const drake_form *form, const float *depths) {
    size_t count = (size_t)form->width * form->height;
    float *ranged = FF_NEW(&call->arena, float, count);
    if (!ranged) {
        return ff_fail_memory(&call->error);
    }
    for (size_t i = 0; i < count; i++) {
        bool too_far = depths[i] == 0 || depths[i] > (float)form->max_depth;
        ranged[i] = too_far ? INFINITY : depths[i] < (float)form->min_depth ? 0 : depths[i];
    }
    call->type = "image/tiff";
    return ff_encode_tiff(&(ff_plane){ranged, form->width, form->height, FF_FLOAT32, 1},
                          &call->reply, &call->error);
}

// A label is the base colour's linear value, without sRGB's curve.
static bool encode_labels(ff_call *call, const drake_form *form, const float *colors) {
    size_t count = (size_t)form->width * form->height;
    uint8_t *labels = ff_arena_array(&call->arena, count, LABEL_CHANNELS);
    if (!labels) {
        return ff_fail_memory(&call->error);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t channel = 0; channel < LABEL_CHANNELS; channel++) {
            float value = channel < 3 ? colors[3 * i + channel] : 1;
            labels[LABEL_CHANNELS * i + channel] = (uint8_t)(FF_MIN(value, 1) * UINT8_MAX + 0.5F);
        }
    }
    call->type = "image/png";
    return ff_encode_png(&(ff_plane){labels, form->width, form->height, FF_UINT8, LABEL_CHANNELS},
                         &call->reply, &call->error);
}

static bool encode(ff_call *call) {
    const drake_form *form = &((const drake_state *)call->state)->form;
    const ff_piece *piece = call->last_piece;
    const void *plane = piece->buffers[piece->buffer_count - 1].base;
    return form->type == DEPTH ? encode_depth(call, form, plane) : encode_labels(call, form, plane);
}

static void on_plane(ff_call *call) {
    ff_add_view_warning_headers(call->exchange, call->last_piece);
    ff_call_run(call, FF_LANE_QUICK, encode, ff_call_reply);
}

static void render(ff_call *call) {
    if (((const drake_state *)call->state)->form.type == COLOR) {
        ff_call_render(call);
    } else {
        ff_call_render_piece(call, on_plane);
    }
}

static void on_body(ff_call *call) {
    ff_call_run(call, FF_LANE_IMPORT, plan, render);
}

static void remove_asset(void *upload) {
    ff_upload_destroy(&(ff_upload *){upload});
}

static void clean_up(void *context) {
    const drake_state *state = context;
    if (state->upload) {
        ff_pool_detach(state->api->pool, FF_LANE_DISK, remove_asset, state->upload);
    }
}

void ff_handle_drake(ff_call *call) {
    drake_state *state = FF_NEW(&call->arena, drake_state, 1);
    if (!state) {
        ff_call_refuse(call, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return;
    }
    state->api = call->api;
    call->state = state;
    call->cleanup = (ff_release){clean_up, state};
    call->form = FF_REPLY_FILES;
    ff_call_collect(call, false, on_body);
}
