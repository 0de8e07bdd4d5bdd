#include "renderer/views/overlay.h"

#include "renderer/paint/flat.h"
#include "renderer/scene/text_detail.h"

// These spaces belong to a camera: they are drawn for each, within its viewport.
static bool is_per_camera(ff_space space) {
    return space <= FF_SPACE_VIEWPORT;
}

static ff_affine scale_and_move(double across, double down, double x, double y) {
    return (ff_affine){{{across, 0, 0, x}, {0, down, 0, y}, {0, 0, 1, 0}}};
}

// The region spans -half_width to half_width, and -1 to 1 upwards.
static ff_affine span_region(ff_region region, double half_width) {
    return scale_and_move(region.width / 2 / half_width, -region.height / 2,
                          region.x + region.width / 2, region.y + region.height / 2);
}

static ff_affine space_to_target(const ff_node_state *state, const ff_sight *sight) {
    const ff_camera *camera = sight->camera;
    ff_rect viewport = sight->viewport;
    double unit = state->pixels_per_unit;
    switch (state->space) {
    case FF_SPACE_PROJECTION:
        return span_region(sight->picture, sight->aspect);
    case FF_SPACE_NORMALIZED_PROJECTION:
        return span_region(sight->picture, 1);
    case FF_SPACE_VIEWPORT:
        return span_region((ff_region){viewport.x, viewport.y, viewport.width, viewport.height}, 1);
    case FF_SPACE_RENDER_TARGET:
        return span_region((ff_region){0, 0, camera->width, camera->height}, 1);
    case FF_SPACE_PIXEL:
        return scale_and_move(unit, -unit, camera->width / 2.0, camera->height / 2.0);
    case FF_SPACE_WINDOW_PIXEL:
        return scale_and_move(unit, unit, 0, 0);
    default:
        return scale_and_move(unit, unit, -camera->desktop_offset[0], -camera->desktop_offset[1]);
    }
}

// Where y runs down, content is turned upright and hangs from its top-left corner.
static ff_affine figure_to_node(const ff_graph_node *node) {
    const ff_box *bounds = &node->figure->bounds;
    return node->state.space >= FF_SPACE_WINDOW_PIXEL
               ? scale_and_move(1, -1, -bounds->min.x, bounds->max.y)
               : FF_IDENTITY;
}

static bool detail_text(const ff_graph_node *node, const ff_affine *to_target,
                        double least_density) {
    ff_lettering *lettering = node->figure->lettering;
    for (size_t copy = 0; lettering && copy < ff_node_copies(node); copy++) {
        ff_affine to_space = ff_node_copy_transform(node, copy);
        ff_affine to_pixels = ff_affine_multiply(to_target, &to_space);
        ff_lettering_want(lettering, fmax(ff_text_density_of(&to_pixels), least_density));
    }
    ff_error no_memory;
    return !lettering || ff_lettering_apply(lettering, &no_memory);
}

static bool paint_node(ff_canvas *canvas, const ff_graph_node *node, const ff_sight *sight,
                       double text_density, ff_flat_figure flat) {
    ff_affine to_target = space_to_target(&node->state, sight);
    if (!detail_text(node, &to_target, text_density)) {
        return false;
    }
    ff_affine to_node = figure_to_node(node);
    flat.figure = node->figure;
    flat.point_size = node->entry->node->point_size;
    flat.line_width = node->entry->node->line_width;
    for (size_t copy = 0; copy < ff_node_copies(node); copy++) {
        const ff_instance *instance = ff_node_instance(node, copy);
        ff_affine to_space = ff_node_copy_transform(node, copy);
        to_space = ff_affine_multiply(&to_space, &to_node);
        flat.to_target = ff_affine_multiply(&to_target, &to_space);
        flat.tint = instance ? ff_rgba_of(instance->color) : (ff_rgba){1, 1, 1, 1};
        ff_paint_figure(canvas, &flat);
    }
    return true;
}

static bool paint_nodes(ff_canvas *canvas, const ff_take *take, const ff_rect *viewports) {
    const ff_graph_nodes *nodes = &ff_live_scene_layout(take->scene)->flat;
    const ff_camera *camera = &take->view->camera;
    size_t sights = ff_view_sight_count(take->view);
    double text_density = ff_layout_text_density(ff_live_scene_layout(take->scene));
    bool painted = true;
    for (size_t at = 0; at < nodes->count; at++) {
        const ff_graph_node *node = nodes->items[at];
        if (!is_per_camera(node->state.space)) {
            ff_rect target = {0, 0, (int32_t)camera->width, (int32_t)camera->height};
            painted &= paint_node(canvas, node, take->sights, text_density,
                                  (ff_flat_figure){.clip = target});
            continue;
        }
        for (size_t sight = 0; sight < sights; sight++) {
            painted &=
                paint_node(canvas, node, &take->sights[sight], text_density,
                           (ff_flat_figure){.clip = viewports[sight],
                                            .holes = {&viewports[sight + 1], sights - sight - 1}});
        }
    }
    return painted;
}

bool ff_paint_overlay(ff_take *take) {
    const ff_view *view = take->view;
    ff_rect *viewports = FF_NEW(&take->frame->arena, ff_rect, ff_view_sight_count(view));
    for (size_t at = 0; viewports && at < ff_view_sight_count(view); at++) {
        viewports[at] = take->sights[at].viewport;
    }
    ff_canvas canvas;
    bool ready = ff_canvas_open(&canvas, take->frame->planes[FF_OUTPUT_COLOR], view->camera.width,
                                view->effects.antialias != FF_ANTIALIAS_NONE) &&
                 viewports;
    if (ready) {
        ready = paint_nodes(&canvas, take, viewports);
        take->seen |= canvas.painted;
    }
    ff_canvas_close(&canvas);
    return ready;
}
