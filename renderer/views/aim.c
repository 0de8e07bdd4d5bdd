#include "renderer/views/aim.h"

#include "renderer/views/camera_pose.h"
#include "renderer/views/framing.h"

static const double DEFAULT_NEAR = 0.01; // metres, and the share of a smaller scene's radius
// Half the angles that a framed scene spans where the lens does not decide: at most, and for a
// parallel projection.
static const double WIDEST_FRAMING = M_PI / 3;
static const double PARALLEL_FRAMING = M_PI / 6;

// Where the request is silent, a model's own camera speaks.
static void adopt_model_camera(ff_camera *camera, const ff_model_camera *own, double unit) {
    if (camera->lens_given) {
        return;
    }
    camera->type = own->orthographic ? FF_LENS_ORTHOGRAPHIC : FF_LENS_PERSPECTIVE;
    camera->fov_y = own->fov_y;
    camera->view_height = (ff_maybe_double){true, own->view_height * unit};
    if (!camera->near.given && (own->near > 0 || own->orthographic)) {
        camera->near = (ff_maybe_double){true, own->near * unit};
    }
    if (!camera->far.given && own->far > 0) {
        camera->far = (ff_maybe_double){true, own->far * unit};
    }
}

static void place_picture(ff_sight *sight, const ff_camera *camera) {
    ff_rect viewport = camera->viewport;
    double width = viewport.width / (camera->crop[2] - camera->crop[0]);
    double height = viewport.height / (camera->crop[3] - camera->crop[1]);
    sight->viewport = viewport;
    sight->picture = (ff_region){viewport.x - camera->crop[0] * width,
                                 viewport.y - camera->crop[1] * height, width, height};
    sight->aspect = camera->aspect.given ? camera->aspect.value : width / height;
}

// A centred lens whose picture is this tall at depth 1, or in metres.
static void set_span(ff_sight *sight, double height) {
    ff_intrinsics *k = &sight->lens.intrinsics;
    k->fy = sight->picture.height / height;
    k->fx = sight->camera->aspect.given ? sight->picture.width / (height * sight->aspect) : k->fy;
}

static void fit_lens(ff_sight *sight, const ff_camera *camera) {
    ff_region picture = sight->picture;
    ff_lens *lens = &sight->lens;
    *lens = (ff_lens){.type = camera->type, .alpha = camera->alpha, .xi = camera->xi};
    ff_intrinsics *k = &lens->intrinsics;
    *k = (ff_intrinsics){picture.width / (2 * M_PI), picture.height / M_PI, (picture.width - 1) / 2,
                         (picture.height - 1) / 2};
    if (camera->focal == FF_FOCAL_INTRINSICS) {
        *k = camera->intrinsics;
    } else if (camera->type == FF_LENS_LIDAR) {
        k->fx = k->fy = picture.width / ff_radians(camera->fov_x);
    } else if (camera->type == FF_LENS_ORTHOGRAPHIC) {
        set_span(sight, camera->view_height.given ? camera->view_height.value : 1);
    } else if (camera->focal == FF_FOCAL_FOV_X) {
        set_span(sight, 2 * tan(ff_radians(camera->fov_x) / 2) / sight->aspect);
    } else if (camera->type == FF_LENS_PERSPECTIVE) {
        set_span(sight, 2 * tan(ff_radians(camera->fov_y) / 2));
    }
    k->cx += picture.x;
    k->cy += picture.y;
    lens->elevations = camera->elevations;
    ff_lens_set_distortion(lens, camera->distortion);
}

// From the optical axis to the nearest edge of the uncropped picture.
static double framing_angle(const ff_sight *sight) {
    if (sight->lens.type == FF_LENS_ORTHOGRAPHIC) {
        return PARALLEL_FRAMING;
    }
    ff_intrinsics k = sight->lens.intrinsics;
    double left = sight->picture.x - 0.5;
    double top = sight->picture.y - 0.5;
    double edges[][2] = {{left, k.cy},
                         {left + sight->picture.width, k.cy},
                         {k.cx, top},
                         {k.cx, top + sight->picture.height}};
    double least = ff_lens_is_wide(&sight->lens) ? WIDEST_FRAMING : M_PI_2;
    for (size_t at = 0; at < FF_COUNT(edges); at++) {
        ff_ray ray;
        if (ff_lens_ray(&sight->lens, edges[at][0], edges[at][1], &ray)) {
            double angle = atan2(hypot(ray.direction.x, ray.direction.y), ray.direction.z);
            least = angle > 0 ? fmin(least, angle) : least;
        }
    }
    return least;
}

static double height_of_subject(const ff_sight *sight, ff_live_scene *scene) {
    ff_sphere subject = ff_subject_of(sight->camera, scene);
    ff_vec3 centre = ff_affine_point(&sight->from_world, subject.centre);
    double reach = subject.radius + hypot(centre.x, centre.y);
    return 2 * reach / fmin(sight->aspect, 1);
}

static bool set_range(ff_sight *sight, const ff_camera *camera, const ff_live_scene *scene,
                      ff_error *error) {
    sight->far = camera->far.given ? camera->far.value : INFINITY;
    sight->near = camera->near.value;
    if (!camera->near.given) {
        ff_box bounds = ff_live_scene_bounds(scene);
        double radius = ff_length(ff_subtract(bounds.max, bounds.min)) / 2;
        sight->near = DEFAULT_NEAR * (radius > 0 ? fmin(radius, 1) : 1);
        sight->near = sight->near < sight->far ? sight->near : DEFAULT_NEAR * sight->far;
    }
    if (sight->near == 0 && camera->type != FF_LENS_ORTHOGRAPHIC) {
        ff_error_set(error, FF_ERR_INVALID_VALUE, "\"near\" must be above 0 for this lens");
        return ff_fail_within(error, "near");
    }
    if (sight->far <= sight->near) {
        ff_error_set(error, FF_ERR_INVALID_VALUE, "\"far\", %g, must be more than \"near\", %g",
                     sight->far, sight->near);
        return ff_fail_within(error, "far");
    }
    return true;
}

static double focus_of(const ff_sight *sight, const ff_live_scene *scene) {
    const ff_camera *camera = sight->camera;
    if (camera->focus.given) {
        return camera->focus.value;
    }
    ff_box bounds = ff_live_scene_bounds(scene);
    ff_vec3 target = ff_box_is_empty(&bounds) ? FF_VEC3(0, 0, 0) : ff_box_centre(&bounds);
    if (camera->pose == FF_POSE_LOOK_AT) {
        target = camera->target;
    } else if (camera->pose == FF_POSE_ORBIT && camera->orbit.target.given) {
        target = camera->orbit.target.value;
    } else if (camera->subject.radius > 0) {
        target = camera->subject.centre;
    }
    target = ff_affine_point(&sight->from_world, target);
    return ff_lens_is_wide(&sight->lens) || target.z <= 0 ? fmax(ff_length(target), DEFAULT_NEAR)
                                                          : target.z;
}

static bool check(const ff_sight *sight, const ff_view *view, ff_error *error) {
    if ((view->outputs & FF_BIT(FF_OUTPUT_WINDOW_DEPTH)) && !isfinite(sight->far)) {
        ff_error_set(error, FF_ERR_MISSING_FIELD,
                     "the output \"window_depth\" needs the camera's \"far\"");
        return ff_fail_within(error, "far");
    }
    const ff_intrinsics *k = &sight->lens.intrinsics;
    return (isnormal(k->fx) && isnormal(k->fy) &&
            isfinite(ff_length(ff_affine_column(&sight->to_world, 3)))) ||
           ff_fail(error, FF_ERR_INVALID_VALUE, "the camera's lens or place is out of range");
}

static bool resolve(const ff_camera *given, const ff_effects *effects, ff_live_scene *scene,
                    ff_sight *sight, ff_error *error) {
    ff_camera camera = *given;
    ff_camera_pose pose = {0};
    if (camera.pose != FF_POSE_ORBIT && !ff_camera_pose_find(&camera, scene, &pose, error)) {
        return false;
    }
    if (pose.model_camera) {
        adopt_model_camera(&camera, pose.model_camera, pose.unit);
    }
    sight->camera = given;
    place_picture(sight, &camera);
    fit_lens(sight, &camera);
    sight->to_world = camera.pose == FF_POSE_ORBIT
                          ? ff_camera_pose_orbit(&camera, scene, framing_angle(sight))
                          : pose.to_world;
    bool fits = camera.pose == FF_POSE_ORBIT &&
                (camera.orbit.fit != FF_FIT_SPHERE || camera.orbit.margin.given);
    double height = fits ? ff_fit_orbit(sight, scene) : 0;
    ff_affine_invert(&sight->to_world, &sight->from_world);
    if (camera.type == FF_LENS_ORTHOGRAPHIC && !camera.view_height.given) {
        set_span(sight, height > 0 ? height : height_of_subject(sight, scene));
    }
    ff_choice fade = effects->ground_shadow.fade;
    sight->fades_ground = effects->ground_shadow.enabled &&
                          (fade == FF_UNSET ? ff_camera_frames_scene(&camera) : fade == FF_YES);
    if (sight->fades_ground) {
        sight->to_frame = ff_frame_transform(sight);
    }
    sight->aperture = camera.aperture;
    sight->focus = camera.aperture > 0 ? focus_of(sight, scene) : 1;
    return set_range(sight, &camera, scene, error);
}

ff_sight *ff_sights_resolve(const ff_view *view, ff_live_scene *scene, ff_arena *arena,
                            ff_error *error) {
    ff_sight *sights = FF_NEW(arena, ff_sight, ff_view_sight_count(view));
    if (!sights) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    for (size_t at = 0; at < ff_view_sight_count(view); at++) {
        const ff_camera *camera = at ? &view->insets.items[at - 1] : &view->camera;
        if (!resolve(camera, &view->effects, scene, &sights[at], error) ||
            !check(&sights[at], view, error)) {
            if (at) {
                ff_error_prefix(error, "%zu", at - 1);
            }
            ff_error_prefix(error, "%s", at ? "insets" : "camera");
            return NULL;
        }
    }
    return sights;
}
