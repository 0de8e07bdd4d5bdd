// COCO's instance annotations, with masks as run lengths.
#include "clients/cli/capture/products/parts.h"
#include "clients/cli/local/terminal.h"

#define FRAME_NAME "{index}_{frame}[_{camera}].{ext}"

static bool note_frame(ff_shot *shot, cJSON *note, ff_error *error) {
    (void)error;
    ff_ledger_entry *entry = &shot->entry;
    ff_trees *trees = &entry->trees;
    size_t earlier =
        entry->model->index * entry->plan->step_count * ff_camera_count(&entry->plan->script);
    double image_id = (double)(earlier + entry->frame + 1);
    cJSON *image = ff_tree_container(trees, false);
    ff_tree_add_number(trees, image, "id", image_id);
    ff_tree_add(trees, image, "file_name",
                ff_tree_text(trees, ff_path_name(shot->files[FF_OUTPUT_COLOR])));
    ff_tree_add_number(trees, image, "width", shot->frame->width);
    ff_tree_add_number(trees, image, "height", shot->frame->height);
    cJSON *annotations = ff_tree_container(trees, true);
    FF_JSON_EACH(object, ff_json_member(shot->frame->header, "objects")) {
        double category = ff_label_of(entry->plan, object);
        if (category) {
            cJSON *annotation = ff_tree_container(trees, false);
            ff_tree_add_number(trees, annotation, "image_id", image_id);
            ff_tree_add_number(trees, annotation, "category_id", category);
            ff_tree_add(trees, annotation, "bbox", ff_json_member(object, "box"));
            ff_tree_add(trees, annotation, "area", ff_json_member(object, "pixels"));
            ff_tree_add_number(trees, annotation, "iscrowd", 0);
            ff_tree_add(trees, annotation, "segmentation", ff_json_member(object, "mask"));
            ff_tree_add(trees, annotations, NULL, annotation);
        }
    }
    ff_tree_add(trees, note, "image", image);
    ff_tree_add(trees, note, "annotations", annotations);
    return true;
}

typedef struct {
    const ff_plan *plan;
    bool is_validation;
    const ff_model *model;
    ff_listing file;
    size_t annotation_count;
} catalogue;

static bool lists_frame(const catalogue *c, size_t frame) {
    return ff_is_validation(c->plan, c->model, frame) == c->is_validation;
}

static bool list_image(void *context, size_t frame, const cJSON *record, ff_error *error) {
    (void)error;
    catalogue *c = context;
    if (lists_frame(c, frame)) {
        ff_listing_add(&c->file, NULL, ff_tree_get(record, "/note/image"));
    }
    return true;
}

static bool list_annotations(void *context, size_t frame, const cJSON *record, ff_error *error) {
    catalogue *c = context;
    ff_trees trees = {0};
    const cJSON *listed = lists_frame(c, frame) ? ff_tree_get(record, "/note/annotations") : NULL;
    FF_JSON_EACH(annotation, listed) {
        ff_listing_add(&c->file, NULL,
                       ff_tree_set(&trees, annotation, "/id",
                                   ff_tree_number(&trees, (double)++c->annotation_count)));
    }
    bool ok = ff_trees_check(&trees, error);
    ff_trees_free(&trees);
    return ok;
}

static bool write_catalogue(const ff_plan *plan, const bool *complete, bool is_validation,
                            const char *name, ff_error *error) {
    catalogue c = {plan, is_validation};
    ff_trees trees = {0};
    bool ok = ff_listing_open(&c.file, plan, NULL, name, error);
    ff_listing_mark(
        &c.file,
        "{\"info\":{\"description\":\"Rendered by farframe\"},\"licenses\":[],\"images\":[");
    ok = ok && ff_visit_records(plan, complete, &c.model, list_image, &c, error);
    ff_listing_mark(&c.file, "\n],\"annotations\":[");
    ok = ok && ff_visit_records(plan, complete, &c.model, list_annotations, &c, error);
    ff_listing_mark(&c.file, "\n],\"categories\":[");
    for (size_t i = 0; i < plan->categories.count; i++) {
        cJSON *category = ff_tree_container(&trees, false);
        ff_tree_add_number(&trees, category, "id", plan->categories.items[i].number);
        ff_tree_add(&trees, category, "name", ff_tree_text(&trees, plan->categories.items[i].key));
        ff_tree_add(&trees, category, "supercategory", ff_tree_text(&trees, "object"));
        ff_listing_add(&c.file, NULL, category);
    }
    ff_listing_mark(&c.file, "\n]}\n");
    if (ok && !c.annotation_count && !is_validation) {
        ff_warn(NULL, FF_NO_LABELS);
    }
    ok = ff_listing_close(&c.file, ok && ff_trees_check(&trees, error), error);
    ff_trees_free(&trees);
    return ok;
}

static bool finish(const ff_plan *plan, const ff_retaker *retaker, const bool *complete,
                   ff_error *error) {
    (void)retaker;
    return plan->script.validation
               ? write_catalogue(plan, complete, false, "annotations_train.json", error) &&
                     write_catalogue(plan, complete, true, "annotations_val.json", error)
               : write_catalogue(plan, complete, false, "annotations.json", error);
}

const ff_dataset ff_coco_dataset = {
    .outputs = "{\"color\":\"jpeg\"}",
    .annotations = FF_VISIBLE_MASKS,
    .names = {"images/" FRAME_NAME, "{output}/" FRAME_NAME},
    .split_names = {"images/{split}/" FRAME_NAME, "{output}/{split}/" FRAME_NAME},
    .has_categories = true,
    .note = note_frame,
    .finish = finish};
