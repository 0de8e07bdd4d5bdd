#include "renderer/scene/figure.h"

#include <stdlib.h>

#include "renderer/scene/content.h"
#include "renderer/scene/deform.h"
#include "renderer/scene/material_set.h"
#include "renderer/scene/pose.h"
#include "renderer/scene/properties.h"
#include "renderer/scene/stage.h"

typedef struct {
    const ff_node *node;
    const ff_map *materials;
    ff_digest content;
    ff_digest without_joints; // all else that decides the figure
    ff_digest form;           // that without the materials
} figure_source;

typedef struct {
    ff_resource *resource;
    const ff_node *node;
    ff_figure *figure;
    ff_arena scratch;
    ff_material_set material_set;
    const ff_posed_node *posed;
    ff_affine from_model;
    ff_piece *pieces;
    ff_figure_light *lights;
    ff_mesh *deformed;
} builder;

static void digest_label(ff_digest *digest, ff_maybe_uint32 label) {
    ff_digest_number(digest, label.given ? (double)label.value : -1);
}

static void digest_part(ff_digest *digest, const ff_part *part) {
    const ff_placement *placement = &part->placement;
    ff_digest_text(digest, part->name);
    ff_digest_bytes(digest, placement->matrix, placement->matrix ? sizeof(ff_affine) : 0);
    ff_digest_bytes(digest, &placement->position, placement->has_position ? sizeof(ff_vec3) : 0);
    ff_digest_bytes(digest, &placement->scale, placement->has_scale ? sizeof(ff_vec3) : 0);
    ff_digest_bytes(digest, placement->rotation,
                    placement->has_rotation ? sizeof placement->rotation : 0);
    ff_digest_value(digest, part->visible);
    digest_label(digest, part->id);
    digest_label(digest, part->class_id);
    ff_digest_number(digest, part->weights.items != NULL);
    ff_digest_list(digest, part->weights);
}

static void digest_pose(ff_digest *digest, const ff_node *node) {
    ff_digest_value(digest, node->unit);
    ff_digest_value(digest, node->asset_lights);
    for (size_t at = 0; at < node->parts.count; at++) {
        digest_part(digest, &node->parts.items[at]);
    }
    for (size_t at = 0; at < node->material_labels.count; at++) {
        const ff_material_label *label = &node->material_labels.items[at];
        ff_digest_text(digest, label->name);
        digest_label(digest, label->id);
        digest_label(digest, label->class_id);
    }
    if (node->animation) {
        ff_digest_text(digest, node->animation->name);
        ff_digest_value(digest, node->animation->index);
        ff_digest_value(digest, node->animation->time);
    }
}

static bool is_shown(const builder *build, size_t index) {
    return build->posed[index].visible && !build->figure->model->nodes.items[index].hidden;
}

static bool allocate(builder *build, ff_error *error) {
    const ff_pack *model = build->figure->model;
    size_t pieces = 0;
    size_t lights = 0;
    size_t deformed = 0;
    for (size_t at = 0; at < model->nodes.count; at++) {
        const ff_model_node *source = &model->nodes.items[at];
        if (is_shown(build, at)) {
            pieces += source->mesh_count * FF_MAX(source->instances.count, 1);
            lights += source->light != FF_NO_INDEX;
            bool deforms = source->skin != FF_NO_INDEX || build->posed[at].weights.count > 0;
            deformed += deforms ? source->mesh_count : 0;
        }
    }
    if (pieces > FF_MOST_ITEMS) {
        return ff_fail(error, FF_ERR_OVER_LIMIT, "the model draws more than %d meshes",
                       FF_MOST_ITEMS);
    }
    ff_arena *arena = &build->resource->arena;
    build->figure->pieces.items = build->pieces = FF_NEW(arena, ff_piece, pieces);
    build->figure->lights.items = build->lights = FF_NEW(arena, ff_figure_light, lights);
    build->resource->pack.meshes.items = build->deformed = FF_NEW(arena, ff_mesh, deformed);
    return (build->pieces && build->lights && build->deformed) || ff_fail_memory(error);
}

static bool bind_skin(builder *build, const ff_skin *skin, ff_deformation *deformation) {
    ff_affine *joints = FF_NEW(&build->scratch, ff_affine, skin->joints.count);
    for (size_t at = 0; joints && at < skin->joints.count; at++) {
        joints[at] = ff_affine_multiply(&build->posed[skin->joints.items[at]].to_model,
                                        &skin->inverse_bind.items[at]);
    }
    deformation->joints.items = joints;
    deformation->joints.count = skin->joints.count;
    return joints != NULL;
}

static int compare_label(const void *name, const void *label) {
    return strcmp(name, ((const ff_material_label *)label)->name);
}

// A material's labels win over a part's.
static void label_by_material(const builder *build, ff_piece *piece) {
    const ff_node *node = build->node;
    if (!node->material_labels.count || piece->own_material == FF_NO_INDEX) {
        return;
    }
    const ff_material_label *label = bsearch(
        build->figure->model->materials.items[piece->own_material].name,
        node->material_labels.items, node->material_labels.count, sizeof *label, compare_label);
    if (label && label->id.given) {
        piece->id = label->id;
        piece->id_part = FF_NO_INDEX;
    }
    if (label && label->class_id.given) {
        piece->class_id = label->class_id;
    }
}

static bool add_mesh(builder *build, ff_piece_source where, const ff_deformation *deformation,
                     ff_error *error) {
    ff_figure *figure = build->figure;
    const ff_model_node *source = &figure->model->nodes.items[where.node];
    const ff_posed_node *posed = &build->posed[where.node];
    const ff_mesh *mesh = &figure->model->meshes.items[where.mesh];
    if (mesh->index_count == 0) {
        return true;
    }
    if (ff_deformation_changes(deformation, mesh)) {
        ff_mesh *deformed = &build->deformed[build->resource->pack.meshes.count++];
        if (!ff_mesh_deform(mesh, deformation, &build->resource->arena, deformed, error)) {
            return false;
        }
        mesh = deformed;
    }
    // A skin's joints place its mesh, and the node that holds the mesh has no say.
    bool skinned = mesh->influences > 0 && deformation->joints.count > 0;
    const ff_affine *holder = skinned ? &build->from_model : &figure->parts[where.node];
    for (; where.instance < FF_MAX(source->instances.count, 1); where.instance++) {
        ff_piece *piece = &build->pieces[figure->pieces.count++];
        *piece = (ff_piece){
            .mesh = mesh,
            .material = ff_material_set_choose(&build->material_set, mesh, posed->material_part),
            .part = build->node->content == FF_CONTENT_ASSET ? posed->name : NULL,
            .to_figure = source->instances.count
                             ? ff_affine_multiply(holder, &source->instances.items[where.instance])
                             : *holder,
            .id = posed->id,
            .class_id = posed->class_id,
            .id_part = posed->id_part,
            .own_material = ff_material_set_own_index(&build->material_set, mesh),
            .material_part = posed->material_part
                                 ? (uint32_t)(posed->material_part - build->node->parts.items)
                                 : FF_NO_INDEX,
            .source = where};
        label_by_material(build, piece);
        ff_vec3 origin = ff_affine_point(&piece->to_figure, mesh->origin);
        for (int row = 0; row < 3; row++) {
            piece->to_figure.rows[row][3] = origin.at[row];
        }
        ff_box bounds = ff_box_transform(&mesh->bounds, &piece->to_figure);
        ff_box_add_box(&figure->bounds, &bounds);
    }
    return true;
}

static bool add_model_node(builder *build, uint32_t index, ff_error *error) {
    ff_figure *figure = build->figure;
    const ff_model_node *source = &figure->model->nodes.items[index];
    if (source->light != FF_NO_INDEX && build->node->asset_lights) {
        ff_figure_light *light = &build->lights[figure->lights.count++];
        *light =
            (ff_figure_light){figure->model->lights.items[source->light], figure->parts[index]};
        light->light.range *= (float)build->node->unit;
    }
    ff_deformation deformation = {.weights = build->posed[index].weights};
    if (source->skin != FF_NO_INDEX &&
        !bind_skin(build, &figure->model->skins.items[source->skin], &deformation)) {
        return ff_fail_memory(error);
    }
    for (uint32_t at = 0; at < source->mesh_count; at++) {
        ff_piece_source where = {.node = index, .mesh = source->first_mesh + at};
        if (!add_mesh(build, where, &deformation, error)) {
            return false;
        }
    }
    return true;
}

static bool place_parts(builder *build) {
    ff_figure *figure = build->figure;
    double unit = build->node->content == FF_CONTENT_ASSET ? build->node->unit : 1;
    build->from_model = (ff_affine){{{unit, 0, 0, 0}, {0, unit, 0, 0}, {0, 0, unit, 0}}};
    if (build->node->content == FF_CONTENT_IMAGE) {
        const ff_texture *image = build->material_set.replacement->maps[FF_MAP_COLOR].texture;
        build->from_model.rows[0][0] = (double)image->width / image->height;
    }
    ff_affine *parts = FF_NEW(&build->resource->arena, ff_affine, figure->model->nodes.count);
    for (size_t at = 0; parts && at < figure->model->nodes.count; at++) {
        parts[at] = ff_affine_multiply(&build->from_model, &build->posed[at].to_model);
    }
    figure->parts = parts;
    return parts != NULL;
}

static void collect_label(ff_figure *figure, ff_maybe_uint32 id, ff_maybe_uint32 class_id) {
    if (id.given) {
        ff_digest_value(&figure->labels, id.value);
    }
    if (class_id.given) {
        figure->largest_class = FF_MAX(figure->largest_class, class_id.value);
    }
}

static void collect_labels(builder *build) {
    ff_figure *figure = build->figure;
    for (size_t at = 0; at < build->node->parts.count; at++) {
        const ff_part *part = &build->node->parts.items[at];
        collect_label(figure, part->id, part->class_id);
    }
    for (size_t at = 0; at < build->node->material_labels.count; at++) {
        const ff_material_label *label = &build->node->material_labels.items[at];
        collect_label(figure, label->id, label->class_id);
    }
    ff_digest_list(&figure->labels, figure->mesh_ids);
    ff_digest_value(&figure->labels, figure->largest_class);
}

static bool build_figure(builder *build, const figure_source *source, ff_error *error) {
    ff_resource *resource = build->resource;
    const ff_resource *model = ff_resource_keep(
        resource, ff_content_open(resource->library, source->node, source->content, error), error);
    const ff_pack *animated = model ? ff_animate_properties(&model->pack, source->node->animation,
                                                            &resource->arena, error)
                                    : NULL;
    if (!ff_material_set_fill(&build->material_set, animated, source->node, source->materials,
                              resource, &build->scratch, error) ||
        !animated) {
        return false;
    }
    *build->figure = (ff_figure){.model = animated, .bounds = FF_EMPTY_BOX, .mesh_ids = model->ids};
    build->figure->lettering = (ff_lettering *)model->value;
    build->posed = ff_model_pose(&model->pack, source->node, &build->scratch, error);
    if (!build->posed || !allocate(build, error)) {
        return false;
    }
    if (!place_parts(build)) {
        return ff_fail_memory(error);
    }
    collect_labels(build);
    for (uint32_t at = 0; at < model->pack.nodes.count; at++) {
        if (is_shown(build, at) && !add_model_node(build, at, error)) {
            return false;
        }
    }
    // Deformed meshes are the figure's own, so no other has the same pieces.
    build->figure->looks = resource->pack.meshes.count ? resource->key : source->without_joints;
    build->figure->form = resource->pack.meshes.count ? resource->key : source->form;
    return true;
}

static bool make_figure(ff_resource *resource, const void *source, ff_error *error) {
    builder build = {.resource = resource,
                     .node = ((const figure_source *)source)->node,
                     .figure = FF_NEW(&resource->arena, ff_figure, 1)};
    bool built = build.figure ? build_figure(&build, source, error) : ff_fail_memory(error);
    ff_arena_free(&build.scratch);
    resource->value = build.figure;
    return built;
}

ff_resource *ff_figure_obtain(ff_library *library, const ff_node *node, const ff_map *materials,
                              ff_error *error) {
    figure_source source = {node, materials, ff_content_digest(node)};
    ff_digest key = source.content;
    digest_pose(&key, node);
    source.form = key;
    if (!ff_material_set_digest(&key, node, materials, error)) {
        return NULL;
    }
    source.without_joints = key;
    for (size_t at = 0; at < node->joints.count; at++) {
        ff_digest_text(&key, node->joints.items[at].name);
        ff_digest_value(&key, node->joints.items[at].value);
    }
    return ff_library_obtain(library, key, make_figure, &source, error);
}

static int compare_source(const void *wanted, const void *piece) {
    const ff_piece_source *a = wanted;
    const ff_piece_source *b = &((const ff_piece *)piece)->source;
    if (a->node != b->node) {
        return a->node < b->node ? -1 : 1;
    }
    if (a->mesh != b->mesh) {
        return a->mesh < b->mesh ? -1 : 1;
    }
    return (a->instance > b->instance) - (a->instance < b->instance);
}

const ff_piece *ff_figure_find_piece(const ff_figure *figure, ff_piece_source source) {
    return bsearch(&source, figure->pieces.items, figure->pieces.count, sizeof(ff_piece),
                   compare_source);
}

uint32_t ff_figure_find_part(const ff_figure *figure, const char *name) {
    for (uint32_t at = 0; figure && *name && at < figure->model->nodes.count; at++) {
        if (strcmp(figure->model->nodes.items[at].name, name) == 0) {
            return at;
        }
    }
    return FF_NO_INDEX;
}
