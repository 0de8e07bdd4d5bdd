// The one description of a pack's structs: what is stored of each, and what must hold for it.
// Writing and opening both run through it. A struct may rely on those that are listed before it.
#include "protocol/pack.h"

#include <stdlib.h>

#include "protocol/pack/splats.h"
#include "protocol/pack/stream.h"

enum { LONGEST_SIDE = 1 << FF_MAX_LEVELS, MOST_INFLUENCES = 256 };

typedef struct {
    ff_pack_stream stream;
    const ff_pack *pack;
    FF_ARRAY(uint32_t) joints_needed; // by each mesh
} walk;

#define VALUE(member) ff_pack_stream_value(&w->stream, &(member), sizeof(member))
#define FLAG(member) ff_pack_stream_flag(&w->stream, &(member))
#define NAME(member) ff_pack_stream_name(&w->stream, &(member))
#define ARRAY(member, count) ff_pack_stream_array(&w->stream, &(member), count, sizeof *(member))
#define FLOATS(member, count) ff_pack_stream_floats(&w->stream, &(member), count)
#define REQUIRE(holds, what) (!w->stream.failed && ff_pack_stream_require(&w->stream, holds, what))
#define CHECK(holds, what) ((void)REQUIRE(holds, what))
#define LIST(KIND, list)                                                                           \
    (VALUE((list).count), KIND((list).items, (list).count),                                        \
     CHECK((list).items || !(list).count, "list"))
#define STRUCTS(list, visit)                                                                       \
    ff_pack_stream_structs(&w->stream, &(list).items, &(list).count, sizeof *(list).items, visit, w)

static bool doubles_are_finite(const void *values, size_t size) {
    bool finite = true;
    for (size_t at = 0; at < size / sizeof(double); at++) {
        finite &= isfinite(((const double *)values)[at]) != 0;
    }
    return finite;
}

#define FINITE(member)                                                                             \
    (VALUE(member), CHECK(doubles_are_finite(&(member), sizeof(member)), "number"))
#define FINITE_LIST(list)                                                                          \
    (LIST(ARRAY, list),                                                                            \
     CHECK(doubles_are_finite((list).items, (list).count * sizeof *(list).items), "number"))

static bool is_optional_index(uint32_t index, size_t count) {
    return index == FF_NO_INDEX || index < count;
}

static bool all_below(const uint32_t *indices, size_t count, size_t bound) {
    uint32_t largest = 0;
    for (size_t at = 0; at < count; at++) {
        largest = FF_MAX(largest, indices[at]);
    }
    return count == 0 || largest < bound;
}

static void visit_name(void *context, void *item) {
    walk *w = context;
    NAME(*(const char **)item);
}

static void visit_texels(void *context, void *item) {
    walk *w = context;
    ff_texture *texture = item;
    VALUE(texture->format);
    VALUE(texture->width);
    VALUE(texture->height);
    VALUE(texture->level_count);
    VALUE(texture->least_alpha);
    uint32_t longest = FF_MAX(texture->width, texture->height);
    CHECK(texture->format <= FF_TEXELS_RGBA16F, "texel format");
    CHECK(texture->width && texture->height && longest <= LONGEST_SIDE, "texture size");
    CHECK(texture->level_count - 1 < FF_MAX_LEVELS && longest >> (texture->level_count - 1),
          "level count");
    const bool bytes = texture->format != FF_TEXELS_RGBA16F;
    if (!w->stream.writing) {
        texture->in_strips = bytes;
    }
    for (uint32_t level = 0; level < texture->level_count && !w->stream.failed; level++) {
        const size_t width = FF_MAX(1, texture->width >> level);
        const size_t height = FF_MAX(1, texture->height >> level);
        if (texture->in_strips) {
            ff_pack_stream_array(&w->stream, &texture->levels[level],
                                 ff_strip_count(width) * ff_strip_texels(height),
                                 ff_texel_size(texture->format));
        } else if (bytes) {
            ff_pack_stream_strips(&w->stream, texture->levels[level], width, height);
        } else {
            ff_pack_stream_array(&w->stream, &texture->levels[level], width * height,
                                 ff_texel_size(texture->format));
        }
        CHECK(texture->levels[level], "level");
    }
}

static bool differ_only_in_color(const ff_texture *a, const ff_texture *b) {
    return a->format == b->format && a->width == b->width && a->height == b->height &&
           a->level_count == b->level_count && a->least_alpha == b->least_alpha;
}

static void visit_texture(void *context, void *item) {
    walk *w = context;
    ff_texture *texture = item;
    visit_texels(w, texture);
    size_t twins = texture->for_coverage != NULL;
    ff_pack_stream_structs(&w->stream, &texture->for_coverage, &twins, sizeof *texture,
                           visit_texels, w);
    CHECK(twins == 0 || (twins == 1 && differ_only_in_color(texture, texture->for_coverage)),
          "texture for coverage");
}

static void visit_texture_use(walk *w, ff_texture_use *use) {
    const ff_texture *textures = w->pack->textures.items;
    uint32_t index = use->texture ? (uint32_t)(use->texture - textures) : FF_NO_INDEX;
    VALUE(index);
    if (REQUIRE(is_optional_index(index, w->pack->textures.count), "texture") &&
        index != FF_NO_INDEX && !w->stream.writing) {
        use->texture = &textures[index];
    }
    VALUE(use->sampling);
    const ff_sampling *sampling = &use->sampling;
    CHECK(FF_MAX(sampling->wrap[0], sampling->wrap[1]) <= FF_WRAP_MIRROR &&
              FF_MAX(sampling->magnify, sampling->minify) <= FF_FILTER_NEAREST &&
              sampling->mips <= FF_MIPS_NONE && sampling->uv_set <= 1 &&
              ff_floats_are_finite(sampling->matrix[0], 3) &&
              ff_floats_are_finite(sampling->matrix[1], 3),
          "sampler");
}

static void visit_material(void *context, void *item) {
    walk *w = context;
    ff_material *material = item;
    NAME(material->name);
    VALUE(material->surface);
    const ff_surface *surface = &material->surface;
    float words[sizeof *surface / sizeof(float)]; // its small integers are finite floats too
    memcpy(words, surface, sizeof words);
    CHECK(surface->model <= FF_MODEL_UNLIT && surface->alpha_mode <= FF_ALPHA_BLEND &&
              surface->highlight <= FF_HIGHLIGHT_BLINN &&
              ff_floats_are_finite(words, FF_COUNT(words)),
          "material");
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        visit_texture_use(w, &material->maps[slot]);
    }
}

typedef struct {
    walk *walk;
    uint64_t vertex_count;
} target_walk;

static void visit_target(void *context, void *item) {
    const target_walk *outer = context;
    walk *w = outer->walk;
    ff_morph_target *target = item;
    FLOATS(target->positions, 3 * outer->vertex_count);
    FLOATS(target->normals, 3 * outer->vertex_count);
    FLOATS(target->tangents, 3 * outer->vertex_count);
    FLOATS(target->uvs[0], 2 * outer->vertex_count);
    FLOATS(target->uvs[1], 2 * outer->vertex_count);
    FLOATS(target->colors, 4 * outer->vertex_count);
}

static void visit_splats(void *context, void *item) {
    const target_walk *outer = context;
    walk *w = outer->walk;
    ff_splats *splats = item;
    const uint64_t count = outer->vertex_count;
    const ff_splat_tree tree = ff_splat_tree_of((uint32_t)count);
    VALUE(splats->groups);
    FLAG(splats->antialiased);
    if (!REQUIRE(splats->groups - 1 < FF_MOST_HARMONIC_GROUPS, "harmonics")) {
        return;
    }
    ARRAY(splats->shapes, count);
    ARRAY(splats->harmonics, count * splats->groups * FF_HALVES_A_GROUP);
    ARRAY(splats->boxes, tree.starts[tree.levels]);
    CHECK(splats->shapes && splats->harmonics && splats->boxes &&
              ff_floats_are_finite((const float *)splats->shapes,
                                   count * (sizeof(ff_splat) / sizeof(float))),
          "splat");
}

static void visit_mapping(void *context, void *item) {
    walk *w = context;
    ff_variant_mapping *mapping = item;
    VALUE(*mapping);
    CHECK(mapping->variant < w->pack->variants.count &&
              mapping->material < w->pack->materials.count,
          "variant");
}

static bool cluster_is_sound(const ff_mesh *mesh, const ff_cluster *cluster) {
    if (cluster->triangle_count - 1U >= FF_CLUSTER_TRIANGLES ||
        cluster->vertex_count > FF_CLUSTER_VERTICES ||
        (size_t)cluster->first_triangle + cluster->triangle_count > mesh->index_count / 3 ||
        (size_t)cluster->first_vertex + cluster->vertex_count > mesh->cluster_vertices.count) {
        return false;
    }
    const uint32_t *vertices = mesh->cluster_vertices.items + cluster->first_vertex;
    size_t first = 3 * (size_t)cluster->first_triangle;
    for (size_t at = first; at < first + 3 * cluster->triangle_count; at++) {
        uint8_t corner = mesh->cluster_corners[at];
        if (corner >= cluster->vertex_count || vertices[corner] != mesh->indices[at]) {
            return false;
        }
    }
    float numbers[(sizeof *cluster - offsetof(ff_cluster, min)) / sizeof(float)];
    memcpy(numbers, (const char *)cluster + offsetof(ff_cluster, min), sizeof numbers);
    return ff_floats_are_finite(numbers, FF_COUNT(numbers));
}

static void visit_clusters(walk *w, ff_mesh *mesh) {
    LIST(ARRAY, mesh->clusters);
    LIST(ARRAY, mesh->cluster_vertices);
    ARRAY(mesh->cluster_corners, mesh->index_count);
    CHECK(mesh->cluster_corners || !mesh->clusters.count, "cluster");
    CHECK(all_below(mesh->cluster_vertices.items, mesh->cluster_vertices.count, mesh->vertex_count),
          "cluster vertex");
    size_t covered = 0;
    for (size_t at = 0; at < mesh->clusters.count && !w->stream.failed; at++) {
        const ff_cluster *cluster = &mesh->clusters.items[at];
        CHECK(cluster->first_triangle == covered && cluster_is_sound(mesh, cluster), "cluster");
        covered += cluster->triangle_count;
    }
    CHECK(3 * covered == (mesh->topology == FF_TRIANGLES ? mesh->index_count : 0), "cluster count");
}

static void visit_influences(walk *w, ff_mesh *mesh) {
    VALUE(mesh->influences);
    uint64_t count = (uint64_t)mesh->influences * mesh->vertex_count;
    ARRAY(mesh->joints, count);
    FLOATS(mesh->weights, count);
    CHECK(mesh->influences % 4 == 0 && mesh->influences <= MOST_INFLUENCES &&
              (!count || (mesh->joints && mesh->weights)),
          "joint count");
    uint32_t *needed = ff_array_push(&w->joints_needed);
    if (!needed) {
        w->stream.failed = !ff_fail_memory(w->stream.error);
    } else if (!w->stream.failed) {
        uint16_t largest = 0;
        for (size_t at = 0; at < count; at++) {
            largest = FF_MAX(largest, mesh->joints[at]);
        }
        *needed = count ? largest + 1U : 0;
    }
}

static void visit_mesh(void *context, void *item) {
    walk *w = context;
    ff_mesh *mesh = item;
    VALUE(mesh->topology);
    VALUE(mesh->vertex_count);
    VALUE(mesh->index_count);
    VALUE(mesh->material);
    FINITE(mesh->origin);
    VALUE(mesh->bounds);
    CHECK(!mesh->index_count || doubles_are_finite(&mesh->bounds, sizeof mesh->bounds), "bound");
    CHECK(mesh->material < w->pack->materials.count, "material index");
    if (!REQUIRE(mesh->topology <= FF_POINTS &&
                     mesh->index_count % ff_topology_corners(mesh->topology) == 0,
                 "topology")) {
        return;
    }
    uint64_t vertices = mesh->vertex_count;
    uint64_t elements = mesh->index_count / ff_topology_corners(mesh->topology);
    ARRAY(mesh->indices, mesh->index_count);
    FLOATS(mesh->positions, 3 * vertices);
    FLOATS(mesh->normals, 3 * vertices);
    FLOATS(mesh->tangents, 4 * vertices);
    FLOATS(mesh->uvs[0], 2 * vertices);
    FLOATS(mesh->uvs[1], 2 * vertices);
    FLOATS(mesh->colors, 4 * vertices);
    ARRAY(mesh->ids, vertices);
    ARRAY(mesh->element_ids, elements);
    ARRAY(mesh->source_elements, elements);
    CHECK((mesh->positions || !vertices) && (mesh->indices || !elements), "mesh");
    CHECK(all_below(mesh->indices, mesh->index_count, vertices), "vertex index");
    visit_influences(w, mesh);
    ff_pack_stream_structs(&w->stream, &mesh->targets.items, &mesh->targets.count,
                           sizeof(ff_morph_target), visit_target, &(target_walk){w, vertices});
    STRUCTS(mesh->variants, visit_mapping);
    visit_clusters(w, mesh);
    size_t clouds = mesh->splats != NULL;
    ff_pack_stream_structs(&w->stream, &mesh->splats, &clouds, sizeof(ff_splats), visit_splats,
                           &(target_walk){w, vertices});
    CHECK(clouds == 0 || (clouds == 1 && mesh->topology == FF_POINTS && elements == vertices &&
                          vertices > 0 && !mesh->influences && !mesh->targets.count),
          "splats");
}

static void visit_skin(void *context, void *item) {
    walk *w = context;
    ff_skin *skin = item;
    LIST(ARRAY, skin->joints);
    FINITE_LIST(skin->inverse_bind);
    CHECK(skin->joints.count == skin->inverse_bind.count, "skin");
}

static void visit_light(void *context, void *item) {
    walk *w = context;
    ff_model_light *light = item;
    VALUE(*light);
    float numbers[] = {light->intensity, light->range, light->inner_angle, light->outer_angle};
    CHECK(light->type <= FF_LIGHT_SPOT && ff_floats_are_finite(light->color, 3) &&
              ff_floats_are_finite(numbers, FF_COUNT(numbers)),
          "light");
}

static void visit_camera(void *context, void *item) {
    walk *w = context;
    ff_model_camera *camera = item;
    FLAG(camera->orthographic);
    FINITE(camera->fov_y);
    FINITE(camera->view_height);
    FINITE(camera->near);
    FINITE(camera->far);
}

static void check_node_content(walk *w, const ff_model_node *node) {
    const ff_pack *pack = w->pack;
    size_t end = (size_t)node->first_mesh + node->mesh_count;
    CHECK(end <= pack->meshes.count && is_optional_index(node->skin, pack->skins.count) &&
              is_optional_index(node->light, pack->lights.count) &&
              is_optional_index(node->camera, pack->cameras.count),
          "node content");
    for (size_t mesh = node->first_mesh; mesh < end && !w->stream.failed; mesh++) {
        CHECK(pack->meshes.items[mesh].targets.count <= node->weights.count, "weight count");
        CHECK(node->skin == FF_NO_INDEX ||
                  w->joints_needed.items[mesh] <= pack->skins.items[node->skin].joints.count,
              "joint");
    }
}

static void visit_node(void *context, void *item) {
    walk *w = context;
    ff_model_node *node = item;
    NAME(node->name);
    VALUE(node->parent);
    CHECK(is_optional_index(node->parent, (size_t)(node - w->pack->nodes.items)), "parent");
    FLAG(node->hidden);
    FLAG(node->invisible);
    FLAG(node->has_matrix);
    FINITE(node->matrix);
    FINITE(node->position);
    FINITE(node->rotation);
    FINITE(node->scale);
    VALUE(node->first_mesh);
    VALUE(node->mesh_count);
    VALUE(node->skin);
    VALUE(node->light);
    VALUE(node->camera);
    LIST(FLOATS, node->weights);
    FINITE_LIST(node->instances);
    check_node_content(w, node);
}

// Returns how many values belong to each time; 0 on failure.
static size_t visit_keys(walk *w, ff_channel *channel) {
    VALUE(channel->node);
    VALUE(channel->path);
    VALUE(channel->interpolation);
    LIST(FLOATS, channel->times);
    LIST(FLOATS, channel->values);
    if (!REQUIRE(channel->path <= FF_PATH_VISIBILITY && channel->interpolation <= FF_KEYS_CUBIC &&
                     channel->times.count && channel->values.count % channel->times.count == 0,
                 "channel")) {
        return 0;
    }
    bool ascending = true;
    for (size_t at = 1; at < channel->times.count; at++) {
        ascending &= channel->times.items[at - 1] <= channel->times.items[at];
    }
    CHECK(ascending, "key time");
    return channel->values.count / channel->times.count;
}

static void visit_joint(void *context, void *item) {
    walk *w = context;
    ff_model_joint *joint = item;
    NAME(joint->name);
    VALUE(joint->type);
    VALUE(joint->node);
    FINITE(joint->axis);
    FINITE(joint->lower);
    FINITE(joint->upper);
    VALUE(joint->leader);
    FINITE(joint->multiplier);
    FINITE(joint->offset);
    CHECK(joint->type <= FF_JOINT_PRISMATIC && joint->node < w->pack->nodes.count &&
              is_optional_index(joint->leader, w->pack->joints.count),
          "robot joint");
}

static void visit_channel(void *context, void *item) {
    walk *w = context;
    ff_channel *channel = item;
    size_t key_size = visit_keys(w, channel);
    CHECK(channel->node < w->pack->nodes.count, "channel");
    CHECK(key_size == ff_channel_key_size(channel, &w->pack->nodes.items[channel->node]),
          "key count");
}

static bool lies_within(size_t place, size_t count, size_t item_size, size_t start, size_t end) {
    return place % item_size == 0 && place >= start && place + count * item_size <= end;
}

// A channel must not reach the members that choose between cases.
static bool property_is_sound(const ff_pack *pack, const ff_property_channel *channel,
                              size_t width) {
    bool has_material = channel->owner < pack->materials.count;
    switch (channel->property) {
    case FF_PROPERTY_SURFACE:
        return has_material &&
               lies_within(channel->place, width, sizeof(float), offsetof(ff_surface, alpha_cutoff),
                           offsetof(ff_surface, highlight));
    case FF_PROPERTY_MAP_OFFSET:
    case FF_PROPERTY_MAP_SCALE:
    case FF_PROPERTY_MAP_ROTATION:
        return has_material && channel->place < FF_MAP_COUNT;
    case FF_PROPERTY_LIGHT:
        return channel->owner < pack->lights.count &&
               lies_within(channel->place, width, sizeof(float), offsetof(ff_model_light, color),
                           offsetof(ff_model_light, outer_angle) + sizeof(float));
    case FF_PROPERTY_CAMERA:
        return channel->owner < pack->cameras.count &&
               lies_within(channel->place, width, sizeof(double), offsetof(ff_model_camera, fov_y),
                           sizeof(ff_model_camera));
    }
    return false;
}

static void visit_property(void *context, void *item) {
    walk *w = context;
    ff_property_channel *channel = item;
    VALUE(channel->property);
    VALUE(channel->owner);
    VALUE(channel->place);
    VALUE(channel->least);
    VALUE(channel->most);
    size_t key_size = visit_keys(w, &channel->keys);
    size_t parts = channel->keys.interpolation == FF_KEYS_CUBIC ? 3 : 1;
    CHECK(key_size % parts == 0 && key_size <= 4 * parts &&
              channel->keys.path == FF_PATH_POSITION && isfinite(channel->least) &&
              isfinite(channel->most) && property_is_sound(w->pack, channel, key_size / parts),
          "animated property");
}

static void visit_animation(void *context, void *item) {
    walk *w = context;
    ff_animation *animation = item;
    NAME(animation->name);
    STRUCTS(animation->channels, visit_channel);
    STRUCTS(animation->properties, visit_property);
}

static bool visit_pack(walk *w, ff_pack *pack) {
    w->pack = pack;
    VALUE(pack->kind);
    STRUCTS(pack->warnings, visit_name);
    STRUCTS(pack->variants, visit_name);
    STRUCTS(pack->textures, visit_texture);
    STRUCTS(pack->materials, visit_material);
    STRUCTS(pack->meshes, visit_mesh);
    STRUCTS(pack->skins, visit_skin);
    STRUCTS(pack->lights, visit_light);
    STRUCTS(pack->cameras, visit_camera);
    STRUCTS(pack->nodes, visit_node);
    STRUCTS(pack->joints, visit_joint);
    STRUCTS(pack->animations, visit_animation);
    for (size_t at = 0; at < pack->skins.count && !w->stream.failed; at++) {
        const ff_uint32s *joints = &pack->skins.items[at].joints;
        CHECK(all_below(joints->items, joints->count, pack->nodes.count), "joint node");
    }
    CHECK(pack->kind <= FF_ASSET_FONT, "kind");
    CHECK(pack->kind != FF_ASSET_IMAGE || pack->textures.count == FF_IMAGE_TEXTURES, "image");
    CHECK(pack->kind != FF_ASSET_ENVIRONMENT || pack->textures.count == FF_ENVIRONMENT_TEXTURES,
          "environment");
    free(w->joints_needed.items);
    return ff_pack_stream_end(&w->stream);
}

bool ff_pack_write(const ff_pack *pack, int descriptor, ff_error *error) {
    walk w = {0};
    ff_pack_stream_begin_writing(&w.stream, descriptor, error);
    return visit_pack(&w, (ff_pack *)pack); // a stream that writes changes nothing
}

bool ff_pack_open(ff_bytes bytes, ff_arena *arena, ff_pack *pack, ff_error *error) {
    walk w = {0};
    ff_pack_stream_begin_reading(&w.stream, bytes, arena, error);
    *pack = (ff_pack){0};
    if (!visit_pack(&w, pack)) {
        *pack = (ff_pack){0};
        return false;
    }
    return true;
}
