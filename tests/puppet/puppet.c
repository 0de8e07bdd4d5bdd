// A renderer with no GL, which fails on cue; tests/service/puppet.py puts it behind a real daemon.
//
// Every depth of a view is its camera's eye.x, plus its row's first number in a batch. It takes
// eye.y seconds. Its warnings are the names of its scene's nodes, and those are also its cues:
//
//     crash, lose (the context), refuse, wait (until the file "go" exists)
//     crash once, lose once                (the first time that any worker meets one)
//
// Files are in the folder $PUPPET_FOLDER. Each view that starts adds "pid eye.x" to "log". While
// "broken" exists, no device opens. Devices 0 and 1 pose as GPUs, whose pixels come at the finish.
// A worker that waits keeps the threads that it may use in "PID threads".
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/base/map.h"
#include "renderer/cpu/cpu.h"
#include "renderer/gl/backend.h"
#include "renderer/renderer.h"
#include "server/wire/message.h"
#include "server/worker/confine.h"

enum { GPUS = 2, POLL_MICROSECONDS = 2000, MICROSECONDS = 1000000 };

struct ff_world {
    ff_map nodes;
    const ff_pose_table *table;
    uint32_t row;
};

struct ff_renderer {
    struct {
        const ff_view *view;
        ff_frame *frame;
        double depth;
    } started[FF_MAX_SLICE_VIEWS];
    size_t count;
    int log;
    bool context_lost;
};

static int folder;
static ff_device_info device;
static ff_cpu_desc cpu;

static bool exists(const char *name) {
    return faccessat(folder, name, F_OK, 0) == 0;
}

static ff_device_info describe_device(uint32_t index) {
    return (ff_device_info){.index = FF_MIN(index, GPUS),
                            .usable = true,
                            .software = index >= GPUS,
                            .cuda_index = -1,
                            .renderer = "puppet"};
}

bool ff_device_list_all(ff_device_list *list, ff_error *error) {
    (void)error;
    for (list->count = 0; list->count <= GPUS; list->count++) {
        list->items[list->count] = describe_device((uint32_t)list->count);
    }
    return true;
}

static void destroy(ff_backend *backend) {
    (void)backend;
}

static ff_backend_status describe(const ff_backend *backend) {
    (void)backend;
    return (ff_backend_status){cpu.threads ? "cpu" : "gl", "puppet",
                               .draws_later = !device.software};
}

static ff_backend only_backend = {.describe = describe, .destroy = destroy};
static bool is_open;

bool ff_gl_create(uint32_t index, ff_backend **backend, ff_error *error) {
    const char *path = getenv("PUPPET_FOLDER");
    folder = path ? open(path, O_DIRECTORY) : -1;
    device = describe_device(index);
    *backend = &only_backend;
    is_open = true;
    return !exists("broken") || ff_fail(error, FF_ERR_UNSUPPORTED, "the puppet's strings are cut");
}

bool ff_cpu_create(const ff_cpu_desc *desc, ff_backend **backend, ff_error *error) {
    if (is_open) {
        *backend = &only_backend; // the tracer beside gl
        return true;
    }
    cpu = *desc;
    return ff_gl_create(GPUS, backend, error);
}

// It writes its log, whichever back end it plays.
bool ff_confine_worker(bool is_cpu, ff_error *error) {
    (void)is_cpu;
    (void)error;
    return true;
}

const ff_device_info *ff_gl_device(const ff_backend *backend) {
    (void)backend;
    return &device;
}

bool ff_renderer_create(const ff_renderer_desc *desc, ff_renderer **renderer, ff_error *error) {
    static ff_renderer only;
    (void)desc;
    only.log = openat(folder, "log", O_WRONLY | O_APPEND | O_CREAT, S_IRWXU);
    *renderer = &only;
    return only.log >= 0 || ff_fail(error, FF_ERR_INTERNAL, "PUPPET_FOLDER is not a folder");
}

void ff_renderer_destroy(ff_renderer **renderer) {
    *renderer = NULL;
}

ff_backend_status ff_renderer_describe(const ff_renderer *renderer) {
    ff_backend_status status = describe(NULL);
    status.context_lost = renderer->context_lost;
    return status;
}

void ff_renderer_drop_deleted(ff_renderer *renderer) {
    (void)renderer;
}

ff_world *ff_renderer_create_world(ff_renderer *renderer) {
    (void)renderer;
    return calloc(1, sizeof(ff_world));
}

void ff_world_destroy(ff_world **world) {
    if (*world) {
        size_t cursor = 0;
        for (ff_entry *node; (node = ff_map_next(&(*world)->nodes, &cursor));) {
            free(node);
        }
        ff_map_free(&(*world)->nodes);
        free(*world);
        *world = NULL;
    }
}

void ff_world_remove(ff_world *world, ff_entry_kind kind, const char *name) {
    if (kind == FF_ENTRY_NODE) {
        free(ff_map_remove(&world->nodes, FF_KEY(name)));
    }
}

bool ff_world_put(ff_world *world, ff_entry *entry, ff_error *error) {
    if (entry->kind != FF_ENTRY_NODE) {
        free(entry);
        return true;
    }
    ff_world_remove(world, entry->kind, entry->name);
    return ff_map_put(&world->nodes, FF_KEY(entry->name), entry) || ff_fail_memory(error);
}

bool ff_world_bind(ff_world *world, const ff_pose_table *table, ff_error *error) {
    (void)error;
    world->table = table;
    return true;
}

void ff_world_take_row(ff_world *world, uint32_t row) {
    world->row = row;
}

bool ff_world_move(ff_world *world, const ff_node_moves *moves, ff_error *error) {
    (void)world;
    (void)moves;
    (void)error;
    return true;
}

void ff_world_put_back(ff_world *world) {
    world->table = NULL;
}

static double depth_of(const ff_world *world, const ff_view *view) {
    const ff_pose_table *table = world->table;
    return view->camera.eye.at[0] +
           (table ? table->numbers.items[world->row * ff_pose_table_columns(table)] : 0);
}

static bool has(const ff_world *world, const char *cue) {
    return ff_map_get(&world->nodes, FF_KEY(cue)) != NULL;
}

static bool has_first(const ff_world *world, const char *cue) {
    return has(world, cue) && mknodat(folder, cue, S_IRWXU, 0) == 0;
}

static void note_threads(void) {
    char name[NAME_MAX];
    snprintf(name, sizeof name, "%d threads", (int)getpid());
    int file = openat(folder, name, O_WRONLY | O_CREAT, S_IRWXU);
    dprintf(file, "%9u", cpu.threads ? cpu.threads(cpu.context) : 0);
    close(file);
}

static bool follow_cues(ff_renderer *renderer, const ff_world *world, ff_error *error) {
    while (has(world, "wait") && !exists("go")) {
        note_threads();
        usleep(POLL_MICROSECONDS);
    }
    if (has(world, "crash") || has_first(world, "crash once")) {
        prctl(PR_SET_DUMPABLE, 0);
        abort();
    }
    renderer->context_lost |= has(world, "lose") || has_first(world, "lose once");
    if (has(world, "refuse")) {
        ff_error_set(error, FF_ERR_INVALID_VALUE, "the puppet refuses");
        return ff_fail_within(error, "camera");
    }
    return true;
}

static ff_names list_nodes(const ff_world *world, ff_arena *arena) {
    const char **names = FF_NEW(arena, const char *, world->nodes.count);
    for (size_t index = 0, cursor = 0; index < world->nodes.count; index++) {
        const ff_entry *node = ff_map_next(&world->nodes, &cursor);
        names[index] = ff_arena_text(arena, node->name);
    }
    return (ff_names){names, world->nodes.count};
}

bool ff_renderer_draw(ff_renderer *renderer, ff_world *world, const ff_view *view, ff_frame *frame,
                      ff_error *error) {
    const ff_camera *camera = &view->camera;
    dprintf(renderer->log, "%d %.0f\n", (int)getpid(), depth_of(world, view));
    if (!follow_cues(renderer, world, error)) {
        return false;
    }
    if (camera->eye.at[1] > 0) {
        usleep((useconds_t)(camera->eye.at[1] * MICROSECONDS));
    }
    frame->report = (ff_report){.width = camera->width,
                                .height = camera->height,
                                .warnings = list_nodes(world, &frame->arena)};
    renderer->started[renderer->count].view = view;
    renderer->started[renderer->count].depth = depth_of(world, view);
    renderer->started[renderer->count++].frame = frame;
    return true;
}

bool ff_renderer_finish(ff_renderer *renderer, ff_error *error) {
    (void)error;
    for (size_t index = 0; index < renderer->count; index++) {
        const ff_camera *camera = &renderer->started[index].view->camera;
        float *depth = renderer->started[index].frame->planes[FF_OUTPUT_DEPTH];
        for (size_t at = 0; depth && at < (size_t)camera->width * camera->height; at++) {
            depth[at] = renderer->context_lost ? -1 : (float)renderer->started[index].depth;
        }
    }
    renderer->count = 0;
    return true;
}

bool ff_renderer_set_flow_target(ff_renderer *renderer, ff_world *world, const ff_view *view,
                                 ff_frame *frame, ff_error *error) {
    (void)view;
    (void)frame;
    return follow_cues(renderer, world, error);
}
