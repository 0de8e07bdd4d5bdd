#include <string.h>

#include "clients/cli/capture/script/parts.h"

double ff_count_steps(const ff_script *script, const ff_poses *poses) {
    if (script->turntable) {
        return script->turntable->frames * (double)script->turntable->elevations.count;
    }
    if (script->path) {
        return ff_count_path_frames(script->path, script->fps);
    }
    if (script->poses.file) {
        return ceil((double)poses->list.count / script->poses.every);
    }
    if (script->trajectory.file && !script->random && !script->views.count) {
        return ff_trajectory_steps(&script->trajectory);
    }
    return script->random ? script->random->frames : fmax((double)script->views.count, 1);
}

static const ff_pose *pose_of(const ff_script *script, const ff_poses *poses, size_t step) {
    return &poses->list.items[step * script->poses.every];
}

const char *ff_step_name(const ff_script *script, const ff_poses *poses, size_t step) {
    if (script->views.count) {
        return ff_tree_get_text(script->views.items[step], "/name", NULL);
    }
    return script->poses.file ? pose_of(script, poses, step)->name : NULL;
}

bool ff_needs_framing(const ff_script *script, ff_maybe_vec3 *target) {
    if (script->turntable) {
        *target = script->turntable->target;
        return !target->given || !script->turntable->distance.given;
    }
    if (script->random && !script->random->box.given) {
        *target = script->random->target;
        return !target->given || !script->random->distance.high;
    }
    return false;
}

static bool has_any(const cJSON *object, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (ff_json_member(object, keys[i])) {
            return true;
        }
    }
    return false;
}

bool ff_names_lens(const cJSON *camera) {
    static const char *const keys[] = {"type",       "fov_x",       "fov_y",
                                       "intrinsics", "view_height", "elevations"};
    return has_any(camera, keys, FF_COUNT(keys));
}

static bool names_pose(const cJSON *camera) {
    static const char *const keys[] = {
        "eye", "target", "camera_to_world", "world_to_camera", "orbit", "node", "part"};
    return has_any(camera, keys, FF_COUNT(keys));
}

const cJSON *ff_camera_fields(ff_trees *trees, const ff_script *script, const ff_rig_camera *own) {
    return ff_tree_merge(trees, &ff_camera_type, script->camera, own ? own->camera : NULL);
}

bool ff_fail_in_frame(const ff_script *script, size_t frame, ff_error *error) {
    const ff_rig_camera *own = ff_rig_camera_of(script, frame);
    ff_error inner = *error;
    if (own) {
        ff_error_set(error, inner.code, "frame %zu of \"%s\": %s", ff_step_of(script, frame),
                     own->name, inner.detail);
    } else {
        ff_error_set(error, inner.code, "frame %zu: %s", frame, inner.detail);
    }
    memcpy(error->pointer, inner.pointer, sizeof error->pointer);
    return false;
}

const cJSON *ff_move_camera(ff_trees *trees, const ff_sequence *sequence,
                            const ff_frame_setup *setup) {
    const ff_script *script = sequence->script;
    size_t step = ff_step_of(script, setup->frame);
    if (script->turntable) {
        return ff_turntable_camera(trees, sequence, step);
    }
    if (script->path) {
        return ff_path_camera(trees, script, step);
    }
    if (script->poses.file) {
        const cJSON *base = ff_camera_fields(trees, script, ff_rig_camera_of(script, setup->frame));
        return ff_posed_camera(trees, script, base, pose_of(script, sequence->poses, step));
    }
    ff_chance chance = ff_chance_named(ff_chance_numbered(sequence->chance, step), "pose");
    chance = setup->attempt ? ff_chance_numbered(chance, setup->attempt) : chance;
    return script->random ? ff_random_camera(trees, sequence, chance) : NULL;
}

static const cJSON *play(ff_trees *trees, const ff_sequence *sequence, size_t step) {
    const ff_script *script = sequence->script;
    double time =
        ff_tree_get_number(sequence->node, "/animation/time", 0) + (double)step / script->fps;
    return script->play ? ff_tree_wrap(trees, "/nodes/" FF_MODEL_NODE "/animation/time",
                                       ff_tree_number(trees, time))
                        : NULL;
}

// Of two patches the later wins. A null in it must survive, to reach what they are both for.
static const cJSON *combine(ff_trees *trees, const cJSON *earlier, const cJSON *later) {
    if (!cJSON_IsObject(earlier) || !cJSON_IsObject(later)) {
        return later ? later : earlier;
    }
    FF_JSON_EACH(member, later) {
        earlier = ff_tree_replace(trees, earlier, member->string,
                                  combine(trees, ff_json_member(earlier, member->string), member));
    }
    return earlier;
}

// As `combine`, but setting an alternative also removes the others.
static const cJSON *combine_cameras(ff_trees *trees, const cJSON *earlier, const cJSON *later) {
    return combine(trees, ff_tree_merge(trees, &ff_camera_type, earlier, later), later);
}

static const cJSON *add_part(ff_trees *trees, const cJSON *view, const char *pointer,
                             const cJSON *part) {
    return part ? combine(trees, view, ff_tree_wrap(trees, pointer, part)) : view;
}

// Else a camera that stands still would have the same noise in every frame. A seed that is given
// for the frame itself stays, and so does a rig's that is unsound, for the reader to refuse.
static const cJSON *seed_noise(ff_trees *trees, const ff_script *script,
                               const ff_rig_camera *rigged, ff_chance chance, const cJSON *view) {
    const cJSON *shared = ff_json_member(script->effects, "noise");
    const cJSON *own = cJSON_GetObjectItemCaseSensitive(ff_json_member(view, "effects"), "noise");
    const cJSON *noise = own ? own : shared;
    const cJSON *rigs_seed = rigged ? ff_tree_get(rigged->effects, "/noise/seed") : NULL;
    const cJSON *own_seed = ff_json_member(own, "seed");
    double given =
        ff_tree_get_number(rigs_seed ? rigs_seed : ff_json_member(shared, "seed"), "", 0);
    bool is_sound =
        !rigs_seed || (cJSON_IsNumber(rigs_seed) && given == floor(FF_CLAMP(given, 0, UINT32_MAX)));
    if ((!cJSON_IsTrue(noise) && !cJSON_IsObject(noise)) || (own_seed && !rigs_seed) || !is_sound) {
        return view;
    }
    chance = ff_chance_numbered(rigged ? ff_chance_named(chance, rigged->name) : chance,
                                (uint64_t)FF_CLAMP(given, 0, UINT32_MAX));
    cJSON *seeded = ff_tree_container(trees, false);
    ff_tree_add_number(trees, seeded, "seed", ff_draw_whole(&chance, (ff_span){0, INT32_MAX}));
    // `true` has none of the script's settings.
    const cJSON *unset = cJSON_IsTrue(own) && cJSON_IsObject(shared) ? shared : NULL;
    FF_JSON_EACH(setting, unset) {
        if (strcmp(setting->string, "seed") != 0) {
            ff_tree_add(trees, seeded, setting->string, &(cJSON){.type = cJSON_NULL});
        }
    }
    return add_part(trees, view, "/effects/noise", seeded);
}

const cJSON *ff_make_step_patch(ff_trees *trees, const ff_sequence *sequence,
                                const ff_frame_setup *setup) {
    const ff_script *script = sequence->script;
    size_t step = ff_step_of(script, setup->frame);
    ff_chance chance = ff_chance_numbered(sequence->chance, step);
    const cJSON *parts[] = {
        ff_tree_wrap(trees, "/nodes", setup->pile),
        play(trees, sequence, step),
        ff_trajectory_patch(trees, &script->trajectory, step,
                            ff_count_steps(script, sequence->poses)),
        ff_random_lighting(trees, sequence, ff_chance_named(chance, "lights")),
        ff_random_surfaces(trees, sequence, setup->pile, ff_chance_named(chance, "materials")),
        ff_draw_tree(trees, ff_chance_named(chance, "scene"), script->randomize.scene),
    };
    const cJSON *patch =
        script->views.count ? ff_json_member(script->views.items[step], "patch") : NULL;
    for (size_t i = 0; i < FF_COUNT(parts); i++) {
        patch = combine(trees, patch, parts[i]);
    }
    return patch;
}

// A camera that cannot be read stays as it is, for the request's reader to report.
static const cJSON *add_rig_camera(ff_trees *trees, const ff_sequence *sequence,
                                   const ff_rig_camera *own, const cJSON *view, ff_error *error) {
    const ff_script *script = sequence->script;
    const cJSON *camera = combine_cameras(trees, ff_json_member(view, "camera"), own->camera);
    const cJSON *whole =
        own->offset ? ff_tree_merge(trees, &ff_camera_type, script->camera, camera) : NULL;
    ff_camera read = {0};
    if (own->offset && ff_read(&(ff_reader){&trees->arena, &(ff_error){0}}, &ff_camera_type,
                               whole ? whole : &(cJSON){.type = cJSON_Object}, &read)) {
        const cJSON *pose = ff_offset_pose(trees, sequence->scene, &read, own->offset, error);
        if (!pose) {
            ff_point_into_rig(&script->rig, own, NULL, "/offset", error);
            return NULL;
        }
        camera = combine_cameras(trees, camera, pose);
    }
    view = ff_tree_replace(trees, view, "name", ff_tree_text(trees, own->name));
    view = ff_tree_replace(trees, view, "camera", camera);
    view = add_part(trees, add_part(trees, view, "/effects", own->effects), "/patch", own->patch);
    return ff_trees_check(trees, error) ? view : NULL;
}

const cJSON *ff_make_view(ff_trees *trees, const ff_sequence *sequence, const ff_frame_setup *setup,
                          ff_error *error) {
    const ff_script *script = sequence->script;
    const ff_randomize *randomize = &script->randomize;
    const ff_rig_camera *own = ff_rig_camera_of(script, setup->frame);
    size_t step = ff_step_of(script, setup->frame);
    ff_chance chance = ff_chance_numbered(sequence->chance, step);
    const cJSON *view =
        script->views.count ? script->views.items[step] : ff_tree_container(trees, false);
    if (!own || !names_pose(own->camera)) {
        view = add_part(trees, view, "/camera", ff_move_camera(trees, sequence, setup));
    }
    view = add_part(trees, view, "/camera",
                    ff_draw_tree(trees, ff_chance_named(chance, "camera"), randomize->camera));
    view = add_part(trees, view, "/effects",
                    ff_draw_tree(trees, ff_chance_named(chance, "effects"), randomize->effects));
    const cJSON *patch = ff_make_step_patch(trees, sequence, setup);
    view = patch && cJSON_IsObject(view) ? ff_tree_replace(trees, view, "patch", patch) : view;
    if (own && cJSON_IsObject(view)) {
        view = add_rig_camera(trees, sequence, own, view, error);
        if (!view) {
            return NULL;
        }
    }
    view = seed_noise(trees, script, own, ff_chance_named(chance, "noise"), view);
    return ff_trees_check(trees, error) ? view : NULL;
}
