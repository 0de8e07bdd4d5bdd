#include "renderer/views/annotations.h"

#include <stdlib.h>

#include "renderer/views/excerpt.h"
#include "renderer/views/expose.h"
#include "renderer/views/object_meshes.h"

typedef struct {
    const ff_take *take;
    const ff_stage *stage;
    ff_framebuffer framebuffer; // items only
    ff_runs runs;
} annotator;

typedef struct {
    uint32_t pixels;
    ff_rect box;
} silhouette;

static silhouette measure_silhouette(const ff_framebuffer *framebuffer, ff_rect area) {
    silhouette found = {0};
    int32_t right = 0;
    ff_rect *box = &found.box;
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        const uint32_t *row = ff_framebuffer_pixel(framebuffer, FF_LAYER_ITEM,
                                                   ff_framebuffer_index(framebuffer, 0, y));
        for (int32_t x = area.x; x < area.x + area.width; x++) {
            if (!row[x]) {
                continue;
            }
            if (found.pixels++ == 0) {
                *box = (ff_rect){x, y};
            }
            right = FF_MAX(right, x + 1);
            box->x = FF_MIN(box->x, x);
            box->width = right - box->x;
            box->height = y + 1 - box->y;
        }
    }
    return found;
}

static bool finish_mask(const ff_take *take, ff_runs *runs, ff_uint32s *mask) {
    const ff_camera *camera = &take->view->camera;
    return ff_runs_finish(runs, camera->width * camera->height, &take->frame->arena, mask);
}

static bool encode_full_mask(annotator *self, ff_object_report *object) {
    uint32_t height = self->take->view->camera.height;
    const uint32_t *items = self->framebuffer.layers[FF_LAYER_ITEM];
    ff_rect box = object->full_box;
    for (int32_t x = box.x; x < box.x + box.width; x++) {
        for (int32_t y = box.y; y < box.y + box.height; y++) {
            if (items[ff_framebuffer_index(&self->framebuffer, x, y)] &&
                !ff_runs_add(&self->runs, (uint32_t)x * height + (uint32_t)y)) {
                return false;
            }
        }
    }
    return finish_mask(self->take, &self->runs, &object->full_mask);
}

static bool draw_silhouette(annotator *self, const ff_stage *stage, const ff_sight *sight,
                            silhouette *found, ff_error *error) {
    const ff_take *take = self->take;
    ff_shot_stats stats = {0};
    ff_exposure exposure = {stage, &take->view->effects, sight, self->framebuffer, &stats};
    ff_error later;
    bool drawn = ff_expose(take->workspace, &exposure, error);
    drawn &= ff_tiler_finish(&take->workspace->tiler, drawn ? error : &later);
    *found = drawn && !stats.empty ? measure_silhouette(&self->framebuffer, sight->viewport)
                                   : (silhouette){0};
    return drawn;
}

// False only if the item surely misses the viewport. The lens keeps lines straight.
static bool may_show(const ff_item *item, const ff_sight *sight) {
    enum { CORNERS = 8 };
    ff_box reach = FF_EMPTY_BOX;
    int behind = 0;
    for (int corner = 0; corner < CORNERS; corner++) {
        ff_vec3 point;
        for (int axis = 0; axis < 3; axis++) {
            point.at[axis] = (corner >> axis & 1 ? item->bounds.max : item->bounds.min).at[axis];
        }
        ff_vec3 pixel = {0};
        behind +=
            !ff_lens_project(&sight->lens, ff_affine_point(&sight->from_world, point), pixel.at);
        ff_box_add_point(&reach, pixel);
    }
    if (behind) {
        return behind < CORNERS;
    }
    double margin = 1 + FF_MAX(item->object->point_size, item->object->line_width);
    ff_rect area = sight->viewport;
    return reach.max.x + margin > area.x && reach.min.x - margin < area.x + area.width &&
           reach.max.y + margin > area.y && reach.min.y - margin < area.y + area.height;
}

static ff_rect enclose(ff_rect a, ff_rect b) {
    int32_t x = FF_MIN(a.x, b.x);
    int32_t y = FF_MIN(a.y, b.y);
    return (ff_rect){x, y, FF_MAX(a.x + a.width, b.x + b.width) - x,
                     FF_MAX(a.y + a.height, b.y + b.height) - y};
}

// Adds the part of the silhouette in the picture that lies so many pixels from the view's own.
static bool extend_canvas(annotator *self, const ff_stage *stage, int32_t across, int32_t down,
                          ff_object_report *object, ff_error *error) {
    ff_sight sight = *self->take->sights;
    sight.lens.intrinsics.cx -= across;
    sight.lens.intrinsics.cy -= down;
    bool reaches = false;
    for (size_t at = 0; !reaches && at < stage->items.count; at++) {
        reaches = may_show(&stage->items.items[at], &sight);
    }
    silhouette found = {0};
    if (reaches && !draw_silhouette(self, stage, &sight, &found, error)) {
        return false;
    }
    if (found.pixels) {
        found.box.x += across;
        found.box.y += down;
        object->canvas_box =
            object->canvas_pixels ? enclose(object->canvas_box, found.box) : found.box;
        object->canvas_pixels += found.pixels;
    }
    return true;
}

// The canvas is the picture and its eight neighbours, each drawn on the same framebuffer.
static bool measure_canvas(annotator *self, const ff_stage *stage, ff_object_report *object,
                           ff_error *error) {
    ff_rect area = self->take->sights->viewport;
    object->canvas_pixels = object->full_pixels;
    object->canvas_box = object->full_box;
    for (int32_t row = -1; row <= 1; row++) {
        for (int32_t column = -1; column <= 1; column++) {
            if ((row || column) && !extend_canvas(self, stage, column * area.width,
                                                  row * area.height, object, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool draw_alone(annotator *self, const ff_item *items, size_t count,
                       ff_object_report *object, ff_error *error) {
    const ff_take *take = self->take;
    ff_stage stage = ff_stage_with(self->stage, items, count);
    silhouette found;
    if (!draw_silhouette(self, &stage, take->sights, &found, error)) {
        return false;
    }
    object->full_pixels = found.pixels;
    object->full_box = found.box;
    return (encode_full_mask(self, object) || ff_fail_memory(error)) &&
           (!take->view->annotations.canvas || measure_canvas(self, &stage, object, error));
}

// The excerpts share a key.
static bool annotate_object(annotator *self, const ff_excerpt *excerpts, size_t count,
                            ff_legend *legend, ff_error *error) {
    ff_arena arena = {0};
    ff_item *items = FF_NEW(&arena, ff_item, count);
    ff_legend_entry *entry = ff_legend_enter(legend, excerpts->key.id, excerpts->item);
    bool done = (items && entry) || ff_fail_memory(error);
    size_t made = 0;
    for (; done && made < count; made++) {
        done = ff_excerpt_item(&excerpts[made], &arena, &items[made], error);
    }
    done = done && draw_alone(self, items, count, &entry->report, error);
    for (size_t at = 0; at < made; at++) {
        if (items[at].mesh != excerpts[at].item->mesh) {
            ff_backend *backend = self->take->workspace->tiler.backend;
            backend->forget(backend, items[at].mesh);
            ff_ray_scene_forget(&self->take->workspace->rays, items[at].mesh);
        }
    }
    ff_arena_free(&arena);
    return done;
}

static bool draw_each_alone(const ff_take *take, ff_legend *legend, ff_error *error) {
    const ff_camera *camera = &take->view->camera;
    ff_viewer viewer = ff_sight_viewer(take->sights);
    annotator self = {take, ff_live_scene_stage(take->scene, &viewer, error)};
    if (!self.stage) {
        return false;
    }
    ff_arena arena = {0};
    ff_buffer memory = {0};
    ff_excerpts excerpts = {0};
    bool done = (ff_excerpts_of(self.stage, legend->split, &arena, &excerpts) &&
                 ff_framebuffer_allocate(&self.framebuffer, FF_BIT(FF_LAYER_ITEM), camera->width,
                                         camera->height, &memory)) ||
                ff_fail_memory(error);
    for (size_t first = 0, end = 0; done && first < excerpts.count; first = end) {
        while (end < excerpts.count &&
               ff_compare_object_keys(&excerpts.items[end].key, &excerpts.items[first].key) == 0) {
            end++;
        }
        done = annotate_object(&self, &excerpts.items[first], end - first, legend, error);
    }
    free(self.runs.lengths.items);
    free(excerpts.items);
    ff_buffer_free(&memory);
    ff_arena_free(&arena);
    return done;
}

// False if there is no memory.
static bool trace_visible_masks(const ff_take *take, ff_legend *legend) {
    const ff_layout *layout = ff_live_scene_layout(take->scene);
    const ff_camera *camera = &take->view->camera;
    const ff_item *item = NULL;
    ff_legend_entry *entry = NULL;
    uint32_t place = 0;
    for (int32_t x = 0; x < (int32_t)camera->width; x++) {
        for (int32_t y = 0; y < (int32_t)camera->height; y++, place++) {
            ff_hit hit = ff_hit_at(&take->framebuffer, layout,
                                   ff_framebuffer_index(&take->framebuffer, x, y));
            if (!hit.item) {
                continue;
            }
            uint32_t id = ff_hit_id(hit);
            if (!entry || hit.item != item || id != entry->key.id) {
                item = hit.item;
                entry = ff_legend_enter(legend, id, item);
            }
            if (!entry || !ff_runs_add(&entry->runs, place)) {
                return false;
            }
        }
    }
    size_t cursor = 0;
    while ((entry = ff_map_next(&legend->by_key, &cursor))) {
        if (!finish_mask(take, &entry->runs, &entry->report.mask)) {
            return false;
        }
    }
    return true;
}

bool ff_annotate(const ff_take *take, ff_legend *legend, ff_error *error) {
    ff_annotations wanted = take->view->annotations;
    if (wanted.canvas && ff_lens_is_curved(&take->sights->lens)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "the annotations' \"canvas\" needs a perspective lens without distortion, "
                       "or an orthographic one") ||
               ff_fail_within(error, "camera");
    }
    return (wanted.visible_only || draw_each_alone(take, legend, error)) &&
           (!wanted.meshes.enabled || ff_gather_meshes(take, legend, error)) &&
           (!wanted.split || trace_visible_masks(take, legend) || ff_fail_memory(error));
}
