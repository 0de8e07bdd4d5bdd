// A scene flattened for one view: what to draw, where, and in what light. The passes see nothing
// else of a scene. It is the same for equal scenes, whatever changes led to them.
#pragma once

#include "protocol/pack.h"
#include "protocol/view.h"

// Instances multiply a model's meshes; this bounds the memory that they can ask for.
enum { FF_MOST_ITEMS = 1 << 22 };

// One node, or one instance of it.
typedef struct {
    const char *node;
    ff_maybe_uint32 instance;
    ff_affine to_world; // the space of object-relative lights
    uint32_t light_setup;
    bool cast_shadows;
    float point_size, line_width;
    const ff_visualize *visualize;
} ff_object;

// One mesh, drawn once.
typedef struct {
    const ff_mesh *mesh;         // skinned and morphed already
    const ff_material *material; // items that look alike share one, where that is cheap
    const ff_object *object;
    const char *part;   // the model's node, or NULL
    ff_affine to_world; // from the mesh's positions; includes its origin
    ff_box bounds;      // in the world
    float tint[4];      // multiplies the material's colour
    uint32_t id, class_id;
} ff_item;

static inline bool ff_item_casts_shadows(const ff_item *item) {
    return item->object->cast_shadows && !item->mesh->splats && !ff_box_is_empty(&item->bounds);
}

// A directional, point, spot or area light; box corners and models' lights have become these.
typedef struct {
    ff_light light; // world or object-relative; `direction` has unit length
    uint32_t setup; // lights the objects with this `light_setup`
    // An area light is position ± half_sides[0] ± half_sides[1], and shines along `direction`.
    ff_vec3 half_sides[2];
} ff_stage_light;

typedef struct {
    const ff_texture *atlas;    // NULL: no environment
    const ff_texture *panorama; // NULL: an imported atlas, whose sharp level serves
    bool rgbp;                  // `atlas` holds RGBP bytes instead of half floats
    float intensity;
    float enclosure;      // from 0 in the open to 1 in a closed room
    float room_light[3];  // what a white surface in view shows of it, bounced within a room
    ff_affine from_world; // turns a direction into the frame in which +Y is up and the image's
                          // centre is +X; holds `rotation` and the scene's `up`
} ff_stage_environment;

// A run of items that was written again in place.
typedef struct {
    uint64_t revision; // of the stage afterwards
    uint32_t first, count;
} ff_move;

typedef struct {
    FF_LIST(ff_item) items; // the visible 3D ones, in an order that the scene alone decides
    FF_LIST(ff_stage_light) lights;
    uint32_t setup_count; // setups are numbered from 0, and some may have no light
    float ambient[3];
    ff_stage_environment environment;
    const ff_texture *background; // for FF_BACKGROUND_IMAGE
    ff_box bounds;                // around the items
    bool z_up;
    // No two different item lists in a process have the same revision.
    uint64_t revision;
    // The same, but it stays while items only move, and none is mirrored: a key for batches.
    uint64_t makeup;
    // The same, but it also stays while items get other materials.
    uint64_t form;
    // Within one form, every change since the revision `moves_since`, the oldest first.
    FF_LIST(ff_move) moves;
    uint64_t moves_since;
} ff_stage;

uint64_t ff_stage_new_revision(void);

static inline int ff_stage_up_axis(const ff_stage *stage) {
    return stage->z_up ? 2 : 1;
}

// The same surroundings and lights with other items, which lie within its bounds.
static inline ff_stage ff_stage_with(const ff_stage *stage, const ff_item *items, size_t count) {
    ff_stage other = *stage;
    other.items.items = items;
    other.items.count = count;
    other.moves_since = other.form = other.makeup = other.revision = ff_stage_new_revision();
    other.moves.count = 0;
    return other;
}

// A pinhole or parallel projection onto a grid of pixels. With camera coordinates (X, Y, Z), a
// point lands on pixel (fx X/Z + cx, fy Y/Z + cy), or (fx X + cx, fy Y + cy) if orthographic.
typedef struct {
    uint32_t width, height;
    bool orthographic;
    double fx, fy, cx, cy;
    double near, far;          // far may be INFINITY
    ff_affine camera_to_world; // rigid; OpenCV's axes: x right, y down, z forward
} ff_frustum;

// The frustum whose picture is this part of another's.
static inline ff_frustum ff_frustum_part(const ff_frustum *frustum, ff_rect part) {
    ff_frustum cut = *frustum;
    cut.width = (uint32_t)part.width;
    cut.height = (uint32_t)part.height;
    cut.cx -= part.x;
    cut.cy -= part.y;
    return cut;
}
