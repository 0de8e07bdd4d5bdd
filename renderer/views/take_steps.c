#include "renderer/views/take_steps.h"

#include "renderer/views/aim.h"
#include "renderer/views/annotations.h"
#include "renderer/views/defocus.h"
#include "renderer/views/enclosure.h"
#include "renderer/views/expose.h"
#include "renderer/views/large_triangles.h"
#include "renderer/views/light_meter.h"
#include "renderer/views/material_plane.h"
#include "renderer/views/measures.h"
#include "renderer/views/noise.h"
#include "renderer/views/overlay.h"
#include "renderer/views/query.h"
#include "renderer/views/warnings.h"

#define OUTPUT(name) FF_BIT(FF_OUTPUT_##name)

enum {
    DEPTH_USERS =
        OUTPUT(DEPTH) | OUTPUT(DISTANCE) | OUTPUT(WINDOW_DEPTH) | OUTPUT(POSITION) | OUTPUT(FLOW),
    LABEL_OUTPUTS = OUTPUT(ID) | OUTPUT(CLASS) | OUTPUT(PRIMITIVE)
};

static bool lists_objects(const ff_view *view) {
    return (view->outputs & OUTPUT(ID)) || view->annotations.enabled;
}

static bool measures_depth(const ff_view *view) {
    return (view->outputs & DEPTH_USERS) || view->picks.count > 0;
}

static bool refines_depths(const ff_take *take, size_t index) {
    return measures_depth(take->view) &&
           ff_sees_large_triangle(ff_live_scene_layout(take->scene), &take->sights[index]);
}

static bool has_color(const ff_take *take) {
    return take->view->outputs & (OUTPUT(COLOR) | OUTPUT(HDR));
}

static bool defocuses(const ff_take *take, size_t index) {
    return take->sights[index].aperture > 0 && has_color(take) &&
           !take->view->effects.trace.enabled;
}

static uint32_t needed_layers(const ff_take *take) {
    const ff_view *view = take->view;
    bool picks = view->picks.count > 0;
    bool flow = view->outputs & OUTPUT(FLOW);
    bool mesh_ids = ff_live_scene_layout(take->scene)->mesh_ids && (lists_objects(view) || picks);
    bool items = (view->outputs & (LABEL_OUTPUTS | OUTPUT(MATERIAL))) ||
                 view->annotations.enabled || picks || flow;
    bool elements = (view->outputs & OUTPUT(PRIMITIVE)) || mesh_ids || flow;
    bool depth = measures_depth(view);
    for (size_t at = 0; at < ff_view_sight_count(view); at++) {
        depth |= defocuses(take, at);
        if (refines_depths(take, at)) {
            items = elements = true;
        }
    }
    bool normals = picks || (measures_depth(view) && view->effects.noise.grazing > 0);
    // A curved lens lays a background image under its picture by the colour's alpha.
    bool coverage =
        (view->outputs & OUTPUT(HDR)) && view->effects.background.kind == FF_BACKGROUND_IMAGE;
    return (depth ? FF_BIT(FF_LAYER_DEPTH) : 0) | (items ? FF_BIT(FF_LAYER_ITEM) : 0) |
           (elements ? FF_BIT(FF_LAYER_ELEMENT) : 0) | (normals ? FF_BIT(FF_LAYER_NORMAL) : 0) |
           (coverage ? FF_BIT(FF_LAYER_COLOR) : 0);
}

static void *either(void *first, void *second) {
    return first ? first : second;
}

static bool load_framebuffer(ff_take *take) {
    void *const *planes = take->frame->planes;
    const ff_camera *camera = &take->view->camera;
    ff_framebuffer *framebuffer = &take->framebuffer;
    // The depths are read last for the window depths, so that plane can hold them until then.
    *framebuffer = (ff_framebuffer){
        .layers = {[FF_LAYER_COLOR] = planes[FF_OUTPUT_COLOR],
                   [FF_LAYER_HDR] = planes[FF_OUTPUT_HDR],
                   [FF_LAYER_DEPTH] =
                       either(planes[FF_OUTPUT_DEPTH],
                              either(planes[FF_OUTPUT_WINDOW_DEPTH], planes[FF_OUTPUT_DISTANCE])),
                   [FF_LAYER_ITEM] = either(planes[FF_OUTPUT_ID], planes[FF_OUTPUT_CLASS]),
                   [FF_LAYER_ELEMENT] = planes[FF_OUTPUT_PRIMITIVE],
                   [FF_LAYER_NORMAL] = planes[FF_OUTPUT_NORMAL],
                   [FF_LAYER_ALBEDO] = planes[FF_OUTPUT_ALBEDO],
                   [FF_LAYER_OUTLINE] = planes[FF_OUTPUT_OUTLINE]},
        .row_pixels = camera->width};
    uint32_t lacking = needed_layers(take) & ~ff_framebuffer_layers(framebuffer);
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        if (lacking & FF_BIT(layer)) {
            framebuffer->layers[layer] =
                ff_arena_array(&take->frame->arena, (size_t)camera->width * camera->height,
                               ff_layer_pixel_size(layer));
            if (!framebuffer->layers[layer]) {
                return false;
            }
        }
    }
    return true;
}

// For the pixels that no viewport covers.
static void blank_target(const ff_take *take) {
    const ff_camera *camera = &take->view->camera;
    size_t pixels = (size_t)camera->width * camera->height;
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        if (take->view->outputs & DEPTH_USERS & FF_BIT(output)) {
            memset(take->frame->planes[output], 0, pixels * ff_output_pixel_size(output));
        }
    }
    ff_framebuffer_blank(&take->framebuffer, camera->width, camera->height,
                         &take->view->effects.background);
    float *window_depths = take->frame->planes[FF_OUTPUT_WINDOW_DEPTH];
    for (size_t at = 0; window_depths && at < pixels; at++) {
        window_depths[at] = 1;
    }
}

// For colour whose light has to be looked at before it is drawn.
static bool survey_and_expose(ff_take *take, ff_exposure exposure, ff_error *error) {
    ff_stage stage = *exposure.stage;
    ff_effects effects = *exposure.effects;
    exposure.stage = &stage;
    exposure.effects = &effects;
    if ((effects.best && !effects.trace.enabled &&
         !ff_find_enclosure(take->workspace, exposure.sight, &stage, error)) ||
        (effects.auto_exposure &&
         !ff_meter_light(take->workspace, &exposure, &effects.exposure, error))) {
        return false;
    }
    if (effects.auto_exposure && exposure.sight == take->sights) {
        take->frame->report.exposure = effects.exposure;
    }
    return ff_expose(take->workspace, &exposure, error);
}

static bool expose(ff_take *take, size_t index, ff_error *error) {
    const ff_layout *layout = ff_live_scene_layout(take->scene);
    take->revision = layout->revision;
    take->broad = (ff_broad_items){0};
    if (refines_depths(take, index) &&
        !ff_keep_broad_items(layout, &take->frame->arena, &take->broad)) {
        return ff_fail_memory(error);
    }
    ff_viewer viewer = ff_sight_viewer(&take->sights[index]);
    ff_exposure exposure = {.stage = ff_live_scene_stage(take->scene, &viewer, error),
                            .effects = &take->view->effects,
                            .sight = &take->sights[index],
                            .framebuffer = take->framebuffer,
                            .stats = &take->stats};
    bool surveys = has_color(take) && (exposure.effects->best || exposure.effects->auto_exposure);
    return exposure.stage && (surveys ? survey_and_expose(take, exposure, error)
                                      : ff_expose(take->workspace, &exposure, error));
}

static bool measure(ff_take *take, size_t index, ff_error *error) {
    take->seen |= !take->stats.empty;
    const ff_backend *backend = take->workspace->tiler.backend;
    if (defocuses(take, index) && !ff_defocus(take->workspace, &take->sights[index],
                                              &take->view->effects, &take->framebuffer)) {
        return ff_fail_memory(error);
    }
    if (!ff_backend_check_wanted(backend, error)) {
        return false;
    }
    if (take->broad.count > 0) {
        ff_refine_depths(take->broad, &take->sights[index], &take->framebuffer);
    }
    return ff_measure(take, index, error);
}

bool ff_take_begin(ff_take *take, ff_error *error) {
    const ff_view *view = take->view;
    take->sights = ff_sights_resolve(view, take->scene, &take->frame->arena, error);
    if (!take->sights) {
        return false;
    }
    take->picks = FF_NEW(&take->frame->arena, ff_pick_report, view->picks.count);
    if (!take->picks || !load_framebuffer(take)) {
        return ff_fail_memory(error);
    }
    if (view->query.origins.items) {
        return ff_answer_query(take, error) &&
               ff_backend_check_wanted(take->workspace->tiler.backend, error);
    }
    ff_rect viewport = view->camera.viewport;
    if ((uint32_t)viewport.width < view->camera.width ||
        (uint32_t)viewport.height < view->camera.height) {
        blank_target(take);
    }
    // Each inset replaces what lies under it, so that is measured first.
    for (size_t at = 0; at < view->insets.count; at++) {
        if (!expose(take, at, error) || !ff_tiler_finish(&take->workspace->tiler, error) ||
            !measure(take, at, error)) {
            return false;
        }
    }
    return expose(take, view->insets.count, error);
}

// Other groups lay the scene out anew, and other cameras move the nodes that follow them.
bool ff_take_can_wait(const ff_view *view) {
    return !view->groups.items && !view->annotations.enabled && !(view->outputs & OUTPUT(FLOW));
}

static bool label(ff_take *take, ff_error *error) {
    if ((take->view->outputs & OUTPUT(MATERIAL)) && !ff_write_material_plane(take, error)) {
        return false;
    }
    if (!lists_objects(take->view) || take->frame->omits_objects) {
        return !(take->view->outputs & LABEL_OUTPUTS) || ff_write_labels(take, NULL);
    }
    ff_legend legend = {.split = take->view->annotations.split};
    bool labelled = (!take->view->annotations.enabled || ff_annotate(take, &legend, error)) &&
                    (ff_write_labels(take, &legend) || ff_fail_memory(error)) &&
                    ff_legend_report(&legend, take, error);
    ff_legend_free(&legend);
    return labelled;
}

static void report(const ff_take *take) {
    const ff_layout *layout = ff_live_scene_layout(take->scene);
    const ff_sight *sight = take->sights;
    ff_report *report = &take->frame->report;
    report->width = take->view->camera.width;
    report->height = take->view->camera.height;
    report->lens = sight->lens.type;
    report->intrinsics = sight->lens.intrinsics;
    report->camera_to_world = sight->to_world;
    report->has_unprojection = (take->view->outputs & OUTPUT(WINDOW_DEPTH)) &&
                               ff_unprojection(sight, report->unprojection);
    report->picks.items = take->picks;
    report->picks.count = take->view->picks.count;
    report->largest_id = layout->largest_id;
    report->largest_class = layout->largest_class;
    report->triangles = take->stats.triangles;
}

bool ff_take_complete(ff_take *take, ff_error *error) {
    if (take->view->query.origins.items) {
        report(take);
        return label(take, error) && (ff_report_warnings(take) || ff_fail_memory(error));
    }
    if (!measure(take, take->view->insets.count, error) || !label(take, error) ||
        !ff_check_emptiness(take, error)) {
        return false;
    }
    report(take);
    ff_add_color_noise(take);
    bool overlaid = take->sights->lens.type != FF_LENS_LIDAR &&
                    (take->view->outputs & OUTPUT(COLOR)) &&
                    ff_live_scene_layout(take->scene)->flat.count > 0;
    return ((!overlaid || ff_paint_overlay(take)) && ff_report_warnings(take)) ||
           ff_fail_memory(error);
}
