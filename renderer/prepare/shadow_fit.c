#include "renderer/prepare/shadow_fit.h"

#include "renderer/prepare/lights.h"
#include "renderer/prepare/polygon.h"
#include "renderer/prepare/projection.h"

enum { MOST_CASCADES = 4, SNAP_STEPS = 8, MOST_HALVINGS = 20 };
static const double CASCADE_RATIO = 3.5; // of one cascade's reach to that of the one before
static const double WIDEST_CONE = 60;    // degrees from the axis; beyond it a cube is sharper
static const double NEAR_SHARE = 1e-4;   // of the casters' size
static const double LEAST_SIZE = 1e-9;

static ff_affine looking_along(ff_vec3 direction, ff_vec3 origin) {
    ff_vec3 z = ff_normalize(direction);
    ff_vec3 x = ff_normalize(ff_cross(fabs(z.y) < 0.9 ? FF_VEC3(0, 1, 0) : FF_VEC3(0, 0, 1), z));
    return ff_affine_from_columns(x, ff_cross(z, x), z, origin);
}

static double diagonal(const ff_box *box) {
    return fmax(ff_length(ff_subtract(box->max, box->min)), LEAST_SIZE);
}

static double power_of_two_within(double size) {
    return exp2(floor(log2(size)));
}

// The box around it on a coarse grid, which stays as it is while things move a little.
static ff_box steadied(const ff_box *box) {
    double step = power_of_two_within(diagonal(box)) / SNAP_STEPS;
    ff_box result;
    for (int axis = 0; axis < 3; axis++) {
        result.min.at[axis] = floor(box->min.at[axis] / step) * step;
        result.max.at[axis] = ceil(box->max.at[axis] / step) * step;
    }
    return result;
}

static ff_shadow_window window_around(double half, uint32_t side) {
    return (ff_shadow_window){(side - 2.0 * FF_SHADOW_MARGIN) / (2 * half),
                              {(side - 1.0) / 2, (side - 1.0) / 2},
                              INFINITY};
}

static ff_shadow_fit start_parallel(ff_vec3 direction, ff_vec3 origin, const ff_box *casters,
                                    uint32_t side) {
    ff_shadow_fit fit = {FF_SHADOW_PARALLEL, looking_along(direction, origin), .side = side};
    ff_affine to_light = ff_rigid_inverse(&fit.to_world);
    ff_box along = ff_box_transform(casters, &to_light);
    fit.near = along.min.z - NEAR_SHARE * diagonal(casters);
    fit.far = along.max.z + NEAR_SHARE * diagonal(casters);
    return fit;
}

ff_shadow_fit ff_fit_parallel(ff_vec3 direction, const ff_box *box, const ff_box *casters,
                              uint32_t side) {
    ff_shadow_fit fit = start_parallel(direction, ff_box_centre(box), casters, side);
    ff_affine to_light = ff_rigid_inverse(&fit.to_world);
    ff_box across = ff_box_transform(box, &to_light);
    fit.windows[fit.count++] =
        window_around(fmax(fmax(across.max.x, across.max.y), LEAST_SIZE), side);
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
    ff_affine to_camera = ff_rigid_inverse(&scene->view->camera_to_world);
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

// The sharpest window of a fixed family that holds the part of `needed` within `whole`, with texels
// of at least `least_texel`. Its focal length is 0 if there is no such part.
static ff_shadow_window snap(const ff_box *needed, const ff_box *whole, double least_texel,
                             uint32_t side) {
    const double step = (double)side / (2 * SNAP_STEPS); // texels
    double low[2];
    double size = ldexp(diagonal(whole), -MOST_HALVINGS);
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = fmax(needed->min.at[axis], whole->min.at[axis]);
        double span = fmin(needed->max.at[axis], whole->max.at[axis]) - low[axis];
        if (!(span >= 0)) {
            return (ff_shadow_window){.focal = 0};
        }
        size = fmax(size, span);
    }
    double texel = exp2(ceil(2 * log2(size / (side - 2.0 * FF_SHADOW_MARGIN - step))) / 2);
    ff_shadow_window window = {.focal = 1 / fmax(texel, least_texel)};
    for (int axis = 0; axis < 2; axis++) {
        window.centre[axis] = -floor((low[axis] * window.focal - FF_SHADOW_MARGIN) / step) * step;
        double high = fmin(needed->max.at[axis], whole->max.at[axis]);
        window.span = fmax(window.span, high * window.focal + window.centre[axis]);
    }
    return window;
}

// Unless the light asks for a resolution, a cascade is no finer than the pixels that it serves.
static double least_texel(const ff_light *light, const ff_shadow_scene *scene, double nearest) {
    const ff_frustum *view = scene->view;
    double pixel = (view->orthographic ? 1 : nearest) / fmax(view->fx, view->fy);
    return light->shadows.resolution ? 0 : power_of_two_within(pixel / scene->samples_across);
}

// The light's frame and the texels lie on a grid that is fixed in the world, so the maps of
// different views, and of a scene in which little has moved, have texels in common.
static ff_shadow_fit fit_cascades(const ff_light *light, const ff_shadow_scene *scene,
                                  const ff_box *casters, uint32_t side) {
    ff_box detail = steadied(&scene->casters.detail);
    double cell = 4 * power_of_two_within(diagonal(&detail));
    ff_vec3 origin = ff_box_centre(&detail);
    for (int axis = 0; axis < 3; axis++) {
        origin.at[axis] = round(origin.at[axis] / cell) * cell + 0.0; // never -0
    }
    ff_shadow_fit fit = start_parallel(light->direction, origin, casters, side);
    ff_affine to_camera = ff_rigid_inverse(&scene->view->camera_to_world);
    ff_affine to_light = ff_rigid_inverse(&fit.to_world);
    ff_affine camera_to_light = ff_affine_multiply(&to_light, &scene->view->camera_to_world);
    const ff_box whole = ff_box_transform(&detail, &to_light);
    double far = fmin(ff_box_transform(&scene->receivers, &to_camera).max.z, scene->view->far);
    ff_box depths = seen_part(scene, fmax(far, scene->view->near), &FF_IDENTITY);

    // What lies beside the view may cast its penumbra into it.
    ff_vec3 penumbra = ff_scale(FF_VEC3(1, 1, 0), ff_light_spread(light) * diagonal(&detail));

    // From the widest inwards, keeping a cascade only where it is at least twice as sharp.
    ff_shadow_window windows[MOST_CASCADES];
    uint32_t count = 0;
    double reach = depths.max.z;
    for (int step = 0; step < MOST_CASCADES && reach >= depths.min.z; step++) {
        double next = scene->view->orthographic ? -INFINITY : reach / CASCADE_RATIO;
        ff_box needed = seen_part(scene, reach * (1 + NEAR_SHARE), &camera_to_light);
        needed.min = ff_subtract(needed.min, penumbra);
        needed.max = ff_add(needed.max, penumbra);
        ff_shadow_window window =
            snap(&needed, &whole, least_texel(light, scene, fmax(next, depths.min.z)), side);
        window.reach = reach;
        if (window.focal > 0 && (count == 0 || window.focal > 1.99 * windows[count - 1].focal)) {
            windows[count++] = window;
        }
        reach = next;
    }
    for (fit.count = 0; fit.count < count; fit.count++) {
        fit.windows[fit.count] = windows[count - 1 - fit.count];
    }
    return fit;
}

static ff_shadow_fit fit_lamp(const ff_light *light, const ff_box *box, const ff_box *casters,
                              const uint32_t sides[FF_SHADOW_KINDS]) {
    ff_vec3 axis = ff_subtract(ff_box_centre(box), light->position);
    double sine = diagonal(box) / 2 / ff_length(axis);
    double angle = sine < 1 ? asin(sine) : M_PI;
    if (light->type == FF_LIGHT_SPOT && ff_radians(light->outer_angle) < angle) {
        angle = fmax(ff_radians(light->outer_angle), NEAR_SHARE);
        axis = light->direction;
    }
    double size = power_of_two_within(fmin(diagonal(box), diagonal(casters)));
    ff_shadow_fit fit = {.near = NEAR_SHARE * size, .far = INFINITY};
    if (light->range > fit.near) {
        fit.far = light->range;
    }
    bool cone = angle <= ff_radians(WIDEST_CONE);
    fit.kind = cone ? FF_SHADOW_CONE : FF_SHADOW_CUBE;
    fit.side = sides[fit.kind];
    fit.to_world = looking_along(cone ? axis : FF_VEC3(0, 0, 1), light->position);
    for (; fit.count < (cone ? 1 : FF_MOST_SHADOW_MAPS); fit.count++) {
        fit.windows[fit.count] = window_around(cone ? tan(angle) : 1, fit.side);
    }
    return fit;
}

ff_shadow_fit ff_fit_shadow(const ff_light *light, const ff_shadow_scene *scene,
                            const uint32_t sides[FF_SHADOW_KINDS]) {
    if (ff_box_is_empty(&scene->casters.all)) {
        return (ff_shadow_fit){.count = 0};
    }
    const ff_maybe_box *given = &light->shadows.box;
    ff_box casters = steadied(&scene->casters.all);
    if (light->type != FF_LIGHT_DIRECTIONAL) {
        ff_box box = given->given ? given->value : steadied(&scene->casters.detail);
        return fit_lamp(light, &box, &casters, sides);
    }
    uint32_t side = sides[FF_SHADOW_PARALLEL];
    return given->given ? ff_fit_parallel(light->direction, &given->value, &casters, side)
                        : fit_cascades(light, scene, &casters, side);
}

ff_frustum ff_shadow_frustum(const ff_shadow_fit *fit, uint32_t map) {
    const ff_shadow_window *window = &fit->windows[map];
    ff_frustum frustum = {.width = fit->side,
                          .height = fit->side,
                          .orthographic = fit->kind == FF_SHADOW_PARALLEL,
                          .fx = window->focal,
                          .fy = window->focal,
                          .cx = window->centre[0],
                          .cy = window->centre[1],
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
