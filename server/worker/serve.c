#include "server/worker/serve.h"

#include <stdlib.h>

#include "protocol/record/record.h"
#include "server/system/io.h"
#include "server/wire/block.h"
#include "server/worker/backends.h"
#include "server/worker/confine.h"
#include "server/worker/mappings.h"
#include "server/worker/started_views.h"

// What a batch's slice has sent ahead of its views.
typedef struct {
    ff_world *world; // NULL in any other slice
    ff_pose_table *table;
    ff_view *views[FF_MOST_ROW_VIEWS];
} batch;

typedef struct {
    ff_backend *backend, *tracer;
    ff_renderer *renderer;
    ff_world *worlds[FF_WORLD_SLOTS];
    ff_mappings mappings;
    ff_inbox inbox;
    ff_buffer outbox;

    ff_mapping block; // of the slice in hand
    double slice_start;
    uint32_t threads; // that it has been allowed since `threads_read_at`
    double threads_read_at;
    double thread_seconds; // of the slice, until then
    batch batch;
    ff_node_moves *moves;   // for the next view of the world; or NULL
    ff_plane_places places; // of the view in hand
    ff_started_views pending;
} worker;

static bool fail_protocol(ff_error *error) {
    return ff_fail(error, FF_ERR_INTERNAL,
                   "farframe-worker does not understand farframed; are they of one build?");
}

static bool flush(worker *self, ff_error *error) {
    if (self->outbox.failed) {
        return ff_fail_memory(error);
    }
    for (size_t sent = 0; sent < self->outbox.size;) {
        ff_bytes rest = {self->outbox.data + sent, self->outbox.size - sent};
        ssize_t count = ff_socket_send(FF_WORKER_SOCKET, rest, -1);
        if (count < 0) {
            return ff_fail_errno(error, "cannot write to the daemon");
        }
        sent += (size_t)count;
    }
    ff_buffer_truncate(&self->outbox, 0);
    return true;
}

static bool finish_views(worker *self, ff_error *error) {
    return ff_started_views_finish(&self->pending, self->renderer, &self->outbox, error);
}

static bool report_views(worker *self, ff_error *error) {
    return finish_views(self, error) && flush(self, error);
}

static uint32_t read_threads(void *context) {
    worker *self = context;
    const ff_progress *progress = (const ff_progress *)self->block.memory;
    double now = ff_monotonic_seconds();
    self->thread_seconds += (now - self->threads_read_at) * self->threads;
    self->threads_read_at = now;
    self->threads = progress ? progress->threads : 1;
    return self->threads;
}

static bool is_abandoned(void *context) {
    const ff_progress *progress = (const ff_progress *)((const worker *)context)->block.memory;
    return progress && progress->abandoned;
}

static bool begin_slice(worker *self, uint32_t id, ff_error *error) {
    const ff_mapping *block = ff_mappings_find_block(&self->mappings, id);
    if (!block) {
        return fail_protocol(error);
    }
    self->block = *block;
    read_threads(self);
    self->slice_start = self->threads_read_at;
    self->thread_seconds = 0;
    return true;
}

// A view that the daemon has taken back is not drawn, but its changes to worlds still count.
static bool begin_view(worker *self, const ff_message *message, ff_error *error) {
    if (!self->block.memory || !ff_message_read(message, &self->places, sizeof self->places)) {
        return fail_protocol(error);
    }
    // Software gains nothing from finishing views together, so each of its frames leaves as soon as
    // it is done. A batch's wait, to be stacked.
    if (!ff_renderer_describe(self->renderer).draws_later &&
        !(self->batch.world ? finish_views(self, error) : report_views(self, error))) {
        return false;
    }
    if (!ff_progress_claim((ff_progress *)self->block.memory, ff_monotonic_seconds())) {
        return true;
    }
    return ff_started_views_open(&self->pending) || fail_protocol(error);
}

static ff_device_usage measure_usage(const worker *self) {
    ff_backend_status status = ff_renderer_describe(self->renderer);
    return (ff_device_usage){status.gl_objects, status.resident_bytes};
}

static void end_batch(batch *ended) {
    if (ended->world) {
        ff_world_put_back(ended->world);
    }
    free(ended->table);
    for (size_t at = 0; at < FF_MOST_ROW_VIEWS; at++) {
        free(ended->views[at]);
    }
    *ended = (batch){0};
}

static bool end_slice(worker *self, ff_error *error) {
    if (!finish_views(self, error)) {
        return false;
    }
    end_batch(&self->batch);
    read_threads(self);
    ff_slice_summary summary = {self->threads_read_at - self->slice_start, self->thread_seconds,
                                measure_usage(self)};
    ff_message_write(&self->outbox, FF_MESSAGE_SLICE_DONE, 0, &summary, sizeof summary);
    self->block = (ff_mapping){0};
    return flush(self, error);
}

static bool unload(worker *self, ff_error *error) {
    ff_renderer_drop_deleted(self->renderer);
    ff_device_usage usage = measure_usage(self);
    ff_message_write(&self->outbox, FF_MESSAGE_USAGE, 0, &usage, sizeof usage);
    return flush(self, error);
}

static bool change_world(worker *self, ff_world *world, const ff_message *message,
                         ff_error *error) {
    if (!report_views(self, error)) {
        return false;
    }
    ff_bytes payload = message->payload;
    if (message->kind == FF_MESSAGE_PUT_ENTRY) {
        ff_entry *entry = ff_record_read_entry(payload, error);
        return entry && ff_world_put(world, entry, error);
    }
    if (payload.size < 2 || payload.data[0] >= FF_ENTRY_KIND_COUNT ||
        payload.data[payload.size - 1] != '\0') {
        return fail_protocol(error);
    }
    ff_world_remove(world, payload.data[0], (const char *)payload.data + 1);
    return true;
}

static bool find_planes(const worker *self, const ff_view *view, void *planes[FF_OUTPUT_COUNT]) {
    const ff_mapping *mapping = self->places.is_lent ? &self->mappings.lent : &self->block;
    ff_plane_layout layout = ff_lay_out_planes(view);
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        uint64_t offset = self->places.offsets[output];
        if (view->outputs & FF_BIT(output)) {
            if (!mapping->memory || offset + layout.sizes[output] > mapping->size) {
                return false;
            }
            planes[output] = mapping->memory + offset;
        }
    }
    return true;
}

static bool start_view(worker *self, ff_world *world, const ff_message *message, ff_error *error) {
    if (!self->pending.open) {
        return true;
    }
    ff_view *view = ff_record_read_view(message->payload, error);
    if (!view) {
        return false;
    }
    if (message->kind == FF_MESSAGE_FLOW_TARGET) {
        ff_started_views_set_flow_target(&self->pending, self->renderer, world, view);
        return true;
    }
    self->pending.open->own_view = view;
    if (!find_planes(self, view, self->pending.open->frame.planes)) {
        return fail_protocol(error);
    }
    ff_started_views_draw(&self->pending, self->renderer, world, view);
    return true;
}

static bool take_moves(worker *self, const ff_message *message, ff_error *error) {
    if (self->moves) {
        return fail_protocol(error);
    }
    self->moves = ff_record_read_moves(message->payload, error);
    return self->moves != NULL;
}

static bool take_view(worker *self, ff_world *world, const ff_message *message, ff_error *error) {
    if (!self->moves) {
        return start_view(self, world, message, error);
    }
    bool taken =
        ff_world_move(world, self->moves, error) && start_view(self, world, message, error);
    ff_world_put_back(world);
    free(self->moves);
    self->moves = NULL;
    return taken;
}

static bool take_table(worker *self, ff_world *world, const ff_message *message, ff_error *error) {
    if (self->batch.table) {
        return fail_protocol(error);
    }
    self->batch.world = world;
    self->batch.table = ff_record_read_table(message->payload, error);
    return self->batch.table && ff_world_bind(world, self->batch.table, error);
}

static bool keep_view(worker *self, const ff_message *message, ff_error *error) {
    if (message->subject >= FF_MOST_ROW_VIEWS || self->batch.views[message->subject]) {
        return fail_protocol(error);
    }
    self->batch.views[message->subject] = ff_record_read_view(message->payload, error);
    return self->batch.views[message->subject] != NULL;
}

static bool draw_row(worker *self, const ff_message *message, ff_error *error) {
    const batch *kept = &self->batch;
    ff_started_view *open = self->pending.open;
    if (!open) {
        return true;
    }
    const ff_view *view =
        message->subject < FF_MOST_ROW_VIEWS ? kept->views[message->subject] : NULL;
    uint32_t row;
    if (!view || !kept->table || !ff_message_read(message, &row, sizeof row) ||
        row >= kept->table->rows || !find_planes(self, view, open->frame.planes)) {
        return fail_protocol(error);
    }
    open->frame.omits_objects = true;
    ff_world_take_row(kept->world, row);
    ff_started_views_draw(&self->pending, self->renderer, kept->world, view);
    return true;
}

static bool lend(worker *self, bool is_lent, ff_error *error) {
    if (is_lent) {
        return ff_mappings_lend(&self->mappings, ff_inbox_take_descriptor(&self->inbox), error);
    }
    ff_mapping_drop(&self->mappings.lent);
    return true;
}

static bool handle_for_slot(worker *self, const ff_message *message, ff_error *error) {
    if (message->subject >= FF_WORLD_SLOTS) {
        return fail_protocol(error);
    }
    ff_world **world = &self->worlds[message->subject];
    if (!*world && !(*world = ff_renderer_create_world(self->renderer))) {
        return ff_fail_memory(error);
    }
    switch (message->kind) {
    case FF_MESSAGE_PUT_ENTRY:
    case FF_MESSAGE_DROP_ENTRY:
        return change_world(self, *world, message, error);
    case FF_MESSAGE_FLOW_TARGET:
    case FF_MESSAGE_DRAW:
        return take_view(self, *world, message, error);
    case FF_MESSAGE_TABLE:
        return take_table(self, *world, message, error);
    case FF_MESSAGE_EMPTY_SLOT:
        if (self->block.memory) {
            return fail_protocol(error);
        }
        ff_world_destroy(world);
        return true;
    default:
        return fail_protocol(error);
    }
}

static bool handle(worker *self, const ff_message *message, ff_error *error) {
    switch (message->kind) {
    case FF_MESSAGE_MAP_BLOCK:
        return ff_mappings_add_block(&self->mappings, message->subject,
                                     ff_inbox_take_descriptor(&self->inbox), error);
    case FF_MESSAGE_UNMAP_BLOCK:
        ff_mapping_drop(ff_mappings_find_block(&self->mappings, message->subject));
        return true;
    case FF_MESSAGE_LEND:
        return lend(self, message->subject != 0, error);
    case FF_MESSAGE_BEGIN_SLICE:
        return begin_slice(self, message->subject, error);
    case FF_MESSAGE_BEGIN_VIEW:
        return begin_view(self, message, error);
    case FF_MESSAGE_MOVE:
        return take_moves(self, message, error);
    case FF_MESSAGE_KEEP_VIEW:
        return keep_view(self, message, error);
    case FF_MESSAGE_DRAW_ROW:
        return draw_row(self, message, error);
    case FF_MESSAGE_END_SLICE:
        return end_slice(self, error);
    case FF_MESSAGE_UNLOAD:
        return unload(self, error);
    default:
        return handle_for_slot(self, message, error);
    }
}

static bool start(worker *self, const ff_serve_desc *desc, ff_error *error) {
    ff_backend_choice choice = {
        desc->device, desc->llvmpipe_threads, {0, read_threads, self, is_abandoned}};
    ff_worker_hello hello = {0};
    if (!ff_backend_open(&choice, &self->backend, &self->tracer, &hello, error) ||
        !ff_confine_worker(hello.is_cpu, error)) {
        return false;
    }
    ff_renderer_desc renderer = {
        self->backend, desc->pack_folder, desc->memory_budget, read_threads,
        self,          self->tracer,      desc->view_memory};
    if (!ff_renderer_create(&renderer, &self->renderer, error)) {
        return false;
    }
    hello.usage = measure_usage(self);
    ff_message_write(&self->outbox, FF_MESSAGE_READY, 0, &hello, sizeof hello);
    return flush(self, error);
}

static bool run(worker *self, ff_error *error) {
    for (;;) {
        ssize_t count = ff_inbox_receive(&self->inbox, FF_WORKER_SOCKET);
        if (count <= 0) {
            return count == 0 || ff_fail_errno(error, "cannot read from the daemon");
        }
        for (ff_message message; ff_inbox_next(&self->inbox, &message);) {
            if (!handle(self, &message, error)) {
                return false;
            }
        }
    }
}

static void stop(worker *self) {
    ff_error ignored;
    if (self->pending.count > 0) {
        ff_renderer_finish(self->renderer, &ignored);
    }
    ff_started_views_free(&self->pending);
    end_batch(&self->batch);
    free(self->moves);
    for (size_t slot = 0; slot < FF_WORLD_SLOTS; slot++) {
        ff_world_destroy(&self->worlds[slot]);
    }
    ff_renderer_destroy(&self->renderer);
    if (self->backend) {
        self->backend->destroy(self->backend);
    }
    if (self->tracer) {
        self->tracer->destroy(self->tracer);
    }
    ff_mappings_free(&self->mappings);
    ff_inbox_free(&self->inbox);
    ff_buffer_free(&self->outbox);
}

bool ff_serve(const ff_serve_desc *desc) {
    static worker self;
    ff_error error;
    bool served = start(&self, desc, &error) && run(&self, &error);
    if (!served) {
        ff_buffer_free(&self.outbox);
        ff_message_write(&self.outbox, FF_MESSAGE_FATAL, 0, &error, sizeof error);
        flush(&self, &error);
    }
    stop(&self);
    return served;
}
