// A request's lifetime, its top level, and the views that it yields.
#include <stdlib.h>

#include "protocol/document/request_parts.h"
#include "protocol/record/record.h"

enum { LONGEST_TAG = 1 << 20 };

void ff_reading_start(ff_reading *reading, const ff_sources *sources, ff_error *error) {
    reading->check = ff_check_start(sources);
    reading->reader = (ff_reader){&reading->check.arena, error, &reading->check};
    reading->strays = (ff_strays){&reading->check.arena};
    reading->is_stream = false;
}

void ff_reading_free(ff_reading *reading) {
    ff_strays_free(&reading->strays);
    ff_check_free(&reading->check);
}

ff_scene *ff_reading_scene(ff_reading *reading, const cJSON *json) {
    const ff_sources *sources = &reading->check.sources;
    ff_error *error = reading->reader.error;
    ff_scene *scene = NULL;
    if (!cJSON_IsString(json)) {
        scene = ff_scene_apply(NULL, json, &reading->check, error);
    } else if (sources->find_scene) {
        scene = sources->find_scene(sources->scene_context, json->valuestring, error);
    } else {
        ff_error_set(error, FF_ERR_NOT_FOUND, "no stored scene is named \"%s\"", json->valuestring);
    }
    if (!scene) {
        ff_error_prefix(error, "scene");
    }
    return scene;
}

ff_scene *ff_reading_patch(ff_reading *reading, const ff_scene *scene) {
    if (!scene || !reading->outline.patch) {
        return ff_scene_retain(scene);
    }
    ff_error *error = reading->reader.error;
    ff_scene *patched = ff_scene_apply(scene, reading->outline.patch, &reading->check, error);
    if (patched) {
        ff_strays_find(&reading->strays, scene, patched);
    } else {
        ff_error_prefix(error, "patch");
    }
    return patched;
}

static bool take_tag(ff_reading *reading, ff_request_parts *request) {
    if (!reading->outline.tag) {
        return true;
    }
    ff_buffer text = {0};
    ff_json_value(&(ff_json_writer){&text}, NULL, reading->outline.tag);
    bool fits = text.size <= LONGEST_TAG;
    if (fits && !text.failed) {
        request->summary.tag = ff_arena_text(&request->arena, (const char *)text.data);
    }
    ff_buffer_free(&text);
    if (!fits) {
        return ff_fail_at(&reading->reader, "tag", FF_ERR_OVER_LIMIT,
                          "\"tag\" is longer than %d bytes", LONGEST_TAG);
    }
    return request->summary.tag || ff_fail_memory(reading->reader.error);
}

// Copies what would go with the JSON.
static bool take_lists(const ff_request_outline *outline, ff_request_parts *request) {
    ff_arena *arena = &request->arena;
    bool copied = true;
    if (cJSON_IsString(outline->scene)) {
        request->summary.scene_name = ff_arena_text(arena, outline->scene->valuestring);
        copied = request->summary.scene_name != NULL;
    }
    if (outline->picks.items) {
        request->picks.count = outline->picks.count;
        request->picks.items =
            ff_arena_copy(arena, outline->picks.items, outline->picks.count * sizeof(ff_pixel));
        copied &= request->picks.items != NULL;
    }
    if (outline->groups.items) {
        const char **names = FF_NEW(arena, const char *, outline->groups.count);
        request->groups = (ff_names){names, outline->groups.count};
        copied &= names != NULL;
        for (size_t index = 0; copied && index < outline->groups.count; index++) {
            names[index] = ff_arena_text(arena, outline->groups.items[index]);
            copied = names[index] != NULL;
        }
    }
    return copied;
}

static size_t bytes_of_strays(ff_stray_list strays) {
    size_t bytes = strays.count * sizeof *strays.items;
    for (size_t at = 0; at < strays.count; at++) {
        bytes += strlen(strays.items[at].name) + strlen(strays.items[at].warning);
    }
    return bytes;
}

static size_t bytes_beside_scene(const ff_request_parts *request) {
    size_t bytes = request->packed.size + request->bytes_of_views +
                   request->summary.view_count * sizeof(ff_view_place) +
                   request->picks.count * sizeof(ff_pixel) +
                   (request->summary.tag ? strlen(request->summary.tag) : 0);
    for (size_t index = 0; index < request->groups.count; index++) {
        bytes += sizeof(char *) + strlen(request->groups.items[index]);
    }
    for (size_t index = 0; index < request->summary.view_count; index++) {
        bytes += bytes_of_strays(request->places[index].strays);
    }
    return bytes + bytes_of_strays(request->strays);
}

ff_request_parts *ff_reading_finish(ff_reading *reading, const ff_scene *scene) {
    if (!scene) {
        return NULL;
    }
    ff_request_parts *request = calloc(1, sizeof *request);
    if (!request) {
        ff_error_set(reading->reader.error, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }
    atomic_init(&request->references, 1);
    request->scene = ff_scene_retain(scene);
    ff_request *summary = &request->summary;
    summary->timeout = reading->outline.timeout;
    summary->window = reading->outline.window;
    size_t scene_bytes = reading->check.made; // the views' patches keep none of theirs
    if (take_tag(reading, request) &&
        (take_lists(&reading->outline, request) || ff_fail_memory(reading->reader.error)) &&
        ff_pack_views(reading, request)) {
        summary->scene = request->scene;
        scene_bytes += FF_MAX(request->scene->memory, scene->memory) - scene->memory;
        summary->own_memory = bytes_beside_scene(request);
        summary->memory = scene_bytes + summary->own_memory;
        return request;
    }
    ff_request_release(&summary);
    return NULL;
}

ff_request *ff_request_parse(const cJSON *json, const ff_sources *sources, ff_error *error) {
    ff_reading reading;
    ff_reading_start(&reading, sources, error);
    ff_scene *base = ff_read(&reading.reader, &ff_request_type, json, &reading.outline)
                         ? ff_reading_scene(&reading, reading.outline.scene)
                         : NULL;
    ff_scene *scene = ff_reading_patch(&reading, base);
    ff_request_parts *request = ff_reading_finish(&reading, scene);
    ff_scene_release(&scene);
    ff_scene_release(&base);
    ff_reading_free(&reading);
    return (ff_request *)request;
}

ff_request *ff_request_retain(const ff_request *request) {
    ff_request_parts *parts = (ff_request_parts *)request;
    if (parts) {
        atomic_fetch_add_explicit(&parts->references, 1, memory_order_relaxed);
    }
    return (ff_request *)parts;
}

void ff_request_release(ff_request **request) {
    ff_request_parts *parts = (ff_request_parts *)*request;
    *request = NULL;
    if (!parts || atomic_fetch_sub_explicit(&parts->references, 1, memory_order_acq_rel) > 1) {
        return;
    }
    ff_scene_release(&parts->scene);
    ff_scene_release(&parts->base);
    ff_scene_release(&parts->settings);
    cJSON_Delete(parts->json);
    free(parts->inset_holder);
    free(parts->table);
    free(parts->videos.items);
    ff_buffer_free(&parts->packed);
    ff_arena_free(&parts->arena);
    free(parts);
}

bool ff_request_is_raw(const ff_request *request) {
    for (size_t index = 0; index < request->row_views; index++) {
        const ff_delivery *delivery = ff_request_delivery(request, index);
        for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
            if ((delivery->outputs & FF_BIT(output)) &&
                delivery->encodings[output].format != FF_FORMAT_RAW) {
                return false;
            }
        }
    }
    return true;
}

// Frees `bare`.
static ff_view *with_insets(ff_view *bare, const ff_view *holder, ff_error *error) {
    bare->insets = holder->insets;
    ff_view *view = ff_record_copy_view(bare, error);
    free(bare);
    for (size_t index = 0; view && index < view->insets.count; index++) {
        ff_camera *inset = (ff_camera *)&view->insets.items[index];
        inset->width = view->camera.width;
        inset->height = view->camera.height;
    }
    return view;
}

static const ff_view_place *place_of(const ff_request *request, size_t index) {
    return &((const ff_request_parts *)request)->places[index % request->row_views];
}

ff_view *ff_request_view(const ff_request *request, size_t index, ff_error *error) {
    const ff_request_parts *parts = (const ff_request_parts *)request;
    const ff_view_place *place = place_of(request, index);
    ff_bytes record = {parts->packed.data + place->start, place->patch_start - place->start};
    ff_view *view = ff_record_read_view(record, error);
    if (view && place->shares_insets) {
        view = with_insets(view, parts->inset_holder, error);
    }
    if (view) {
        view->groups = parts->groups;
    }
    if (view && !view->query.origins.items) {
        view->picks.items = parts->picks.items;
        view->picks.count = parts->picks.count;
    }
    return view;
}

const ff_delivery *ff_request_delivery(const ff_request *request, size_t index) {
    return place_of(request, index)->delivery;
}

const char *ff_request_view_name(const ff_request *request, size_t index) {
    return place_of(request, index)->name;
}

const ff_video *ff_request_video(const ff_request *request, size_t index) {
    uint32_t number = place_of(request, index)->video;
    return number ? &request->videos.items[number - 1] : NULL;
}

size_t ff_request_next_view(const ff_request *request, size_t index) {
    return place_of(request, index)->next;
}

size_t ff_request_patch_size(const ff_request *request, size_t index) {
    const ff_view_place *place = place_of(request, index);
    return place->only_moves ? 0 : place[1].start - place->patch_start;
}

ff_bytes ff_request_moves(const ff_request *request, size_t index) {
    const ff_view_place *place = place_of(request, index);
    return (ff_bytes){((const ff_request_parts *)request)->packed.data + place->patch_start,
                      place->only_moves ? place[1].start - place->patch_start : 0};
}

ff_scene *ff_request_scene(const ff_request *request, size_t index, ff_error *error) {
    const ff_request_parts *parts = (const ff_request_parts *)request;
    const ff_view_place *place = place_of(request, index);
    size_t size = ff_request_patch_size(request, index);
    if (size == 0) {
        return ff_scene_retain(parts->scene);
    }
    cJSON *patch =
        cJSON_ParseWithLength((const char *)parts->packed.data + place->patch_start, size);
    if (!patch) {
        ff_error_set(error, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }
    ff_scene *scene = ff_scene_patch(parts->scene, patch, NULL, error);
    cJSON_Delete(patch);
    return scene;
}

size_t ff_request_warnings(const ff_request *request, size_t index,
                           const char *warnings[FF_MOST_REQUEST_WARNINGS]) {
    const ff_request_parts *parts = (const ff_request_parts *)request;
    const ff_stray_list lists[] = {parts->strays, place_of(request, index)->strays};
    size_t count = 0;
    for (size_t list = 0; list < FF_COUNT(lists); list++) {
        for (size_t at = 0; at < lists[list].count; at++) {
            warnings[count++] = lists[list].items[at].warning;
        }
    }
    return count;
}
