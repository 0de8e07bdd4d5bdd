// Checks each view of a request and keeps it as a record. A view's patch is kept as text, because
// a scene for each of many views would take far more memory.
#include <stdlib.h>

#include "protocol/document/deliveries.h"
#include "protocol/document/moves.h"
#include "protocol/document/videos.h"
#include "protocol/record/record.h"

// Views multiply what a request costs. These bound it, in multiples of the largest JSON body.
enum { PACKED_BODIES = 8, PATCHED_BODIES = 16 };

typedef struct {
    ff_reading *reading;
    ff_request_parts *request;
    ff_arena arena; // one view's
    ff_reader reader;
    ff_deliveries deliveries;
    ff_map latest;      // by name, the place of the latest picture
    size_t query_bytes; // before records leave their zeros out
    ff_pixel reach;     // the largest x and y among the picks
    size_t index;
    ff_view_outline own;
    ff_trie *added;   // the nodes that the views so far add
    ff_strays strays; // of this view's patch
    ff_stray_describer describer;
} packer;

// Whether the pointer leads to something in `json`, as far as objects go.
static bool holds(const cJSON *json, const char *pointer) {
    while (*pointer && cJSON_IsObject(json)) {
        char key[FF_POINTER_SIZE] = {0};
        size_t length = strcspn(pointer + 1, "/");
        json = cJSON_GetObjectItemCaseSensitive(json, memcpy(key, pointer + 1, length));
        pointer += 1 + length;
    }
    return json != NULL;
}

// Completes the pointer of a fault in a merged value: it is the view's, unless only the request
// wrote that member.
static bool blame(const packer *pack, const char *key, const cJSON *shared, const cJSON *own) {
    ff_error *error = pack->reader.error;
    bool in_view = own && (holds(own, error->pointer) || !holds(shared, error->pointer));
    if (!in_view && pack->request->summary.view_count > 1) {
        ff_error first = *error;
        ff_error_set(error, first.code, "%s (in view %zu)", first.detail, pack->index);
        memcpy(error->pointer, first.pointer, sizeof first.pointer);
    }
    ff_error_prefix(error, "%s", key);
    if (in_view) {
        ff_error_prefix(error, "%zu", pack->index);
        ff_error_prefix(error, "views");
    }
    return false;
}

// Returns the merged JSON.
static const cJSON *read_merged(packer *pack, const ff_type *type, const cJSON *shared,
                                const cJSON *own, void *value) {
    static const cJSON empty = {.type = cJSON_Object};
    const cJSON *json = own ? ff_merge(&pack->arena, type, shared, own) : shared ? shared : &empty;
    bool sound =
        json ? ff_read(&pack->reader, type, json, value) : ff_fail_memory(pack->reader.error);
    return sound ? json : NULL;
}

static bool check_mount(packer *pack, ff_camera *camera, const ff_scene *scene) {
    ff_reader *reader = &pack->reader;
    if (!camera->node) {
        return true;
    }
    ff_strays_clear_name(&pack->strays, camera->node);
    ff_strays_clear_name(&pack->reading->strays, camera->node);
    const ff_leaf *leaf = ff_trie_find(scene->entries, ff_key_of(FF_ENTRY_NODE, camera->node));
    if (!leaf) {
        ff_fail_no_entry(reader->error, scene->entries, FF_ENTRY_NODE, camera->node);
        return ff_fail_within(reader->error, "node");
    }
    if (!camera->part) {
        return true;
    }
    bool is_camera;
    if (!ff_check_carrier(reader, leaf, camera->part, &is_camera)) {
        return false;
    }
    camera->lens_given |= !is_camera;
    return is_camera || camera->axes_given ||
           ff_fail_at(reader, "axes", FF_ERR_MISSING_FIELD,
                      "the part \"%.120s\" is not a camera, so \"axes\" is required: \"ros\" for a "
                      "link with x forward, \"opencv\" for an optical frame, or \"opengl\"",
                      camera->part);
}

// What the outputs need of a camera.
static bool check_camera(packer *pack, const ff_view *view) {
    const ff_camera *camera = &view->camera;
    return ff_check_sides(&pack->reader, pack->request->places[pack->index].delivery, camera) &&
           (!(view->outputs & FF_BIT(FF_OUTPUT_WINDOW_DEPTH)) || camera->far.given ||
            !camera->lens_given ||
            ff_fail_at(&pack->reader, "far", FF_ERR_MISSING_FIELD,
                       "the output \"window_depth\" needs the camera's \"far\""));
}

static bool check_picks(packer *pack, const ff_camera *camera) {
    if (pack->reach.x < camera->width && pack->reach.y < camera->height) {
        return true;
    }
    const ff_pixel *pick = pack->request->picks.items;
    while (pick->x < camera->width && pick->y < camera->height) {
        pick++;
    }
    ff_error_set(pack->reader.error, FF_ERR_INVALID_VALUE,
                 "the pick [%u,%u] is outside the %ux%u picture", pick->x, pick->y, camera->width,
                 camera->height);
    ff_error_prefix(pack->reader.error, "%td", pick - pack->request->picks.items);
    return blame(pack, "pick", NULL, NULL);
}

static bool within_view(const packer *pack, const char *key) {
    if (key) {
        ff_error_prefix(pack->reader.error, "%s", key);
    }
    ff_error_prefix(pack->reader.error, "%zu", pack->index);
    return ff_fail_within(pack->reader.error, "views");
}

static bool add_insets(packer *pack, ff_view *view, const ff_scene *scene) {
    ff_cameras given = pack->own.insets.items ? pack->own.insets : pack->reading->outline.insets;
    if (given.count == 0) {
        return true;
    }
    ff_camera *insets = ff_arena_copy(&pack->arena, given.items, given.count * sizeof *insets);
    if (!insets) {
        return ff_fail_memory(pack->reader.error);
    }
    view->insets.items = insets;
    view->insets.count = given.count;
    for (size_t index = 0; index < given.count; index++) {
        insets[index].width = view->camera.width;
        insets[index].height = view->camera.height;
        if (!ff_check_viewport(&pack->reader, &insets[index]) ||
            !check_mount(pack, &insets[index], scene)) {
            ff_error_prefix(pack->reader.error, "%zu", index);
            return pack->own.insets.items ? within_view(pack, "insets")
                                          : blame(pack, "insets", NULL, NULL);
        }
    }
    return true;
}

// Moves the request's own insets out of the view.
static bool share_insets(packer *pack, ff_view *view) {
    ff_request_parts *request = pack->request;
    if (pack->own.insets.items || view->insets.count == 0) {
        return true;
    }
    if (!request->inset_holder) {
        request->inset_holder = ff_record_copy_view(view, pack->reader.error);
    }
    request->places[pack->index].shares_insets = true;
    view->insets.items = NULL;
    view->insets.count = 0;
    return request->inset_holder != NULL;
}

static bool blame_outputs(const packer *pack) {
    return pack->own.outputs ? within_view(pack, "outputs") : blame(pack, "outputs", NULL, NULL);
}

static bool add_delivery(packer *pack, ff_view *view) {
    ff_view_place *place = &pack->request->places[pack->index];
    place->delivery = ff_choose_delivery(&pack->deliveries, pack->own.outputs, view);
    return place->delivery || blame_outputs(pack);
}

static bool add_to_video(packer *pack, const ff_camera *camera) {
    bool in_outputs;
    return ff_add_to_video(&pack->deliveries, pack->index, camera, &in_outputs) ||
           (in_outputs ? blame_outputs(pack)
                       : blame(pack, "camera", pack->reading->outline.camera, pack->own.camera));
}

static bool add_name(packer *pack, bool is_picture) {
    ff_request_parts *request = pack->request;
    ff_view_place *place = &request->places[pack->index];
    const char *name = pack->own.name ? pack->own.name : "";
    if (pack->own.name) {
        place->name = ff_arena_text(&request->arena, name);
        request->bytes_of_views += strlen(name);
    }
    ff_view_place *earlier = is_picture ? ff_map_get(&pack->latest, FF_KEY(name)) : NULL;
    if (earlier) {
        earlier->next = (uint32_t)pack->index;
    }
    return ((place->name || !pack->own.name) &&
            (!is_picture || ff_map_put(&pack->latest, FF_KEY(name), place))) ||
           ff_fail_memory(pack->reader.error);
}

static bool add_camera(packer *pack, const ff_scene *scene, ff_view *view) {
    const ff_request_outline *outline = &pack->reading->outline;
    const cJSON *own = pack->own.camera;
    view->annotations = outline->annotations;
    if (!read_merged(pack, &ff_camera_type, outline->camera, own, &view->camera) ||
        !check_mount(pack, &view->camera, scene)) {
        return blame(pack, "camera", outline->camera, own);
    }
    return add_delivery(pack, view) &&
           (check_camera(pack, view) || blame(pack, "camera", outline->camera, own));
}

// Its answers are one row of pixels.
static bool add_query(packer *pack, ff_view *view) {
    const cJSON *shared = pack->reading->outline.query;
    if (!read_merged(pack, &ff_query_type, shared, pack->own.query, &view->query)) {
        return blame(pack, "query", shared, pack->own.query);
    }
    if (pack->own.insets.count > 0) {
        ff_error_set(pack->reader.error, FF_ERR_INVALID_VALUE, "a query has no \"insets\"");
        return within_view(pack, "insets");
    }
    size_t numbers = FF_MAX(view->query.origins.count, view->query.directions.count);
    pack->query_bytes += numbers * sizeof(double);
    bool sound = read_merged(pack, &ff_camera_type, NULL, NULL, &view->camera);
    view->camera.width = (uint32_t)(numbers / 3);
    view->camera.height = 1;
    view->camera.viewport = (ff_rect){0, 0, (int32_t)view->camera.width, 1};
    view->camera.pose = FF_POSE_CAMERA_TO_WORLD;
    view->camera.matrix = FF_IDENTITY;
    return sound && add_delivery(pack, view);
}

static bool add_record(packer *pack, const ff_scene *scene) {
    const ff_request_outline *outline = &pack->reading->outline;
    const ff_view_outline *own = &pack->own;
    ff_view view;
    memset(&view, 0, sizeof view);
    bool is_picture = own->camera || !(own->query || outline->query);
    if (!(is_picture ? add_camera(pack, scene, &view) : add_query(pack, &view)) ||
        !add_name(pack, is_picture) || !add_to_video(pack, &view.camera)) {
        return false;
    }
    const cJSON *effects =
        read_merged(pack, &ff_effects_type, outline->effects, own->effects, &view.effects);
    if (!effects) {
        return blame(pack, "effects", outline->effects, own->effects);
    }
    view.effects.best = outline->quality >= FF_QUALITY_BEST;
    view.effects.trace = outline->trace;
    view.effects.trace.enabled =
        outline->quality == FF_QUALITY_TRACED && !view.effects.wireframe.enabled;
    if (view.effects.trace.enabled &&
        (view.outputs & (FF_BIT(FF_OUTPUT_COLOR) | FF_BIT(FF_OUTPUT_HDR)))) {
        pack->request->summary.traced_samples = outline->trace.samples;
    }
    if (view.effects.best && !ff_json_member(effects, "antialias")) {
        view.effects.antialias = FF_ANTIALIAS_BEST;
    }
    if (!is_picture || view.camera.type == FF_LENS_LIDAR) {
        // Nothing is lit, though a cloud of points has colours.
        view.effects.best = view.effects.trace.enabled = view.effects.auto_exposure = false;
    }
    if (is_picture && (!check_picks(pack, &view.camera) || !add_insets(pack, &view, scene) ||
                       !share_insets(pack, &view))) {
        return false;
    }
    ff_record_write_view(&pack->request->packed, &view);
    return true;
}

static bool check_cost(packer *pack) {
    const ff_check *check = &pack->reading->check;
    uint64_t body = FF_MAX(check->limits.json_bytes, FF_DEFAULT_LIMITS.json_bytes);
    if (pack->request->packed.failed) {
        return ff_fail_memory(pack->reader.error);
    }
    if ((pack->request->packed.size + pack->query_bytes) / PACKED_BODIES > body) {
        return ff_fail_at(&pack->reader, "views", FF_ERR_OVER_LIMIT,
                          "these views take too much memory; split the request");
    }
    return check->work / PATCHED_BODIES <= body ||
           ff_fail_at(&pack->reader, "views", FF_ERR_OVER_LIMIT,
                      "the views' patches touch too much of the scene; split the request, or move "
                      "a large mesh or list of instances by way of a parent");
}

static bool add_patched_record(packer *pack) {
    ff_request_parts *request = pack->request;
    ff_error *error = pack->reader.error;
    ff_scene *patched =
        ff_scene_apply(request->scene, pack->own.patch, &pack->reading->check, error);
    if (!patched) {
        return within_view(pack, "patch");
    }
    ff_strays_find(&pack->strays, request->scene, patched);
    ff_strays_clear_changed(&pack->reading->strays, request->scene, patched);
    bool added =
        add_record(pack, patched) && ((ff_strays_describe(&pack->strays, patched, &pack->describer,
                                                          &request->places[pack->index].strays) &&
                                       ff_share_ids(&request->scene, patched, &pack->added)) ||
                                      ff_fail_memory(error));
    ff_strays_free(&pack->strays);
    pack->strays = (ff_strays){&pack->arena};
    ff_scene_release(&patched);
    return added;
}

// `json` is NULL for the one view of a request that lists none.
static bool add_view(packer *pack, const cJSON *json) {
    ff_request_parts *request = pack->request;
    ff_check *check = &pack->reading->check;
    pack->own = (ff_view_outline){0};
    pack->reader.key = "views";
    ff_buffer_truncate(&check->uses, 0);
    if (json && !ff_read(&pack->reader, &ff_view_type, json, &pack->own)) {
        return within_view(pack, NULL);
    }
    ff_view_place *place = &request->places[pack->index];
    ff_node_moves moves;
    place->only_moves = ff_patch_as_moves(request->scene, pack->own.patch, &pack->arena, &moves);
    bool added = pack->own.patch && !place->only_moves ? add_patched_record(pack)
                                                       : add_record(pack, request->scene);
    place->patch_start = request->packed.size;
    if (place->only_moves) {
        ff_record_write_moves(&request->packed, &moves);
    } else if (pack->own.patch) {
        ff_json_value(&(ff_json_writer){&request->packed}, NULL, pack->own.patch);
    }
    request->places[pack->index + 1].start = request->packed.size;
    return added && check_cost(pack);
}

static void find_reach(packer *pack) {
    const ff_request_parts *request = pack->request;
    for (size_t index = 0; index < request->picks.count; index++) {
        pack->reach.x = FF_MAX(pack->reach.x, request->picks.items[index].x);
        pack->reach.y = FF_MAX(pack->reach.y, request->picks.items[index].y);
    }
}

bool ff_pack_views(ff_reading *reading, ff_request_parts *request) {
    const cJSON *views = reading->outline.views;
    size_t count = views ? (size_t)cJSON_GetArraySize(views) : 1;
    if (count == 0) {
        return ff_fail_at(&reading->reader, "views", FF_ERR_INVALID_VALUE,
                          "\"views\" is empty; leave it out for one view");
    }
    if (count > reading->check.limits.views) {
        return ff_fail_at(&reading->reader, "views", FF_ERR_OVER_LIMIT,
                          "the request has more than %ju views",
                          (uintmax_t)reading->check.limits.views);
    }
    if (count > 1 && reading->outline.annotations.meshes.enabled) {
        return ff_fail_at(&reading->reader, "views", FF_ERR_OVER_LIMIT,
                          "a request for the annotations' \"meshes\" has one view");
    }
    request->summary.view_count = request->summary.row_views = count;
    request->places = FF_NEW(&request->arena, ff_view_place, count + 1);
    packer pack = {.reading = reading, .request = request, .deliveries = {reading, request}};
    pack.reader = (ff_reader){&pack.arena, reading->reader.error, &reading->check};
    pack.strays.arena = &pack.arena;
    pack.describer.arena = &request->arena;
    find_reach(&pack);
    bool sound = request->places || ff_fail_memory(pack.reader.error);
    for (const cJSON *view = views ? views->child : NULL; sound && pack.index < count;
         pack.index++) {
        sound = add_view(&pack, view);
        view = view ? view->next : NULL;
        ff_arena_free(&pack.arena);
    }
    for (size_t index = 0; sound && index < count; index++) {
        request->summary.plane_count +=
            __builtin_popcount(request->places[index].delivery->outputs);
    }
    sound = sound && ((ff_drop_promises(&request->scene, pack.added) &&
                       ff_strays_describe(&reading->strays, request->scene, &pack.describer,
                                          &request->strays)) ||
                      ff_fail_memory(pack.reader.error));
    ff_map_free(&pack.describer.warnings);
    ff_map_free(&pack.deliveries.known);
    ff_map_free(&pack.deliveries.first_of_video);
    ff_map_free(&pack.latest);
    ff_trie_release(pack.added);
    return sound;
}
