// What the targets for scenes and requests share: lines of JSON, and what they are checked against.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/utf8.h"
#include "protocol/document/scene.h"
#include "protocol/record/record.h"
#include "tests/fuzz/fuzz.h"

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "broken: %s\n", #condition), abort()))

static const ff_limits small_limits = {.json_bytes = 1 << 16,
                                       .json_depth = 64,
                                       .json_values = 4096,
                                       .image_side = 20000,
                                       .image_pixels = 1 << 24,
                                       .views = 8,
                                       .scene_bytes = 1 << 16,
                                       .nodes = 12,
                                       .instances = 8,
                                       .lights = 4,
                                       .triangles = 4};

// An id's first digit is its kind, or else there is no such asset.
static inline bool find_any_asset(void *context, const char *id, ff_arena *arena,
                                  ff_asset_facts *facts, ff_error *error) {
    (void)context;
    (void)arena;
    static const char *const names[] = {"arm", "leg"};
    const ff_names both = {names, FF_COUNT(names)};
    *facts = (ff_asset_facts){(ff_asset_kind)(*id - '0'), both, both, both, both, both};
    return facts->kind <= FF_ASSET_FONT || ff_fail(error, FF_ERR_NOT_FOUND, "no such asset");
}

// A refusal must be the client's fault, and fit to be shown.
static inline void require_refusal(const ff_error *error) {
    REQUIRE(ff_code_status(error->code) / 100 == 4);
    REQUIRE(*error->detail && (!*error->pointer || *error->pointer == '/'));
    REQUIRE(ff_utf8_valid_prefix(error->detail, strlen(error->detail)) == strlen(error->detail));
}

// Takes a line off `rest`; NULL if it is not JSON.
static inline cJSON *take_json(ff_bytes *rest) {
    const uint8_t *end = memchr(rest->data, '\n', rest->size);
    ff_bytes line = {rest->data, end ? (size_t)(end + 1 - rest->data) : rest->size};
    *rest = (ff_bytes){line.data + line.size, rest->size - line.size};
    ff_error error;
    cJSON *json = ff_json_parse(line, &small_limits, &error);
    if (!json) {
        require_refusal(&error);
    }
    return json;
}

static inline bool same_text(const ff_scene *a, const ff_scene *b) {
    ff_buffer first = {0};
    ff_buffer second = {0};
    ff_scene_write(a, &(ff_json_writer){&first}, NULL);
    ff_scene_write(b, &(ff_json_writer){&second}, NULL);
    bool same = first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
    ff_buffer_free(&first);
    ff_buffer_free(&second);
    return same;
}

static inline bool stop(void *context, ff_entry_kind kind, const char *name, ff_bytes record) {
    (void)context;
    (void)kind;
    (void)name;
    (void)record;
    return false;
}

// Whether a worker would be sent the same for both.
static inline bool same_entries(const ff_scene *a, const ff_scene *b) {
    return ff_scene_diff(a, b, stop, NULL);
}

// However a scene came about, its text and its list of ids must give the same scene.
static inline void require_round_trip(const ff_scene *scene, const ff_sources *sources) {
    ff_buffer text = {0};
    ff_error error;
    ff_scene_write(scene, &(ff_json_writer){&text}, NULL);
    cJSON *json = ff_json_parse(ff_buffer_bytes(&text), NULL, &error);
    ff_scene *again = json ? ff_scene_parse(json, sources, &error) : NULL;
    if (again && ff_scene_ids_have_history(scene)) {
        ff_buffer_truncate(&text, 0);
        ff_scene_write_ids(scene, &(ff_json_writer){&text});
        cJSON *ids = ff_json_parse(ff_buffer_bytes(&text), NULL, &error);
        ff_scene_release(&again);
        again = ff_scene_restore(json, ids, &error);
        cJSON_Delete(ids);
    }
    REQUIRE(again && same_text(scene, again) && same_entries(scene, again));
    REQUIRE(ff_scene_size(scene) == ff_scene_size(again));
    ff_scene_release(&again);
    cJSON_Delete(json);
    ff_buffer_free(&text);
}
