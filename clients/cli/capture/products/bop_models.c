// A class's model is that of the first object to have it: among the clutter's models, and then in
// the frames.
#include "clients/cli/capture/products/bop_models.h"

#include <stdlib.h>

#include "clients/cli/capture/products/mesh_file.h"
#include "clients/cli/local/terminal.h"

#define MODEL_FILE "models/obj_%06.0f.ply"

enum { MILLIMETRES = 1000 };

// The instance of a fitted model only holds its offset, which is no part of the pose.
bool ff_find_bop_pose(const ff_plan *plan, const cJSON *nodes, const cJSON *object,
                      ff_affine *pose) {
    ff_affine scaled = *pose = FF_IDENTITY;
    ff_tree_read_matrix(ff_json_member(object, "object_to_camera"), pose);
    ff_tree_read_matrix(ff_json_member(object, "scaled_to_camera"), &scaled);
    const cJSON *node = ff_json_member(nodes, ff_tree_get_text(object, "/node", ""));
    const cJSON *instance = cJSON_GetArrayItem(ff_json_member(node, "instances"), 0);
    ff_vec3 offset;
    if (plan->script.fit && ff_json_member(object, "instance") && !ff_json_member(object, "part") &&
        ff_tree_read_numbers(ff_json_member(instance, "position"), offset.at, 3)) {
        ff_vec3 origin = ff_affine_point(&scaled, ff_scale(offset, -1));
        for (int row = 0; row < 3; row++) {
            pose->rows[row][3] = origin.at[row];
        }
    }
    return ff_affine_determinant(&scaled) >= 0;
}

// Objects whose texts differ cannot share a model.
static const char *describe_shape(ff_trees *trees, const cJSON *nodes, const cJSON *object) {
    const cJSON *node = ff_json_member(nodes, ff_tree_get_text(object, "/node", ""));
    ff_affine scaled = FF_IDENTITY;
    ff_tree_read_matrix(ff_json_member(object, "scaled_to_camera"), &scaled);
    return ff_tree_printf(trees, "%.16s %.4g %.4g %.4g", ff_tree_get_text(node, "/asset", ""),
                          ff_length(ff_affine_column(&scaled, 0)),
                          ff_length(ff_affine_column(&scaled, 1)),
                          ff_length(ff_affine_column(&scaled, 2)));
}

const cJSON *ff_note_bop_shapes(ff_shot *shot) {
    ff_trees *trees = &shot->entry.trees;
    cJSON *shapes = ff_tree_container(trees, true);
    FF_JSON_EACH(object, ff_json_member(shot->frame->header, "objects")) {
        double label = ff_label_of(shot->entry.plan, object);
        if (label) {
            cJSON *shape = ff_tree_container(trees, false);
            ff_tree_add_number(trees, shape, "label", label);
            ff_tree_add(trees, shape, "id", ff_json_member(object, "id"));
            ff_tree_add(trees, shape, "shape",
                        ff_tree_text(trees, describe_shape(trees, shot->origin->nodes, object)));
            ff_tree_add(trees, shapes, NULL, shape);
        }
    }
    return shapes;
}

typedef struct {
    double label;
    const ff_clutter_model *clutter; // else the next four say where it first is
    const ff_model *model;
    size_t frame;
    double id;
    const cJSON *source;
    const char *shape; // of its first object in a frame
    bool varies;
    const cJSON *info; // once its file is there
} model_class;

typedef struct {
    const ff_plan *plan;
    const ff_retaker *retaker;
    ff_trees trees;
    ff_map by_label;
    FF_ARRAY(model_class *) classes;
    const ff_model *model; // whose records are being read
    model_class *wanted;   // of the request in hand
    ff_product product;
} catalogue;

// Returns the class that is there already, if one is. NULL if there is no memory.
static model_class *enter(catalogue *c, model_class first) {
    model_class *found = ff_map_get(&c->by_label, &first.label, sizeof first.label);
    if (!found) {
        found = ff_arena_copy(&c->trees.arena, &first, sizeof first);
        model_class **slot = found ? ff_array_push(&c->classes) : NULL;
        if (!slot) {
            return NULL;
        }
        *slot = found;
        c->trees.failed |= !ff_map_put(&c->by_label, &first.label, sizeof first.label, found);
    }
    return found;
}

static bool enter_frame(void *context, size_t frame, const cJSON *record, ff_error *error) {
    catalogue *c = context;
    FF_JSON_EACH(object, ff_tree_get(record, "/note/shapes")) {
        model_class *found =
            enter(c, (model_class){ff_tree_get_number(object, "/label", 0), NULL, c->model, frame,
                                   ff_tree_get_number(object, "/id", 0)});
        const char *shape = ff_tree_get_text(object, "/shape", "");
        if (!found) {
            return ff_fail_memory(error);
        }
        if (!found->shape) {
            const cJSON *source = ff_json_member(record, "source");
            found->shape = ff_tree_printf(&c->trees, "%s", shape);
            found->source = source ? ff_tree_copy(&c->trees, source) : NULL;
        }
        found->varies |= found->shape && strcmp(found->shape, shape) != 0;
    }
    return ff_trees_check(&c->trees, error);
}

static bool write_model(catalogue *c, const cJSON *nodes, const cJSON *header, const cJSON *object,
                        ff_error *error) {
    ff_affine pose;
    ff_affine to_world = FF_IDENTITY;
    ff_affine from_world = FF_IDENTITY;
    ff_find_bop_pose(c->plan, nodes, object, &pose);
    ff_tree_read_matrix(ff_json_member(header, "camera_to_world"), &to_world);
    to_world = ff_affine_multiply(&to_world, &pose);
    ff_affine_invert(&to_world, &from_world);
    ff_object_mesh mesh = {0};
    ff_buffer file = {0};
    bool ok = ff_read_object_mesh(object, &mesh, error);
    for (size_t at = 0; ok && at < mesh.vertex_count; at++) {
        mesh.positions[at] =
            ff_scale(ff_affine_point(&from_world, mesh.positions[at]), MILLIMETRES);
    }
    ok = ok && ff_encode_mesh(&mesh, &file, error);
    c->wanted->info = ok ? ff_measure_mesh(&c->trees, &mesh) : NULL;
    ok = ok && ff_trees_check(&c->trees, error) &&
         ff_ledger_keep_product(c->plan, &c->product, ff_buffer_bytes(&file), c->wanted->info,
                                error);
    ff_buffer_free(&file);
    ff_object_mesh_free(&mesh);
    return ok;
}

static bool take_model(void *context, const ff_origin *origin, const ff_received_frame *frame,
                       ff_error *error) {
    catalogue *c = context;
    const char *key = c->plan->has_classes ? "/class" : "/id";
    FF_JSON_EACH(object, ff_json_member(frame->header, "objects")) {
        if (ff_tree_get_number(object, key, 0) == c->wanted->label &&
            ff_json_member(object, "mesh")) {
            return write_model(c, origin->nodes, frame->header, object, error);
        }
    }
    return true;
}

static bool take_lone_model(void *context, const ff_received_frame *frame, ff_error *error) {
    catalogue *c = context;
    const cJSON *nodes = ff_tree_wrap(&c->trees, "/" FF_MODEL_NODE, c->wanted->clutter->node);
    return take_model(c, &(ff_origin){.nodes = nodes}, frame, error);
}

static bool fetch_model(catalogue *c, model_class *wanted, ff_error *error) {
    ff_trees *trees = &c->trees;
    c->wanted = wanted;
    if (!wanted->clutter) {
        const cJSON *choice = ff_tree_wrap(trees, "/id", ff_tree_number(trees, wanted->id));
        ff_retake retake = {
            wanted->model, &wanted->frame, 1, ff_mesh_request(trees, choice), take_model, c};
        return ff_trees_check(trees, error) &&
               c->retaker->render(c->retaker->context, &retake, error);
    }
    const cJSON *request = ff_mesh_request(trees, ff_tree_bool(trees, true));
    request =
        ff_tree_replace(trees, request, "scene", ff_scene_of_one(trees, c->plan, wanted->clutter));
    request = ff_tree_replace(trees, request, "camera",
                              ff_tree_literal(trees, "{\"width\":1,\"height\":1}"));
    return ff_trees_check(trees, error) &&
           ff_render_frames(c->retaker->remote, request, take_lone_model, c, error);
}

// A model that is too large to fetch is no reason to leave the dataset unfinished.
static bool provide_model(catalogue *c, model_class *wanted, ff_error *error) {
    ff_trees *trees = &c->trees;
    cJSON *origin = ff_tree_container(trees, false);
    ff_tree_add(trees, origin, "source", wanted->source);
    c->product = (ff_product){NULL, ff_tree_printf(trees, MODEL_FILE, wanted->label), origin};
    if (!ff_trees_check(trees, error)) {
        return false;
    }
    wanted->info = ff_json_member(ff_ledger_read_product(c->plan, trees, &c->product), "note");
    bool ok = wanted->info || fetch_model(c, wanted, error);
    if (!wanted->info && (ok || error->code == FF_ERR_OVER_LIMIT)) {
        ff_warn(c->product.name, ok ? "it is left out, since the object has no triangles"
                                    : "it is left out, since its mesh is past the server's limit");
        return true;
    }
    if (wanted->varies) {
        ff_warn(c->product.name, "objects of this class differ in shape or size, and it fits only "
                                 "the first; give each shape its own \"class\"");
    }
    return ok;
}

static int compare_labels(const void *left, const void *right) {
    double a = (*(model_class *const *)left)->label;
    double b = (*(model_class *const *)right)->label;
    return (a > b) - (a < b);
}

static bool write_index(catalogue *c, ff_error *error) {
    if (c->classes.count) {
        qsort(c->classes.items, c->classes.count, sizeof(model_class *), compare_labels);
    }
    ff_listing file;
    bool ok = ff_listing_open(&file, c->plan, NULL, "models/models_info.json", error);
    ff_listing_mark(&file, "{");
    for (size_t i = 0; i < c->classes.count; i++) {
        const model_class *listed = c->classes.items[i];
        if (listed->info) {
            ff_listing_add(&file, ff_tree_printf(&c->trees, "%.0f", listed->label), listed->info);
        }
    }
    ff_listing_mark(&file, "\n}\n");
    return ff_listing_close(&file, ok && ff_trees_check(&c->trees, error), error);
}

bool ff_write_bop_models(const ff_plan *plan, const ff_retaker *retaker, const bool *complete,
                         ff_error *error) {
    catalogue c = {plan, retaker};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->clutter.count; i++) {
        const ff_clutter_model *clutter = &plan->clutter.items[i];
        uint32_t label = ff_model_class(plan, &clutter->model);
        ok = !label || enter(&c, (model_class){label, clutter}) || ff_fail_memory(error);
    }
    ok = ok && ff_visit_records(plan, complete, &c.model, enter_frame, &c, error);
    for (size_t i = 0; ok && i < c.classes.count; i++) {
        ok = provide_model(&c, c.classes.items[i], error) && ff_check_interrupt(error);
    }
    ok = ok && write_index(&c, error);
    free(c.classes.items);
    ff_map_free(&c.by_label);
    ff_trees_free(&c.trees);
    return ok;
}
