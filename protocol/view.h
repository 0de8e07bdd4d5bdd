// One view of a render request as plain structs: checked, with defaults filled in.
#pragma once

#include <math.h>

#include "protocol/scene.h"

typedef enum {
    FF_LENS_PERSPECTIVE,
    FF_LENS_ORTHOGRAPHIC,
    FF_LENS_FISHEYE,
    FF_LENS_EQUIRECTANGULAR,
    FF_LENS_OPENCV_FISHEYE,
    FF_LENS_LIDAR,
    FF_LENS_COUNT
} ff_lens_type;
typedef enum { FF_FOCAL_FOV_Y, FF_FOCAL_FOV_X, FF_FOCAL_INTRINSICS } ff_focal_form;
typedef enum {
    FF_POSE_ORBIT,
    FF_POSE_LOOK_AT,
    FF_POSE_CAMERA_TO_WORLD,
    FF_POSE_WORLD_TO_CAMERA,
    FF_POSE_NODE
} ff_pose_form;
typedef enum { FF_AXES_OPENCV, FF_AXES_OPENGL, FF_AXES_ROS } ff_axes;

// OpenCV's k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x and tau y; or its fisheye's k1 to
// k4.
enum { FF_DISTORTION_TERMS = 14 };

// Pixels, with pixel centres at integers.
typedef struct {
    double fx, fy, cx, cy;
} ff_intrinsics;

typedef struct {
    int32_t x, y, width, height;
} ff_rect;

static inline bool ff_rect_contains(ff_rect rect, int64_t x, int64_t y) {
    return x >= rect.x && y >= rect.y && x - rect.x < rect.width && y - rect.y < rect.height;
}

typedef struct {
    ff_vec3 centre;
    double radius;
} ff_sphere;

typedef enum { FF_FIT_SPHERE, FF_FIT_TIGHT, FF_FIT_TURNTABLE } ff_fit;

typedef struct {
    double azimuth, elevation;
    ff_maybe_double distance;
    ff_maybe_vec3 target;
    ff_fit fit;
    ff_maybe_double margin; // the share of the picture that stays free on each side
} ff_orbit;

typedef struct {
    uint32_t width, height;
    ff_maybe_double near, far;

    ff_lens_type type;
    bool lens_given; // false: a model's own camera supplies the lens
    ff_focal_form focal;
    double fov_y, fov_x;
    ff_intrinsics intrinsics;
    double distortion[FF_DISTORTION_TERMS]; // all zero for none
    uint32_t distortion_count;              // of those that were given
    ff_doubles elevations;                  // a lidar's, in degrees: one a row
    ff_maybe_double view_height;
    double alpha, xi;
    double aperture; // the lens's diameter; 0: all is sharp
    ff_maybe_double focus;

    ff_pose_form pose;
    ff_orbit orbit;
    ff_sphere subject; // what automatic framing fits; the scene if the radius is 0
    ff_vec3 eye, target;
    ff_maybe_vec3 up;
    ff_affine matrix;
    ff_axes axes;
    bool axes_given;
    const char *node;
    const char *part;

    ff_rect viewport; // the whole target unless given
    double crop[4];   // 0, 0, 1, 1 unless given
    ff_maybe_double aspect;
    double desktop_offset[2];
} ff_camera;

typedef enum {
    FF_BACKGROUND_TRANSPARENT,
    FF_BACKGROUND_COLOR,
    FF_BACKGROUND_ENVIRONMENT,
    FF_BACKGROUND_IMAGE
} ff_background_kind;
typedef enum { FF_TONE_NEUTRAL, FF_TONE_ACES, FF_TONE_EXPONENTIAL, FF_TONE_NONE } ff_tone_map;
typedef enum {
    FF_ANTIALIAS_NONE,
    FF_ANTIALIAS_FAST,
    FF_ANTIALIAS_HIGH,
    FF_ANTIALIAS_BEST
} ff_antialias;

typedef struct {
    ff_background_kind kind;
    float color[4];
    const char *image;
} ff_background;

typedef struct {
    bool enabled;
    ff_maybe_double radius; // metres; else from the scene's size
    float intensity;        // 1
} ff_ambient_occlusion;

typedef struct {
    bool enabled;
    float threshold; // 1
    uint32_t amount; // 8: one-dimensional blur passes
    float intensity; // 1
} ff_bloom;

// Holds its defaults even when it is off, for the `outline` output.
typedef struct {
    bool enabled;
    float color[4];
    float width, depth_threshold, depth_sensitivity, normal_threshold, softness;
} ff_outline;

// Triangle edges in place of surfaces.
typedef struct {
    bool enabled;
    ff_maybe_color color; // else the edges are shaded as their surface
    float width;          // 1 pixel
} ff_wireframe;

typedef struct {
    bool enabled;
    float opacity;          // 0.8
    ff_maybe_double height; // of the ground along the up axis; else the scene's lowest point
    ff_choice fade;         // towards the picture's edges; else if the camera frames the scene
} ff_ground_shadow;

typedef struct {
    bool enabled;
    float depth;   // the standard deviation at 1 m; it grows with the depth's square
    float grazing; // degrees from a surface within which rays start to drop out
    float color;   // the standard deviation at white, as a share of it
    uint32_t seed;
} ff_noise;

typedef struct {
    bool enabled; // the request's `quality` is `traced`, and the view is no wireframe
    bool denoise;
    uint32_t samples, bounces, seed;
} ff_trace;

typedef struct {
    bool best; // the request's `quality`, or above; it has already raised the default `antialias`
    ff_trace trace; // the request's
    ff_background background;
    float exposure;
    bool auto_exposure; // the renderer measures `exposure`
    ff_tone_map tone_map;
    ff_antialias antialias;
    float solid_alpha;
    ff_ambient_occlusion ambient_occlusion;
    ff_bloom bloom;
    ff_noise noise;
    ff_outline outline;
    ff_wireframe wireframe;
    ff_ground_shadow ground_shadow;
} ff_effects;

// Name, wire name, sample type, channels.
#define FF_OUTPUTS(X)                                                                              \
    X(COLOR, "color", FF_UINT8, 4)                                                                 \
    X(HDR, "hdr", FF_FLOAT32, 3)                                                                   \
    X(DEPTH, "depth", FF_FLOAT32, 1)                                                               \
    X(DISTANCE, "distance", FF_FLOAT32, 1)                                                         \
    X(WINDOW_DEPTH, "window_depth", FF_FLOAT32, 1)                                                 \
    X(NORMAL, "normal", FF_FLOAT32, 3)                                                             \
    X(POSITION, "position", FF_FLOAT32, 3)                                                         \
    X(ALBEDO, "albedo", FF_FLOAT32, 3)                                                             \
    X(ID, "id", FF_UINT32, 1)                                                                      \
    X(CLASS, "class", FF_UINT32, 1)                                                                \
    X(MATERIAL, "material", FF_UINT32, 1)                                                          \
    X(PRIMITIVE, "primitive", FF_UINT32, 1)                                                        \
    X(FLOW, "flow", FF_FLOAT32, 2)                                                                 \
    X(OUTLINE, "outline", FF_UINT8, 1)

typedef enum { FF_UINT8, FF_UINT16, FF_UINT32, FF_FLOAT32 } ff_sample_type;

typedef enum {
#define FF_OUTPUT_NAME(name, wire, type, channels) FF_OUTPUT_##name,
    FF_OUTPUTS(FF_OUTPUT_NAME)
#undef FF_OUTPUT_NAME
        FF_OUTPUT_COUNT
} ff_output;

#define FF_BIT(index) (1U << (index))

typedef struct {
    const char *name;
    ff_sample_type type;
    uint32_t channels;
} ff_output_layout;

static inline ff_output_layout ff_output_describe(ff_output output) {
#define FF_OUTPUT_ROW(name, wire, type, channels) {wire, type, channels},
    static const ff_output_layout layouts[] = {FF_OUTPUTS(FF_OUTPUT_ROW)};
#undef FF_OUTPUT_ROW
    return layouts[output];
}

// In the `position` output, three zeros stand for nothing hit. A surface at the origin has x = -0.
static inline bool ff_position_is_hit(const float position[3]) {
    return position[0] != 0 || position[1] != 0 || position[2] != 0 || signbit(position[0]);
}

static inline size_t ff_sample_size(ff_sample_type type) {
    return type == FF_UINT8 ? 1 : type == FF_UINT16 ? 2 : 4;
}

static inline size_t ff_output_pixel_size(ff_output output) {
    ff_output_layout layout = ff_output_describe(output);
    return ff_sample_size(layout.type) * layout.channels;
}

typedef enum {
    FF_FORMAT_RAW,
    FF_FORMAT_NPY,
    FF_FORMAT_ZSTD,
    FF_FORMAT_PNG,
    FF_FORMAT_JPEG,
    FF_FORMAT_WEBP,
    FF_FORMAT_EXR,
    FF_FORMAT_TIFF,
    FF_FORMAT_PREVIEW,
    FF_FORMAT_PLY,
    FF_FORMAT_H264,
    FF_FORMAT_MP4,
    FF_FORMAT_WEBM,
    FF_FORMAT_COUNT
} ff_format;

// How one output is turned into bytes.
typedef struct {
    ff_format format;
    uint32_t quality; // 90; JPEG, WebP and video
    bool lossless;    // WebP
    bool scale_given; // what is too far for it may then be written as 0
    double scale;     // 1000; units a metre in a 16-bit PNG
    uint32_t bitrate; // of video, in bits a second; 0 keeps `quality` instead
    double fps;       // 30; of video
} ff_encoding;

typedef struct {
    uint32_t x, y;
} ff_pixel;

// Which triangles to list.
typedef struct {
    bool enabled;
    uint32_t id; // 0: of every object
    ff_maybe_box box;
} ff_mesh_choice;

typedef struct {
    bool enabled;
    bool split;        // an object for each instance and class within an id, with its visible mask
    bool visible_only; // no object is drawn alone
    bool canvas;       // silhouettes are measured on three times the width and height too
    ff_mesh_choice meshes;
} ff_annotations;

// Rays to cast, or without `directions` points whose nearest surface is wanted, in the world. Each
// list has three numbers for each of the view's pixels, or three for all.
typedef struct {
    ff_doubles origins; // absent: the view is a picture
    ff_doubles directions;
    double near, far; // metres; far may be INFINITY
} ff_query;

// What a worker needs to know to render one view of a scene.
typedef struct {
    ff_camera camera;
    FF_LIST(ff_camera) insets; // with the width and height of `camera`
    ff_query query;            // takes the camera's place, which is then one row of pixels
    ff_effects effects;
    uint32_t outputs;      // FF_BIT of each plane to render; `ply` adds the colour
    uint32_t camera_frame; // those of them that are in the camera's axes, not the world's
    ff_names groups;       // absent: draw all
    FF_LIST(ff_pixel) picks;
    ff_annotations annotations;
} ff_view;
