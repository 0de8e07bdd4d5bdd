// The first line is a scene, and each further line a patch on it.
#include "tests/fuzz/documents.h"

static bool read_record(void *context, ff_entry_kind kind, const char *name, ff_bytes record) {
    (void)context;
    if (record.size) {
        ff_error error;
        ff_entry *entry = ff_record_read_entry(record, &error);
        REQUIRE(entry && entry->kind == kind && strcmp(entry->name, name) == 0);
        free(entry);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const ff_sources sources = {.limits = &small_limits, .find_asset = find_any_asset};
    ff_scene *scene = NULL;
    for (ff_bytes rest = {data, size}; rest.size;) {
        cJSON *json = take_json(&rest);
        if (!json) {
            break;
        }
        ff_error error;
        ff_scene *next = scene ? ff_scene_patch(scene, json, &sources, &error)
                               : ff_scene_parse(json, &sources, &error);
        cJSON_Delete(json);
        if (!next) {
            require_refusal(&error);
            continue;
        }
        ff_scene_diff(scene, next, read_record, NULL);
        ff_scene_release(&scene);
        scene = next;
    }
    if (scene) {
        require_round_trip(scene, &sources);
    }
    ff_scene_release(&scene);
    return 0;
}
