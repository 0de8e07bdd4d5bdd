#include "clients/cli/capture/script/parts.h"

double ff_count_frames(const ff_script *script, const ff_poses *poses) {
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

static const ff_pose *pose_of(const ff_script *script, const ff_poses *poses, size_t frame) {
    return &poses->list.items[frame * script->poses.every];
}

const char *ff_frame_name(const ff_script *script, const ff_poses *poses, size_t frame) {
    if (script->views.count) {
        return ff_tree_get_text(script->views.items[frame], "/name", NULL);
    }
    return script->poses.file ? pose_of(script, poses, frame)->name : NULL;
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

bool ff_names_lens(const cJSON *camera) {
    static const char *const keys[] = {"type",       "fov_x",       "fov_y",
                                       "intrinsics", "view_height", "elevations"};
    for (size_t i = 0; i < FF_COUNT(keys); i++) {
        if (ff_json_member(camera, keys[i])) {
            return true;
        }
    }
    return false;
}

const cJSON *ff_move_camera(ff_trees *trees, const ff_sequence *sequence,
                            const ff_frame_setup *setup) {
    const ff_script *script = sequence->script;
    size_t frame = setup->frame;
    if (script->turntable) {
        return ff_turntable_camera(trees, sequence, frame);
    }
    if (script->path) {
        return ff_path_camera(trees, script, frame);
    }
    if (script->poses.file) {
        return ff_posed_camera(trees, script, pose_of(script, sequence->poses, frame));
    }
    ff_chance chance = ff_chance_named(ff_chance_numbered(sequence->chance, frame), "pose");
    chance = setup->attempt ? ff_chance_numbered(chance, setup->attempt) : chance;
    return script->random ? ff_random_camera(trees, sequence, chance) : NULL;
}

static const cJSON *play(ff_trees *trees, const ff_sequence *sequence, size_t frame) {
    const ff_script *script = sequence->script;
    double time =
        ff_tree_get_number(sequence->node, "/animation/time", 0) + (double)frame / script->fps;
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

// Else a camera that stands still would have the same noise in every frame.
static const cJSON *seed_noise(ff_trees *trees, const ff_script *script, ff_chance chance,
                               const cJSON *view) {
    const cJSON *shared = ff_json_member(script->effects, "noise");
    const cJSON *own = cJSON_GetObjectItemCaseSensitive(ff_json_member(view, "effects"), "noise");
    bool takes_seed = own ? cJSON_IsObject(own) && !ff_json_member(own, "seed")
                          : cJSON_IsTrue(shared) || cJSON_IsObject(shared);
    if (!takes_seed) {
        return view;
    }
    double given = ff_tree_get_number(shared, "/seed", 0);
    chance = ff_chance_numbered(chance, (uint64_t)FF_CLAMP(given, 0, UINT32_MAX));
    const cJSON *seed = ff_tree_number(trees, ff_draw_whole(&chance, (ff_span){0, INT32_MAX}));
    return combine(trees, view, ff_tree_wrap(trees, "/effects/noise/seed", seed));
}

const cJSON *ff_make_view(ff_trees *trees, const ff_sequence *sequence,
                          const ff_frame_setup *setup) {
    size_t frame = setup->frame;
    const ff_script *script = sequence->script;
    const ff_randomize *randomize = &script->randomize;
    ff_chance chance = ff_chance_numbered(sequence->chance, frame);
    const struct {
        const char *pointer;
        const cJSON *patch;
    } parts[] = {
        {"/camera", ff_move_camera(trees, sequence, setup)},
        {"/camera", ff_draw_tree(trees, ff_chance_named(chance, "camera"), randomize->camera)},
        {"/effects", ff_draw_tree(trees, ff_chance_named(chance, "effects"), randomize->effects)},
        {"/patch/nodes", setup->pile},
        {"/patch", play(trees, sequence, frame)},
        {"/patch", ff_trajectory_patch(trees, &script->trajectory, frame,
                                       ff_count_frames(script, sequence->poses))},
        {"/patch", ff_random_lighting(trees, sequence, ff_chance_named(chance, "lights"))},
        {"/patch",
         ff_random_surfaces(trees, sequence, setup->pile, ff_chance_named(chance, "materials"))},
        {"/patch", ff_draw_tree(trees, ff_chance_named(chance, "scene"), randomize->scene)},
    };
    const cJSON *view = script->views.count ? script->views.items[frame] : NULL;
    for (size_t i = 0; i < FF_COUNT(parts); i++) {
        if (parts[i].patch) {
            view = combine(trees, view, ff_tree_wrap(trees, parts[i].pointer, parts[i].patch));
        }
    }
    view = seed_noise(trees, script, ff_chance_named(chance, "noise"), view);
    return view ? view : ff_tree_container(trees, false);
}
