// A stream's request: each update or new revision of its scene makes a new one from the last.
#include "protocol/document/replay.h"
#include "protocol/document/request_parts.h"

// What a stream starts from, before the patch in its outline. Each may be NULL.
typedef struct {
    const ff_scene *base, *scene, *settings;
} history;

// A copy of the request without what the scenes already hold.
static cJSON *remember(const cJSON *json) {
    cJSON *kept = cJSON_CreateObject();
    FF_JSON_EACH(member, json) {
        if (strcmp(member->string, "patch") == 0) {
            continue;
        }
        cJSON *copy = cJSON_Duplicate(member, strcmp(member->string, "scene") != 0);
        if (!cJSON_AddItemToObject(kept, member->string, copy)) {
            cJSON_Delete(copy);
            cJSON_Delete(kept);
            return NULL;
        }
    }
    return kept;
}

static size_t memory_of(const cJSON *json) {
    size_t bytes = sizeof *json + (json->string ? strlen(json->string) : 0) +
                   (json->valuestring ? strlen(json->valuestring) : 0);
    FF_JSON_EACH(member, json) {
        bytes += memory_of(member);
    }
    return bytes;
}

static ff_request *finish(ff_reading *reading, const cJSON *json, history past) {
    ff_error *error = reading->reader.error;
    const cJSON *patch = reading->outline.patch;
    ff_scene *scene = ff_reading_patch(reading, past.scene);
    reading->is_stream = true;
    ff_request_parts *parts = ff_reading_finish(reading, scene);
    ff_scene_release(&scene);
    if (!parts) {
        return NULL;
    }
    ff_request *request = &parts->summary;
    parts->base = ff_scene_retain(past.base);
    parts->settings =
        patch ? ff_draft_apply(past.settings, patch, error) : ff_scene_retain(past.settings);
    parts->json = remember(json);
    if (!parts->json || (patch && !parts->settings)) {
        ff_error_set(error, FF_ERR_OUT_OF_MEMORY, "out of memory");
        ff_request_release(&request);
        return NULL;
    }
    request->own_memory += sizeof *parts + memory_of(parts->json);
    request->draft = parts->settings;
    return request;
}

// The stream's patches so far on another base, which may be NULL after a failure.
static ff_scene *replay(ff_reading *reading, const ff_request_parts *stream, const ff_scene *base) {
    if (base == stream->base) {
        return ff_scene_retain(stream->scene);
    }
    if (!base || !stream->settings) {
        return ff_scene_retain(base);
    }
    ff_error *error = reading->reader.error;
    cJSON *patch = ff_replay_patch(stream->base, stream->scene, stream->settings);
    if (!patch) {
        ff_error_set(error, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }
    ff_scene *scene = ff_scene_apply(base, patch, &reading->check, error);
    cJSON_Delete(patch);
    if (!scene) {
        ff_error_prefix(error, "patch");
    }
    return scene;
}

// Takes `scene` over, which follows the stream's or is NULL after a failure. Its nodes keep the ids
// that they have had in the stream, and its strays their warnings.
static ff_scene *carry_on(ff_reading *reading, const ff_request_parts *stream, ff_scene *scene) {
    for (size_t at = 0; at < stream->strays.count; at++) {
        ff_strays_recall(&reading->strays, &stream->strays.items[at]);
    }
    if (!scene || scene == stream->scene) {
        return scene;
    }
    if (scene->lineage == stream->scene->lineage) {
        ff_strays_find(&reading->strays, stream->scene, scene);
    }
    if (!ff_keep_ids(&scene, stream->scene)) {
        ff_error_set(reading->reader.error, FF_ERR_OUT_OF_MEMORY, "out of memory");
        ff_scene_release(&scene);
    }
    return scene;
}

ff_request *ff_request_parse_stream(const cJSON *json, const ff_sources *sources, ff_error *error) {
    ff_reading reading;
    ff_reading_start(&reading, sources, error);
    ff_scene *base = ff_read(&reading.reader, &ff_stream_type, json, &reading.outline)
                         ? ff_reading_scene(&reading, reading.outline.scene)
                         : NULL;
    ff_request *request = base ? finish(&reading, json, (history){base, base}) : NULL;
    ff_scene_release(&base);
    ff_reading_free(&reading);
    return request;
}

// An object merges into an inline scene; anything else replaces the scene.
static ff_scene *update_base(ff_reading *reading, const ff_request_parts *stream,
                             const cJSON *change) {
    if (!change) {
        return ff_scene_retain(stream->base);
    }
    if (!cJSON_IsObject(change) || stream->summary.scene_name) {
        return ff_reading_scene(reading, reading->outline.scene);
    }
    ff_scene *base = ff_scene_apply(stream->base, change, &reading->check, reading->reader.error);
    if (!base) {
        ff_error_prefix(reading->reader.error, "scene");
    }
    return base;
}

static bool replaces_scene(const ff_request_parts *stream, const cJSON *change) {
    const char *name = stream->summary.scene_name;
    return cJSON_IsString(change) ? !name || strcmp(name, change->valuestring) != 0
                                  : change && name;
}

static ff_request *apply_update(ff_reading *reading, const ff_request_parts *stream,
                                const cJSON *update) {
    const cJSON *json = ff_merge(reading->reader.arena, &ff_stream_type, stream->json, update);
    if (!json) {
        ff_error_set(reading->reader.error, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }
    if (!ff_read(&reading->reader, &ff_stream_type, json, &reading->outline)) {
        return NULL;
    }
    // The patch counts as it was sent, for merging has taken its nulls out. A null in its place
    // drops the earlier patches.
    bool forget = cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(update, "patch"));
    reading->outline.patch = ff_json_member(update, "patch");
    const cJSON *change = ff_json_member(update, "scene");
    ff_scene *base = update_base(reading, stream, change);
    ff_scene *scene = forget ? ff_scene_retain(base) : replay(reading, stream, base);
    if (!replaces_scene(stream, change)) {
        scene = carry_on(reading, stream, scene);
    }
    ff_request *request =
        finish(reading, json, (history){base, scene, forget ? NULL : stream->settings});
    ff_scene_release(&scene);
    ff_scene_release(&base);
    return request;
}

ff_request *ff_request_update(const ff_request *stream, const cJSON *update,
                              const ff_sources *sources, ff_error *error) {
    if (!cJSON_IsObject(update)) {
        ff_error_set(error, FF_ERR_INVALID_VALUE, "an update must be an object");
        return NULL;
    }
    ff_reading reading;
    ff_reading_start(&reading, sources, error);
    ff_request *request = apply_update(&reading, (const ff_request_parts *)stream, update);
    ff_reading_free(&reading);
    return request;
}

ff_request *ff_request_rebase(const ff_request *stream, const ff_scene *stored,
                              const ff_sources *sources, ff_error *error) {
    const ff_request_parts *parts = (const ff_request_parts *)stream;
    ff_reading reading;
    ff_reading_start(&reading, sources, error);
    ff_scene *scene = ff_read(&reading.reader, &ff_stream_type, parts->json, &reading.outline)
                          ? carry_on(&reading, parts, replay(&reading, parts, stored))
                          : NULL;
    ff_request *request =
        scene ? finish(&reading, parts->json, (history){stored, scene, parts->settings}) : NULL;
    ff_scene_release(&scene);
    ff_reading_free(&reading);
    return request;
}

const cJSON *ff_request_written_view(const ff_request *stream, size_t index) {
    const cJSON *views = ff_json_member(((const ff_request_parts *)stream)->json, "views");
    return cJSON_GetArrayItem(views, (int)index);
}
