// An asset ready to draw. The importer fills these structs and writes them as one flat file; a
// worker maps the file and gets the same structs back, with arrays that point into the mapping.
// Shapes and inline meshes use the structs with no file. Names are UTF-8 and never NULL.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"
#include "protocol/pack/strips.h"
#include "protocol/scene.h"
#include "protocol/splats.h"

// Part of every pack's file name. Raise it when the layout or an importer's result changes.
enum { FF_PACK_VERSION = 5 };

#define FF_NO_INDEX UINT32_MAX

enum { FF_CLUSTER_TRIANGLES = 64, FF_CLUSTER_VERTICES = 64, FF_MAX_LEVELS = 16 };

// Triangles that lie close together and are culled as one.
typedef struct {
    uint32_t first_triangle;
    uint32_t first_vertex; // in the mesh's `cluster_vertices`
    uint16_t triangle_count, vertex_count;
    float min[3], max[3];
    // All of it faces away from `eye` if dot(normalize(cone_apex - eye), cone_axis) >= cone_cutoff.
    // The cutoff is 1 or more where that never holds.
    float cone_apex[3], cone_axis[3], cone_cutoff;
} ff_cluster;

// Offsets to add; each may be NULL.
typedef struct {
    const float *positions, *normals, *tangents; // 3 a vertex
    const float *uvs[2];                         // 2
    const float *colors;                         // 4
} ff_morph_target;

typedef struct {
    uint32_t variant, material;
} ff_variant_mapping;

// Geometry with one material. Optional arrays are NULL when absent; all floats are finite.
typedef struct {
    ff_topology topology;
    uint32_t vertex_count;
    uint32_t index_count; // three a triangle, two a line, one a point
    uint32_t material;
    ff_vec3 origin; // add it to `positions`; keeps far-off coordinates precise
    ff_box bounds;  // of the `positions` that are used, without `origin`

    const uint32_t *indices;
    const float *positions;      // 3 a vertex
    const float *normals;        // 3; absent: flat shading, or unlit points and lines
    const float *tangents;       // 4; absent: derived per pixel from the texture coordinates
    const float *uvs[2];         // 2
    const float *colors;         // 4, linear
    const uint32_t *ids;         // 1; a triangle or a line takes its first vertex's
    const uint32_t *element_ids; // 1 a triangle, line or point; wins over `ids`

    uint32_t influences;    // joints a vertex, a multiple of 4; 0 if not skinned
    const uint16_t *joints; // `influences` a vertex
    const float *weights;   // `influences` a vertex
    FF_LIST(ff_morph_target) targets;
    FF_LIST(ff_variant_mapping) variants;

    // Triangles only, from ff_mesh_prepare. Clusters cover `indices` in order, and neighbours in
    // the list are neighbours in space.
    FF_LIST(ff_cluster) clusters;
    ff_uint32s cluster_vertices;     // each cluster's distinct vertices
    const uint8_t *cluster_corners;  // `indices` again, as places in the cluster's vertices
    const uint32_t *source_elements; // each element's index in its source mesh; absent: its own

    const ff_splats *splats; // if its points are Gaussians
} ff_mesh;

static inline uint32_t ff_topology_corners(ff_topology topology) {
    return topology == FF_TRIANGLES ? 3 : topology == FF_LINES ? 2 : 1;
}

typedef enum { FF_TEXELS_RGBA8, FF_TEXELS_SRGBA8, FF_TEXELS_RGBA16F } ff_texel_format;

static inline size_t ff_texel_size(ff_texel_format format) {
    return format == FF_TEXELS_RGBA16F ? 8 : 4;
}

// The top row comes first, and rows are packed unless they are `in_strips`. Level n is max(1, side
// >> n) on each side.
typedef struct ff_texture {
    ff_texel_format format;
    uint32_t width, height;
    uint32_t level_count;
    uint8_t least_alpha; // over level 0; 255 if the texture is opaque
    bool in_strips;      // as the 8-bit levels of an opened pack are
    const void *levels[FF_MAX_LEVELS];
    // The same for a use in which alpha is coverage: its clear texels lend no colour when it is
    // filtered. NULL if this one serves.
    const struct ff_texture *for_coverage;
} ff_texture;

static inline const void *ff_texel_at(const ff_texture *texture, uint32_t level, size_t x,
                                      size_t y) {
    size_t place = texture->in_strips
                       ? ff_place_in_strips(FF_MAX(texture->height >> level, 1), x, y)
                       : y * FF_MAX(texture->width >> level, 1) + x;
    return (const char *)texture->levels[level] + place * ff_texel_size(texture->format);
}

static inline const ff_texture *ff_texture_for_coverage(const ff_texture *texture) {
    return texture && texture->for_coverage ? texture->for_coverage : texture;
}

typedef struct {
    const ff_texture *texture; // one of the pack's, or NULL
    ff_sampling sampling;
} ff_texture_use;

typedef struct {
    const char *name;
    ff_surface surface;
    ff_texture_use maps[FF_MAP_COUNT];
    const char *former_name; // see ff_model_node
} ff_material;

// Nodes come after their parents, and all belong to the scene that is drawn, unless `hidden`.
typedef struct {
    const char *name;
    uint32_t parent;
    bool hidden;     // outside the model's scene, and kept as a joint
    bool has_matrix; // then `matrix` counts, and the three parts are its nearest decomposition
    ff_affine matrix;
    ff_vec3 position;
    double rotation[4];
    ff_vec3 scale;
    uint32_t first_mesh, mesh_count;
    uint32_t skin, light, camera; // or FF_NO_INDEX
    ff_floats weights;            // of its meshes' morph targets; no mesh has more
    FF_LIST(ff_affine) instances; // applied before the node's own transform
    bool invisible;               // with all below it, until an animation or a part shows it
    // What an earlier importer called it, or NULL. It is for the importer, and in no file.
    const char *former_name;
} ff_model_node;

typedef struct {
    ff_uint32s joints;               // nodes; a vertex's joint is within this list
    FF_LIST(ff_affine) inverse_bind; // one a joint
} ff_skin;

typedef enum { FF_JOINT_REVOLUTE, FF_JOINT_CONTINUOUS, FF_JOINT_PRISMATIC } ff_joint_type;

// A robot's joint. It turns a node about an axis through the node's origin, or slides it along one.
typedef struct {
    const char *name;
    ff_joint_type type;
    uint32_t node;
    ff_vec3 axis;        // of unit length, in the node's own space
    double lower, upper; // radians or metres; both 0 if it is continuous
    // Unless it is given a value, it has `multiplier` times its leader's, plus `offset`. The node's
    // own transform is the one for the value `offset`.
    uint32_t leader; // a joint that has no leader itself, or FF_NO_INDEX
    double multiplier, offset;
} ff_model_joint;

// The transform, within its node, by which a joint moves that far.
ff_affine ff_joint_motion(const ff_model_joint *joint, double travel);

typedef enum {
    FF_PATH_POSITION,
    FF_PATH_ROTATION,
    FF_PATH_SCALE,
    FF_PATH_WEIGHTS,
    FF_PATH_VISIBILITY // 0 hides
} ff_path;
typedef enum { FF_KEYS_LINEAR, FF_KEYS_STEP, FF_KEYS_CUBIC } ff_interpolation;

typedef struct {
    uint32_t node;
    ff_path path;
    ff_interpolation interpolation;
    ff_floats times;  // at least one, never decreasing
    ff_floats values; // as in glTF; cubic keys are in-tangent, value, out-tangent
} ff_channel;

// How many of `values` belong to each of `times`.
static inline size_t ff_channel_key_size(const ff_channel *channel, const ff_model_node *node) {
    size_t width = channel->path == FF_PATH_ROTATION     ? 4
                   : channel->path == FF_PATH_VISIBILITY ? 1
                                                         : 3;
    return (channel->path == FF_PATH_WEIGHTS ? node->weights.count : width) *
           (channel->interpolation == FF_KEYS_CUBIC ? 3 : 1);
}

typedef enum {
    FF_PROPERTY_SURFACE,      // floats of a material's ff_surface, from the byte offset `place`
    FF_PROPERTY_MAP_OFFSET,   // of a material's map, whose slot is `place`
    FF_PROPERTY_MAP_SCALE,    // this also takes the map's rotation away
    FF_PROPERTY_MAP_ROTATION, // radians; it adds to the rotation, so it follows a scale
    FF_PROPERTY_LIGHT,        // floats of an ff_model_light, from the byte offset `place`
    FF_PROPERTY_CAMERA        // a double of an ff_model_camera, likewise
} ff_property;

// Animates what is not a node.
typedef struct {
    ff_property property;
    uint32_t owner; // the material, light or camera
    uint32_t place;
    float least, most; // values are clamped to these
    ff_channel keys;   // up to four numbers a value; its node and path are 0
} ff_property_channel;

typedef struct {
    const char *name;
    FF_LIST(ff_channel) channels;
    FF_LIST(ff_property_channel) properties; // applied in order
} ff_animation;

// At its node's origin, shining along -Z.
typedef struct {
    ff_light_type type;
    float color[3];
    float intensity, range;
    float inner_angle, outer_angle; // degrees
} ff_model_light;

// At its node's origin, with OpenGL's axes.
typedef struct {
    bool orthographic;
    double fov_y; // degrees
    double view_height;
    double near, far; // far 0: unlimited
} ff_model_camera;

typedef enum { FF_ASSET_MODEL, FF_ASSET_IMAGE, FF_ASSET_ENVIRONMENT, FF_ASSET_FONT } ff_asset_kind;

// The textures of an image, and of an environment.
enum { FF_IMAGE_SRGB, FF_IMAGE_LINEAR, FF_IMAGE_TEXTURES };
enum { FF_ENVIRONMENT_ATLAS, FF_ENVIRONMENT_PANORAMA, FF_ENVIRONMENT_TEXTURES };

typedef struct {
    ff_asset_kind kind;
    FF_LIST(ff_texture) textures;
    FF_LIST(ff_material) materials; // every mesh has one
    FF_LIST(ff_mesh) meshes;
    FF_LIST(ff_model_node) nodes;
    FF_LIST(ff_skin) skins;
    FF_LIST(ff_model_joint) joints; // by ascending node
    FF_LIST(ff_animation) animations;
    FF_LIST(ff_model_light) lights;
    FF_LIST(ff_model_camera) cameras;
    ff_names variants;
    ff_names warnings;
} ff_pack;

// Sets the bounds; for triangles, also reorders the indices into clusters. `element_ids` and
// `source_elements` follow their triangles. Indices are in range. New arrays live in `arena`.
bool ff_mesh_prepare(ff_mesh *mesh, ff_arena *arena, ff_error *error);

// Given the format, the size and level 0, adds the other levels and `least_alpha`. sRGB texels
// are averaged as light.
bool ff_texture_prepare(ff_texture *texture, ff_arena *arena, ff_error *error);

// Makes a prepared 8-bit texture, and its `for_coverage`, like those of an opened pack: in strips,
// with all levels in one block. All of it then lives in `arena`.
bool ff_texture_lay_in_strips(ff_texture *texture, ff_arena *arena, ff_error *error);

// Gives a prepared colour texture its `for_coverage`, if it needs one. Alpha stays straight; levels
// are weighted by it, and a fully clear texel has the colour of its nearest covered neighbour.
bool ff_texture_add_coverage(ff_texture *texture, ff_arena *arena, ff_error *error);

bool ff_floats_are_finite(const float *values, size_t count);

// Equal packs give equal bytes. Arrays with the same address and size are stored once.
bool ff_pack_write(const ff_pack *pack, int descriptor, ff_error *error);

// Checks the checksum and every offset, count and index. `bytes` is aligned to 16 and outlives
// the pack, as `arena` does.
bool ff_pack_open(ff_bytes bytes, ff_arena *arena, ff_pack *pack, ff_error *error);

// The packs that can be made from an upload.
typedef enum {
    FF_RECIPE_ASSET,    // the upload itself
    FF_RECIPE_PANORAMA, // an image, baked as an environment
    FF_RECIPE_IMAGE,    // an environment, as an image
    FF_RECIPE_TEXT      // `text` set in a font, as a model
} ff_recipe_kind;

typedef struct {
    ff_recipe_kind kind;
    const char *asset;
    const char *text;
} ff_recipe;

enum { FF_PACK_NAME_SIZE = 160 };

// The file name of a recipe's pack in the store's pack folder. It begins with the asset's id.
void ff_recipe_name(const ff_recipe *recipe, char name[FF_PACK_NAME_SIZE]);
