#include "server/importer/context/earlier.h"

#include <string.h>

#include "protocol/json/parse.h"

static const char *keep_text(const cJSON *json, ff_arena *arena) {
    return ff_arena_text(arena, cJSON_IsString(json) ? json->valuestring : "");
}

static bool read_names(const cJSON *list, ff_arena *arena, ff_names *names) {
    const char **items = FF_NEW(arena, const char *, (size_t)cJSON_GetArraySize(list));
    bool done = items != NULL;
    names->items = items;
    FF_JSON_EACH(item, list) {
        done = done && (items[names->count++] = keep_text(item, arena));
    }
    return done;
}

static bool read_animations(const cJSON *list, ff_arena *arena, ff_earlier *earlier) {
    ff_earlier_animation *items =
        FF_NEW(arena, ff_earlier_animation, (size_t)cJSON_GetArraySize(list));
    bool done = items != NULL;
    earlier->animations.items = items;
    FF_JSON_EACH(item, list) {
        const char *name = keep_text(ff_json_member(item, "name"), arena);
        done = done && name;
        if (done) {
            items[earlier->animations.count++] = (ff_earlier_animation){
                name, cJSON_GetNumberValue(ff_json_member(item, "duration"))};
        }
    }
    return done;
}

bool ff_earlier_read(const char *description, ff_arena *arena, ff_earlier *earlier,
                     ff_error *error) {
    *earlier = (ff_earlier){.is_stored = *description != '\0'};
    if (!earlier->is_stored) {
        return true;
    }
    cJSON *json =
        ff_json_parse((ff_bytes){(const uint8_t *)description, strlen(description)}, NULL, error);
    if (!json) {
        return error->code != FF_ERR_OUT_OF_MEMORY &&
               ff_fail(error, FF_ERR_INTERNAL, "the asset's description is damaged");
    }
    earlier->is_z_up = ff_json_member(json, "up") != NULL;
    bool done = read_names(ff_json_member(json, "parts"), arena, &earlier->parts) &&
                read_names(ff_json_member(json, "materials"), arena, &earlier->materials) &&
                read_animations(ff_json_member(json, "animations"), arena, earlier);
    cJSON_Delete(json);
    return done || ff_fail_memory(error);
}
