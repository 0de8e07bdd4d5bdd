// sheet.jpg: a few frames from all over a capture, with the masks, boxes and classes of its labels.
#include <stdlib.h>

#include "clients/cli/capture/products/drawing.h"
#include "clients/cli/capture/products/parts.h"
#include "protocol/codec/encode/encode.h"

enum { CELL_SIDE = 480, GAP = 4, MASK_OPACITY = 100, QUALITY = 90, TEXT_SIZE = 48 };

static const ff_ink paper = {{UINT8_MAX, UINT8_MAX, UINT8_MAX}};
static const ff_ink board = {{32, 32, 32}};

typedef struct {
    const ff_plan *plan;
    size_t count, drawn; // of its cells
    const ff_model **models;
    size_t *frames;
    int32_t columns;
    ff_rect cell;       // the first
    ff_drawing drawing; // made with the first frame, whose shape all cells have
} sheet;

// The largest of the picture's shape that fits.
static ff_rect fit_picture(const ff_received_frame *frame, ff_rect room) {
    double scale = fmin((double)room.width / frame->width, (double)room.height / frame->height);
    return (ff_rect){room.x, room.y, (int32_t)fmax(round(frame->width * scale), 1),
                     (int32_t)fmax(round(frame->height * scale), 1)};
}

static bool make_drawing(sheet *self, const ff_received_frame *frame) {
    self->cell = fit_picture(frame, (ff_rect){GAP, GAP, CELL_SIDE, CELL_SIDE});
    self->columns = (int32_t)ceil(sqrt((double)self->count));
    int32_t rows = ((int32_t)self->count + self->columns - 1) / self->columns;
    ff_drawing *drawing = &self->drawing;
    drawing->width = self->columns * (self->cell.width + GAP) + GAP;
    drawing->height = rows * (self->cell.height + GAP) + GAP;
    drawing->pixels = calloc((size_t)drawing->width * drawing->height, 4);
    if (drawing->pixels) {
        ff_drawing_fill(drawing, (ff_rect){0, 0, drawing->width, drawing->height}, board);
    }
    return drawing->pixels != NULL;
}

static void draw_mask(const sheet *self, ff_rect area, const ff_received_frame *frame,
                      const uint8_t *mask, ff_ink ink) {
    for (int32_t y = 0; y < area.height; y++) {
        const uint8_t *row =
            mask + (size_t)((y + 0.5) * frame->height / area.height) * frame->width;
        for (int32_t x = 0; x < area.width; x++) {
            if (row[(size_t)((x + 0.5) * frame->width / area.width)]) {
                ff_drawing_blend(&self->drawing, area.x + x, area.y + y, ink, MASK_OPACITY);
            }
        }
    }
}

static void draw_box(const sheet *self, ff_rect area, const ff_received_frame *frame,
                     const cJSON *object, ff_ink ink) {
    double box[4] = {0};
    ff_tree_read_numbers(ff_json_member(object, "box"), box, FF_COUNT(box));
    int32_t sides[4];
    for (size_t i = 0; i < FF_COUNT(sides); i++) {
        sides[i] = (int32_t)lround(FF_CLAMP(box[i] * area.width / frame->width, 0, CELL_SIDE));
    }
    ff_rect drawn = {area.x + sides[0], area.y + sides[1], FF_MAX(sides[2], 1),
                     FF_MAX(sides[3], 1)};
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%.0f", ff_label_of(self->plan, object));
    ff_drawing_outline(&self->drawing, drawn, ink);
    ff_drawing_write(&self->drawing, drawn.x, drawn.y, text, ink);
}

// Each object has a colour of its own, so that one mask over two of them shows.
static void draw_labels(const sheet *self, ff_rect area, const ff_received_frame *frame,
                        uint8_t *mask) {
    for (int are_boxes = 0; are_boxes <= 1; are_boxes++) {
        uint32_t place = 0;
        FF_JSON_EACH(object, ff_json_member(frame->header, "objects")) {
            if (!ff_label_of(self->plan, object) || !ff_tree_get_number(object, "/pixels", 0)) {
                continue;
            }
            if (are_boxes) {
                draw_box(self, area, frame, object, ff_ink_of(place++));
            } else {
                ff_paint_mask(ff_json_member(object, "mask"), frame->width, frame->height, mask);
                draw_mask(self, area, frame, mask, ff_ink_of(place++));
            }
        }
    }
}

static bool draw_cell(void *context, const ff_origin *origin, const ff_received_frame *frame,
                      ff_error *error) {
    enum { CAPTION_HEIGHT = 14 };
    sheet *self = context;
    ff_drawing picture = {(uint8_t *)ff_raw_samples(frame, FF_OUTPUT_COLOR, error),
                          (int32_t)frame->width, (int32_t)frame->height};
    if (!picture.pixels) {
        return false;
    }
    uint8_t *mask = malloc((size_t)frame->width * frame->height);
    if (!mask || (!self->drawn && !make_drawing(self, frame))) {
        free(mask);
        return ff_fail_memory(error);
    }
    ff_rect area = fit_picture(frame, self->cell);
    area.x += (int32_t)self->drawn % self->columns * (self->cell.width + GAP);
    area.y += (int32_t)self->drawn / self->columns * (self->cell.height + GAP);
    ff_drawing_fill(&self->drawing, area, paper);
    ff_drawing_paste(&self->drawing, area, &picture);
    draw_labels(self, area, frame, mask);
    free(mask);
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%zu %zu", origin->model->index,
             ff_step_of(&self->plan->script, self->frames[self->drawn++]));
    ff_drawing_write(&self->drawing, area.x, area.y + area.height - CAPTION_HEIGHT,
                     self->plan->models.count > 1 ? text : strchr(text, ' ') + 1, paper);
    return true;
}

// The cameras of a step stand side by side, and the steps are spread evenly over the complete
// models'. Returns what the sheet depends on.
static const cJSON *choose_frames(sheet *self, ff_trees *trees, const bool *complete) {
    const ff_plan *plan = self->plan;
    size_t cameras[FF_MOST_RIG_CAMERAS] = {0};
    size_t across = 0;
    for (size_t camera = 0; camera < ff_camera_count(&plan->script); camera++) {
        cameras[across] = camera;
        across += plan->files[camera].has_color;
    }
    across = FF_MAX(across, 1);
    size_t total = 0;
    for (size_t i = 0; i < plan->models.count; i++) {
        total += complete[i] ? ff_steps_of(plan, &plan->models.items[i]) : 0;
    }
    size_t wanted = FF_MIN(total * across, plan->script.sheet.value);
    size_t steps = (wanted + across - 1) / across;
    self->models = FF_NEW(&trees->arena, const ff_model *, wanted);
    self->frames = FF_NEW(&trees->arena, size_t, wanted);
    trees->failed |= !self->models || !self->frames;
    cJSON *sources = ff_tree_container(trees, true);
    for (size_t i = 0, passed = 0; !trees->failed && i < plan->models.count; i++) {
        size_t end = passed + (complete[i] ? ff_steps_of(plan, &plan->models.items[i]) : 0);
        for (; self->count < wanted && self->count / across * total / steps < end; self->count++) {
            const ff_model *model = self->models[self->count] = &plan->models.items[i];
            size_t step = self->count / across * total / steps - passed;
            size_t frame = self->frames[self->count] =
                ff_frame_at(&plan->script, step, cameras[self->count % across]);
            const cJSON *record = ff_tree_adopt(trees, ff_ledger_read(plan, model, frame));
            ff_tree_add_number(trees, sources, NULL, (double)frame);
            ff_tree_add(trees, sources, NULL, ff_json_member(record, "source"));
        }
        passed = end;
    }
    return sources;
}

static bool draw_sheet(sheet *self, const ff_retaker *retaker, ff_trees *trees, ff_error *error) {
    const cJSON *changes =
        ff_tree_replace(trees, ff_tree_literal(trees, "{\"outputs\":{\"color\":\"raw\"}}"),
                        "annotations", ff_label_annotations(trees, self->plan));
    bool ok = ff_trees_check(trees, error);
    while (ok && self->drawn < self->count) {
        ff_retake retake = {
            self->models[self->drawn], self->frames + self->drawn, 1, changes, draw_cell, self};
        while (self->drawn + retake.count < self->count &&
               self->models[self->drawn + retake.count] == retake.model) {
            retake.count++;
        }
        ok = retaker->render(retaker->context, &retake, error);
    }
    return ok;
}

bool ff_write_sheet(const ff_plan *plan, const ff_retaker *retaker, const bool *complete,
                    ff_error *error) {
    ff_trees trees = {0};
    sheet self = {plan};
    ff_product product = {NULL, "sheet.jpg", choose_frames(&self, &trees, complete)};
    bool ok = ff_trees_check(&trees, error);
    if (ok && self.count && !ff_ledger_read_product(plan, &trees, &product)) {
        ok = draw_sheet(&self, retaker, &trees, error);
        ff_plane plane = ff_plane_of(FF_OUTPUT_COLOR, (uint32_t)self.drawing.width,
                                     (uint32_t)self.drawing.height, self.drawing.pixels);
        ff_buffer file = {0};
        ok = ok && ff_encode_jpeg(&plane, QUALITY, &file, error) &&
             ff_ledger_keep_product(plan, &product, ff_buffer_bytes(&file), NULL, error);
        ff_buffer_free(&file);
    }
    free(self.drawing.pixels);
    ff_trees_free(&trees);
    return ok;
}
