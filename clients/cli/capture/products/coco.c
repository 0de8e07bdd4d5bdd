// COCO's instance annotations, with masks as run lengths.
#include "clients/cli/capture/products/parts.h"
#include "clients/cli/local/terminal.h"

static bool note_frame(ff_shot *shot, cJSON *note, ff_error *error) {
    (void)error;
    ff_ledger_entry *entry = &shot->entry;
    ff_trees *trees = &entry->trees;
    double image_id = (double)(entry->model->index * entry->plan->frame_count + entry->frame + 1);
    cJSON *image = ff_tree_container(trees, false);
    ff_tree_add_number(trees, image, "id", image_id);
    ff_tree_add(trees, image, "file_name",
                ff_tree_text(trees, ff_path_name(shot->files[FF_OUTPUT_COLOR])));
    ff_tree_add_number(trees, image, "width", shot->frame->width);
    ff_tree_add_number(trees, image, "height", shot->frame->height);
    cJSON *annotations = ff_tree_container(trees, true);
    FF_JSON_EACH(object, ff_json_member(shot->frame->header, "objects")) {
        double category = ff_plan_category_of(entry->plan, object);
        if (category && ff_tree_get_number(object, "/pixels", 0) > 0) {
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
    ff_listing file;
    size_t annotation_count;
} catalogue;

static bool list_image(void *context, size_t frame, const cJSON *record, ff_error *error) {
    (void)frame;
    (void)error;
    ff_listing_add(&((catalogue *)context)->file, NULL, ff_tree_get(record, "/note/image"));
    return true;
}

static bool list_annotations(void *context, size_t frame, const cJSON *record, ff_error *error) {
    (void)frame;
    catalogue *c = context;
    ff_trees trees = {0};
    FF_JSON_EACH(annotation, ff_tree_get(record, "/note/annotations")) {
        ff_listing_add(&c->file, NULL,
                       ff_tree_set(&trees, annotation, "/id",
                                   ff_tree_number(&trees, (double)++c->annotation_count)));
    }
    bool ok = ff_trees_check(&trees, error);
    ff_trees_free(&trees);
    return ok;
}

static bool visit_all(const ff_plan *plan, const bool *complete, ff_record_visitor *visit,
                      catalogue *c, ff_error *error) {
    for (size_t i = 0; i < plan->models.count; i++) {
        if (complete[i] && !ff_ledger_visit(plan, &plan->models.items[i], visit, c, error)) {
            return false;
        }
    }
    return true;
}

static bool finish(const ff_plan *plan, const bool *complete, ff_error *error) {
    catalogue c = {0};
    ff_trees trees = {0};
    bool ok = ff_listing_open(&c.file, plan, NULL, "annotations.json", error);
    ff_listing_mark(
        &c.file,
        "{\"info\":{\"description\":\"Rendered by farframe\"},\"licenses\":[],\"images\":[");
    ok = ok && visit_all(plan, complete, list_image, &c, error);
    ff_listing_mark(&c.file, "\n],\"annotations\":[");
    ok = ok && visit_all(plan, complete, list_annotations, &c, error);
    ff_listing_mark(&c.file, "\n],\"categories\":[");
    for (size_t i = 0; i < plan->categories.count; i++) {
        cJSON *category = ff_tree_container(&trees, false);
        ff_tree_add_number(&trees, category, "id", plan->categories.items[i].number);
        ff_tree_add(&trees, category, "name", ff_tree_text(&trees, plan->categories.items[i].key));
        ff_tree_add(&trees, category, "supercategory", ff_tree_text(&trees, "object"));
        ff_listing_add(&c.file, NULL, category);
    }
    ff_listing_mark(&c.file, "\n]}\n");
    if (ok && !c.annotation_count) {
        ff_warn(NULL, "nothing is annotated: no object with a \"class\" is in any picture");
    }
    ok = ff_listing_close(&c.file, ok && ff_trees_check(&trees, error), error);
    ff_trees_free(&trees);
    return ok;
}

const ff_dataset ff_coco_dataset = {.outputs = "{\"color\":\"jpeg\"}",
                                    .annotations = "{\"split\":true,\"visible_only\":true}",
                                    .color_name = "images/{index}_{frame}.{ext}",
                                    .other_names = "{output}/{index}_{frame}.{ext}",
                                    .note = note_frame,
                                    .finish = finish};
