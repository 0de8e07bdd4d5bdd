#include "renderer/views/framing.h"

#include <float.h>

#include "renderer/scene/reach.h"

enum { CENTRING_STEPS = 12 };
static const double DEFAULT_MARGIN = 0.05;
static const double WIDEST_ANGLE = M_PI / 3; // from the axis of a wide lens
static const double LEAST_CLEARANCE = 0.1;   // before the subject, in its radii
static const double CENTRED = 1e-5;          // what a fit may leave over, likewise

// Along x or y: the slopes of the rays at two edges, or their offsets if they are parallel.
typedef struct {
    double low, high;
} edges;

// What is fitted, in the camera's axes about the sphere's centre.
typedef struct {
    const ff_layout *layout; // NULL: the sphere itself
    ff_sphere sphere;
    ff_vec3 pivot; // in the world
    int up;        // the axis through the pivot that it is turned about; else -1
    ff_affine to_world;
} subject;

static double edge_at(const ff_sight *sight, int axis, double pixel) {
    const ff_intrinsics *k = &sight->lens.intrinsics;
    double side = pixel - (axis ? k->cy : k->cx);
    ff_ray ray;
    if (!ff_lens_ray(&sight->lens, axis ? k->cx : pixel, axis ? pixel : k->cy, &ray)) {
        return copysign(tan(WIDEST_ANGLE), side);
    }
    if (sight->lens.type == FF_LENS_ORTHOGRAPHIC) {
        return ray.origin.at[axis];
    }
    double angle = atan2(fabs(ray.direction.at[axis]), ray.direction.z);
    return copysign(tan(ff_lens_is_wide(&sight->lens) ? fmin(angle, WIDEST_ANGLE) : angle), side);
}

static edges edges_within(const ff_sight *sight, int axis, double margin) {
    double start = (axis ? sight->picture.y : sight->picture.x) - 0.5;
    double size = axis ? sight->picture.height : sight->picture.width;
    return (edges){edge_at(sight, axis, start + margin * size),
                   edge_at(sight, axis, start + (1 - margin) * size)};
}

bool ff_camera_frames_scene(const ff_camera *camera) {
    return camera->type == FF_LENS_ORTHOGRAPHIC
               ? !camera->view_height.given
               : camera->pose == FF_POSE_ORBIT && !camera->orbit.distance.given;
}

ff_affine ff_frame_transform(const ff_sight *sight) {
    int w = sight->lens.type == FF_LENS_ORTHOGRAPHIC ? 3 : 2;
    ff_affine to_frame = {{{0}}};
    to_frame.rows[2][w] = 1;
    for (int axis = 0; axis < 2; axis++) {
        // The outermost pixels' centres.
        double size = axis ? sight->picture.height : sight->picture.width;
        edges frame = edges_within(sight, axis, 0.5 / fmax(size, 2));
        double span = fmax(frame.high - frame.low, DBL_EPSILON);
        to_frame.rows[axis][axis] = 2 / span;
        to_frame.rows[axis][w] = -(frame.high + frame.low) / span;
    }
    return ff_affine_multiply(&to_frame, &sight->from_world);
}

// The most of direction · p over the subject's points p.
static double reach_along(const subject *fitted, ff_vec3 direction) {
    if (!fitted->layout) {
        return fitted->sphere.radius * ff_length(direction);
    }
    ff_vec3 way = ff_affine_direction(&fitted->to_world, direction);
    ff_gauge gauge = {fitted->pivot, way};
    if (fitted->up >= 0) {
        double level = hypot(way.at[(fitted->up + 1) % 3], way.at[(fitted->up + 2) % 3]);
        for (int axis = 0; axis < 3; axis++) {
            gauge.along.at[axis] = axis == fitted->up ? way.at[axis] : 0;
            gauge.around.at[axis] = axis == fitted->up ? 0 : level;
        }
    }
    return ff_layout_reach(fitted->layout, &gauge) +
           ff_dot(way, ff_subtract(fitted->pivot, fitted->sphere.centre));
}

// Where the planes with these slopes that touch the subject cross the axis.
static edges touching(const subject *fitted, int axis, edges slopes) {
    ff_vec3 low = FF_VEC3(0, 0, slopes.low);
    ff_vec3 high = FF_VEC3(0, 0, -slopes.high);
    low.at[axis] = -1;
    high.at[axis] = 1;
    return (edges){-reach_along(fitted, low), reach_along(fitted, high)};
}

// The least and the most offset along the axis at which an eye at `z` sees all within the slopes.
static edges room_for_eye(const subject *fitted, int axis, edges slopes, double z) {
    edges planes = touching(fitted, axis, slopes);
    return (edges){planes.high + slopes.high * z, planes.low + slopes.low * z};
}

// Narrows both edges alike until one offset is left. The room shrinks ever faster, so false
// position closes in from the side on which all fits.
static double centred_offset(const subject *fitted, int axis, edges slopes, double z) {
    double middle = (slopes.low + slopes.high) / 2;
    edges none = room_for_eye(fitted, axis, (edges){middle, middle}, z);
    edges room = room_for_eye(fitted, axis, slopes, z);
    for (int step = 0;
         step < CENTRING_STEPS && room.high - room.low > CENTRED * fitted->sphere.radius; step++) {
        double spare = room.high - room.low;
        double inset = (middle - slopes.low) * spare / (spare + none.low - none.high);
        slopes = (edges){slopes.low + inset, slopes.high - inset};
        room = room_for_eye(fitted, axis, slopes, z);
    }
    return (room.low + room.high) / 2;
}

static double nearest_z(const subject *fitted, int axis, edges slopes, const double *offset) {
    edges planes = touching(fitted, axis, slopes);
    if (!offset) {
        return (planes.low - planes.high) / (slopes.high - slopes.low);
    }
    // No distance helps on a side where the lens's axis is outside the picture.
    return fmin(slopes.high > 0 ? (*offset - planes.high) / slopes.high : INFINITY,
                slopes.low < 0 ? (*offset - planes.low) / slopes.low : INFINITY);
}

static void fit_perspective(const ff_sight *sight, const subject *fitted, double margin,
                            ff_vec3 *eye) {
    const ff_orbit *orbit = &sight->camera->orbit;
    const edges slopes[2] = {edges_within(sight, 0, margin), edges_within(sight, 1, margin)};
    if (!orbit->distance.given) {
        eye->z = -reach_along(fitted, FF_VEC3(0, 0, -1)) - LEAST_CLEARANCE * fitted->sphere.radius;
        for (int axis = 0; axis < 2; axis++) {
            const double *offset = orbit->target.given ? &eye->at[axis] : NULL;
            eye->z = fmin(eye->z, nearest_z(fitted, axis, slopes[axis], offset));
        }
    }
    for (int axis = 0; !orbit->target.given && axis < 2; axis++) {
        eye->at[axis] = centred_offset(fitted, axis, slopes[axis], eye->z);
    }
}

static double fit_parallel(const ff_sight *sight, const subject *fitted, double margin,
                           ff_vec3 *eye) {
    double spans[2];
    for (int axis = 0; axis < 2; axis++) {
        edges planes = touching(fitted, axis, (edges){0, 0});
        if (!sight->camera->orbit.target.given) {
            eye->at[axis] = (planes.low + planes.high) / 2;
        }
        spans[axis] = 2 * fmax(planes.high - eye->at[axis], eye->at[axis] - planes.low);
    }
    return fmax(spans[0] / sight->aspect, spans[1]) / (1 - 2 * margin);
}

double ff_fit_orbit(ff_sight *sight, ff_live_scene *scene) {
    const ff_camera *camera = sight->camera;
    const ff_orbit *orbit = &camera->orbit;
    subject fitted = {.sphere = camera->subject, .up = -1, .to_world = sight->to_world};
    if (camera->subject.radius == 0) {
        ff_box bounds = ff_live_scene_bounds(scene);
        fitted.sphere = (ff_sphere){ff_box_centre(&bounds), ff_live_scene_radius(scene)};
        fitted.layout = orbit->fit == FF_FIT_SPHERE ? NULL : ff_live_scene_layout(scene);
    }
    if (!(fitted.sphere.radius > 0)) {
        return 0;
    }
    fitted.pivot = orbit->target.given ? orbit->target.value : fitted.sphere.centre;
    if (orbit->fit == FF_FIT_TURNTABLE) {
        fitted.up = ff_live_scene_is_z_up(scene) ? 2 : 1;
    }
    ff_vec3 offset = ff_subtract(ff_affine_column(&sight->to_world, 3), fitted.sphere.centre);
    ff_vec3 eye;
    for (int axis = 0; axis < 3; axis++) {
        eye.at[axis] = ff_dot(offset, ff_affine_column(&sight->to_world, axis));
    }
    double margin = orbit->margin.given ? orbit->margin.value : DEFAULT_MARGIN;
    double height = 0;
    if (sight->lens.type == FF_LENS_ORTHOGRAPHIC) {
        height = fit_parallel(sight, &fitted, margin, &eye);
    } else {
        fit_perspective(sight, &fitted, margin, &eye);
    }
    eye = ff_add(fitted.sphere.centre, ff_affine_direction(&sight->to_world, eye));
    for (int axis = 0; axis < 3; axis++) {
        sight->to_world.rows[axis][3] = eye.at[axis];
    }
    return height;
}
