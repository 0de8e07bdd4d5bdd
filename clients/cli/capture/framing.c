#include "clients/cli/capture/framing.h"

#include <stdlib.h>

#include "clients/cli/capture/clips.h"
#include "clients/cli/capture/script/labels.h"
#include "clients/cli/remote/frames.h"

// A longer clip is sampled at every few frames; the margin of framing covers those between.
enum { MOST_CLIP_STEPS = 2048, MOST_TRAJECTORY_STEPS = 256 };
enum { HALF_TURN = 180, RANDOM_ELEVATIONS = 19 };
static const double STEEPEST_PROBE = 89.9; // from straight above, both eyes would be in one place

static bool read_pose(const ff_received_frame *frame, ff_affine *pose, ff_error *error) {
    return ff_tree_read_matrix(ff_json_member(frame->header, "camera_to_world"), pose) ||
           ff_fail(error, FF_ERR_INTERNAL, "the server sent a frame with no pose");
}

// A model is framed without the floor or the room around it, unless it hangs from them.
static const cJSON *isolate_model(ff_trees *trees, const ff_model_stage *stage,
                                  const cJSON *request) {
    const cJSON *scene = stage->sequence.scene;
    const cJSON *node = ff_tree_get(scene, "/nodes/" FF_MODEL_NODE);
    if (!ff_script_has_models(stage->sequence.script) || ff_parent_name(node)) {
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

// A view for each time at which a frame could fall, however many the script has, and for both ends.
static const cJSON *sample_clip(ff_trees *trees, const ff_sequence *sequence, double duration) {
    const ff_script *script = sequence->script;
    double step = fmax(ceil(duration * script->fps / MOST_CLIP_STEPS), 1) / script->fps;
    double first = fmod(ff_tree_get_number(sequence->node, "/animation/time", 0), step);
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
    const ff_sequence *sequence = &stage->sequence;
    const ff_script *script = sequence->script;
    double duration = ff_clip_duration(description, ff_json_member(sequence->node, "animation"));
    ff_trees trees = {0};
    const cJSON *request = ff_tree_replace(
        &trees, make_probe(&trees, stage, isolates), "camera",
        ff_tree_literal(&trees, "{\"width\":1,\"height\":1,\"type\":\"orthographic\","
                                "\"orbit\":{\"azimuth\":0,\"elevation\":0}}"));
    request = ff_tree_replace(&trees, request, "views",
                              script->play ? sample_clip(&trees, sequence, duration)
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

// Cameras on orbits, two to an elevation, which look at the centre from opposite sides.
typedef struct {
    ff_vec3 up;
    double height; // of the uncropped picture; 0 for that of the frame
    double crop;   // the share of that height that the frame shows
    ff_vec3 first_eye;
    ff_framing found; // the largest distance and height of all elevations
} orbit_probe;

static bool read_orbit(void *context, const ff_received_frame *frame, ff_error *error) {
    orbit_probe *probe = context;
    ff_framing *found = &probe->found;
    ff_affine pose;
    if (!read_pose(frame, &pose, error)) {
        return false;
    }
    ff_vec3 eye = ff_affine_column(&pose, 3);
    if (frame->view % 2 == 0) {
        probe->first_eye = eye;
        return true;
    }
    // The line of sight meets the upright line between the two eyes.
    ff_vec3 forward = ff_affine_column(&pose, 2);
    double level = ff_length(ff_cross(forward, probe->up));
    double distance = ff_length(ff_subtract(eye, probe->first_eye)) / 2 / level;
    found->centre = ff_add(ff_scale(ff_add(eye, probe->first_eye), 0.5),
                           ff_scale(probe->up, distance * ff_dot(forward, probe->up)));
    found->distance = fmax(found->distance, distance);
    if (strcmp(ff_tree_get_text(frame->header, "/lens", ""), "orthographic") == 0) {
        double height = (probe->height ? probe->height : frame->height) / probe->crop;
        found->view_height = fmax(found->view_height,
                                  height / ff_tree_get_number(frame->header, "/intrinsics/fy", 1));
    }
    return true;
}

static const cJSON *opposite_views(ff_trees *trees, ff_doubles elevations) {
    cJSON *views = ff_tree_container(trees, true);
    for (size_t at = 0; at < 2 * elevations.count; at++) {
        cJSON *orbit = ff_tree_container(trees, false);
        ff_tree_add_number(trees, orbit, "azimuth", at % 2 ? HALF_TURN : 0);
        ff_tree_add_number(trees, orbit, "elevation",
                           FF_CLAMP(elevations.items[at / 2], -STEEPEST_PROBE, STEEPEST_PROBE));
        ff_tree_add(trees, views, NULL, ff_tree_wrap(trees, "/camera/orbit", orbit));
    }
    return views;
}

// `fit` is NULL for the sphere as it is without a margin. `target` may be NULL.
static bool probe_orbits(ff_remote *remote, ff_model_stage *stage, const char *fit,
                         ff_doubles elevations, const ff_vec3 *target, ff_error *error) {
    ff_trees trees = {0};
    const cJSON *orbit = ff_tree_literal(&trees, fit ? "{}" : "{\"fit\":null,\"margin\":null}");
    orbit = fit ? ff_tree_replace(&trees, orbit, "fit", ff_tree_text(&trees, fit)) : orbit;
    if (target) {
        orbit = ff_tree_replace(&trees, orbit, "target", ff_tree_numbers(&trees, target->at, 3));
    }
    const cJSON *request = ff_tree_merge(&trees, &ff_request_type, make_probe(&trees, stage, true),
                                         ff_tree_wrap(&trees, "/camera/orbit", orbit));
    request = ff_tree_replace(&trees, request, "views", opposite_views(&trees, elevations));
    double viewport[4] = {0};
    double crop[4] = {0, 0, 1, 1};
    ff_tree_read_numbers(ff_tree_get(request, "/camera/viewport"), viewport, FF_COUNT(viewport));
    ff_tree_read_numbers(ff_tree_get(request, "/camera/crop"), crop, FF_COUNT(crop));
    ff_vec3 up = ff_is_z_up(stage->sequence.scene) ? FF_VEC3(0, 0, 1) : FF_VEC3(0, 1, 0);
    orbit_probe probe = {up, viewport[3], crop[3] - crop[1]};
    bool ok = ff_trees_check(&trees, error) &&
              ff_render_frames(remote, request, read_orbit, &probe, error);
    stage->sequence.framing = probe.found;
    ff_trees_free(&trees);
    return ok;
}

// One centre and one distance serve all frames, so a tight fit is that of all azimuths.
static bool find_orbit(ff_remote *remote, ff_maybe_vec3 target, ff_model_stage *stage,
                       ff_error *error) {
    const ff_script *script = stage->sequence.script;
    const ff_doubles level = {(const double[]){0}, 1};
    const ff_vec3 *given = target.given ? &target.value : NULL;
    const char *fit = ff_tree_get_text(script->camera, "/orbit/fit", "sphere");
    bool tight = strcmp(fit, "sphere") != 0;
    if (!tight && !ff_tree_get(script->camera, "/orbit/margin")) {
        return probe_orbits(remote, stage, NULL, level, given, error);
    }
    double spread[RANDOM_ELEVATIONS];
    for (int at = 0; !script->turntable && at < RANDOM_ELEVATIONS; at++) {
        ff_span span = script->random->elevation;
        spread[at] = span.low + (span.high - span.low) * at / (RANDOM_ELEVATIONS - 1);
    }
    ff_doubles elevations =
        script->turntable ? script->turntable->elevations : (ff_doubles){spread, RANDOM_ELEVATIONS};
    fit = tight ? "turntable" : fit;
    // One ring is centred on its silhouettes. Several look at the centre of the subject's box.
    bool centres = elevations.count == 1;
    if (!given && !(centres ? probe_orbits(remote, stage, fit, elevations, NULL, error)
                            : probe_orbits(remote, stage, NULL, level, NULL, error))) {
        return false;
    }
    ff_vec3 centre = given ? *given : stage->sequence.framing.centre;
    return (centres && !given) || probe_orbits(remote, stage, fit, elevations, &centre, error);
}

// The frames' cameras are written out, so the server cannot tell that they frame the subject.
static void fade_ground_shadow(ff_model_stage *stage) {
    const ff_script *script = stage->sequence.script;
    const cJSON *shadow = ff_tree_get(stage->request, "/effects/ground_shadow");
    bool stands_off =
        script->turntable ? script->turntable->distance.given : script->random->distance.high > 0;
    if (shadow && !cJSON_IsFalse(shadow) && !ff_tree_get(shadow, "/fade") && !stands_off) {
        stage->request = ff_tree_set(&stage->trees, stage->request, "/effects/ground_shadow/fade",
                                     ff_tree_bool(&stage->trees, true));
    }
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
    bool needs_subject = moves && !ff_tree_get(stage->request, "/camera/subject");
    if (orbits) {
        fade_ground_shadow(stage);
    }
    return ff_trees_check(&stage->trees, error) &&
           (!needs_subject || cover_clip(remote, description, orbits, stage, error)) &&
           (!orbits || find_orbit(remote, target, stage, error));
}
