#include "server/worker/serve.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "protocol/record/record.h"
#include "server/system/io.h"
#include "server/wire/block.h"
#include "server/worker/backends.h"
#include "server/worker/started_views.h"

typedef struct {
    uint8_t *memory;
    size_t size;
} mapping;

typedef struct {
    ff_backend *backend;
    ff_renderer *renderer;
    ff_world *worlds[FF_WORLD_SLOTS];
    FF_ARRAY(mapping) blocks;
    ff_inbox inbox;
    ff_buffer outbox;

    mapping block; // of the slice in hand
    double slice_start;
    uint32_t threads; // that it has been allowed since `threads_read_at`
    double threads_read_at;
    double thread_seconds; // of the slice, until then
    uint64_t view_offset;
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

static bool report_views(worker *self, ff_error *error) {
    return ff_started_views_finish(&self->pending, self->renderer, &self->outbox, error) &&
           flush(self, error);
}

static void unmap_block(worker *self, uint32_t id) {
    if (id < self->blocks.count && self->blocks.items[id].memory) {
        munmap(self->blocks.items[id].memory, self->blocks.items[id].size);
        self->blocks.items[id] = (mapping){0};
    }
}

static bool map_block(worker *self, uint32_t id, ff_error *error) {
    if (!ff_array_reserve(&self->blocks, (size_t)id + 1)) {
        return ff_fail_memory(error);
    }
    while (self->blocks.count <= id) {
        self->blocks.items[self->blocks.count++] = (mapping){0};
    }
    int descriptor = ff_inbox_take_descriptor(&self->inbox);
    struct stat facts;
    void *memory = MAP_FAILED;
    if (fstat(descriptor, &facts) == 0) {
        memory = mmap(NULL, facts.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    }
    ff_close(&descriptor);
    if (memory == MAP_FAILED) {
        return ff_fail_errno(error, "cannot map the memory for frames");
    }
    self->blocks.items[id] = (mapping){memory, (size_t)facts.st_size};
    return true;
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

static bool begin_slice(worker *self, uint32_t id, ff_error *error) {
    if (id >= self->blocks.count || !self->blocks.items[id].memory) {
        return fail_protocol(error);
    }
    self->block = self->blocks.items[id];
    read_threads(self);
    self->slice_start = self->threads_read_at;
    self->thread_seconds = 0;
    return true;
}

// A view that the daemon has taken back is not drawn, but its changes to worlds still count.
static bool begin_view(worker *self, const ff_message *message, ff_error *error) {
    if (!self->block.memory ||
        !ff_message_read(message, &self->view_offset, sizeof self->view_offset)) {
        return fail_protocol(error);
    }
    // Software gains nothing from a batch, so each of its frames leaves as soon as it is done.
    if (!ff_renderer_describe(self->renderer).draws_later && !report_views(self, error)) {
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

static bool end_slice(worker *self, ff_error *error) {
    if (!ff_started_views_finish(&self->pending, self->renderer, &self->outbox, error)) {
        return false;
    }
    read_threads(self);
    ff_slice_summary summary = {self->threads_read_at - self->slice_start, self->thread_seconds,
                                measure_usage(self)};
    ff_message_write(&self->outbox, FF_MESSAGE_SLICE_DONE, 0, &summary, sizeof summary);
    self->block = (mapping){0};
    return flush(self, error);
}

static bool renew_world(worker *self, size_t slot, ff_error *error) {
    ff_world_destroy(&self->worlds[slot]);
    self->worlds[slot] = ff_renderer_create_world(self->renderer);
    return self->worlds[slot] || ff_fail_memory(error);
}

static bool unload(worker *self, uint32_t slots, ff_error *error) {
    for (size_t slot = 0; slot < FF_WORLD_SLOTS; slot++) {
        if ((slots & FF_BIT(slot)) && !renew_world(self, slot, error)) {
            return false;
        }
    }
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

static bool take_view(worker *self, ff_world *world, const ff_message *message, ff_error *error) {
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
    if (self->view_offset + ff_lay_out_planes(view).size > self->block.size) {
        free(view);
        return fail_protocol(error);
    }
    ff_started_views_draw(&self->pending, self->renderer, world, view,
                          self->block.memory + self->view_offset);
    return true;
}

static bool handle(worker *self, const ff_message *message, ff_error *error) {
    ff_world *world = message->subject < FF_WORLD_SLOTS ? self->worlds[message->subject] : NULL;
    switch (message->kind) {
    case FF_MESSAGE_MAP_BLOCK:
        return map_block(self, message->subject, error);
    case FF_MESSAGE_UNMAP_BLOCK:
        unmap_block(self, message->subject);
        return true;
    case FF_MESSAGE_BEGIN_SLICE:
        return begin_slice(self, message->subject, error);
    case FF_MESSAGE_BEGIN_VIEW:
        return begin_view(self, message, error);
    case FF_MESSAGE_PUT_ENTRY:
    case FF_MESSAGE_DROP_ENTRY:
        return world ? change_world(self, world, message, error) : fail_protocol(error);
    case FF_MESSAGE_FLOW_TARGET:
    case FF_MESSAGE_DRAW:
        return world ? take_view(self, world, message, error) : fail_protocol(error);
    case FF_MESSAGE_END_SLICE:
        return end_slice(self, error);
    case FF_MESSAGE_UNLOAD:
        return unload(self, message->subject, error);
    default:
        return fail_protocol(error);
    }
}

static bool start(worker *self, const ff_serve_desc *desc, ff_error *error) {
    ff_backend_choice choice = {desc->device, desc->llvmpipe_threads, read_threads, self};
    ff_worker_hello hello = {0};
    if (!ff_backend_open(&choice, &self->backend, &hello, error)) {
        return false;
    }
    ff_renderer_desc renderer = {self->backend, desc->pack_folder, desc->memory_budget,
                                 read_threads, self};
    if (!ff_renderer_create(&renderer, &self->renderer, error)) {
        return false;
    }
    for (size_t slot = 0; slot < FF_WORLD_SLOTS; slot++) {
        if (!renew_world(self, slot, error)) {
            return false;
        }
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
    for (size_t slot = 0; slot < FF_WORLD_SLOTS; slot++) {
        ff_world_destroy(&self->worlds[slot]);
    }
    ff_renderer_destroy(&self->renderer);
    if (self->backend) {
        self->backend->destroy(self->backend);
    }
    for (uint32_t id = 0; id < self->blocks.count; id++) {
        unmap_block(self, id);
    }
    free(self->blocks.items);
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
