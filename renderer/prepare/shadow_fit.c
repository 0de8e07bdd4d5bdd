#include "renderer/prepare/shadow_fit.h"

#include "renderer/prepare/polygon.h"

enum { MOST_CASCADES = 4, SNAP_STEPS = 8, MOST_SHRINKS = 40 };
static const double CASCADE_RATIO = 3.5; // of one cascade's reach to that of the one before
static const double WIDEST_CONE = 60;    // degrees from the axis; beyond it a cube is sharper
static const double NEAR_SHARE = 1e-4;   // of the casters' size
static const double LEAST_SIZE = 1e-9;

static ff_affine looking_along(ff_vec3 direction, ff_vec3 origin) {
    ff_vec3 z = ff_normalize(direction);
    ff_vec3 x = ff_normalize(ff_cross(fabs(z.y) < 0.9 ? FF_VEC3(0, 1, 0) : FF_VEC3(0, 0, 1), z));
    return ff_affine_from_columns(x, ff_cross(z, x), z, origin);
}

static ff_affine inverse_of(const ff_affine *rigid) {
    ff_affine inverse = FF_IDENTITY;
    ff_affine_invert(rigid, &inverse);
    return inverse;
}

static double diagonal(const ff_box *box) {
    return fmax(ff_length(ff_subtract(box->max, box->min)), LEAST_SIZE);
}

ff_shadow_fit ff_fit_parallel(ff_vec3 direction, const ff_box *box, const ff_box *casters) {
    ff_shadow_fit fit = {FF_SHADOW_PARALLEL, looking_along(direction, ff_box_centre(box)),
                         .count = 1};
    ff_affine to_light = inverse_of(&fit.to_world);
    ff_box across = ff_box_transform(box, &to_light);
    ff_box along = ff_box_transform(casters, &to_light);
    fit.windows[0].half = fmax(fmax(across.max.x, across.max.y), LEAST_SIZE);
    fit.near = along.min.z - NEAR_SHARE * diagonal(casters);
    fit.far = along.max.z + NEAR_SHARE * diagonal(casters);
    return fit;
}

static ff_vec3 view_corner(const ff_frustum *view, int corner, double far) {
    double z = corner & 4 ? far : view->near;
    double spread = view->orthographic ? 1 : z;
    return FF_VEC3(((corner & 1 ? view->width : -1.0) - view->cx) / view->fx * spread,
                   ((corner & 2 ? view->height : -1.0) - view->cy) / view->fy * spread, z);
}

static void clip_to_view(ff_polygon *shape, const ff_frustum *view, double far) {
    ff_vec3 low = view_corner(view, 4, 1);
    ff_vec3 high = view_corner(view, 7, 1);
    double z = view->orthographic ? 0 : 1;
    ff_polygon_clip(shape, FF_VEC3(0, 0, 1), -view->near);
    ff_polygon_clip(shape, FF_VEC3(0, 0, -1), far);
    ff_polygon_clip(shape, FF_VEC3(1, 0, -low.x * z), -low.x * (1 - z));
    ff_polygon_clip(shape, FF_VEC3(0, 1, -low.y * z), -low.y * (1 - z));
    ff_polygon_clip(shape, FF_VEC3(-1, 0, high.x * z), high.x * (1 - z));
    ff_polygon_clip(shape, FF_VEC3(0, -1, high.y * z), high.y * (1 - z));
}

static bool contains(const ff_box *box, ff_vec3 point) {
    return point.x >= box->min.x && point.x <= box->max.x && point.y >= box->min.y &&
           point.y <= box->max.y && point.z >= box->min.z && point.z <= box->max.z;
}

// The bounds, after `from_camera`, of the part of the receivers' box that is in view up to `far`.
static ff_box seen_part(const ff_shadow_scene *scene, double far, const ff_affine *from_camera) {
    static const int faces[6][4] = {{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                    {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}};
    ff_affine to_camera = inverse_of(&scene->view->camera_to_world);
    ff_box bounds = FF_EMPTY_BOX;
    for (int face = 0; face < 6; face++) {
        ff_polygon shape = {.count = 4};
        for (int at = 0; at < 4; at++) {
            shape.corners[at] =
                ff_affine_point(&to_camera, ff_box_corner(&scene->receivers, faces[face][at]));
        }
        clip_to_view(&shape, scene->view, far);
        for (int at = 0; at < shape.count; at++) {
            ff_box_add_point(&bounds, ff_affine_point(from_camera, shape.corners[at]));
        }
    }
    for (int corner = 0; corner < 8; corner++) {
        ff_vec3 point = view_corner(scene->view, corner, far);
        if (contains(&scene->receivers, ff_affine_point(&scene->view->camera_to_world, point))) {
            ff_box_add_point(&bounds, ff_affine_point(from_camera, point));
        }
    }
    return bounds;
}

// The smallest window of a fixed family that holds the part of `needed` within `whole`.
// Its half is 0 if there is no such part.
static ff_shadow_window snap(const ff_box *needed, ff_shadow_window whole) {
    double low[2];
    double size = 0;
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = fmax(needed->min.at[axis], -whole.half);
        double span = fmin(needed->max.at[axis], whole.half) - low[axis];
        if (!(span >= 0)) {
            return (ff_shadow_window){.half = 0};
        }
        size = fmax(size, span * SNAP_STEPS / (SNAP_STEPS - 1));
    }
    double shrinks = fmin(floor(2 * log2(2 * whole.half / size)), MOST_SHRINKS);
    if (shrinks < 2) {
        return whole;
    }
    ff_shadow_window window = {.half = whole.half * exp2(-shrinks / 2)};
    double step = 2 * window.half / SNAP_STEPS;
    for (int axis = 0; axis < 2; axis++) {
        window.centre[axis] = floor(low[axis] / step) * step + window.half;
    }
    return window;
}

static ff_shadow_fit fit_cascades(const ff_light *light, const ff_shadow_scene *scene) {
    ff_shadow_fit fit =
        ff_fit_parallel(light->direction, &scene->casters.detail, &scene->casters.all);
    const ff_shadow_window whole = fit.windows[0];
    ff_affine to_camera = inverse_of(&scene->view->camera_to_world);
    ff_affine to_light = inverse_of(&fit.to_world);
    ff_affine camera_to_light = ff_affine_multiply(&to_light, &scene->view->camera_to_world);
    double far = fmin(ff_box_transform(&scene->receivers, &to_camera).max.z, scene->view->far);
    ff_box depths = seen_part(scene, fmax(far, scene->view->near), &FF_IDENTITY);

    // From the widest inwards, keeping a cascade only where it is at least twice as sharp.
    ff_shadow_window windows[MOST_CASCADES];
    uint32_t count = 0;
    double reach = depths.max.z;
    for (int step = 0; step < MOST_CASCADES && reach >= depths.min.z; step++) {
        ff_box needed = seen_part(scene, reach * (1 + NEAR_SHARE), &camera_to_light);
        ff_shadow_window window = snap(&needed, whole);
        if (window.half > 0 && (count == 0 || window.half <= windows[count - 1].half / 2)) {
            windows[count++] = window;
        }
        reach = scene->view->orthographic ? -INFINITY : reach / CASCADE_RATIO;
    }
    for (fit.count = 0; fit.count < count; fit.count++) {
        fit.windows[fit.count] = windows[count - 1 - fit.count];
    }
    return fit;
}

static ff_shadow_fit fit_lamp(const ff_light *light, const ff_box *box, const ff_box *casters) {
    ff_vec3 axis = ff_subtract(ff_box_centre(box), light->position);
    double sine = diagonal(box) / 2 / ff_length(axis);
    double angle = sine < 1 ? asin(sine) : M_PI;
    if (light->type == FF_LIGHT_SPOT && ff_radians(light->outer_angle) < angle) {
        angle = fmax(ff_radians(light->outer_angle), NEAR_SHARE);
        axis = light->direction;
    }
    ff_shadow_fit fit = {.near = NEAR_SHARE * fmin(diagonal(box), diagonal(casters)),
                         .far = INFINITY};
    if (light->range > fit.near) {
        fit.far = light->range;
    }
    bool cone = angle <= ff_radians(WIDEST_CONE);
    fit.kind = cone ? FF_SHADOW_CONE : FF_SHADOW_CUBE;
    fit.to_world = looking_along(cone ? axis : FF_VEC3(0, 0, 1), light->position);
    for (; fit.count < (cone ? 1 : FF_MOST_SHADOW_MAPS); fit.count++) {
        fit.windows[fit.count].half = cone ? tan(angle) : 1;
    }
    return fit;
}

ff_shadow_fit ff_fit_shadow(const ff_light *light, const ff_shadow_scene *scene) {
    if (ff_box_is_empty(&scene->casters.all)) {
        return (ff_shadow_fit){.count = 0};
    }
    const ff_maybe_box *box = &light->shadows.box;
    if (light->type != FF_LIGHT_DIRECTIONAL) {
        return fit_lamp(light, box->given ? &box->value : &scene->casters.detail,
                        &scene->casters.all);
    }
    return box->given ? ff_fit_parallel(light->direction, &box->value, &scene->casters.all)
                      : fit_cascades(light, scene);
}

ff_frustum ff_shadow_frustum(const ff_shadow_fit *fit, uint32_t map, uint32_t side) {
    const ff_shadow_window *window = &fit->windows[map];
    double focal = (side - 2.0 * FF_SHADOW_MARGIN) / (2 * window->half);
    ff_frustum frustum = {.width = side,
                          .height = side,
                          .orthographic = fit->kind == FF_SHADOW_PARALLEL,
                          .fx = focal,
                          .fy = focal,
                          .cx = (side - 1.0) / 2 - focal * window->centre[0],
                          .cy = (side - 1.0) / 2 - focal * window->centre[1],
                          .near = fit->near,
                          .far = fit->far,
                          .camera_to_world = fit->to_world};
    if (fit->kind == FF_SHADOW_CUBE) {
        int axis = (int)map / 2;
        double sign = map % 2 ? -1 : 1;
        frustum.camera_to_world =
            ff_affine_from_columns(ff_affine_column(&fit->to_world, (axis + 1) % 3),
                                   ff_scale(ff_affine_column(&fit->to_world, (axis + 2) % 3), sign),
                                   ff_scale(ff_affine_column(&fit->to_world, axis), sign),
                                   ff_affine_column(&fit->to_world, 3));
    }
    return frustum;
}
