#include "renderer/views/warnings.h"

#include "renderer/views/expose.h"

enum { MOST_WARNINGS = 100 };

static bool has_plain_background(const ff_view *view) {
    ff_background_kind kind = view->effects.background.kind;
    return kind == FF_BACKGROUND_TRANSPARENT || kind == FF_BACKGROUND_COLOR;
}

static bool look_at_depths(ff_take *take, ff_error *error) {
    const ff_view *view = take->view;
    ff_buffer memory = {0};
    ff_shot_stats stats = {0};
    ff_exposure exposure = {.effects = &view->effects, .stats = &stats};
    bool drawn = ff_framebuffer_allocate(&exposure.framebuffer, FF_BIT(FF_LAYER_DEPTH),
                                         view->camera.width, view->camera.height, &memory) ||
                 ff_fail_memory(error);
    take->seen = false;
    for (size_t at = 0; drawn && !take->seen && at < ff_view_sight_count(view); at++) {
        ff_viewer viewer = ff_sight_viewer(&take->sights[at]);
        exposure.sight = &take->sights[at];
        exposure.stage = ff_live_scene_stage(take->scene, &viewer, error);
        ff_error later;
        drawn = exposure.stage && ff_expose(take->workspace, &exposure, error);
        drawn &= ff_tiler_finish(&take->workspace->tiler, drawn ? error : &later);
        take->seen = !stats.empty;
    }
    ff_buffer_free(&memory);
    return drawn;
}

bool ff_check_emptiness(ff_take *take, ff_error *error) {
    const ff_view *view = take->view;
    uint32_t layers = ff_framebuffer_layers(&take->framebuffer);
    bool only_color = layers == FF_BIT(FF_LAYER_COLOR);
    if (!(layers & FF_BIT(FF_LAYER_COLOR)) || !has_plain_background(view) ||
        (take->seen && !only_color) || (take->stats.certain && view->insets.count == 0)) {
        return true;
    }
    if (!ff_framebuffer_is_blank(&take->framebuffer, view->camera.width, view->camera.height,
                                 &view->effects.background)) {
        // A node out of view can still cast its shadow on the ground.
        take->seen |= ff_live_scene_layout(take->scene)->items.count > 0;
        return true;
    }
    // Without depths the back end knows only what it culled. A node that passed may cover no pixel,
    // or may have the background's colour.
    take->seen &= view->effects.background.kind != FF_BACKGROUND_TRANSPARENT;
    bool has_moved = take->revision != ff_live_scene_layout(take->scene)->revision;
    return !take->seen || has_moved || look_at_depths(take, error);
}

#define NOTHING_SHOWS                                                                              \
    "nothing shows in the camera's view; a node must lie between \"near\" and \"far\", with its "  \
    "front to the camera"

// NULL if something shows, or if the background is all that was asked for.
static const char *describe_emptiness(const ff_take *take, const ff_layout *layout) {
    if (take->seen) {
        return NULL;
    }
    const ff_view *view = take->view;
    bool has_nodes =
        layout->items.count || (layout->flat.count && (view->outputs & FF_BIT(FF_OUTPUT_COLOR)));
    if ((ff_framebuffer_layers(&take->framebuffer) & FF_COLOR_LAYERS) &&
        !has_plain_background(view)) {
        return has_nodes ? "the picture has only its background: " NOTHING_SHOWS : NULL;
    }
    return has_nodes ? "the picture is empty: " NOTHING_SHOWS
                     : "the picture is empty: the scene has no visible 3D node";
}

typedef struct {
    ff_arena *arena;
    const char **items;
    size_t count, room;
    bool failed;
} warning_list;

static void add(warning_list *list, const char *text) {
    list->items[list->count++] = text;
    list->failed |= !text;
}

bool ff_report_warnings(const ff_take *take) {
    const ff_layout *layout = ff_live_scene_layout(take->scene);
    const char *emptiness = describe_emptiness(take, layout);
    ff_names environment = ff_live_scene_environment_warnings(take->scene);
    size_t total = (emptiness != NULL) + environment.count;
    for (size_t at = 0; at < layout->flawed.count; at++) {
        total += layout->flawed.items[at]->figure->model->warnings.count;
    }
    warning_list list = {&take->frame->arena, .room = FF_MIN(total, MOST_WARNINGS)};
    list.items = FF_NEW(list.arena, const char *, list.room + 1);
    if (!list.items) {
        return false;
    }
    if (emptiness) {
        add(&list, emptiness);
    }
    for (size_t at = 0; at < environment.count && list.count < list.room; at++) {
        add(&list, ff_arena_printf(list.arena, "environment: %s", environment.items[at]));
    }
    for (size_t index = 0; index < layout->flawed.count && list.count < list.room; index++) {
        const ff_graph_node *node = layout->flawed.items[index];
        ff_names own = node->figure->model->warnings;
        for (size_t at = 0; at < own.count && list.count < list.room; at++) {
            add(&list, ff_arena_printf(list.arena, "node \"%s\": %s", node->name, own.items[at]));
        }
    }
    if (total > list.room) {
        add(&list,
            ff_arena_printf(list.arena, "%zu more warnings are left out", total - list.room));
    }
    take->frame->report.warnings = (ff_names){list.items, list.count};
    return !list.failed;
}
