// What a worker says about a view beside its pixels: the makings of a frame's header.
#pragma once

#include "protocol/view.h"

typedef FF_LIST(uint8_t) ff_packed_numbers;

typedef struct {
    uint32_t id, class_id;
    const char *node;
    const char *part; // NULL unless the id belongs to a part of a model
    uint32_t pixels;
    ff_rect box;
    // With `annotations` only.
    ff_maybe_uint32 instance;
    ff_affine object_to_camera, scaled_to_camera;
    uint32_t full_pixels;
    ff_rect full_box;
    uint64_t canvas_pixels;
    ff_rect canvas_box;
    ff_uint32s mask, full_mask; // COCO run lengths: column by column, starting with a run of zeros
    // With `meshes`: three doubles and three sRGB bytes a vertex, and three uint32_t a triangle.
    ff_packed_numbers positions, colors, indices;
} ff_object_report;

typedef struct {
    bool hit;
    uint32_t id;
    const char *node;
    const char *part;
    ff_maybe_uint32 instance;
    ff_vec3 position, normal; // in the world
    double distance;          // along the ray
} ff_pick_report;

// What one value of the `material` output stands for.
typedef struct {
    uint32_t value;
    const char *name; // the scene's or the model's for it, or NULL
    const char *node; // the first that has it; NULL for one of the scene's `materials`
} ff_material_report;

typedef struct {
    uint32_t width, height;
    ff_lens_type lens;
    ff_intrinsics intrinsics;  // of the delivered picture; pixels a metre if orthographic
    ff_affine camera_to_world; // OpenCV axes
    bool has_unprojection;
    double unprojection[2];
    float exposure;                    // as measured; 0 unless it is automatic
    FF_LIST(ff_object_report) objects; // by ascending id; with `id` or `annotations`
    FF_LIST(ff_pick_report) picks;
    FF_LIST(ff_material_report) materials; // those that show, by ascending value; with `material`
    ff_names warnings;
    uint32_t largest_id, largest_class; // in the scene; set with `id` and `class`
    uint32_t largest_material;          // likewise
    uint64_t triangles;                 // sent to the device
    double render_ms;
} ff_report;
