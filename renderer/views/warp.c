#include "renderer/views/warp.h"

#include "renderer/views/reach.h"

#include "renderer/paint/sampler.h"
#include "renderer/views/gather.h"
#include "renderer/views/probe.h"

enum { KEPT_BYTES = 32 << 20 }; // of a face's framebuffer, from one view to the next

// One tile of the picture.
typedef struct {
    ff_workspace *workspace;
    const ff_exposure *exposure;
    ff_effects effects;
    ff_framebuffer target;
    uint32_t layers; // of the faces
    bool cut;        // part of the stage lies past a wide lens's `far`
    bool seen;
} warper;

static bool gather_face(warper *self, const ff_stage *stage, const ff_face *face, ff_error *error) {
    const ff_sight *sight = self->exposure->sight;
    ff_workspace *workspace = self->workspace;
    // A margin gives the effects the same neighbours on both sides of a seam.
    int32_t margin = (int32_t)ff_effects_reach(&self->effects, self->layers);
    ff_rect padded = {-margin, -margin, (int32_t)face->frustum.width + 2 * margin,
                      (int32_t)face->frustum.height + 2 * margin};
    ff_gathering gathering = {.stage = stage,
                              .effects = &self->effects,
                              .face = face,
                              .frustum = ff_frustum_part(&face->frustum, padded),
                              .target = self->target,

                              .radial = ff_lens_is_wide(&sight->lens),
                              .cut = self->cut};
    ff_frustum *frustum = &gathering.frustum;
    frustum->near = sight->near;
    frustum->far = sight->far;
    frustum->camera_to_world = ff_affine_multiply(&sight->to_world, &frustum->camera_to_world);
    if (!ff_framebuffer_allocate(&gathering.source, self->layers, frustum->width, frustum->height,
                                 &workspace->face_memory)) {
        return ff_fail_memory(error);
    }
    ff_shot shot = {stage,
                    &self->effects,
                    *frustum,
                    .stats = self->exposure->stats,
                    .lens = {sight->aperture, sight->focus, gathering.radial},
                    .to_frame = sight->fades_ground ? &sight->to_frame : NULL};
    if (!ff_tiler_draw(&workspace->tiler, &shot, &gathering.source, error) ||
        !ff_tiler_finish(&workspace->tiler, error)) {
        return false;
    }
    self->seen |= !shot.stats->empty;
    ff_gather(&gathering);
    return true;
}

static bool gather_faces(warper *self, const ff_stage *stage, ff_error *error) {
    for (int at = 0; at < FF_CUBE_FACES; at++) {
        const ff_face *face = &self->workspace->chart.faces[at];
        if (face->taps.count > 0 && !gather_face(self, stage, face, error)) {
            return false;
        }
    }
    return true;
}

// Points and lines are sized in pixels, and a face's pixels are smaller than the picture's.
static bool magnify_strokes(ff_stage *stage, float factor, ff_arena *arena) {
    ff_item *items = NULL;
    for (size_t at = 0; at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        if (item->mesh->topology == FF_TRIANGLES || item->mesh->splats) {
            continue;
        }
        if (!items) {
            items = ff_arena_copy(arena, stage->items.items, stage->items.count * sizeof *items);
        }
        ff_object *object = ff_arena_copy(arena, item->object, sizeof *object);
        if (!items || !object) {
            return false;
        }
        object->point_size *= factor;
        object->line_width *= factor;
        items[at].object = object;
    }
    if (items) {
        *stage = ff_stage_with(stage, items, stage->items.count);
    }
    return true;
}

// A wide lens's `far` is a sphere, which lies inside the faces' far planes.
static bool reaches_past_far(const ff_exposure *exposure) {
    ff_vec3 eye = ff_affine_column(&exposure->sight->to_world, 3);
    const ff_box *bounds = &exposure->stage->bounds;
    bool past = false;
    for (int corner = 0; !ff_box_is_empty(bounds) && corner < 8; corner++) {
        past |= ff_length(ff_subtract(ff_box_corner(bounds, corner), eye)) > exposure->sight->far;
    }
    return past && ff_lens_is_wide(&exposure->sight->lens);
}

static bool gather_tile(warper *self, ff_rect tile, ff_arena *arena, ff_error *error) {
    const ff_exposure *exposure = self->exposure;
    ff_chart *chart = &self->workspace->chart;
    ff_stage stage = *exposure->stage;
    if (!ff_chart_draw_up(chart, &exposure->sight->lens, tile, self->workspace->tiler.backend) ||
        !magnify_strokes(&stage, (float)chart->magnification, arena)) {
        return ff_fail_memory(error);
    }
    self->effects = *exposure->effects;
    self->effects.outline.width *= (float)chart->magnification;
    self->effects.wireframe.width *= (float)chart->magnification;
    if (self->effects.background.kind == FF_BACKGROUND_IMAGE) {
        self->effects.background.kind = FF_BACKGROUND_TRANSPARENT;
    }
    self->target = ff_framebuffer_from(&exposure->framebuffer, tile.x, tile.y);
    self->layers = ff_framebuffer_layers(&self->target);
    if (self->cut || chart->has_gaps) {
        ff_framebuffer_blank(&self->target, (uint32_t)tile.width, (uint32_t)tile.height,
                             &self->effects.background);
    }
    if (self->cut || (self->layers & ~ff_filtered_layers(&self->effects))) {
        self->layers |= FF_SURFACE_LAYERS;
    }
    if (self->cut && self->effects.background.kind == FF_BACKGROUND_ENVIRONMENT) {
        ff_stage sky = ff_stage_with(&stage, NULL, 0);
        if (!gather_faces(self, &sky, error)) {
            return false;
        }
    }
    return gather_faces(self, &stage, error);
}

// A background image lies flat behind the picture, whatever the lens.
static void underlay_image(const ff_exposure *exposure) {
    const ff_framebuffer *framebuffer = &exposure->framebuffer;
    ff_region picture = exposure->sight->picture;
    ff_rect area = exposure->sight->viewport;
    ff_sampler image =
        ff_sampler_of(exposure->stage->background, &(ff_sampling){{FF_WRAP_CLAMP, FF_WRAP_CLAMP}},
                      (double[]){1 / picture.width, 1 / picture.height}, false);
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        for (int32_t x = area.x; x < area.x + area.width; x++) {
            size_t index = ff_framebuffer_index(framebuffer, x, y);
            uint8_t *color = ff_framebuffer_pixel(framebuffer, FF_LAYER_COLOR, index);
            if (color[FF_ALPHA] == UINT8_MAX) {
                continue;
            }
            ff_rgba front = ff_color_decode(color);
            ff_rgba back = ff_sample(&image, (x + 0.5 - picture.x) / picture.width,
                                     (y + 0.5 - picture.y) / picture.height);
            ff_color_encode(ff_color_over(front, back), color);
            for (int channel = 0; framebuffer->layers[FF_LAYER_HDR] && channel < FF_ALPHA;
                 channel++) {
                float *radiance = ff_framebuffer_pixel(framebuffer, FF_LAYER_HDR, index);
                radiance[channel] += back[channel] * (1 - front[FF_ALPHA]);
            }
        }
    }
}

bool ff_warp(ff_workspace *workspace, const ff_exposure *exposure, ff_error *error) {
    warper self = {workspace, exposure, .cut = reaches_past_far(exposure)};
    bool drawn = true;
    ff_rect tile = {0};
    while (drawn && ff_next_tile(exposure->sight->viewport, FF_LARGEST_CHART_SIDE, &tile)) {
        ff_arena arena = {0};
        drawn = gather_tile(&self, tile, &arena, error);
        ff_arena_free(&arena);
    }
    if (workspace->face_memory.capacity > KEPT_BYTES) {
        ff_buffer_free(&workspace->face_memory);
    }
    exposure->stats->empty = !self.seen;
    exposure->stats->certain = false;
    if (drawn && exposure->effects->background.kind == FF_BACKGROUND_IMAGE &&
        exposure->framebuffer.layers[FF_LAYER_COLOR]) {
        underlay_image(exposure);
    }
    return drawn;
}
