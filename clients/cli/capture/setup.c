// From a script's file to a plan.
#include "clients/cli/capture/capture.h"
#include "clients/cli/capture/clips.h"
#include "clients/cli/capture/clutter.h"
#include "clients/cli/capture/outputs.h"
#include "clients/cli/capture/pose_files.h"
#include "clients/cli/capture/products/products.h"
#include "clients/cli/capture/rehearsal.h"
#include "clients/cli/capture/script/labels.h"
#include "clients/cli/capture/trajectory_file.h"
#include "clients/cli/capture/variants.h"
#include "clients/cli/local/template.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/assets.h"
#include "clients/cli/remote/url.h"

typedef struct {
    ff_remote *remote;
    const ff_capture_desc *desc;
    ff_plan *plan;
    const char *base; // the script's folder
    const cJSON *json;
    ff_asset_id poses_digest, trajectory_digest;
    ff_error *error;
} setup;

static bool read_script(setup *s) {
    ff_plan *plan = s->plan;
    ff_trees *trees = &plan->trees;
    cJSON *json = ff_tree_adopt(trees, ff_file_read_object(s->desc->script, s->error));
    if (!json || !ff_upload_named_files(s->remote, json, s->base, s->error)) {
        return false;
    }
    s->json = ff_tree_set(trees, json, "/seed", s->desc->seed);
    const char *models = s->desc->models;
    if (models) {
        bool are_many = ff_path_is_folder(models) && !ff_is_replica_folder(models);
        const char *place = ff_json_member(json, "clutter") ? "/clutter/models"
                            : are_many                      ? "/models"
                                                            : "/model";
        s->json = ff_tree_merge(trees, &ff_script_type, s->json,
                                ff_tree_wrap(trees, place, ff_tree_text(trees, models)));
    }
    return ff_trees_check(trees, s->error) && (ff_read(&(ff_reader){&trees->arena, s->error},
                                                       &ff_script_type, s->json, &plan->script) ||
                                               ff_fail_about(s->error, s->desc->script));
}

static cJSON *fetch_scene(setup *s, const char *name) {
    if (ff_remote_is_private(s->remote)) {
        ff_error_set(s->error, FF_ERR_NOT_FOUND,
                     "the scene \"%s\" is not a .json file, and a stored scene needs --server",
                     name);
        return NULL;
    }
    ff_buffer path = {0};
    ff_buffer_append_text(&path, "/v1/scenes/");
    ff_append_escaped(&path, name);
    ff_buffer_append_text(&path, "/numbered");
    cJSON *scene =
        !path.failed || ff_fail_memory(s->error)
            ? ff_remote_call_json(s->remote, &(ff_call){"GET", (char *)path.data}, s->error)
            : NULL;
    ff_buffer_free(&path);
    return ff_tree_adopt(&s->plan->trees, scene);
}

static cJSON *load_scene(setup *s, const char *written) {
    ff_trees *trees = &s->plan->trees;
    const char *path = ff_path_resolve(&trees->arena, s->base, written);
    cJSON *scene = path || ff_fail_memory(s->error)
                       ? ff_tree_adopt(trees, ff_file_read_object(path, s->error))
                       : NULL;
    return scene && ff_upload_named_files(s->remote, scene, ff_path_folder(&trees->arena, path),
                                          s->error)
               ? scene
               : NULL;
}

// A stored scene is copied too, so that a change to it cannot reach half a capture.
static bool read_scene(setup *s) {
    ff_plan *plan = s->plan;
    const char *name = cJSON_GetStringValue(plan->script.scene);
    if (name) {
        plan->scene =
            ff_path_has_extension(name, "json") ? load_scene(s, name) : fetch_scene(s, name);
        return plan->scene != NULL;
    }
    plan->scene = plan->script.scene ? plan->script.scene : ff_tree_container(&plan->trees, false);
    return ff_trees_check(&plan->trees, s->error);
}

static bool count_steps(setup *s) {
    ff_plan *plan = s->plan;
    if (!ff_measure_clips(s->remote, plan, s->error)) {
        return false;
    }
    double count = ff_count_steps(&plan->script, &plan->poses);
    for (size_t i = 0; i < plan->models.count; i++) {
        count = fmax(count, (double)plan->models.items[i].clip_steps);
    }
    double frames = count * (double)ff_camera_count(&plan->script);
    if (frames > FF_MOST_FRAMES) {
        return ff_fail(s->error, FF_ERR_OVER_LIMIT, "%.0f frames a model are past the limit of %d",
                       frames, FF_MOST_FRAMES);
    }
    plan->step_count = (size_t)count;
    return true;
}

static bool find_folder_and_models(setup *s) {
    ff_plan *plan = s->plan;
    ff_trees *trees = &plan->trees;
    const ff_capture_desc *desc = s->desc;
    const char *stem =
        strcmp(desc->script, "-") == 0 ? "capture" : ff_path_stem(&trees->arena, desc->script);
    plan->folder = desc->folder ? desc->folder
                   : plan->script.folder
                       ? ff_path_resolve(&trees->arena, s->base, plan->script.folder)
                   : stem ? ff_tree_printf(trees, "%s-frames", stem)
                          : NULL;
    plan->drafts = ff_path_join(&trees->arena, plan->folder,
                                ff_tree_printf(trees, FF_HIDDEN_FOLDER "/drafts-%zu-of-%zu/",
                                               desc->shard, desc->shard_count));
    return (plan->drafts || ff_fail_memory(s->error)) &&
           ff_plan_find_models(plan, desc->models ? "." : s->base, stem, s->error) &&
           (!ff_script_has_variants(&plan->script) || ff_find_variants(s->remote, plan, s->error));
}

static bool make_request(setup *s) {
    static const char *const passed_on[] = {"camera", "effects", "quality",
                                            "trace",  "timeout", "annotations"};
    ff_plan *plan = s->plan;
    ff_trees *trees = &plan->trees;
    cJSON *request = ff_tree_container(trees, false);
    ff_tree_add(trees, request, "scene", plan->scene);
    ff_tree_add(trees, request, "patch",
                ff_tree_wrap(trees, "/nodes", ff_reserve_nodes(trees, &plan->script, plan->scene)));
    ff_tree_add(trees, request, "outputs", plan->files->outputs);
    for (size_t i = 0; i < FF_COUNT(passed_on); i++) {
        ff_tree_add(trees, request, passed_on[i], ff_json_member(s->json, passed_on[i]));
    }
    const cJSON *own = ff_json_member(s->json, "annotations");
    const cJSON *annotations =
        ff_dataset_of(plan)->annotations ? ff_label_annotations(trees, plan) : NULL;
    if (annotations && (cJSON_IsTrue(own) || cJSON_IsObject(own))) {
        annotations = ff_tree_merge(trees, NULL, cJSON_IsObject(own) ? own : NULL, annotations);
        annotations = ff_tree_replace(trees, annotations, "visible_only", NULL);
    }
    plan->request =
        annotations ? ff_tree_replace(trees, request, "annotations", annotations) : request;
    return ff_trees_check(trees, s->error);
}

static bool some_name_uses(const ff_plan *plan, const char *field) {
    const ff_animation_file *animation = &plan->script.animation;
    bool uses = animation->enabled && ff_template_uses(animation->file, field);
    for (size_t camera = 0; camera < ff_camera_count(&plan->script); camera++) {
        const char *const *names = plan->files[camera].names;
        for (size_t kind = 0; kind < FF_FILE_KINDS; kind++) {
            uses |= names[kind] && ff_template_uses(names[kind], field);
        }
    }
    return uses;
}

// Whether a new length of a clip would leave frames' files behind, or clash with their numbers.
static bool files_follow_clips(const ff_plan *plan) {
    bool has_files = false;
    for (size_t kind = 0; kind < FF_FILE_KINDS; kind++) {
        has_files |= ff_plan_writes(plan, kind);
    }
    return has_files && ff_plays_whole_clips(&plan->script);
}

static bool make_stamp(setup *s) {
    ff_plan *plan = s->plan;
    ff_trees *trees = &plan->trees;
    const cJSON *script = ff_tree_replace(trees, s->json, "scene", plan->scene);
    script = ff_tree_merge(
        trees, NULL, script,
        ff_tree_literal(trees,
                        "{\"model\":null,\"models\":null,\"output\":null,\"timeout\":null}"));
    if (plan->script.clutter) {
        script = ff_tree_set(trees, script, "/clutter/models", ff_describe_clutter(trees, plan));
    }
    plan->text = ff_tree_format(trees, script);
    // A lone scene is named after its script.
    bool has_names =
        ff_script_has_models(&plan->script)
            ? plan->first_class || plan->script.validation || some_name_uses(plan, "index")
            : some_name_uses(plan, "model");
    ff_buffer all = {.failed = trees->failed};
    ff_buffer_printf(&all, "%s\n%s%s\n", plan->text ? plan->text : "", s->poses_digest,
                     s->trajectory_digest);
    if (files_follow_clips(plan)) {
        ff_buffer_printf(&all, "%zu\n", plan->step_count);
    }
    for (size_t i = 0; has_names && i < plan->models.count; i++) {
        ff_buffer_printf(&all, "%s\n", plan->models.items[i].key);
    }
    // Their classes decide the numbers of the other models.
    for (size_t i = 0; plan->first_class && i < plan->script.models.count; i++) {
        const cJSON *node = plan->script.models.items[i].node;
        const char *text = node ? ff_tree_format(trees, node) : "";
        all.failed |= !text;
        ff_buffer_append_text(&all, text ? text : "");
    }
    ff_sha256_hex(ff_buffer_bytes(&all), plan->stamp);
    bool ok = !all.failed || ff_fail_memory(s->error);
    ff_buffer_free(&all);
    return ok;
}

static void check_validation(const ff_plan *plan) {
    bool has_any = !plan->script.validation;
    for (size_t i = 0; !has_any && i < plan->models.count; i++) {
        for (size_t frame = 0; !has_any && frame < ff_frames_of(plan, &plan->models.items[i]);
             frame++) {
            has_any = ff_is_validation(plan, &plan->models.items[i], frame);
        }
    }
    if (!has_any) {
        ff_warn(NULL, "there are too few frames or piles to leave any for \"validation\"");
    }
}

static bool make_plan(setup *s) {
    ff_plan *plan = s->plan;
    ff_error *error = s->error;
    if (!read_script(s) || !read_scene(s) ||
        (plan->script.poses.file && !ff_load_poses(plan, s->base, s->poses_digest, error)) ||
        (plan->script.trajectory.file &&
         !ff_load_trajectory(plan, s->base, s->json, s->trajectory_digest, error)) ||
        !find_folder_and_models(s)) {
        return false;
    }
    bool ok = count_steps(s) && ff_choose_outputs(plan, error) && make_request(s);
    if (ok) {
        ff_plan_number_classes(plan);
    }
    ok = ok && ff_plan_check_names(plan, error) && ff_rehearse(plan, error) &&
         (!ff_dataset_of(plan)->has_categories || ff_plan_list_categories(plan, error)) &&
         (!plan->script.clutter || ff_prepare_clutter(s->remote, plan, error));
    if (ok) {
        check_validation(plan);
    }
    return (ok || ff_fail_about(error, s->desc->script)) && make_stamp(s);
}

bool ff_capture_plan(ff_remote *remote, const ff_capture_desc *desc, ff_plan *plan,
                     ff_error *error) {
    setup s = {remote, desc, plan, ff_path_folder(&plan->trees.arena, desc->script),
               .error = error};
    ff_warnings_collect(&plan->warnings, NULL);
    bool ok = make_plan(&s);
    ff_warnings_collect(NULL, NULL);
    return ok;
}
