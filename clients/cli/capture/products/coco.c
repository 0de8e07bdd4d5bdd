// COCO's instance annotations, with masks as run lengths.
#include <stdlib.h>

#include "clients/cli/capture/products/parts.h"
#include "clients/cli/local/terminal.h"

// Column by column, starting with a run of other pixels. Only the object's box is searched.
static const cJSON *encode_mask(ff_trees *trees, const ff_received_frame *frame,
                                const uint32_t *ids, const cJSON *object) {
    double box[4] = {0};
    ff_tree_read_numbers(ff_json_member(object, "box"), box, FF_COUNT(box));
    size_t height = frame->height;
    size_t start = height * (size_t)FF_CLAMP(box[0], 0, frame->width);
    size_t end = height * (size_t)FF_CLAMP(box[0] + box[2], 0, frame->width);
    double id = ff_tree_get_number(object, "/id", 0);
    cJSON *counts = ff_tree_container(trees, true);
    size_t run_start = 0;
    bool inside = false;
    for (size_t at = start; at <= end && at < height * frame->width; at++) {
        uint32_t seen = ids[at % height * frame->width + at / height];
        if ((seen == id) != inside) {
            ff_tree_add_number(trees, counts, NULL, (double)(at - run_start));
            run_start = at;
            inside = !inside;
        }
    }
    ff_tree_add_number(trees, counts, NULL, (double)(height * frame->width - run_start));
    cJSON *mask = ff_tree_container(trees, false);
    ff_tree_add(trees, mask, "size",
                ff_tree_numbers(trees, (double[]){frame->height, frame->width}, 2));
    ff_tree_add(trees, mask, "counts", counts);
    return mask;
}

static const char *name_of(const ff_model *model, const cJSON *object) {
    const char *node = ff_tree_get_text(object, "/node", "");
    return ff_tree_get_text(object, "/part",
                            model->path && strcmp(node, FF_MODEL_NODE) == 0 ? model->name : node);
}

static bool note_frame(ff_shot *shot, cJSON *note, ff_error *error) {
    ff_ledger_entry *entry = &shot->entry;
    ff_trees *trees = &entry->trees;
    const uint32_t *ids = ff_raw_samples(shot->frame, FF_OUTPUT_ID, error);
    if (!ids) {
        return false;
    }
    double image_id = (double)(entry->model->index * entry->plan->frame_count + entry->frame + 1);
    cJSON *image = ff_tree_container(trees, false);
    ff_tree_add_number(trees, image, "id", image_id);
    ff_tree_add(trees, image, "file_name",
                ff_tree_text(trees, ff_path_name(shot->files[FF_OUTPUT_COLOR])));
    ff_tree_add_number(trees, image, "width", shot->frame->width);
    ff_tree_add_number(trees, image, "height", shot->frame->height);
    cJSON *annotations = ff_tree_container(trees, true);
    FF_JSON_EACH(object, ff_json_member(shot->frame->header, "objects")) {
        double category = ff_category_of(entry->plan, object);
        if (category && ff_tree_get_number(object, "/pixels", 0) > 0) {
            cJSON *annotation = ff_tree_container(trees, false);
            ff_tree_add_number(trees, annotation, "image_id", image_id);
            ff_tree_add_number(trees, annotation, "category_id", category);
            ff_tree_add(trees, annotation, "name",
                        ff_tree_text(trees, name_of(entry->model, object)));
            ff_tree_add(trees, annotation, "bbox", ff_json_member(object, "box"));
            ff_tree_add(trees, annotation, "area", ff_json_member(object, "pixels"));
            ff_tree_add_number(trees, annotation, "iscrowd", 0);
            ff_tree_add(trees, annotation, "segmentation",
                        encode_mask(trees, shot->frame, ids, object));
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
    FF_ARRAY(ff_category) categories; // by ascending number
    ff_trees trees;
} catalogue;

// The first name that a number gets is the one that it keeps.
static void add_category(catalogue *c, uint32_t number, const char *name) {
    size_t place = c->categories.count;
    while (place && c->categories.items[place - 1].number > number) {
        place--;
    }
    if (place && c->categories.items[place - 1].number == number) {
        return;
    }
    if (!ff_array_reserve(&c->categories, c->categories.count + 1)) {
        c->trees.failed = true;
        return;
    }
    ff_category *added = c->categories.items + place;
    memmove(added + 1, added, (c->categories.count++ - place) * sizeof *added);
    *added = (ff_category){ff_tree_printf(&c->trees, "%s", name), number};
}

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
        double category = ff_tree_get_number(annotation, "/category_id", 0);
        add_category(c, (uint32_t)FF_CLAMP(category, 0, UINT32_MAX),
                     ff_tree_get_text(annotation, "/name", ""));
        const cJSON *id = ff_tree_number(&trees, (double)++c->annotation_count);
        ff_listing_add(&c->file, NULL,
                       ff_tree_merge(&trees, NULL, ff_tree_wrap(&trees, "/id", id), annotation));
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
    for (size_t i = 0; i < plan->script.categories.count; i++) {
        add_category(&c, plan->script.categories.items[i].number,
                     plan->script.categories.items[i].key);
    }
    bool ok = ff_listing_open(&c.file, plan, "annotations.json", error);
    ff_listing_mark(
        &c.file,
        "{\"info\":{\"description\":\"Rendered by farframe\"},\"licenses\":[],\"images\":[");
    ok = ok && visit_all(plan, complete, list_image, &c, error);
    ff_listing_mark(&c.file, "\n],\"annotations\":[");
    ok = ok && visit_all(plan, complete, list_annotations, &c, error);
    ff_listing_mark(&c.file, "\n],\"categories\":[");
    for (size_t i = 0; i < c.categories.count; i++) {
        cJSON *category = ff_tree_container(&c.trees, false);
        ff_tree_add_number(&c.trees, category, "id", c.categories.items[i].number);
        ff_tree_add(&c.trees, category, "name", ff_tree_text(&c.trees, c.categories.items[i].key));
        ff_tree_add(&c.trees, category, "supercategory", ff_tree_text(&c.trees, "object"));
        ff_listing_add(&c.file, NULL, category);
    }
    ff_listing_mark(&c.file, "\n]}\n");
    if (ok && !c.annotation_count) {
        ff_warn(NULL, "nothing is annotated: no object with a \"class\" is in any picture");
    }
    ok = ff_listing_close(&c.file, ok && ff_trees_check(&c.trees, error), error);
    free(c.categories.items);
    ff_trees_free(&c.trees);
    return ok;
}

const ff_dataset ff_coco_dataset = {.outputs = "{\"color\":\"jpeg\"}",
                                    .raw = FF_BIT(FF_OUTPUT_ID),
                                    .color_name = "images/{index}_{frame}.{ext}",
                                    .other_names = "{output}/{index}_{frame}.{ext}",
                                    .note = note_frame,
                                    .finish = finish};
