// A camera: its picture, one lens and one pose.
#include "protocol/document/tables.h"

enum { LENS, POSE };
enum { MOST_BEAMS = 2048, FULL_TURN = 360 };

#define BY_FOV_Y FF_FORM(LENS, 0)
#define BY_FOV_X FF_FORM(LENS, 1)
#define BY_INTRINSICS FF_FORM(LENS, 2)
#define PERSPECTIVE (BY_FOV_Y | BY_FOV_X | BY_INTRINSICS)
#define ORTHOGRAPHIC FF_FORM(LENS, 3)
#define FISHEYE FF_FORM(LENS, 4)
#define EQUIRECTANGULAR FF_FORM(LENS, 5)
#define OPENCV_FISHEYE FF_FORM(LENS, 6)
#define LIDAR FF_FORM(LENS, 7)
#define CALIBRATED (BY_INTRINSICS | FISHEYE | OPENCV_FISHEYE)
#define POSED(form) FF_FORM(POSE, FF_POSE_##form)

#define SMALLEST_CROP 1e-6
// The least volume of a pose's axes, as a share of the volume that they would have at right angles.
#define LEAST_SQUARENESS 1e-6

static const ff_type length_type = {FF_TYPE_DOUBLE, FF_RANGE(0, 1e15), .above = true};
static const ff_type angle_of_view = {FF_TYPE_DOUBLE, FF_RANGE(0, 180), .above = true,
                                      .below = true};
static const ff_type side_type = {FF_TYPE_UINT32, FF_RANGE(1, INT32_MAX)};

static bool check_pose_matrix(ff_reader *reader, const cJSON *json, void *value) {
    if (!ff_read(reader, &ff_matrix_type, json, value)) {
        return false;
    }
    double square = 1;
    for (int axis = 0; axis < 3; axis++) {
        square *= ff_length(ff_affine_column(value, axis));
    }
    double volume = ff_affine_determinant(value);
    if (!isnormal(volume) || fabs(volume) < LEAST_SQUARENESS * square) {
        return ff_fail(reader->error, FF_ERR_INVALID_VALUE, "\"%s\" is singular", reader->key);
    }
    return volume > 0 || ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                                 "\"%s\" is a mirror image: its axes are left-handed", reader->key);
}

static const ff_type pose_type = {FF_TYPE_CUSTOM, .size = sizeof(ff_affine),
                                  .item = &ff_matrix_type, .finish = check_pose_matrix};

static bool check_crop(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    const double *crop = value;
    return (crop[2] - crop[0] >= SMALLEST_CROP && crop[3] - crop[1] >= SMALLEST_CROP) ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                   "\"crop\" is [x0,y0,x1,y1] and needs x0 < x1 and y0 < y1");
}

static bool check_rectangle(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    const ff_rect *rectangle = value;
    return (rectangle->width > 0 && rectangle->height > 0) ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                   "\"viewport\" is [x,y,width,height] and cannot be empty");
}

static const ff_camera default_camera = {.width = 640,
                                         .height = 480,
                                         .fov_y = 45,
                                         .alpha = 0.59,
                                         .xi = -0.18,
                                         .orbit = {.azimuth = 45, .elevation = 25},
                                         .crop = {0, 0, 1, 1}};

static const char *const fits[] = {"sphere", "tight", "turntable"};

static const ff_field orbit_fields[] = {
    {"azimuth", FF_AT(ff_orbit, azimuth), &ff_coordinate_type, "Degrees; 0 is on +Z, 90 on +X"},
    {"elevation", FF_AT(ff_orbit, elevation), &ff_coordinate_type, "Degrees above the horizon"},
    {"distance", FF_MAYBE(ff_orbit, distance), &length_type, "By default it frames the scene"},
    {"target", FF_MAYBE(ff_orbit, target), &ff_vec3_type, "By default the scene's centre"},
    {"fit", FF_AT(ff_orbit, fit), FF_ENUM(fits),
     "What is framed: a sphere around the scene, its silhouette, or those of all azimuths"},
    {"margin", FF_MAYBE(ff_orbit, margin), FF_DOUBLE(FF_RANGE(0, 0.45)),
     "The share of the picture that stays free on each side; 0.05 around a silhouette"},
};
static const ff_type orbit_type = {FF_STRUCT(ff_orbit, orbit_fields),
                                   .defaults = &default_camera.orbit};

static const ff_field subject_fields[] = {
    {"center", FF_AT(ff_sphere, centre), &ff_vec3_type, "In the world", .required = true},
    {"radius", FF_AT(ff_sphere, radius), &length_type, "Metres", .required = true},
};
static const ff_type subject_type = {FF_STRUCT(ff_sphere, subject_fields)};

static const char *const lenses[] = {"perspective",     "orthographic",   "fisheye",
                                     "equirectangular", "opencv_fisheye", "lidar"};
static const uint32_t lens_forms[] = {PERSPECTIVE,     ORTHOGRAPHIC,   FISHEYE,
                                      EQUIRECTANGULAR, OPENCV_FISHEYE, LIDAR};
static const char *const axes[] = {"opencv", "opengl", "ros"};

static const ff_field fields[] = {
    {"width", FF_AT(ff_camera, width), &side_type, "Pixels"},
    {"height", FF_AT(ff_camera, height), &side_type, "Pixels"},
    {"near", FF_MAYBE(ff_camera, near), FF_DOUBLE(FF_RANGE(0, 1e15)),
     "Metres; by default 1 cm, or 1% of the scene's radius if that is less"},
    {"far", FF_MAYBE(ff_camera, far), &length_type, "Metres; by default unlimited"},
    {"subject", FF_AT(ff_camera, subject), &subject_type,
     "The sphere that automatic framing fits; by default one around the scene", .no_default = true},

    {"type", FF_AT(ff_camera, type),
     FF_TYPE(FF_TYPE_ENUM, .names = lenses, .count = FF_COUNT(lenses), .forms = lens_forms),
     "The lens"},
    {"fov_y", FF_AT(ff_camera, fov_y), &angle_of_view, "Degrees from top to bottom",
     .forms = BY_FOV_Y},
    {"fov_x", FF_AT(ff_camera, fov_x), &angle_of_view, "Degrees from side to side",
     .forms = BY_FOV_X},
    {"intrinsics", FF_AT(ff_camera, intrinsics), &ff_intrinsics_type,
     "Of a perspective or fisheye lens", .forms = CALIBRATED},
    {"distortion", FF_AT(ff_camera, distortion), &ff_distortion_type,
     "OpenCV's 4, 5, 8, 12 or 14 coefficients, or the 4 of its fisheye",
     .forms = PERSPECTIVE | OPENCV_FISHEYE},
    {"camera_info", FF_WHOLE, &ff_camera_info_type,
     "In the command line's files: the path of a ROS calibration, for the size and the lens"},
    {"elevations", FF_AT(ff_camera, elevations),
     FF_LIST_OF(FF_DOUBLE(FF_RANGE(-90, 90)), FF_RANGE(1, MOST_BEAMS)),
     "Of a lidar's beams, in degrees upwards: one a row, in the height's place", .forms = LIDAR},
    {"sweep", FF_AT(ff_camera, fov_x), FF_DOUBLE(FF_RANGE(0, FULL_TURN), .above = true),
     "Degrees that a lidar's columns span; 360 by default", .no_default = true, .forms = LIDAR},
    {"view_height", FF_MAYBE(ff_camera, view_height), &length_type,
     "Metres that an orthographic picture spans; by default it frames the scene",
     .forms = ORTHOGRAPHIC},
    {"alpha", FF_AT(ff_camera, alpha), FF_DOUBLE(FF_RANGE(0, 1)), "Of a double-sphere fisheye",
     .forms = FISHEYE},
    {"xi", FF_AT(ff_camera, xi), FF_DOUBLE(FF_RANGE(-1, 1)), "Of a double-sphere fisheye",
     .forms = FISHEYE},
    {"aperture", FF_AT(ff_camera, aperture), FF_DOUBLE(FF_RANGE(0, 1e6)),
     "The lens's diameter in metres, for depth of field"},
    {"focus", FF_MAYBE(ff_camera, focus), &length_type,
     "The depth that is sharp; by default that of the target, or else of the scene's centre"},

    {"eye", FF_AT(ff_camera, eye), &ff_vec3_type, "Where it stands", .forms = POSED(LOOK_AT)},
    {"target", FF_AT(ff_camera, target), &ff_vec3_type, "What it looks at",
     .forms = POSED(LOOK_AT)},
    {"up", FF_MAYBE(ff_camera, up), &ff_direction_type, "With eye; by default the scene's up",
     .forms = POSED(LOOK_AT)},
    {"camera_to_world", FF_AT(ff_camera, matrix), &pose_type, "Its pose; needs axes",
     .forms = POSED(CAMERA_TO_WORLD)},
    {"world_to_camera", FF_AT(ff_camera, matrix), &pose_type, "Its extrinsics; needs axes",
     .forms = POSED(WORLD_TO_CAMERA)},
    {"orbit", FF_AT(ff_camera, orbit), &orbit_type, "A place around the scene; the default pose",
     .forms = POSED(ORBIT)},
    {"node", FF_AT(ff_camera, node), &ff_text_type, "The node that it rides on; needs axes or part",
     .forms = POSED(NODE)},
    {"part", FF_AT(ff_camera, part), &ff_text_type,
     "A camera in that node's model, or with axes any part, such as a robot's link",
     .forms = POSED(NODE)},
    {"axes", FF_FLAGGED(ff_camera, axes, axes_given), FF_ENUM(axes),
     "opencv: y down, z forward. opengl: y up, -z forward. ros: z up, x forward",
     .no_default = true},

    {"viewport", FF_AT(ff_camera, viewport),
     FF_ARRAY_OF(4, FF_INTEGER(FF_RANGE(0, INT32_MAX)), .finish = check_rectangle),
     "x, y, width and height of the pixels to draw into; by default all"},
    {"crop", FF_AT(ff_camera, crop),
     FF_ARRAY_OF(4, FF_DOUBLE(FF_RANGE(0, 1)), .finish = check_crop),
     "x0, y0, x1 and y1 of the part of the uncropped picture that fills the viewport"},
    {"aspect", FF_MAYBE(ff_camera, aspect), FF_DOUBLE(FF_RANGE(1e-6, 1e6)),
     "Of the uncropped picture; by default pixels are square"},
    {"desktop_offset", FF_AT(ff_camera, desktop_offset), FF_ARRAY_OF(2, &ff_coordinate_type),
     "Where this picture lies in the desktop_pixel space"},
};

static bool need(ff_reader *reader, const cJSON *json, const char *key, const char *reason) {
    return ff_json_member(json, key) ||
           ff_fail_at(reader, key, FF_ERR_MISSING_FIELD, "\"%s\" is required %s", key, reason);
}

static bool settle_lidar(ff_reader *reader, const cJSON *json, ff_camera *camera) {
    static const char *const of_pictures[] = {"viewport", "crop"};
    for (size_t at = 0; at < FF_COUNT(of_pictures); at++) {
        if (ff_json_member(json, of_pictures[at])) {
            return ff_fail_at(reader, of_pictures[at], FF_ERR_INVALID_VALUE,
                              "a lidar fills its view, so it takes no \"%s\"", of_pictures[at]);
        }
    }
    camera->height = (uint32_t)camera->elevations.count;
    camera->fov_x = camera->fov_x > 0 ? camera->fov_x : FULL_TURN;
    camera->aperture = 0;
    return need(reader, json, "elevations", "for a lidar");
}

// `forms` are those of the lens that all its fields allow; the first of them is meant.
static bool settle_lens(ff_reader *reader, const cJSON *json, ff_camera *camera, uint32_t forms) {
    forms &= -forms;
    for (size_t index = 0; index < FF_COUNT(lens_forms); index++) {
        if (forms & lens_forms[index]) {
            camera->type = (ff_lens_type)index;
        }
    }
    if (forms & CALIBRATED) {
        camera->focal = FF_FOCAL_INTRINSICS;
    } else if (forms & BY_FOV_X) {
        camera->focal = FF_FOCAL_FOV_X;
    }
    if (camera->near.given && camera->near.value == 0 && camera->type != FF_LENS_ORTHOGRAPHIC) {
        return ff_fail_at(reader, "near", FF_ERR_INVALID_VALUE,
                          "\"near\" must be above 0, unless the lens is orthographic");
    }
    if (camera->near.given && camera->far.given && camera->far.value <= camera->near.value) {
        return ff_fail_at(reader, "far", FF_ERR_INVALID_VALUE,
                          "\"far\", %g, must be more than \"near\", %g", camera->far.value,
                          camera->near.value);
    }
    if (camera->type == FF_LENS_OPENCV_FISHEYE && camera->distortion_count > 4) {
        return ff_fail_at(
            reader, "distortion", FF_ERR_INVALID_VALUE,
            "the \"distortion\" of an opencv_fisheye is k1 to k4, not %u coefficients",
            camera->distortion_count);
    }
    return camera->type == FF_LENS_LIDAR
               ? settle_lidar(reader, json, camera)
               : !(forms & CALIBRATED) || need(reader, json, "intrinsics", "for a fisheye");
}

static bool check_pose(ff_reader *reader, const cJSON *json, const ff_camera *camera) {
    switch (camera->pose) {
    case FF_POSE_LOOK_AT:
        return need(reader, json, "eye", "with \"target\" or \"up\"") &&
               need(reader, json, "target", "with \"eye\"") &&
               (isnormal(ff_length(ff_subtract(camera->eye, camera->target))) ||
                ff_fail_at(reader, "target", FF_ERR_INVALID_VALUE,
                           "\"eye\" and \"target\" are the same point"));
    case FF_POSE_CAMERA_TO_WORLD:
    case FF_POSE_WORLD_TO_CAMERA:
        return need(reader, json, "axes", "with a matrix: \"opencv\", \"opengl\" or \"ros\"");
    case FF_POSE_NODE:
        return need(reader, json, "node", "with \"part\"") &&
               (camera->part ||
                need(reader, json, "axes", "on a node: \"opencv\", \"opengl\" or \"ros\""));
    default:
        return true;
    }
}

static bool settle(ff_reader *reader, const cJSON *json, ff_camera *camera) {
    uint32_t lens = UINT8_MAX;
    FF_JSON_EACH(member, json) {
        const ff_field *field = ff_type_field(&ff_camera_type, member->string);
        uint32_t forms = cJSON_IsNull(member) ? 0 : ff_field_forms(field, member);
        if (forms & UINT8_MAX) {
            lens &= forms;
        } else if (forms) {
            camera->pose = (ff_pose_form)__builtin_ctz(forms / FF_FORM(POSE, 0));
        }
    }
    camera->lens_given = lens != UINT8_MAX || !camera->part;
    return settle_lens(reader, json, camera, lens) && check_pose(reader, json, camera);
}

bool ff_check_viewport(ff_reader *reader, const ff_camera *camera) {
    const ff_rect *viewport = &camera->viewport;
    return ((int64_t)viewport->x + viewport->width <= camera->width &&
            (int64_t)viewport->y + viewport->height <= camera->height) ||
           ff_fail_at(reader, "viewport", FF_ERR_INVALID_VALUE,
                      "\"viewport\" reaches outside the %ux%u picture", camera->width,
                      camera->height);
}

static bool check_size(ff_reader *reader, const ff_camera *camera, const ff_limits *limits) {
    const char *longer = camera->height > camera->width ? "height" : "width";
    uint32_t side = FF_MAX(camera->width, camera->height);
    if (side > limits->image_side) {
        return ff_fail_at(reader, longer, FF_ERR_OVER_LIMIT,
                          "\"%s\", %u, is past the limit of %ju pixels a side", longer, side,
                          (uintmax_t)limits->image_side);
    }
    return (uint64_t)camera->width * camera->height <= limits->image_pixels ||
           ff_fail_at(reader, longer, FF_ERR_OVER_LIMIT,
                      "\"width\" and \"height\", %ux%u, are past the limit of %ju pixels",
                      camera->width, camera->height, (uintmax_t)limits->image_pixels);
}

static bool finish_camera(ff_reader *reader, const cJSON *json, void *value) {
    ff_camera *camera = value;
    const ff_check *check = reader->context;
    if (!settle(reader, json, camera) || (check && !check_size(reader, camera, &check->limits))) {
        return false;
    }
    if (camera->viewport.width == 0) {
        camera->viewport = (ff_rect){0, 0, (int32_t)camera->width, (int32_t)camera->height};
    }
    return ff_check_viewport(reader, camera);
}

static bool finish_inset(ff_reader *reader, const cJSON *json, void *value) {
    return need(reader, json, "viewport", "for an inset") && settle(reader, json, value);
}

const ff_type ff_camera_type = {FF_STRUCT(ff_camera, fields), .name = "Camera",
                                .help = "A picture's size, one lens and one pose",
                                .defaults = &default_camera, .finish = finish_camera};

// In a schema it is a Camera.
const ff_type ff_inset_type = {FF_STRUCT(ff_camera, fields), .name = "Camera",
                               .help = "A picture's size, one lens and one pose",
                               .defaults = &default_camera, .finish = finish_inset};
