#include "renderer/renderer.h"

#include <stdlib.h>
#include <time.h>

#include "renderer/scene/movers.h"
#include "renderer/views/take_steps.h"

// Bytes that the device takes on before the packs' pages are given back.
enum { SHEDDING_STEP = 4 << 20 };

struct ff_world {
    ff_renderer *renderer;
    ff_live_scene *scene;
    uint64_t last_use; // 0 while it holds nothing in the library
    ff_movers movers;
};

struct ff_renderer {
    ff_backend *backend;
    ff_library *library;
    ff_workspace workspace;
    ff_future future;
    FF_ARRAY(ff_world *) worlds;
    FF_ARRAY(ff_take *) waiting;
    bool spoiled; // waiting frames were lost, for this reason
    ff_error failure;
    uint64_t uses;
    uint64_t resident_when_shed;
    bool has_traced; // since then; rays touch pages all over the packs
};

static void forget(void *context, const void *mesh_or_texture) {
    ff_renderer *renderer = context;
    renderer->backend->forget(renderer->backend, mesh_or_texture);
    ff_backend *tracer = renderer->workspace.tiler.tracer;
    if (tracer != renderer->backend) {
        tracer->forget(tracer, mesh_or_texture);
    }
    ff_ray_scene_forget(&renderer->workspace.rays, mesh_or_texture);
}

static uint64_t count_other_bytes(void *context) {
    const ff_renderer *renderer = context;
    uint64_t bytes = ff_embree_bytes();
    for (size_t at = 0; at < renderer->worlds.count; at++) {
        bytes += ff_layout_bytes(ff_live_scene_layout(renderer->worlds.items[at]->scene));
    }
    return bytes;
}

bool ff_renderer_create(const ff_renderer_desc *desc, ff_renderer **renderer, ff_error *error) {
    ff_renderer *self = *renderer = calloc(1, sizeof *self);
    if (!self) {
        return ff_fail_memory(error);
    }
    self->backend = desc->backend;
    self->workspace.tiler = ff_tiler_of(self->backend, desc->memory_budget, desc->view_memory);
    self->workspace.tiler.tracer = desc->tracer ? desc->tracer : desc->backend;
    self->library = ff_library_create(&(ff_library_desc){desc->pack_folder, desc->memory_budget,
                                                         forget, self, count_other_bytes});
    self->workspace.threads = ff_threads_create();
    self->workspace.thread_limit = desc->threads;
    self->workspace.context = desc->context;
    if (!self->library || !self->workspace.threads) {
        ff_renderer_destroy(renderer);
        return ff_fail_memory(error);
    }
    return true;
}

void ff_renderer_destroy(ff_renderer **renderer) {
    ff_renderer *self = *renderer;
    if (!self) {
        return;
    }
    ff_workspace_free(&self->workspace);
    ff_future_clear(&self->future);
    ff_library_destroy(&self->library);
    free(self->worlds.items);
    free(self->waiting.items);
    free(self);
    *renderer = NULL;
}

ff_backend_status ff_renderer_describe(const ff_renderer *renderer) {
    return renderer->backend->describe(renderer->backend);
}

void ff_renderer_drop_deleted(ff_renderer *renderer) {
    ff_library_drop_deleted(renderer->library);
}

ff_world *ff_renderer_create_world(ff_renderer *renderer) {
    ff_world *world = calloc(1, sizeof *world);
    ff_live_scene *scene = ff_live_scene_create(renderer->library);
    if (!world || !scene || !ff_array_reserve(&renderer->worlds, renderer->worlds.count + 1)) {
        ff_live_scene_destroy(&scene);
        free(world);
        return NULL;
    }
    *world = (ff_world){renderer, scene};
    renderer->worlds.items[renderer->worlds.count++] = world;
    return world;
}

void ff_world_destroy(ff_world **world) {
    ff_world *self = *world;
    if (!self) {
        return;
    }
    ff_world **slot = self->renderer->worlds.items;
    while (*slot != self) {
        slot++;
    }
    *slot = self->renderer->worlds.items[--self->renderer->worlds.count];
    ff_live_scene_destroy(&self->scene);
    free(self);
    *world = NULL;
}

bool ff_world_put(ff_world *world, ff_entry *entry, ff_error *error) {
    return ff_live_scene_put(world->scene, entry, error);
}

void ff_world_remove(ff_world *world, ff_entry_kind kind, const char *name) {
    ff_live_scene_remove(world->scene, kind, name);
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// The frames that wait share the time that this takes, and any failure.
static void complete_waiting(ff_renderer *renderer) {
    size_t count = renderer->waiting.count;
    double start = milliseconds();
    ff_error error;
    bool completed = renderer->backend->finish(renderer->backend, &error);
    for (size_t at = 0; completed && at < count; at++) {
        completed = ff_take_complete(renderer->waiting.items[at], &error);
    }
    double elapsed = milliseconds() - start;
    for (size_t at = 0; at < count; at++) {
        renderer->waiting.items[at]->frame->report.render_ms += elapsed / (double)count;
    }
    renderer->waiting.count = 0;
    if (!completed && count > 0) {
        renderer->spoiled = true;
        renderer->failure = error;
    }
}

bool ff_world_bind(ff_world *world, const ff_pose_table *table, ff_error *error) {
    return ff_movers_bind(&world->movers, ff_live_scene_graph(world->scene), table, error);
}

// A frame keeps what it needs of where the 3D nodes were, but paints the 2D ones when it completes.
static ff_graph *prepare_to_move(ff_world *world) {
    if (ff_live_scene_layout(world->scene)->flat.count > 0) {
        complete_waiting(world->renderer);
    }
    return ff_live_scene_edit(world->scene);
}

bool ff_world_move(ff_world *world, const ff_node_moves *moves, ff_error *error) {
    return ff_movers_move(&world->movers, prepare_to_move(world), moves, error);
}

void ff_world_put_back(ff_world *world) {
    ff_movers_put_back(&world->movers, prepare_to_move(world));
}

void ff_world_take_row(ff_world *world, uint32_t row) {
    ff_movers_take_row(&world->movers, prepare_to_move(world), row);
}

static bool update(ff_world *world, const ff_view *view, ff_frame *frame, ff_error *error) {
    ff_renderer *renderer = world->renderer;
    world->last_use = ++renderer->uses;
    renderer->has_traced |= view->effects.trace.enabled;
    bool updated = ff_live_scene_update(world->scene, view, error);
    frame->missing.items =
        ff_library_take_missing(renderer->library, &frame->arena, &frame->missing.count);
    return updated;
}

static bool start(ff_renderer *renderer, ff_world *world, const ff_view *view, ff_frame *frame,
                  ff_error *error) {
    ff_take *take = FF_NEW(&frame->arena, ff_take, 1);
    if (!take || !ff_array_reserve(&renderer->waiting, renderer->waiting.count + 1)) {
        return ff_fail_memory(error);
    }
    *take = (ff_take){&renderer->workspace, world->scene, view, frame, &renderer->future};
    if (!ff_take_begin(take, error)) {
        return false;
    }
    if (ff_take_can_wait(view)) {
        renderer->waiting.items[renderer->waiting.count++] = take;
        return true;
    }
    return renderer->backend->finish(renderer->backend, error) && ff_take_complete(take, error);
}

bool ff_renderer_draw(ff_renderer *renderer, ff_world *world, const ff_view *view, ff_frame *frame,
                      ff_error *error) {
    if (!ff_take_can_wait(view)) {
        complete_waiting(renderer);
    }
    bool updated = update(world, view, frame, error);
    double begun = milliseconds();
    bool started = updated && start(renderer, world, view, frame, error);
    frame->report.render_ms += milliseconds() - begun;
    ff_future_clear(&renderer->future);
    return started;
}

// The world in use stays, even if it alone is past the budget.
static void keep_to_budget(ff_renderer *renderer) {
    while (!ff_library_trim(renderer->library)) {
        ff_world *oldest = NULL;
        for (size_t at = 0; at < renderer->worlds.count; at++) {
            ff_world *world = renderer->worlds.items[at];
            if (world->last_use && world->last_use < (oldest ? oldest->last_use : renderer->uses)) {
                oldest = world;
            }
        }
        if (!oldest) {
            return;
        }
        ff_live_scene_unload(oldest->scene);
        oldest->last_use = 0;
    }
}

static void shed_pages(ff_renderer *renderer) {
    uint64_t resident = ff_renderer_describe(renderer).resident_bytes;
    if (renderer->has_traced || resident >= renderer->resident_when_shed + SHEDDING_STEP) {
        renderer->has_traced = false;
        ff_library_shed_pages(renderer->library);
        renderer->resident_when_shed = resident;
    }
    renderer->resident_when_shed = FF_MIN(renderer->resident_when_shed, resident);
}

bool ff_renderer_finish(ff_renderer *renderer, ff_error *error) {
    complete_waiting(renderer);
    keep_to_budget(renderer);
    shed_pages(renderer);
    bool spoiled = renderer->spoiled;
    renderer->spoiled = false;
    if (spoiled) {
        *error = renderer->failure;
    }
    return !spoiled;
}

bool ff_renderer_set_flow_target(ff_renderer *renderer, ff_world *world, const ff_view *view,
                                 ff_frame *frame, ff_error *error) {
    complete_waiting(renderer);
    ff_future_clear(&renderer->future);
    bool noted = update(world, view, frame, error) &&
                 ff_future_note(&renderer->future, world->scene, view, error);
    if (!noted) {
        ff_future_clear(&renderer->future);
    }
    return noted;
}
