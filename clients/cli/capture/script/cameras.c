// The cameras of turntables, random poses and pose files.
#include "clients/cli/capture/script/parts.h"
#include "protocol/camera/pose.h"

enum { FULL_TURN = 360, RIGHT_ANGLE = 90 };

ff_vec3 ff_heading(const cJSON *scene, double azimuth, double elevation) {
    double level = cos(ff_radians(elevation));
    return ff_from_y_up(ff_is_z_up(scene), level * sin(ff_radians(azimuth)),
                        sin(ff_radians(elevation)), level * cos(ff_radians(azimuth)));
}

cJSON *ff_look_at(ff_trees *trees, ff_vec3 eye, ff_vec3 target, const ff_vec3 *up) {
    cJSON *camera = ff_tree_container(trees, false);
    ff_tree_add(trees, camera, "eye", ff_tree_numbers(trees, eye.at, 3));
    ff_tree_add(trees, camera, "target", ff_tree_numbers(trees, target.at, 3));
    ff_tree_add(trees, camera, "up", up ? ff_tree_numbers(trees, up->at, 3) : NULL);
    return camera;
}

static cJSON *on_orbit(ff_trees *trees, const ff_orbit *orbit) {
    cJSON *place = ff_tree_container(trees, false);
    ff_tree_add_number(trees, place, "azimuth", orbit->azimuth);
    ff_tree_add_number(trees, place, "elevation", orbit->elevation);
    if (orbit->distance.given) {
        ff_tree_add_number(trees, place, "distance", orbit->distance.value);
    }
    if (orbit->target.given) {
        ff_tree_add(trees, place, "target", ff_tree_numbers(trees, orbit->target.value.at, 3));
    }
    cJSON *camera = ff_tree_container(trees, false);
    ff_tree_add(trees, camera, "orbit", place);
    return camera;
}

// An orthographic picture grows by its height, not by coming nearer.
static double stand_off(const ff_framing *framing, double zoom) {
    return framing->view_height ? framing->distance : framing->distance / zoom;
}

static cJSON *with_view_height(ff_trees *trees, cJSON *camera, const ff_framing *framing,
                               double zoom) {
    if (framing->view_height) {
        ff_tree_add_number(trees, camera, "view_height", framing->view_height / zoom);
    }
    return camera;
}

const cJSON *ff_turntable_camera(ff_trees *trees, const ff_sequence *sequence, size_t step) {
    const ff_turntable *table = sequence->script->turntable;
    const ff_framing *framing = &sequence->framing;
    bool is_closed = fmod(table->sweep, FULL_TURN) == 0;
    double steps = is_closed ? table->frames : FF_MAX(table->frames - 1, 1);
    ff_orbit orbit = {
        table->start + table->sweep * (double)(step % table->frames) / steps,
        table->elevations.items[step / table->frames],
        {true, table->distance.given ? table->distance.value : stand_off(framing, table->zoom)},
        {true, table->target.given ? table->target.value : framing->centre}};
    return with_view_height(trees, on_orbit(trees, &orbit), framing, table->zoom);
}

// Turns the pair, which are at right angles, within their plane: `first` towards `second`.
static void turn(ff_vec3 *first, ff_vec3 *second, double degrees) {
    double along = cos(ff_radians(degrees));
    double across = sin(ff_radians(degrees));
    ff_vec3 turned = ff_add(ff_scale(*first, along), ff_scale(*second, across));
    *second = ff_subtract(ff_scale(*second, along), ff_scale(*first, across));
    *first = turned;
}

// `eye` looks along `forward`, and then is knocked about by the jitter and the roll.
static cJSON *aim(ff_trees *trees, const ff_sequence *sequence, ff_chance *chance, ff_vec3 eye,
                  ff_vec3 forward, ff_vec3 right) {
    const ff_random_poses *random = sequence->script->random;
    ff_vec3 up = ff_cross(right, forward);
    double miss = random->jitter * sqrt(ff_draw(chance, (ff_span){0, 1}));
    double bearing = ff_draw(chance, (ff_span){0, FULL_TURN});
    turn(&right, &up, bearing);
    turn(&forward, &right, miss);
    turn(&right, &up, ff_draw(chance, random->roll) - bearing);
    return ff_look_at(trees, eye, ff_add(eye, forward), &up);
}

const cJSON *ff_random_camera(ff_trees *trees, const ff_sequence *sequence, ff_chance chance) {
    const ff_random_poses *random = sequence->script->random;
    const cJSON *scene = sequence->scene;
    double azimuth = ff_draw(&chance, random->azimuth);
    ff_vec3 forward =
        ff_scale(ff_heading(scene, azimuth, ff_draw_elevation(&chance, random->elevation)), -1);
    ff_vec3 right = ff_heading(scene, azimuth + RIGHT_ANGLE, 0);
    ff_vec3 target = random->target.given ? random->target.value : sequence->framing.centre;
    double zoom = ff_draw(&chance, random->zoom);
    double distance = random->distance.high ? ff_draw(&chance, random->distance)
                                            : stand_off(&sequence->framing, zoom);
    ff_vec3 eye = ff_subtract(target, ff_scale(forward, distance));
    for (int axis = 0; random->box.given && axis < 3; axis++) {
        const ff_box *box = &random->box.value;
        eye.at[axis] = ff_draw(&chance, (ff_span){box->min.at[axis], box->max.at[axis]});
    }
    if (random->box.given && random->target.given) {
        forward = ff_normalize(ff_subtract(target, eye));
        ff_vec3 level = ff_cross(forward, ff_heading(scene, 0, RIGHT_ANGLE));
        right = ff_length(level) > 0 ? ff_normalize(level) : right;
    }
    return with_view_height(trees, aim(trees, sequence, &chance, eye, forward, right),
                            &sequence->framing, zoom);
}

// An orthographic lens has no intrinsics, so the picture is a crop of a centred one.
static void add_parallel_lens(ff_trees *trees, cJSON *camera, const ff_pose_lens *lens,
                              double unit) {
    const ff_intrinsics *k = &lens->intrinsics;
    double reach_x = fmax(k->cx + 0.5, lens->width - k->cx - 0.5);
    double reach_y = fmax(k->cy + 0.5, lens->height - k->cy - 0.5);
    double left = (reach_x - k->cx - 0.5) / (2 * reach_x);
    double top = (reach_y - k->cy - 0.5) / (2 * reach_y);
    double crop[] = {left, top, fmin(left + lens->width / (2 * reach_x), 1),
                     fmin(top + lens->height / (2 * reach_y), 1)};
    ff_tree_add(trees, camera, "type", ff_tree_text(trees, "orthographic"));
    ff_tree_add_number(trees, camera, "view_height", 2 * reach_y / k->fy * unit);
    ff_tree_add_number(trees, camera, "aspect", reach_x / k->fx / (reach_y / k->fy));
    ff_tree_add(trees, camera, "crop", ff_tree_numbers(trees, crop, FF_COUNT(crop)));
}

static void add_distortion(ff_trees *trees, cJSON *camera, const ff_pose_lens *lens) {
    enum { FISHEYE_TERMS = 4, PLAIN_TERMS = 5 };
    size_t used = FF_COUNT(lens->distortion);
    while (used && !lens->distortion[used - 1]) {
        used--;
    }
    size_t count = lens->type == FF_LENS_OPENCV_FISHEYE ? FISHEYE_TERMS
                   : used > PLAIN_TERMS                 ? FF_COUNT(lens->distortion)
                                                        : PLAIN_TERMS;
    ff_tree_add(trees, camera, "distortion",
                used ? ff_tree_numbers(trees, lens->distortion, count) : NULL);
}

// A file's intrinsics are for its own size of picture, which the script may override.
static void add_lens(ff_trees *trees, cJSON *camera, const ff_script *script, const cJSON *base,
                     const ff_pose_lens *lens) {
    double across = 1;
    double down = 1;
    if (lens->width && lens->height) {
        across = ff_tree_get_number(base, "/width", 0) / lens->width;
        down = ff_tree_get_number(base, "/height", 0) / lens->height;
        across = across ? across : down ? down : 1;
        down = down ? down : across;
        ff_tree_add_number(trees, camera, "width", fmax(round(lens->width * across), 1));
        ff_tree_add_number(trees, camera, "height", fmax(round(lens->height * down), 1));
    }
    if (lens->type == FF_LENS_OPENCV_FISHEYE || lens->type == FF_LENS_EQUIRECTANGULAR) {
        bool is_fisheye = lens->type == FF_LENS_OPENCV_FISHEYE;
        ff_tree_add(trees, camera, "type",
                    ff_tree_text(trees, is_fisheye ? "opencv_fisheye" : "equirectangular"));
    }
    if (lens->type == FF_LENS_ORTHOGRAPHIC) {
        add_parallel_lens(trees, camera, lens, script->poses.unit);
    } else if (lens->intrinsics.fx) {
        cJSON *intrinsics = ff_tree_container(trees, false);
        ff_tree_add_number(trees, intrinsics, "fx", lens->intrinsics.fx * across);
        ff_tree_add_number(trees, intrinsics, "fy", lens->intrinsics.fy * down);
        ff_tree_add_number(trees, intrinsics, "cx",
                           lens->intrinsics.cx * across + (across - 1) / 2);
        ff_tree_add_number(trees, intrinsics, "cy", lens->intrinsics.cy * down + (down - 1) / 2);
        ff_tree_add(trees, camera, "intrinsics", intrinsics);
    } else if (lens->fov_y || lens->fov_x) {
        ff_tree_add_number(trees, camera, lens->fov_y ? "fov_y" : "fov_x",
                           lens->fov_y ? lens->fov_y : lens->fov_x);
    }
    add_distortion(trees, camera, lens);
}

static cJSON *at_matrix(ff_trees *trees, const ff_pose_file *file, ff_affine matrix) {
    for (int row = 0; row < 3; row++) {
        matrix.rows[row][3] *= file->unit;
    }
    cJSON *camera = ff_tree_container(trees, false);
    ff_tree_add(trees, camera, file->is_inverse.value ? "world_to_camera" : "camera_to_world",
                ff_tree_matrix(trees, &matrix));
    ff_tree_add(trees, camera, "axes", ff_tree_text(trees, ff_axes_names[file->axes.value]));
    return camera;
}

const cJSON *ff_posed_camera(ff_trees *trees, const ff_script *script, const cJSON *base,
                             const ff_pose *pose) {
    double unit = script->poses.unit;
    cJSON *camera;
    if (pose->form == FF_POSE_LOOK_AT) {
        camera = ff_look_at(trees, ff_scale(pose->eye, unit), ff_scale(pose->target, unit),
                            pose->up.given ? &pose->up.value : NULL);
    } else if (pose->form == FF_POSE_ORBIT) {
        ff_orbit orbit = pose->orbit;
        orbit.distance.value *= unit;
        orbit.target.value = ff_scale(orbit.target.value, unit);
        camera = on_orbit(trees, &orbit);
    } else {
        camera = at_matrix(trees, &script->poses, pose->matrix);
    }
    if (pose->lens && !ff_names_lens(base)) {
        add_lens(trees, camera, script, base, pose->lens);
    }
    return camera;
}
