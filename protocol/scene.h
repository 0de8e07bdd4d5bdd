// A scene's entries as plain structs: checked, with defaults filled in. An absent name or asset
// is NULL. An asset is its id, 64 lower-case hex digits. Colours are linear RGBA.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/base/maths.h"
#include "protocol/surface.h"

enum { FF_ASSET_ID_LENGTH = 64 };

// A counted list that someone else owns. `items` is NULL when the list is absent.
#define FF_LIST(type)                                                                              \
    struct {                                                                                       \
        const type *items;                                                                         \
        size_t count;                                                                              \
    }

typedef FF_LIST(float) ff_floats;
typedef FF_LIST(double) ff_doubles;
typedef FF_LIST(uint32_t) ff_uint32s;
typedef struct {
    const char *const *items;
    size_t count;
} ff_names;

// A switch that is inherited, or left as it is, unless it is given.
typedef enum { FF_UNSET, FF_NO, FF_YES } ff_choice;

typedef struct {
    bool given;
    uint32_t value;
} ff_maybe_uint32;

typedef struct {
    bool given;
    double value;
} ff_maybe_double;

typedef struct {
    bool given;
    ff_vec3 value;
} ff_maybe_vec3;

typedef struct {
    bool given;
    float value[4];
} ff_maybe_color;

typedef struct {
    bool given;
    ff_box value;
} ff_maybe_box;

typedef struct {
    ff_surface surface;
    ff_surface given; // all bits set in each member that was written: what a patch replaces
    const char *textures[FF_MAP_COUNT]; // image assets
    bool has_texture_matrix;
    float texture_matrix[2][3];
} ff_material_desc;

// A named material, an inline one, or neither.
typedef struct {
    const char *name;
    const ff_material_desc *desc;
} ff_material_ref;

typedef struct {
    const char *name; // of a model's material, or "*"
    ff_material_desc patch;
} ff_material_patch;

// A matrix, or its parts. `angles` arrive as `rotation`. Parts that are not given hold their
// defaults; the flags let an override of a model's node keep the rest.
typedef struct {
    bool has_position, has_rotation, has_scale;
    ff_vec3 position;
    double rotation[4];
    ff_vec3 scale;
    const ff_affine *matrix;
} ff_placement;

typedef struct {
    ff_affine transform; // in the node's space
    ff_maybe_uint32 id;
    float color[4]; // multiplies the material's
} ff_instance;

typedef struct {
    const char *name;
    ff_placement placement;
    ff_choice visible;
    ff_maybe_uint32 id;
    ff_maybe_uint32 class_id;
    ff_material_ref material;
    ff_floats weights;
} ff_part;

// Radians or metres, for one of a model's joints.
typedef struct {
    const char *name;
    double value;
} ff_joint_value;

// For the surfaces that have one of a model's materials.
typedef struct {
    const char *name;
    ff_maybe_uint32 id;
    ff_maybe_uint32 class_id;
} ff_material_label;

typedef enum { FF_TRIANGLES, FF_LINES, FF_POINTS } ff_topology;

// Counts are of numbers, not of vertices. Lengths agree and indices are in range.
typedef struct {
    ff_topology mode;
    ff_doubles positions;
    ff_uint32s indices;
    ff_floats normals;
    ff_floats uvs;
    ff_floats colors; // three or four a vertex
    ff_uint32s ids;
} ff_mesh_desc;

typedef struct {
    const char *name; // NULL: by index
    uint32_t index;
    double time;
} ff_animation_desc;

typedef struct {
    ff_maybe_double exposure, gamma, saturation;
} ff_ptex_desc;

typedef struct {
    ff_maybe_color wireframe;
    float width;
    ff_maybe_color fill;
    float normals; // length in metres; 0: none
} ff_visualize;

typedef enum {
    FF_CONTENT_NONE,
    FF_CONTENT_ASSET,
    FF_CONTENT_SHAPE,
    FF_CONTENT_MESH,
    FF_CONTENT_TEXT,
    FF_CONTENT_IMAGE
} ff_content;

typedef enum {
    FF_SHAPE_QUAD,
    FF_SHAPE_BOX,
    FF_SHAPE_SPHERE,
    FF_SHAPE_CYLINDER,
    FF_SHAPE_CONE,
    FF_SHAPE_CAPSULE,
    FF_SHAPE_COUNT
} ff_shape;

typedef enum {
    FF_SPACE_INHERITED,
    FF_SPACE_WORLD,
    FF_SPACE_VIEW,
    FF_SPACE_ONE_SIDED,
    FF_SPACE_BILLBOARD,
    FF_SPACE_BILLBOARD_FIXED,
    FF_SPACE_PROJECTION, // this and those after it are 2D
    FF_SPACE_NORMALIZED_PROJECTION,
    FF_SPACE_VIEWPORT,
    FF_SPACE_RENDER_TARGET,
    FF_SPACE_PIXEL,
    FF_SPACE_WINDOW_PIXEL,
    FF_SPACE_DESKTOP_PIXEL
} ff_space;

typedef struct {
    ff_content content;
    const char *asset;
    ff_shape shape;
    const ff_mesh_desc *mesh;
    const char *text;
    const char *font;
    const char *image;

    FF_LIST(ff_part) parts;                     // sorted by name
    FF_LIST(ff_material_patch) material_patch;  // sorted by name
    FF_LIST(ff_material_label) material_labels; // sorted by name
    FF_LIST(ff_joint_value) joints;             // sorted by name
    const ff_animation_desc *animation;
    const char *variant;
    const ff_ptex_desc *ptex;
    bool asset_lights;
    double unit;

    ff_placement placement;
    const char *parent;
    const char *part; // of the parent's model, within which it is placed
    ff_space space;
    ff_maybe_double pixels_per_unit;
    double order;
    FF_LIST(ff_instance) instances; // an empty list draws nothing

    ff_maybe_uint32 id;
    uint32_t automatic_id; // the scene's choice, for when it has no id of its own or from above
    ff_maybe_uint32 class_id;
    ff_material_ref material;
    bool visible;
    ff_choice cast_shadows;
    const char *light_setup;
    const char *group;
    const ff_visualize *visualize;
    float point_size;
    float line_width;
} ff_node;

typedef struct {
    bool visible;
    ff_choice cast_shadows;
    const char *light_setup;
    const ff_visualize *visualize;
} ff_group;

typedef enum {
    FF_LIGHT_DIRECTIONAL,
    FF_LIGHT_POINT,
    FF_LIGHT_SPOT,
    FF_LIGHT_BOX_CORNERS,
    FF_LIGHT_AREA
} ff_light_type;
typedef enum { FF_RELATIVE_WORLD, FF_RELATIVE_CAMERA, FF_RELATIVE_OBJECT } ff_relative_to;
typedef enum { FF_CONE_GLTF, FF_CONE_LINEAR } ff_cone;

typedef struct {
    bool enabled;
    ff_maybe_box box;
    uint32_t resolution; // 0: chosen by the renderer
    ff_maybe_double bias;
    bool refused; // `false` was written, so it has none even when it is traced
} ff_shadows;

typedef struct {
    ff_light_type type;
    float color[4];
    float intensity;
    const char *setup;
    ff_relative_to relative_to;
    ff_vec3 position;
    ff_vec3 direction;         // of travel; not zero, of any length
    float range;               // 0: unlimited
    ff_maybe_vec3 attenuation; // constant, linear, quadratic; else inverse square
    float inner_angle, outer_angle;
    ff_cone cone;
    float angle;      // degrees across a directional light's disc
    double size[2];   // an area light's width and height
    ff_maybe_vec3 up; // along that height
    ff_maybe_box box;
    ff_shadows shadows;
} ff_light;

// With neither `asset` nor `atlas`, it is the built-in studio.
typedef struct {
    const char *asset; // an environment, or an image used as a panorama
    const char *atlas; // an image that holds an RGBP atlas
    float intensity;
    double rotation; // degrees about the up axis
} ff_environment_desc;

// The top-level fields that are not maps.
typedef struct {
    bool z_up;
    bool has_lights; // `lights` is present, even if empty
    ff_maybe_color ambient;
    const ff_environment_desc *environment;
} ff_settings;

typedef enum {
    FF_ENTRY_SETTINGS,
    FF_ENTRY_NODE,
    FF_ENTRY_MATERIAL,
    FF_ENTRY_LIGHT,
    FF_ENTRY_GROUP,
    FF_ENTRY_KIND_COUNT
} ff_entry_kind;

// The unit in which scenes change and travel to workers: one block from malloc that also holds
// all that it points to.
typedef struct {
    ff_entry_kind kind;
    const char *name; // empty for the settings
    union {
        const ff_settings *settings;
        const ff_node *node;
        const ff_material_desc *material;
        const ff_light *light;
        const ff_group *group;
    };
} ff_entry;
