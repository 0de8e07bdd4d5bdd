#include "clients/cli/capture/framing.h"

#include <stdlib.h>

#include "clients/cli/remote/frames.h"

// A longer clip is sampled at every few frames; the margin of framing covers those between.
enum { MOST_CLIP_STEPS = 2048, MOST_TRAJECTORY_STEPS = 256 };

static bool read_pose(const ff_received_frame *frame, ff_affine *pose, ff_error *error) {
    return ff_tree_read_matrix(ff_json_member(frame->header, "camera_to_world"), pose) ||
           ff_fail(error, FF_ERR_INTERNAL, "the server sent a frame with no pose");
}

// A model is framed without the floor or the room around it, unless it hangs from them.
static const cJSON *isolate_model(ff_trees *trees, const ff_model_stage *stage,
                                  const cJSON *request) {
    const cJSON *scene = stage->sequence.scene;
    const cJSON *node = ff_tree_get(scene, "/nodes/" FF_MODEL_NODE);
    if (!ff_script_has_models(stage->sequence.script) || ff_json_member(node, "parent")) {
        return request;
    }
    scene = ff_tree_replace(trees, scene, "nodes", ff_tree_wrap(trees, "/" FF_MODEL_NODE, node));
    return ff_tree_replace(trees, ff_tree_replace(trees, request, "patch", NULL), "scene", scene);
}

// A request that draws as little as it can, since only its frames' cameras count.
static const cJSON *make_probe(ff_trees *trees, const ff_model_stage *stage, bool isolates) {
    const cJSON *request = isolates ? isolate_model(trees, stage, stage->request) : stage->request;
    request = ff_tree_replace(trees, request, "annotations", NULL);
    return ff_tree_replace(trees, request, "outputs",
                           ff_tree_literal(trees, "{\"depth\":\"zstd\"}"));
}

static double find_duration(const cJSON *description, const cJSON *animation) {
    const char *name = ff_tree_get_text(animation, "/name", NULL);
    double index = 0;
    FF_JSON_EACH(clip, ff_json_member(description, "animations")) {
        if (name ? strcmp(ff_tree_get_text(clip, "/name", ""), name) == 0
                 : index++ == ff_tree_get_number(animation, "/index", 0)) {
            return ff_tree_get_number(clip, "/duration", 0);
        }
    }
    return 0;
}

// A view for each time at which a frame could fall, however many the script has, and for both ends.
static const cJSON *sample_clip(ff_trees *trees, const ff_script *script, double duration) {
    double step = fmax(ceil(duration * script->fps / MOST_CLIP_STEPS), 1) / script->fps;
    double first = fmod(ff_tree_get_number(script->node, "/animation/time", 0), step);
    cJSON *views = ff_tree_container(trees, true);
    double time = -1;
    for (int index = -1; time < duration; index++) {
        time = fmin(fmax(first + index * step, 0), duration);
        ff_tree_add(trees, views, NULL,
                    ff_tree_wrap(trees, "/patch/nodes/" FF_MODEL_NODE "/animation/time",
                                 ff_tree_number(trees, time)));
    }
    return views;
}

static const cJSON *sample_trajectory(ff_trees *trees, const ff_trajectory *trajectory) {
    size_t count = (size_t)fmin(ff_trajectory_steps(trajectory), MOST_TRAJECTORY_STEPS);
    cJSON *views = ff_tree_container(trees, true);
    for (size_t i = 0; i < count; i++) {
        ff_tree_add(trees, views, NULL,
                    ff_tree_wrap(trees, "/patch",
                                 ff_trajectory_patch(trees, trajectory, i, (double)count)));
    }
    return views;
}

typedef FF_ARRAY(ff_sphere) sphere_list;

// An orthographic camera of one pixel spans the sphere's diameter, and stands as far from its
// centre. It spans exactly two metres where there is nothing to frame, as in a model of no size.
static bool read_sphere(void *context, const ff_received_frame *frame, ff_error *error) {
    sphere_list *spheres = context;
    ff_affine pose;
    if (!read_pose(frame, &pose, error)) {
        return false;
    }
    double diameter = 1 / ff_tree_get_number(frame->header, "/intrinsics/fy", 1);
    if (diameter == 2) {
        return true;
    }
    ff_sphere *sphere = ff_array_push(spheres);
    if (sphere) {
        *sphere = (ff_sphere){ff_affine_point(&pose, FF_VEC3(0, 0, diameter)), diameter / 2};
    }
    return sphere || ff_fail_memory(error);
}

static const cJSON *enclose_spheres(ff_trees *trees, const sphere_list *spheres) {
    ff_box box = FF_EMPTY_BOX;
    for (size_t i = 0; i < spheres->count; i++) {
        ff_vec3 reach = ff_scale(FF_VEC3(1, 1, 1), spheres->items[i].radius);
        ff_box_add_point(&box, ff_add(spheres->items[i].centre, reach));
        ff_box_add_point(&box, ff_subtract(spheres->items[i].centre, reach));
    }
    ff_vec3 centre = ff_box_centre(&box);
    double radius = 0;
    for (size_t i = 0; i < spheres->count; i++) {
        const ff_sphere *sphere = &spheres->items[i];
        radius = fmax(radius, ff_length(ff_subtract(sphere->centre, centre)) + sphere->radius);
    }
    cJSON *subject = ff_tree_container(trees, false);
    ff_tree_add(trees, subject, "center", ff_tree_numbers(trees, centre.at, 3));
    ff_tree_add_number(trees, subject, "radius", radius);
    return subject;
}

static bool cover_clip(ff_remote *remote, const cJSON *description, bool isolates,
                       ff_model_stage *stage, ff_error *error) {
    const ff_script *script = stage->sequence.script;
    double duration = find_duration(description, ff_json_member(script->node, "animation"));
    ff_trees trees = {0};
    const cJSON *request = ff_tree_replace(
        &trees, make_probe(&trees, stage, isolates), "camera",
        ff_tree_literal(&trees, "{\"width\":1,\"height\":1,\"type\":\"orthographic\","
                                "\"orbit\":{\"azimuth\":0,\"elevation\":0}}"));
    request = ff_tree_replace(&trees, request, "views",
                              script->play ? sample_clip(&trees, script, duration)
                                           : sample_trajectory(&trees, &script->trajectory));
    sphere_list spheres = {0};
    bool ok = ff_trees_check(&trees, error) &&
              ff_render_frames(remote, request, read_sphere, &spheres, error);
    if (ok && spheres.count) {
        stage->request = ff_tree_set(&stage->trees, stage->request, "/camera/subject",
                                     enclose_spheres(&stage->trees, &spheres));
    }
    free(spheres.items);
    ff_trees_free(&trees);
    return ok && ff_trees_check(&stage->trees, error);
}

typedef struct {
    ff_framing *framing;
    double height; // of the uncropped picture; 0 for that of the frame
    double crop;   // the share of that height that the frame shows
} orbit_probe;

// The two views look at the centre from opposite sides.
static bool read_orbit(void *context, const ff_received_frame *frame, ff_error *error) {
    const orbit_probe *probe = context;
    ff_framing *framing = probe->framing;
    ff_affine pose;
    if (!read_pose(frame, &pose, error)) {
        return false;
    }
    ff_vec3 eye = ff_affine_column(&pose, 3);
    if (frame->view == 0) {
        framing->centre = eye;
        return true;
    }
    framing->distance = ff_length(ff_subtract(eye, framing->centre)) / 2;
    framing->centre = ff_scale(ff_add(eye, framing->centre), 0.5);
    if (strcmp(ff_tree_get_text(frame->header, "/lens", ""), "orthographic") == 0) {
        double height = (probe->height ? probe->height : frame->height) / probe->crop;
        framing->view_height = height / ff_tree_get_number(frame->header, "/intrinsics/fy", 1);
    }
    return true;
}

static bool find_orbit(ff_remote *remote, ff_maybe_vec3 target, ff_model_stage *stage,
                       ff_error *error) {
    ff_trees trees = {0};
    const cJSON *request =
        ff_tree_merge(&trees, &ff_request_type, make_probe(&trees, stage, true),
                      ff_tree_literal(&trees, "{\"camera\":{\"orbit\":{\"elevation\":0}},"
                                              "\"views\":[{\"camera\":{\"orbit\":{\"azimuth\":0}}},"
                                              "{\"camera\":{\"orbit\":{\"azimuth\":180}}}]}"));
    if (target.given) {
        request = ff_tree_set(&trees, request, "/camera/orbit/target",
                              ff_tree_numbers(&trees, target.value.at, 3));
    }
    double viewport[4] = {0};
    double crop[4] = {0, 0, 1, 1};
    ff_tree_read_numbers(ff_tree_get(request, "/camera/viewport"), viewport, FF_COUNT(viewport));
    ff_tree_read_numbers(ff_tree_get(request, "/camera/crop"), crop, FF_COUNT(crop));
    orbit_probe probe = {&stage->sequence.framing, viewport[3], crop[3] - crop[1]};
    bool ok = ff_trees_check(&trees, error) &&
              ff_render_frames(remote, request, read_orbit, &probe, error);
    ff_trees_free(&trees);
    return ok;
}

bool ff_find_framing(ff_remote *remote, const cJSON *description, ff_model_stage *stage,
                     ff_error *error) {
    const ff_script *script = stage->sequence.script;
    ff_maybe_vec3 target;
    bool orbits = ff_needs_framing(script, &target);
    // A model that is framed alone stands still, whatever other robot moves.
    bool moves = script->play ||
                 (script->trajectory.file && (!orbits || !ff_script_has_models(script) ||
                                              strcmp(script->trajectory.node, FF_MODEL_NODE) == 0));
    bool needs_subject = moves && !ff_tree_get(script->camera, "/subject");
    return (!needs_subject || cover_clip(remote, description, orbits, stage, error)) &&
           (!orbits || find_orbit(remote, target, stage, error));
}
