// Boxes as Ultralytics' YOLO reads them: a text file beside each picture, and data.yaml.
#include <stdlib.h>

#include "clients/cli/capture/products/parts.h"
#include "clients/cli/local/terminal.h"
#include "protocol/json/writer.h"

#define FRAME_NAME "{split}/{index}_{frame}[_{camera}]"

static int compare_label(const void *label, const void *category) {
    double a = *(const double *)label;
    double b = ((const ff_category *)category)->number;
    return (a > b) - (a < b);
}

// YOLO numbers its classes from 0, with no gaps. A box is its centre and its size, as shares.
static bool note_frame(ff_shot *shot, cJSON *note, ff_error *error) {
    ff_ledger_entry *entry = &shot->entry;
    const ff_plan *plan = entry->plan;
    double width = shot->frame->width;
    double height = shot->frame->height;
    ff_buffer lines = {0};
    ff_buffer_append_text(&lines, "");
    FF_JSON_EACH(object,
                 plan->categories.count ? ff_json_member(shot->frame->header, "objects") : NULL) {
        double label = ff_label_of(plan, object);
        const ff_category *category =
            bsearch(&label, plan->categories.items, plan->categories.count, sizeof(ff_category),
                    compare_label);
        double box[4];
        if (category && ff_tree_read_numbers(ff_json_member(object, "box"), box, FF_COUNT(box))) {
            ff_buffer_printf(&lines, "%td %.6f %.6f %.6f %.6f\n", category - plan->categories.items,
                             (box[0] + box[2] / 2) / width, (box[1] + box[3] / 2) / height,
                             box[2] / width, box[3] / height);
        }
    }
    ff_tree_add(&entry->trees, note, "has_labels", ff_tree_bool(&entry->trees, lines.size > 0));
    const char *name = ff_frame_side_file(plan, &entry->trees.arena, entry->model, entry->frame,
                                          "labels/" FRAME_NAME ".txt", error);
    return ff_write_encoded(shot, name, true, &lines, error);
}

typedef struct {
    const ff_plan *plan;
    const ff_model *model;
    bool has_labels, has_validation;
} survey;

static bool survey_frame(void *context, size_t frame, const cJSON *record, ff_error *error) {
    (void)error;
    survey *self = context;
    self->has_labels |= cJSON_IsTrue(ff_tree_get(record, "/note/has_labels"));
    self->has_validation |= ff_is_validation(self->plan, self->model, frame);
    return true;
}

// YOLO needs pictures for validation, and takes paths from the file's own folder. A JSON string is
// a YAML one too.
static bool finish(const ff_plan *plan, const ff_retaker *retaker, const bool *complete,
                   ff_error *error) {
    (void)retaker;
    survey found = {plan};
    if (!ff_visit_records(plan, complete, &found.model, survey_frame, &found, error)) {
        return false;
    }
    if (!found.has_labels) {
        ff_warn(NULL, FF_NO_LABELS);
    }
    ff_buffer text = {0};
    ff_buffer_printf(&text, "train: images/train\nval: images/%s\nnames:\n",
                     ff_split_name(found.has_validation));
    for (size_t i = 0; i < plan->categories.count; i++) {
        ff_buffer_printf(&text, "  %zu: ", i);
        ff_json_string(&(ff_json_writer){&text}, NULL, plan->categories.items[i].key);
        ff_buffer_append_text(&text, "\n");
    }
    bool ok = (!text.failed || ff_fail_memory(error)) &&
              ff_ledger_keep_product(plan, &(ff_product){NULL, "data.yaml"}, ff_buffer_bytes(&text),
                                     NULL, error);
    ff_buffer_free(&text);
    return ok;
}

const ff_dataset ff_yolo_dataset = {
    .outputs = "{\"color\":\"jpeg\"}",
    .annotations = FF_VISIBLE_MASKS,
    .names = {"images/" FRAME_NAME ".{ext}", "{output}/" FRAME_NAME ".{ext}"},
    .has_categories = true,
    .note = note_frame,
    .finish = finish};
