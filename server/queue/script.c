#include "server/queue/script.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/record/record.h"

// What the loop does itself, in bytes: about a millisecond's work each.
enum { BRIEF_PATCHES = 32 << 10, BRIEF_SCENES = 256 << 10, BRIEF_MESSAGES = 1 << 20 };

typedef struct {
    ff_script *script;
    bool briefly;
    size_t patch_bytes;
    ff_script_result failure;
    ff_error *error;
} writer;

void ff_script_choose_slot(ff_script *script, const ff_slots *slots) {
    script->slot = ff_slots_choose(slots, script->request->scene);
    script->before = ff_scene_retain(slots->scenes[script->slot]);
}

static bool is_in_time(writer *self, size_t work, size_t budget) {
    if (self->briefly && work > budget) {
        self->failure = FF_SCRIPT_TOO_LONG;
        return false;
    }
    return true;
}

static bool write_change(void *context, ff_entry_kind kind, const char *name, ff_bytes record) {
    writer *self = context;
    ff_buffer *out = &self->script->messages;
    if (!is_in_time(self, out->size + record.size, BRIEF_MESSAGES)) {
        return false;
    }
    if (record.size > 0) {
        ff_message_write(out, FF_MESSAGE_PUT_ENTRY, self->script->slot, record.data, record.size);
    } else {
        size_t start = ff_message_open(out, FF_MESSAGE_DROP_ENTRY, self->script->slot);
        ff_buffer_append(out, &(uint8_t){kind}, 1);
        ff_buffer_append(out, name, strlen(name) + 1);
        ff_message_close(out, start);
    }
    return true;
}

static size_t size_of_comparison(const ff_scene *before, const ff_scene *after) {
    if (!before) {
        return ff_scene_size(after);
    }
    bool related = ff_scene_lineage(before) == ff_scene_lineage(after);
    return related ? 0 : ff_scene_size(before) + ff_scene_size(after);
}

static bool write_scene(writer *self, size_t index) {
    ff_script *script = self->script;
    // However short a patch is, the entry that it makes anew may be most of the scene.
    size_t patch_size = ff_request_patch_size(script->request, index);
    self->patch_bytes += patch_size > 0 ? patch_size + ff_scene_size(script->request->scene) : 0;
    if (!is_in_time(self, self->patch_bytes, BRIEF_PATCHES)) {
        return false;
    }
    ff_scene *scene = ff_request_scene(script->request, index, self->error);
    if (!scene) {
        return false;
    }
    bool written = scene == script->after ||
                   (is_in_time(self, size_of_comparison(script->after, scene), BRIEF_SCENES) &&
                    ff_scene_diff(script->after, scene, write_change, self));
    ff_scene_release(&script->after);
    script->after = scene;
    return written;
}

static bool write_view(writer *self, ff_message_kind kind, size_t index, const ff_view *view) {
    if (!write_scene(self, index)) {
        return false;
    }
    ff_buffer *out = &self->script->messages;
    ff_bytes moves = ff_request_moves(self->script->request, index);
    if (moves.size > 0) {
        ff_message_write(out, FF_MESSAGE_MOVE, 0, moves.data, moves.size);
    }
    size_t start = ff_message_open(out, kind, self->script->slot);
    ff_record_write_view(out, view);
    ff_message_close(out, start);
    return is_in_time(self, out->size, BRIEF_MESSAGES);
}

static bool write_flow_target(writer *self, const ff_script_view *view) {
    const ff_request *request = self->script->request;
    size_t next = ff_request_next_view(request, view->index);
    if (!(view->view->outputs & FF_BIT(FF_OUTPUT_FLOW)) || next == 0) {
        return true;
    }
    ff_view *target = ff_request_view(request, next, self->error);
    bool written = target && write_view(self, FF_MESSAGE_FLOW_TARGET, next, target);
    free(target);
    return written;
}

static void begin_view(ff_buffer *out, const ff_script_view *view) {
    ff_message_write(out, FF_MESSAGE_BEGIN_VIEW, 0, &view->places, sizeof view->places);
}

static bool write_views(writer *self) {
    ff_script *script = self->script;
    for (size_t place = 0; place < script->view_count; place++) {
        const ff_script_view *view = &script->views[place];
        begin_view(&script->messages, view);
        if (!write_flow_target(self, view) ||
            !write_view(self, FF_MESSAGE_DRAW, view->index, view->view)) {
            return false;
        }
    }
    return true;
}

static bool write_table(writer *self, uint32_t first_row, uint32_t last_row) {
    ff_pose_table table = *self->script->request->table;
    size_t columns = table.numbers.count / table.rows;
    table.rows = last_row + 1 - first_row;
    table.numbers = (ff_doubles){table.numbers.items + first_row * columns, table.rows * columns};
    if (!is_in_time(self, table.numbers.count * sizeof(double), BRIEF_MESSAGES)) {
        return false;
    }
    ff_buffer *out = &self->script->messages;
    size_t start = ff_message_open(out, FF_MESSAGE_TABLE, self->script->slot);
    ff_record_write_table(out, &table);
    ff_message_close(out, start);
    return true;
}

static bool write_rows(writer *self) {
    ff_script *script = self->script;
    ff_buffer *out = &script->messages;
    const ff_script_view *end = script->views + script->view_count;
    uint32_t row_views = (uint32_t)script->request->row_views;
    uint32_t first_row = script->views->index / row_views;
    if (!write_scene(self, 0) || !write_table(self, first_row, end[-1].index / row_views)) {
        return false;
    }
    bool is_kept[FF_MOST_ROW_VIEWS] = {0};
    for (const ff_script_view *view = script->views; view < end; view++) {
        if (!is_kept[view->index % row_views]) {
            is_kept[view->index % row_views] = true;
            size_t start = ff_message_open(out, FF_MESSAGE_KEEP_VIEW, view->index % row_views);
            ff_record_write_view(out, view->view);
            ff_message_close(out, start);
        }
    }
    for (const ff_script_view *view = script->views; view < end; view++) {
        uint32_t row = view->index / row_views - first_row;
        begin_view(out, view);
        ff_message_write(out, FF_MESSAGE_DRAW_ROW, view->index % row_views, &row, sizeof row);
    }
    return true;
}

ff_script_result ff_script_write(ff_script *script, bool briefly, ff_error *error) {
    writer self = {script, briefly, 0, FF_SCRIPT_FAILED, error};
    ff_buffer *out = &script->messages;
    ff_buffer_free(out);
    ff_scene_release(&script->after);
    script->after = ff_scene_retain(script->before);

    ff_message_write(out, FF_MESSAGE_BEGIN_SLICE, script->block, NULL, 0);
    if (!(script->request->table ? write_rows(&self) : write_views(&self))) {
        return self.failure;
    }
    ff_message_write(out, FF_MESSAGE_END_SLICE, 0, NULL, 0);
    return !out->failed || ff_fail_memory(error) ? FF_SCRIPT_WRITTEN : FF_SCRIPT_FAILED;
}

void ff_script_free(ff_script *script) {
    ff_scene_release(&script->before);
    ff_scene_release(&script->after);
    ff_buffer_free(&script->messages);
}
