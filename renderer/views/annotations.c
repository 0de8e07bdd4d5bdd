#include "renderer/views/annotations.h"

#include <stdlib.h>

#include "renderer/views/excerpt.h"

typedef struct {
    const ff_take *take;
    const ff_stage *stage;
    ff_plate plate; // items only
    FF_ARRAY(uint32_t) runs;
} annotator;

static void measure_silhouette(const ff_plate *plate, ff_rect area, ff_object_report *object) {
    int32_t right = 0;
    ff_rect *box = &object->full_box;
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        const uint32_t *row = ff_plate_pixel(plate, FF_LAYER_ITEM, ff_plate_index(plate, 0, y));
        for (int32_t x = area.x; x < area.x + area.width; x++) {
            if (!row[x]) {
                continue;
            }
            if (object->full_pixels++ == 0) {
                *box = (ff_rect){x, y};
            }
            right = FF_MAX(right, x + 1);
            box->x = FF_MIN(box->x, x);
            box->width = right - box->x;
            box->height = y + 1 - box->y;
        }
    }
}

static bool end_run(annotator *self, uint32_t *start, uint32_t end) {
    uint32_t *run = ff_array_push(&self->runs);
    if (run) {
        *run = end - *start;
        *start = end;
    }
    return run != NULL;
}

// COCO's run lengths go down the columns, and start with a run of pixels outside.
static bool encode_mask(annotator *self, ff_object_report *object) {
    const ff_camera *camera = &self->take->view->camera;
    const uint32_t *items = self->plate.layers[FF_LAYER_ITEM];
    ff_rect box = object->full_box;
    uint32_t start = 0;
    uint32_t after = 0; // the latest pixel inside
    bool fine = true;
    self->runs.count = 0;
    for (int32_t x = box.x; x < box.x + box.width; x++) {
        for (int32_t y = box.y; y < box.y + box.height; y++) {
            uint32_t place = (uint32_t)x * camera->height + (uint32_t)y;
            if (!items[ff_plate_index(&self->plate, x, y)]) {
                continue;
            }
            if (after == 0 || place != after) {
                fine &=
                    (after == 0 || end_run(self, &start, after)) && end_run(self, &start, place);
            }
            after = place + 1;
        }
    }
    uint32_t total = camera->width * camera->height;
    fine &= (after == 0 || end_run(self, &start, after)) &&
            (after == total || end_run(self, &start, total));
    object->full_mask.count = self->runs.count;
    object->full_mask.items = fine ? ff_arena_copy(&self->take->frame->arena, self->runs.items,
                                                   self->runs.count * sizeof(uint32_t))
                                   : NULL;
    return object->full_mask.items != NULL;
}

static bool draw_alone(annotator *self, const ff_item *items, size_t count,
                       ff_object_report *object, ff_error *error) {
    const ff_take *take = self->take;
    ff_stage stage = ff_stage_with(self->stage, items, count);
    ff_shot_stats stats = {0};
    ff_exposure exposure = {&stage, &take->view->effects, take->sights, self->plate, &stats};
    ff_error later;
    bool drawn = ff_expose(take->darkroom, &exposure, error);
    drawn &= ff_tiler_finish(&take->darkroom->tiler, drawn ? error : &later);
    if (drawn && !stats.empty) {
        measure_silhouette(&self->plate, take->sights->viewport, object);
    }
    return drawn && (encode_mask(self, object) || ff_fail_memory(error));
}

// The excerpts share an id.
static bool annotate_object(annotator *self, const ff_excerpt *excerpts, size_t count,
                            ff_legend *legend, ff_error *error) {
    ff_arena arena = {0};
    ff_item *items = FF_NEW(&arena, ff_item, count);
    ff_legend_entry *entry = ff_legend_enter(legend, excerpts->id, excerpts->item);
    bool done = (items && entry) || ff_fail_memory(error);
    size_t made = 0;
    for (; done && made < count; made++) {
        done = ff_excerpt_item(&excerpts[made], &arena, &items[made], error);
    }
    done = done && draw_alone(self, items, count, &entry->report, error);
    for (size_t at = 0; at < made; at++) {
        if (items[at].mesh != excerpts[at].item->mesh) {
            ff_backend *backend = self->take->darkroom->tiler.backend;
            backend->forget(backend, items[at].mesh);
        }
    }
    ff_arena_free(&arena);
    return done;
}

bool ff_annotate(const ff_take *take, ff_legend *legend, ff_error *error) {
    const ff_camera *camera = &take->view->camera;
    ff_viewer viewer = ff_sight_viewer(take->sights);
    annotator self = {take, ff_live_scene_stage(take->scene, &viewer, error)};
    if (!self.stage) {
        return false;
    }
    ff_arena arena = {0};
    ff_buffer memory = {0};
    ff_excerpts excerpts = {0};
    bool done = (ff_excerpts_of(self.stage, &arena, &excerpts) &&
                 ff_plate_allocate(&self.plate, FF_BIT(FF_LAYER_ITEM), camera->width,
                                   camera->height, &memory)) ||
                ff_fail_memory(error);
    for (size_t first = 0, end = 0; done && first < excerpts.count; first = end) {
        while (end < excerpts.count && excerpts.items[end].id == excerpts.items[first].id) {
            end++;
        }
        done = annotate_object(&self, &excerpts.items[first], end - first, legend, error);
    }
    free(self.runs.items);
    free(excerpts.items);
    ff_buffer_free(&memory);
    ff_arena_free(&arena);
    return done;
}
