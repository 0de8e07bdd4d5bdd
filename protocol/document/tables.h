// The tables and structs that this folder's files share.
#pragma once

#include "protocol/document/references.h"
#include "protocol/document/types.h"
#include "protocol/pose_table.h"

// Defines NAME_type from NAME_fields: true, false, or an object of settings, which also sets the
// struct's `enabled`.
#define FF_SWITCHABLE(name, type, default_value)                                                   \
    static const ff_type name##_settings = {FF_STRUCT(type, name##_fields),                        \
                                            .defaults = (default_value)};                          \
    static const ff_field name##_options[] = {                                                     \
        {NULL, FF_AT(type, enabled), &ff_bool_type},                                               \
        {NULL, 0, offsetof(type, enabled) + 1, &name##_settings},                                  \
    };                                                                                             \
    static const ff_type name##_type = {FF_EITHER(type, name##_options)}

// A scene's top level, with its maps left unread.
typedef struct {
    ff_settings settings;
    uint32_t up;
    const cJSON *maps[FF_ENTRY_KIND_COUNT];
    const char *schema;
} ff_scene_outline;

typedef FF_LIST(ff_camera) ff_cameras;

typedef enum { FF_QUALITY_DEFAULT, FF_QUALITY_BEST, FF_QUALITY_TRACED } ff_quality;

// A request's top level. What views merge over is left unread.
typedef struct {
    const cJSON *scene, *patch, *camera, *query, *effects, *views, *tag, *stream;
    ff_cameras insets;
    ff_outputs outputs;
    bool has_outputs;
    ff_names groups;
    FF_LIST(ff_pixel) picks;
    ff_annotations annotations;
    ff_quality quality;
    ff_trace trace;
    double timeout;
    uint32_t window;
    ff_pose_table table; // of a batch, without its numbers
    uint32_t has_doubles;
    const char *schema;
} ff_request_outline;

typedef struct {
    const char *name;
    const cJSON *camera, *query, *effects, *patch;
    const ff_outputs *outputs;
    ff_cameras insets;
} ff_view_outline;

extern const ff_type ff_view_type;           // ff_view_outline
extern const ff_type ff_inset_type;          // ff_camera, whose size is still to be set
extern const ff_type ff_material_patch_type; // ff_material_desc without defaults
extern const ff_type ff_annotations_type;    // ff_annotations
extern const ff_type ff_intrinsics_type;     // ff_intrinsics
extern const ff_type ff_distortion_type;     // an ff_camera's, with their count
extern const ff_type ff_camera_info_type;    // nothing: it is for the schema
extern const ff_type ff_query_type;          // ff_query
extern const ff_type ff_node_move_type;      // ff_node_move, without its name
extern const ff_type ff_mesh_type;           // ff_mesh_desc
extern const ff_type ff_direction_type;      // ff_vec3, not zero
extern const ff_type ff_choice_type;         // ff_choice

// Fails unless the viewport lies within the camera's picture.
bool ff_check_viewport(ff_reader *reader, const ff_camera *camera);
