#include "server/store/scene_log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "server/system/hex.h"
#include "server/system/io.h"

enum { REVISION_AT = FF_CHECKSUM_LENGTH + 1 };

static void sum_up(ff_bytes record, char checksum[REVISION_AT + 1]) {
    uint64_t sum = XXH64(record.data + REVISION_AT, record.size - REVISION_AT - 1, 0);
    snprintf(checksum, REVISION_AT + 1, "%016" PRIx64 " ", sum);
}

static void begin_record(ff_buffer *record, const ff_revision *revision) {
    ff_buffer_printf(record, "%*s%s ", REVISION_AT, "", revision->text);
}

static void end_record(ff_buffer *record) {
    ff_buffer_append_text(record, "\n");
    if (!record->failed) {
        char checksum[REVISION_AT + 1];
        sum_up(ff_buffer_bytes(record), checksum);
        memcpy(record->data, checksum, REVISION_AT);
    }
}

void ff_scene_log_snapshot(ff_buffer *record, const ff_revision *revision, const ff_scene *scene) {
    begin_record(record, revision);
    ff_scene_write(scene, &(ff_json_writer){record}, NULL);
    ff_buffer_append_text(record, "\t");
    if (ff_scene_ids_have_history(scene)) {
        ff_scene_write_ids(scene, &(ff_json_writer){record});
    }
    end_record(record);
}

void ff_scene_log_patch(ff_buffer *record, const ff_revision *revision, const cJSON *patch) {
    begin_record(record, revision);
    ff_json_value(&(ff_json_writer){record}, NULL, patch);
    end_record(record);
}

void ff_scene_state_advance(ff_scene_state *state, ff_bytes record, ff_scene *scene) {
    if (state->size == 0) {
        state->snapshot_size = record.size;
        state->renumbers = !memchr(record.data, '\t', record.size);
    }
    memcpy(state->head, record.data, FF_RECORD_HEAD);
    state->head_at = state->size;
    state->size += record.size;
    memcpy(state->revision.text, record.data + REVISION_AT, FF_REVISION_LENGTH);
    ff_scene_release(&state->scene);
    state->scene = scene;
}

void ff_scene_state_rewind(ff_scene_state *state) {
    *state = (ff_scene_state){.scene = state->scene, .revision = state->revision};
}

// Takes the next line, with its end, off `rest`. It is empty if there is no whole one.
static ff_bytes take_line(ff_bytes *rest) {
    const uint8_t *end = rest->size ? memchr(rest->data, '\n', rest->size) : NULL;
    if (!end) {
        return (ff_bytes){0};
    }
    ff_bytes line = {rest->data, (size_t)(end + 1 - rest->data)};
    *rest = (ff_bytes){end + 1, rest->size - line.size};
    return line;
}

static bool is_record(ff_bytes line) {
    if (line.size <= FF_RECORD_HEAD) {
        return false;
    }
    char checksum[REVISION_AT + 1];
    sum_up(line, checksum);
    return memcmp(line.data, checksum, REVISION_AT) == 0 &&
           ff_hex_begins((const char *)line.data + REVISION_AT, FF_REVISION_LENGTH);
}

// Whether the bytes after the last sound record begin with a write that never finished: one that is
// cut short, or that has zeros where the disk got nothing. A record whose line break alone has
// changed is neither.
static bool is_unfinished(ff_bytes tail) {
    ff_bytes line = take_line(&(ff_bytes){tail.data, tail.size});
    return line.size ? memchr(line.data, 0, line.size) != NULL
                     : !is_record(tail) || tail.data[tail.size - 1] == 0;
}

static bool holds_a_record(ff_bytes rest) {
    for (ff_bytes line = take_line(&rest); line.size; line = take_line(&rest)) {
        if (is_record(line)) {
            return true;
        }
    }
    return false;
}

static ff_scene *read_snapshot(ff_bytes text, ff_error *error) {
    const uint8_t *tab = memchr(text.data, '\t', text.size);
    size_t size = tab ? (size_t)(tab - text.data) : text.size;
    cJSON *json = ff_json_parse((ff_bytes){text.data, size}, NULL, error);
    bool has_ids = text.size - size > strlen("\t\n");
    cJSON *ids =
        json && has_ids ? ff_json_parse((ff_bytes){tab, text.size - size}, NULL, error) : NULL;
    ff_scene *scene = json && (ids || !has_ids) ? ff_scene_restore(json, ids, error) : NULL;
    cJSON_Delete(ids);
    cJSON_Delete(json);
    return scene;
}

// Takes `scene` over.
static ff_scene *number_afresh(ff_scene *scene, ff_error *error) {
    ff_buffer text = {0};
    ff_scene_write(scene, &(ff_json_writer){&text}, NULL);
    ff_scene_release(&scene);
    scene =
        !text.failed || ff_fail_memory(error) ? read_snapshot(ff_buffer_bytes(&text), error) : NULL;
    ff_buffer_free(&text);
    return scene;
}

// `rest` follows the record. Where patches renumber, only the last needs to.
static ff_scene *apply(ff_scene_state *state, ff_bytes record, ff_bytes rest, ff_error *error) {
    ff_bytes text = {record.data + FF_RECORD_HEAD, record.size - FF_RECORD_HEAD};
    if (state->size == 0) {
        bool known = state->scene && memcmp(record.data + REVISION_AT, state->revision.text,
                                            FF_REVISION_LENGTH) == 0;
        return known ? ff_scene_retain(state->scene) : read_snapshot(text, error);
    }
    double start = ff_monotonic_seconds();
    cJSON *json = ff_json_parse(text, NULL, error);
    ff_scene *scene = json ? ff_scene_patch(state->scene, json, NULL, error) : NULL;
    cJSON_Delete(json);
    if (scene && state->renumbers && ff_scene_ids_have_history(scene) &&
        !is_record(take_line(&rest))) {
        scene = number_afresh(scene, error);
    }
    state->patch_seconds += ff_monotonic_seconds() - start;
    return scene;
}

bool ff_scene_log_replay(ff_scene_state *state, ff_bytes rest, ff_error *error) {
    ff_bytes tail = rest;
    for (ff_bytes line = take_line(&rest); is_record(line); line = take_line(&rest)) {
        tail = rest;
        ff_scene *scene = apply(state, line, rest, error);
        if (!scene) {
            return error->code == FF_ERR_OUT_OF_MEMORY
                       ? false
                       : ff_fail(error, FF_ERR_INTERNAL, "the record at byte %zu is refused: %s",
                                 state->size, error->detail);
        }
        ff_scene_state_advance(state, line, scene);
    }
    if (state->size == 0 || !is_unfinished(tail) || holds_a_record(rest)) {
        return ff_fail(error, FF_ERR_INTERNAL, "the record at byte %zu is damaged", state->size);
    }
    return true;
}
